// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Finding or making the devices for a mount
 *
 * Mounts of one device have one superblock, and so one cache and one set of options.
 * The kernel is the only record of what a device is: its table gives the policy, its
 * loop devices the files, and its UUID the rest.
 */

#include "device/block.h"
#include "device/loop.h"
#include "device/readahead.h"
#include "image/share.h"
#include "mount/lock.h"

#define NAME_PREFIX	"blake3-"

const char *device_difference(const struct mapped_identity *top, const struct device_spec *spec)
{
	const struct image_policy *policy = spec->policy;
	struct mapped_identity disk;
	struct image_status status;
	struct image_label label;

	if (!image_read_label(top->uuid, &label) || strcmp(label.digest, spec->label.digest))
		return "another digest";
	if (label.partition != spec->label.partition)
		return "another partition";
	if (!find_disk(top, &disk) || !succeeds(image_get_status(disk.name, &status)))
		return "a table that can't be read";
	if (strcmp(status.digest, spec->label.digest))
		return "another digest";
	for (int id = 0; id < IMAGE_OPTIONS; id++) {
		if (!image_options[id].word || status.has[id] == !!policy->given[id])
			continue;
		if (id == OPTION_SIGNATURE)
			return status.has[id] ? "a signature" : "no signature";
		return "another policy on corruption";
	}
	if (spec->data && !device_shows(status.data, spec->data))
		return "another file as its image";
	if (spec->tree && !device_shows(status.tree, spec->tree))
		return "another tree";
	/* "image open" records no more than that. */
	if (!label.is_shared)
		return NULL;
	if (label.signature != spec->label.signature)
		return "another signature";
	return label.options != spec->label.options ? "other file system options" : NULL;
}

static bool lies_on(const struct mapped_identity *part, const struct layer *disk)
{
	struct mapped_identity below;

	return find_disk(part, &below) && below.number == disk->id.number;
}

/* If there is no device to share, @layer stays closed.  A partition must lie on @disk. */
static struct error *hold_shared(const struct device_spec *spec, const struct layer *disk,
				 unsigned int skip, struct layer *layer)
{
	__autofree struct mapped_identity *list = NULL;
	size_t count;

	*layer = NO_LAYER;
	try(mapper_list(NAME_PREFIX, &list, &count));
	for (size_t i = 0; i < count; i++) {
		struct image_label label;

		if (!list[i].is_ready || !image_read_label(list[i].uuid, &label) ||
		    !label.is_shared || strcmp(label.digest, spec->label.digest))
			continue;
		layer->id = list[i];
		/* Until it is held, it may go.  So the check comes second. */
		free_error(mapper_hold(&layer->id, &layer->file));
		if (layer->file.fd >= 0 && !device_difference(&layer->id, spec) &&
		    (!disk || lies_on(&layer->id, disk)) && !skip--)
			break;
		close_file(&layer->file);
	}
	return NULL;
}

struct error *get_disk(const struct image *image, const struct device_spec *spec, unsigned int skip,
		       struct layer *disk)
{
	char name[MAPPER_NAME_SIZE], hex[RANDOM_HEX_SIZE];
	struct error *error = hold_shared(spec, NULL, skip, disk);

	if (!error && disk->file.fd < 0) {
		snprintf(name, sizeof(name), NAME_PREFIX "%s", random_hex(hex));
		disk->is_new = true;
		error = image_map(image, name, spec->policy, &spec->label, &disk->id, &disk->file);
	}
	disk->file.name = image->tree.data.name;
	return error;
}

static const char *explain_refusal(const struct mapped_device *device, int number)
{
	return "the partition can't be mapped; dmesg says why";
}

static struct error *map_partition(const struct layer *disk, const struct image_label *label,
				   struct layer *part)
{
	char name[MAPPER_NAME_SIZE], uuid[MAPPER_UUID_SIZE], hex[RANDOM_HEX_SIZE], table[64];
	struct mapped_device device = {
		.name = name,
		.uuid = uuid,
		.type = "linear",
		.table = table,
		.read_ahead = read_ahead_of(&disk->file),
		.explain = explain_refusal,
	};
	char number[DEVICE_TEXT_SIZE];
	struct range range;

	try(find_partition(&disk->file, label->partition, &range));
	/* One partition of one disk has a device for each set of options. */
	snprintf(name, sizeof(name), NAME_PREFIX "%sp%u", random_hex(hex), label->partition);
	snprintf(table, sizeof(table), "%s %" PRIu64, format_device(number, disk->id.number),
		 range.start / 512);
	image_make_uuid(uuid, label);
	device.size = range.end - range.start;
	part->is_new = true;
	return mapper_create_held(&device, &part->id, &part->file);
}

struct error *get_partition(const struct layer *disk, const struct device_spec *spec, unsigned int skip,
			    struct layer *part)
{
	struct error *error = hold_shared(spec, disk, skip, part);

	if (!error && part->file.fd < 0)
		error = map_partition(disk, &spec->label, part);
	part->file.name = disk->file.name;
	return error;
}

/* A mount's device lacks the mark only while a process that has its lock is at work on it. */
void remove_leftovers(const char *locked)
{
	__autofree struct mapped_identity *list = NULL;
	size_t count;

	free_error(mapper_list(NAME_PREFIX, &list, &count));
	for (size_t i = 0; i < count; i++) {
		__autoclose struct file lock = NO_FILE;
		struct image_label label;

		if (!list[i].is_marked && image_read_label(list[i].uuid, &label) &&
		    label.is_shared && (!strcmp(label.digest, locked) || try_lock(&lock, label.digest)))
			mapper_discard(&list[i]);
	}
}
