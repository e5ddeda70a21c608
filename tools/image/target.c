// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Having the kernel serve an image */

#include <unistd.h>

#include "device/block.h"
#include "device/held.h"
#include "device/loop.h"
#include "device/pages.h"
#include "device/readahead.h"
#include "image/target.h"
#include "kernel/kernel.h"
#include "mount/lock.h"
#include "mount/verified.h"

/* BLAKE3-<digest>-<partition>-[s<signature>o<options>-]<random> */
void image_make_uuid(char uuid[MAPPER_UUID_SIZE], const struct image_label *label)
{
	char hex[RANDOM_HEX_SIZE];
	int len = sprintf(uuid, IMAGE_UUID_PREFIX "%s-%u-", label->digest, label->partition);

	if (label->is_shared)
		len += sprintf(uuid + len, "s%016" PRIx64 "o%016" PRIx64 "-", label->signature,
			       label->options);
	snprintf(uuid + len, MAPPER_UUID_SIZE - len, "%s", random_hex(hex));
}

bool image_read_label(const char *uuid, struct image_label *label)
{
	int fields = sscanf(uuid, IMAGE_UUID_PREFIX "%64[0-9a-f]-%u-s%16" SCNx64 "o%16" SCNx64,
			    label->digest, &label->partition, &label->signature, &label->options);

	label->is_shared = fields == 4;
	return fields >= 2;
}

bool find_disk(const struct mapped_identity *top, struct mapped_identity *disk)
{
	struct mapped_state state;
	struct image_label label;

	if (!image_read_label(top->uuid, &label))
		return false;
	*disk = *top;
	if (!label.partition)
		return true;
	return succeeds(mapper_describe(top->name, "linear", &state)) &&
	       mapper_identify(parse_device(state.table), disk);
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

	if (sector > TREE_BLOCK_SIZE)
		return fail(EXIT_INVALID, "the sectors of %s are too large: %u bytes, not up to %u",
			    file->name, sector, TREE_BLOCK_SIZE);
	if (size % sector)
		return fail(EXIT_INVALID, "the sectors of %s are too large: %" PRIu64
			    " bytes are no multiple of %u", file->name, size, sector);
	return NULL;
}

/* Which of the two the target must read into pages of its own, and copy before the check */
static const char *what_to_copy(const struct image *image)
{
	if (may_keep_pages(&image->tree.data))
		return may_keep_pages(&image->tree.file) ? "both" : "data";
	return may_keep_pages(&image->tree.file) ? "tree" : "none";
}

static void make_table(char table[MAPPER_TEXT_SIZE], const struct image *image, dev_t data,
		       dev_t tree, const struct file *data_loop, const struct image_policy *policy)
{
	char data_text[DEVICE_TEXT_SIZE], tree_text[DEVICE_TEXT_SIZE], words[256] = "";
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
	/* What is in an image must mount whatever disk its file is on. */
	if (data_loop->fd >= 0 && sector_size(data_loop) != sector_size(&image->tree.data)) {
		snprintf(words + len, sizeof(words) - len, " sector_size %u",
			 sector_size(&image->tree.data));
		count += 2;
	}
	snprintf(table, MAPPER_TEXT_SIZE, "1 %s %s %u %s %d%s copy_before_check %s",
		 format_device(data_text, data), format_device(tree_text, tree), TREE_START,
		 digest_hex(image->tree.digest), count + 2, words, what_to_copy(image));
}

struct error *image_load_policy(struct image_policy *policy)
{
	u8 digest[BLAKE3_DIGEST_SIZE] = {};

	if (policy->given[OPTION_RESTART] && policy->given[OPTION_PANIC])
		return fail(EXIT_INVALID, "choose one of restart-on- and panic-on-corruption");
	if (policy->given[OPTION_SIGNATURE])
		try(mapper_add_signature(policy->given[OPTION_SIGNATURE], digest));
	policy->signature = load_le64(digest);
	return NULL;
}

struct error *image_prepare(struct image *image, const struct image_policy *policy)
{
	const char *problem = interface_problem(IMAGE_MODULE);
	const struct tree *tree = &image->tree;

	if (problem)
		return fail(EXIT_INVALID, "can't open %s: %s", tree->data.name, problem);
	try(require_sectors(&tree->data, tree->shape.size));
	/* A bad tree would stop the machine with no record of it, and so again after each boot. */
	image->store.checks_all |= policy->given[OPTION_RESTART] || policy->given[OPTION_PANIC];
	try(image_prepare_tree(image));
	return require_sectors(&tree->file, tree_file_size(&tree->shape));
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
		.size = image->tree.shape.size,
		.read_ahead = read_ahead_of(&image->tree.data),
		.is_signed = policy->given[OPTION_SIGNATURE],
		.explain = explain_refusal,
	};
	dev_t data, tree;

	/* The tree too: without direct I/O, a loop device waits for one read at a time. */
	try(as_block_device(&image->tree.data, LOOP_DIRECT_BLOCKS, &data_loop, &data));
	try(as_block_device(&image->tree.file, LOOP_DIRECT_BLOCKS, &tree_loop, &tree));
	image_make_uuid(uuid, label);
	make_table(table, image, data, tree, &data_loop, policy);
	return holder ? mapper_create_held(&device, made, holder) : mapper_create(&device);
}

struct error *image_open(struct image *image, const char *name, struct image_policy *policy)
{
	__autoclose struct file lock = NO_FILE;
	struct image_label label = {};

	name = mapper_short_name(name);
	/* What is quick to refuse comes first: the tree may take a read of the whole image. */
	try(image_load_policy(policy));
	try(mapper_require_unused(name));
	take_lock(&lock, format_hex(label.digest, image->tree.digest, BLAKE3_DIGEST_SIZE));
	try(image_prepare(image, policy));
	return image_map(image, name, policy, &label, NULL, NULL);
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
	char data[DEVICE_TEXT_SIZE], tree[DEVICE_TEXT_SIZE];

	try(mapper_describe(disk_name(name, &disk), IMAGE_TARGET, &state));
	*status = (struct image_status){ .size = state.size, .corrupted = *state.status == 'C' };
	memcpy(status->name, state.name, sizeof(status->name));
	if (sscanf(state.table, "1 %21s %21s %" SCNu64 " %64s %*u %255[^\n]", data, tree,
		   &status->tree_start, status->digest, status->options) < 4)
		return fail(EXIT_DEVICE, "the table of %s is of another version", name);
	status->data = parse_device(data);
	status->tree = parse_device(tree);
	for (int id = 0; id < IMAGE_OPTIONS; id++)
		status->has[id] = image_options[id].word &&
				  strstr(status->options, image_options[id].word);
	return NULL;
}
