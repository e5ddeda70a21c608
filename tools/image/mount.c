// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Mounting an image
 *
 * What is in the image is read only through dm-blake3.  A mount takes the lock of its
 * mount point and then that of its digest, so mounts that start together make one
 * tree and one device.
 */

#include "device/block.h"
#include "image/mount.h"
#include "image/share.h"
#include "mount/lock.h"
#include "mount/verified.h"

/* This has umount(8) run umount.blake3. */
#define HELPER_OPTION	"helper=blake3"

/* Fill in all of @spec but the files. */
static struct error *make_spec(struct device_spec *spec, const struct image *image,
			       struct image_policy *policy, const struct image_mount *mount)
{
	try(image_load_policy(policy));
	*spec = (struct device_spec){
		.label.partition = mount->partition,
		.label.is_shared = true,
		.label.signature = policy->signature,
		.policy = policy,
	};
	format_hex(spec->label.digest, image->tree.digest, sizeof(image->tree.digest));
	return mount_superblock_options(&mount->point, &spec->label.options);
}

/* Fail unless the image's mount that is there, as @entry, meets the request. */
static struct error *check_mounted(const struct image *image, struct device_spec spec,
				   const struct image_mount *mount, const struct mount_entry *entry)
{
	struct mapped_identity top = {};
	struct stat data, tree;

	/* A mount outlives the name of its image.  A tree that nobody named may be any. */
	if (!stat(mount->name, &data))
		spec.data = &data;
	if (image->named_tree && stat(image->named_tree, &tree))
		return fail_errno(EXIT_INVALID, "%s", image->named_tree);
	if (image->named_tree)
		spec.tree = &tree;
	mapper_identify(entry->device, &top);
	return mount_accept_own(mount->name, entry, &mount->point, device_difference(&top, &spec));
}

struct error *image_remount(const struct image *image, struct image_policy *policy,
			    const struct image_mount *mount)
{
	const char *dir = mount->point.dir, *difference;
	struct mapped_identity top;
	struct mount_entry entry;
	struct image_label label;
	struct device_spec spec;

	try(make_spec(&spec, image, policy, mount));
	if (!mount_find(dir, &entry) || !mapper_identify(entry.device, &top) ||
	    !image_read_label(top.uuid, &label) || strcmp(label.digest, spec.label.digest))
		return fail(EXIT_INVALID, "no image with that digest is mounted on %s", dir);
	/* The options are what a remount can change.  The table stays. */
	spec.label.options = label.options;
	difference = device_difference(&top, &spec);
	if (difference)
		return mount_refuse_cover(dir, difference);
	return mount_call("the image again", NULL, &mount->point, HELPER_OPTION);
}

/* The kernel gives its reasons only to its log. */
static struct error *explain_failure(const struct file *device, const struct file_system *found,
				     struct error *error)
{
	unsigned int sector = sector_size(device);
	const char *type = found->type;
	u64 size = 0;

	if (found->block_size && found->block_size < sector) {
		free_error(error);
		return fail(EXIT_INVALID,
			    "the sectors of %s are too large: %u bytes, for %s with blocks of %u",
			    device->name, sector, type, found->block_size);
	}
	if (error->number == EROFS && !strncmp(type, "ext", 3))
		return with_advice(error, "Its journal needs replaying: the option noload skips that.");
	if (error->number == EROFS && (!strcmp(type, "xfs") || !strcmp(type, "f2fs")))
		return with_advice(error, "Its log needs replaying: the option norecovery skips that.");
	if (error->number == EEXIST && !strcmp(type, "btrfs"))
		return with_advice(error, "This kernel mounts a btrfs from one device at a time: give the same file and options as the mount that is there.");
	free_error(file_size(device, &size, EXIT_DEVICE));
	if (size % TREE_BLOCK_SIZE && !strcmp(type, "squashfs"))
		return with_advice(error, IMAGE_PADDING_ADVICE);
	if (error->number == EINVAL)
		return with_advice(error, "The kernel's log, which dmesg prints, names an option that it refused.");
	return error;
}

static struct error *mount_layer(const struct layer *top, const struct image_mount *mount)
{
	struct mount_request request = mount->point;
	char node[MAPPER_NODE_SIZE];
	struct file_system found;
	struct error *error;

	try(find_file_system(&top->file, request.type, &found));
	request.type = found.type;
	/* XFS refuses a UUID that is mounted from another device, as a copy of the image has it. */
	error = mount_call(mount->name, mapper_node(node, top->id.number), &request,
			   strcmp(found.type, "xfs") ? HELPER_OPTION : HELPER_OPTION ",nouuid");
	return error ? explain_failure(&top->file, &found, error) : NULL;
}

static bool has_met_corruption(const struct layer *disk)
{
	struct image_status status = {};

	if (disk->file.fd >= 0)
		free_error(image_get_status(disk->id.name, &status));
	return status.corrupted;
}

/* Mount the device that get_disk() or get_partition() gives for @skip.  Say if that @is_new. */
static struct error *try_device(const struct image *image, const struct device_spec *spec,
				const struct image_mount *mount, unsigned int skip, bool *is_new)
{
	struct layer disk = NO_LAYER, part = NO_LAYER, *top = mount->partition ? &part : &disk;
	struct device_spec whole = *spec;
	struct error *error;
	bool was_corrupted;

	/* A disk under partitions has no superblock, so any options may share it. */
	whole.label.partition = 0;
	if (mount->partition)
		whole.label.options = 0;
	error = get_disk(image, &whole, mount->partition ? 0 : skip, &disk);
	was_corrupted = !disk.is_new && has_met_corruption(&disk);
	if (!error && mount->partition)
		error = get_partition(&disk, spec, skip, &part);
	if (!error)
		error = mount_layer(top, mount);
	*is_new = top->is_new || top->file.fd < 0;
	if (!error) {
		close_file(&part.file);
		close_file(&disk.file);
		return NULL;
	}

	/* Neither libblkid nor a file system tells a read that failed from nonsense. */
	if ((!was_corrupted || error->number == EIO) && has_met_corruption(&disk)) {
		free_error(error);
		error = with_advice(fail(EXIT_CORRUPT, "can't mount %s: it or its tree is damaged",
					 mount->name), "blake3ctl image verify names the blocks.");
	}
	mapper_release(&part.id, &part.file);
	mapper_release(&disk.id, &disk.file);
	return error;
}

static struct error *mount_anew(struct image *image, struct device_spec spec,
				const struct image_mount *mount)
{
	__autoclose struct file lock = NO_FILE;
	struct stat data, tree;
	struct error *error;

	take_lock(&lock, spec.label.digest);
	remove_leftovers(spec.label.digest);
	try(image_prepare(image, spec.policy));
	if (fstat(image->tree.data.fd, &data) || fstat(image->tree.file.fd, &tree))
		return fail_errno(EXIT_INVALID, "%s", mount->name);
	spec.data = &data;
	spec.tree = &tree;

	/* The kernel calls a device busy if it is mounted as another type, in any namespace. */
	for (unsigned int skip = 0; ; skip++) {
		bool is_new;

		error = try_device(image, &spec, mount, skip, &is_new);
		if (!error || is_new || error->number != EBUSY)
			return error;
		free_error(error);
	}
}

struct error *image_mount(struct image *image, struct image_policy *policy,
			  const struct image_mount *mount)
{
	__autoclose struct file lock = NO_FILE;
	struct mount_entry entry;
	struct device_spec spec;
	struct error *error;
	bool is_there;

	try(mount_lock_point(mount->point.dir, &lock));
	try(make_spec(&spec, image, policy, mount));
	try(mount_find_own(mount->point.dir, IMAGE_MOUNT, &entry, &is_there));
	if (is_there)
		return check_mounted(image, spec, mount, &entry);
	try(image_open_data(image, mount->name));
	error = mount_anew(image, spec, mount);
	if (!error || error->status != EXIT_CORRUPT || image->named_tree ||
	    !store_mark_if_flagged(image->tree.digest))
		return error;
	/* The mount's own reads may have met a bad tree, which a second try rebuilds. */
	free_error(error);
	image->store.checks_all = true;
	return mount_anew(image, spec, mount);
}
