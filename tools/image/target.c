// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Having the kernel serve an image */

#include <sys/sysmacros.h>
#include <unistd.h>

#include "device/block.h"
#include "device/held.h"
#include "device/loop.h"
#include "device/pages.h"
#include "image/target.h"
#include "kernel/kernel.h"
#include "mount/lock.h"

/* BLAKE3-<digest>-<partition>-[s<signature>o<options>-]<random> */
void image_make_uuid(char uuid[MAPPER_UUID_SIZE], const struct image_label *label)
{
	char hex[RANDOM_HEX_SIZE];
	int len = sprintf(uuid, "BLAKE3-%s-%u-", label->digest, label->partition);

	if (label->is_shared)
		len += sprintf(uuid + len, "s%016" PRIx64 "o%016" PRIx64 "-", label->signature,
			       label->options);
	snprintf(uuid + len, MAPPER_UUID_SIZE - len, "%s", random_hex(hex));
}

bool image_read_label(const char *uuid, struct image_label *label)
{
	int fields = sscanf(uuid, "BLAKE3-%64[0-9a-f]-%u-s%16" SCNx64 "o%16" SCNx64, label->digest,
			    &label->partition, &label->signature, &label->options);

	label->is_shared = fields == 4;
	return fields >= 2;
}

bool find_disk(const struct mapped_identity *top, struct mapped_identity *disk)
{
	struct mapped_state state;
	struct image_label label;
	unsigned int high, low;
	struct error *error;

	if (!image_read_label(top->uuid, &label))
		return false;
	*disk = *top;
	if (!label.partition)
		return true;
	error = mapper_describe(top->name, "linear", &state);
	if (error) {
		free_error(error);
		return false;
	}
	return sscanf(state.table, "%u:%u", &high, &low) == 2 &&
	       mapper_identify(makedev(high, low), disk);
}

/* The name of the dm-blake3 device that a user means, who may have named a partition's mount */
static const char *disk_name(const char *given, struct mapped_identity *disk)
{
	struct mapped_identity top;

	return mapper_resolve(given, &top) && find_disk(&top, disk) ? disk->name : given;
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
	/* The table's load may have been what loaded the module. */
	return interface_problem(IMAGE_MODULE) ?: "dmesg says why";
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

/* Which of the two the target must read into pages of its own, and copy before the check */
static const char *what_to_copy(const struct image *image)
{
	if (may_keep_pages(&image->data))
		return may_keep_pages(&image->tree) ? "both" : "data";
	return may_keep_pages(&image->tree) ? "tree" : "none";
}

static void make_table(char table[MAPPER_TEXT_SIZE], const struct image *image, dev_t data,
		       dev_t tree, const struct image_policy *policy)
{
	char hex[DIGEST_HEX_SIZE], words[256] = "";
	int count = 0, len = 0;

	for (int id = 0; id < IMAGE_OPTIONS; id++) {
		const struct image_option *option = &image_options[id];

		if (!option->word || !policy->given[id])
			continue;
		/* The one value that the kernel takes is the name of the signature's key. */
		len += snprintf(words + len, sizeof(words) - len, " %s%s", option->word,
				option->value ? " " MAPPER_SIGNATURE_KEY : "");
		count += option->value ? 2 : 1;
	}
	snprintf(table, MAPPER_TEXT_SIZE, "1 %u:%u %u:%u %u %s %d%s copy_before_check %s",
		 major(data), minor(data), major(tree), minor(tree), TREE_START,
		 format_hex(hex, image->digest, sizeof(image->digest)), count + 2, words,
		 what_to_copy(image));
}

struct error *image_load_policy(struct image_policy *policy)
{
	u8 digest[BLAKE3_DIGEST_SIZE] = {};
	struct error *error = NULL;

	if (policy->given[OPTION_RESTART] && policy->given[OPTION_PANIC])
		return fail(EXIT_INVALID, "choose one of restart-on- and panic-on-corruption");
	if (policy->given[OPTION_SIGNATURE])
		error = mapper_add_signature(policy->given[OPTION_SIGNATURE], digest);
	policy->signature = load_le64(digest);
	return error;
}

struct error *image_prepare(struct image *image)
{
	const char *problem = interface_problem(IMAGE_MODULE);

	if (problem)
		return fail(EXIT_INVALID, "can't open %s: %s", image->data.name, problem);
	return require_sectors(&image->data, image->shape.size) ?: image_prepare_tree(image) ?:
	       require_sectors(&image->tree, tree_file_size(&image->shape));
}

struct error *image_map(const struct image *image, const char *name,
			const struct image_policy *policy, const struct image_label *label,
			struct mapped_identity *made, struct file *holder)
{
	__autoclose struct file data_loop = NO_FILE, tree_loop = NO_FILE;
	char uuid[MAPPER_UUID_SIZE], table[MAPPER_TEXT_SIZE];
	struct mapped_device device = {
		.name = name,
		.uuid = uuid,
		.type = IMAGE_TARGET,
		.table = table,
		.size = image->shape.size,
		.is_signed = policy->given[OPTION_SIGNATURE],
		.explain = explain_refusal,
	};
	struct error *error;
	dev_t data, tree;

	/* The tree is small, and is read a block at a time, so it gains from the page cache. */
	error = as_block_device(&image->data, LOOP_DIRECT, &data_loop, &data) ?:
		as_block_device(&image->tree, LOOP_CACHED, &tree_loop, &tree);
	if (error)
		return error;

	image_make_uuid(uuid, label);
	make_table(table, image, data, tree, policy);
	return holder ? mapper_create_held(&device, made, holder) : mapper_create(&device);
}

struct error *image_open(struct image *image, const char *name, struct image_policy *policy)
{
	__autoclose struct file lock = NO_FILE;
	struct image_label label = {};
	struct error *error;

	name = mapper_short_name(name);
	/* What is quick to refuse comes first: the tree may take a read of the whole image. */
	error = image_load_policy(policy) ?: mapper_require_unused(name);
	if (error)
		return error;
	take_lock(&lock, format_hex(label.digest, image->digest, sizeof(image->digest)));
	return image_prepare(image) ?: image_map(image, name, policy, &label, NULL, NULL);
}

struct error *image_close(const char *name, bool deferred)
{
	struct mapped_identity disk;

	return mapper_remove(disk_name(name, &disk), IMAGE_TARGET, deferred);
}

struct error *image_get_status(const char *name, struct image_status *status)
{
	struct mapped_identity disk;
	struct mapped_state state;
	unsigned int numbers[4];
	struct error *error = mapper_describe(disk_name(name, &disk), IMAGE_TARGET, &state);

	if (error)
		return error;
	*status = (struct image_status){ .size = state.size, .corrupted = *state.status == 'C' };
	memcpy(status->name, state.name, sizeof(status->name));
	if (sscanf(state.table, "1 %u:%u %u:%u %" SCNu64 " %64s %*u %255[^\n]", &numbers[0],
		   &numbers[1], &numbers[2], &numbers[3], &status->tree_start, status->digest,
		   status->options) < 6)
		return fail(EXIT_DEVICE, "the table of %s is of another version", name);
	status->data = makedev(numbers[0], numbers[1]);
	status->tree = makedev(numbers[2], numbers[3]);
	for (int id = 0; id < IMAGE_OPTIONS; id++)
		status->has[id] = image_options[id].word &&
				  strstr(status->options, image_options[id].word);
	return NULL;
}
