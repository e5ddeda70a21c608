// SPDX-License-Identifier: GPL-2.0-only
/* Having the kernel serve an image */

#include <sys/sysmacros.h>
#include <unistd.h>

#include "device/block.h"
#include "device/loop.h"
#include "device/mapper.h"
#include "image/target.h"
#include "kernel/kernel.h"

size_t image_make_uuid(char uuid[IMAGE_UUID_SIZE], const struct image *image,
		       unsigned int partition)
{
	char hex[DIGEST_HEX_SIZE];
	int len = snprintf(uuid, IMAGE_UUID_SIZE, "BLAKE3-%s-%u-",
			   format_hex(hex, image->digest, sizeof(image->digest)), partition);

	random_hex(uuid + len);
	return len;
}

static const char *explain_refusal(const struct mapped_device *device, int number)
{
	switch (number) {
	case ENOKEY:
		return device->is_signed ? "no key in the kernel's keyrings made the signature" :
					   "this kernel requires --root-hash-signature";
	case EKEYREJECTED:
		return "the signature is not one of this digest";
	case EOPNOTSUPP:
		return "this kernel can't check signatures";
	case EBADMSG:
		/* The rest has passed the same check here, a moment ago. */
		return device->is_signed ? "the signature is not PKCS#7 in DER" :
					   "the image or its tree has just changed";
	case EBUSY:
		return "the device of the image or its tree is in use";
	case EIO:
		return "the image or its tree can't be read";
	}
	if (access(IMAGE_MODULE_DIR, F_OK))
		return image_target_problem() ?: "dm-blake3 did not load; try modprobe dm-blake3";
	return "dmesg says why";
}

static struct error *require_sectors(const struct file *file, u64 size)
{
	unsigned int sector = sector_size(file);

	if (sector > IMAGE_BLOCK_SIZE)
		return fail(EXIT_INVALID, "the sectors of %s are too large: %u bytes, not up to %u",
			    file->name, sector, IMAGE_BLOCK_SIZE);
	if (size % sector)
		return fail(EXIT_INVALID, "the sectors of %s are too large: %" PRIu64
			    " bytes are no multiple of %u", file->name, size, sector);
	return NULL;
}

static void make_table(char table[MAPPER_TEXT_SIZE], const struct image *image, dev_t data,
		       dev_t tree, const struct image_policy *policy)
{
	char hex[DIGEST_HEX_SIZE];

	snprintf(table, MAPPER_TEXT_SIZE, "1 %u:%u %u:%u %u %s %u%s%s%s", major(data), minor(data),
		 major(tree), minor(tree), TREE_START,
		 format_hex(hex, image->digest, sizeof(image->digest)),
		 policy->restart + policy->panic + 2 * !!policy->signature_file,
		 policy->restart ? " restart_on_corruption" : "",
		 policy->panic ? " panic_on_corruption" : "",
		 policy->signature_file ? " root_hash_sig_key_desc " MAPPER_SIGNATURE_KEY : "");
}

struct error *image_open(struct image *image, const char *name, const struct image_policy *policy,
			 struct file *holder)
{
	__autoclose struct file data_loop = NO_FILE, tree_loop = NO_FILE;
	char uuid[IMAGE_UUID_SIZE], table[MAPPER_TEXT_SIZE];
	struct mapped_device device = {
		.name = name,
		.uuid = uuid,
		.type = IMAGE_TARGET,
		.table = table,
		.size = image->layout.size,
		.is_signed = policy->signature_file,
		.explain = explain_refusal,
	};
	struct error *error;
	dev_t data, tree;

	if (policy->restart && policy->panic)
		return fail(EXIT_INVALID, "choose one of restart-on- and panic-on-corruption");
	/* What is quick to refuse comes first: the tree may take a read of the whole image. */
	error = require_sectors(&image->data, image->layout.size) ?:
		mapper_require_unused(name) ?:
		(device.is_signed ? mapper_add_signature(policy->signature_file) : NULL) ?:
		image_prepare_tree(image) ?:
		require_sectors(&image->tree, image->layout.tree_size) ?:
		as_block_device(&image->data, &data_loop, &data) ?:
		as_block_device(&image->tree, &tree_loop, &tree);
	if (error)
		return error;

	image_make_uuid(uuid, image, 0);
	make_table(table, image, data, tree, policy);
	return holder ? mapper_create_held(&device, holder) : mapper_create(&device);
}

struct error *image_close(const char *name, bool deferred)
{
	return mapper_remove(name, IMAGE_TARGET, deferred);
}

struct error *image_get_status(const char *name, struct image_status *status)
{
	unsigned int numbers[4];
	struct mapped_state state;
	struct error *error = mapper_describe(name, IMAGE_TARGET, &state);

	if (error)
		return error;
	*status = (struct image_status){ .size = state.size, .corrupted = *state.status == 'C' };
	if (sscanf(state.table, "1 %u:%u %u:%u %*u %64s %*u %255[^\n]", &numbers[0], &numbers[1],
		   &numbers[2], &numbers[3], status->digest, status->options) < 5)
		return fail(EXIT_DEVICE, "the table of %s is of another version", name);
	status->data = makedev(numbers[0], numbers[1]);
	status->tree = makedev(numbers[2], numbers[3]);
	return NULL;
}
