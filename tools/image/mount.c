// SPDX-License-Identifier: GPL-2.0-only
/*
 * Mounting an image
 *
 *	file system -> [dm-linear, for a partition] -> dm-blake3 -> loop devices
 *
 * Each device goes when the one above lets go of it, so a plain umount removes them
 * all.  What is in the image is read only through dm-blake3.
 */

#include <libmount/libmount.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "device/block.h"
#include "device/mapper.h"
#include "image/target.h"

/* A mapped device, which lasts while @file is open */
struct layer {
	char name[64];
	struct file file;
};

/* Not by statx(), which musl has had in full only lately */
static int mount_id_of(const char *dir)
{
	__autoclose struct file folder = { dir, open(dir, O_PATH | O_CLOEXEC) };
	char line[64];
	int id = -1;
	FILE *info;

	snprintf(line, sizeof(line), "/proc/self/fdinfo/%d", folder.fd);
	info = fopen(line, "re");
	if (!info)
		return -1;
	while (fgets(line, sizeof(line), info) && sscanf(line, "mnt_id: %d", &id) != 1)
		;
	fclose(info);
	return id;
}

bool image_is_mounted(const struct image *image, const struct image_mount *mount)
{
	__autofree char *dir = realpath(mount->dir, NULL);
	struct libmnt_table *table = mnt_new_table_from_file("/proc/self/mountinfo");
	char wanted[IMAGE_UUID_SIZE], uuid[IMAGE_UUID_SIZE];
	size_t len = image_make_uuid(wanted, image, mount->partition);
	struct libmnt_fs *top = NULL;
	struct stat st;
	bool found;

	if (table && dir)
		top = mnt_table_find_target(table, dir, MNT_ITER_BACKWARD);
	/* A mount on a folder above hides it, but leaves it in the table. */
	if (top && mount_id_of(dir) != mnt_fs_get_id(top))
		top = NULL;
	/* By its source, as btrfs gives a mount a device number of its own. */
	found = top && mnt_fs_get_srcpath(top) && !stat(mnt_fs_get_srcpath(top), &st) &&
		S_ISBLK(st.st_mode) &&
		read_block_attribute(st.st_rdev, "dm/uuid", uuid, sizeof(uuid)) &&
		!strncmp(uuid, wanted, len);
	mnt_unref_table(table);
	return found;
}

static void free_context(struct libmnt_context **context)
{
	mnt_free_context(*context);
}

/* A remount has no @source or @type. */
static struct error *call_mount(const char *what, const char *source, const char *type,
				const struct image_mount *mount)
{
	__cleanup(free_context) struct libmnt_context *context = mnt_new_context();
	char cause[256] = "";
	int result;

	/* Neither fstab nor another helper has a say, and the last of "rw" and "ro" wins. */
	if (!context || mnt_context_set_optsmode(context, MNT_OMODE_NOTAB) ||
	    mnt_context_disable_helpers(context, true) ||
	    mnt_context_enable_sloppy(context, mount->sloppy) ||
	    mnt_context_disable_mtab(context, mount->no_mtab) ||
	    mnt_context_set_source(context, source) || mnt_context_set_fstype(context, type) ||
	    mnt_context_set_target(context, mount->dir) ||
	    (mount->options && mnt_context_append_options(context, mount->options)) ||
	    mnt_context_append_options(context, "ro"))
		return fail(EXIT_INVALID, "can't mount with the options '%s'", mount->options ?: "");

	result = mnt_context_mount(context);
	/* With the new mount API, the status may be that of only an early step. */
	if (mnt_context_get_excode(context, result, cause, sizeof(cause)) == MNT_EX_SUCCESS &&
	    mnt_context_get_status(context) == 1)
		return NULL;
	return fail(EXIT_INVALID, "can't mount %s on %s: %s", what, mount->dir, cause);
}

struct error *image_remount(const struct image_mount *mount)
{
	return call_mount("the image again", "none", NULL, mount);
}

static struct error *mount_device(const struct file *device, const struct image_mount *mount)
{
	unsigned int sector = sector_size(device);
	char node[MAPPER_NODE_SIZE];
	struct file_system found;
	struct error *error = find_file_system(device, &found);
	struct stat st;

	if (error)
		return error;
	if (fstat(device->fd, &st))
		return fail_errno(EXIT_DEVICE, "%s", device->name);
	error = call_mount(device->name, mapper_node(node, st.st_rdev), found.type, mount);
	if (!error || !found.block_size || found.block_size >= sector)
		return error;
	free_error(error);
	return fail(EXIT_INVALID, "the sectors of %s are too large: %u bytes, for %s with blocks of %u",
		    device->name, sector, found.type, found.block_size);
}

static const char *explain_refusal(const struct mapped_device *device, int number)
{
	return "the partition can't be mapped; dmesg says why";
}

static struct error *map_partition(const struct image *image, const struct layer *disk,
				   unsigned int number, struct layer *part)
{
	char uuid[IMAGE_UUID_SIZE], table[64];
	struct mapped_device device = {
		.name = part->name,
		.uuid = uuid,
		.type = "linear",
		.table = table,
		.explain = explain_refusal,
	};
	struct range range;
	struct error *error = find_partition(&disk->file, number, &range);
	struct stat st;

	if (error)
		return error;
	if (fstat(disk->file.fd, &st))
		return fail_errno(EXIT_DEVICE, "%s", disk->file.name);
	snprintf(part->name, sizeof(part->name), "%.48sp%u", disk->name, number);
	snprintf(table, sizeof(table), "%u:%u %" PRIu64, major(st.st_rdev), minor(st.st_rdev),
		 range.start / 512);
	image_make_uuid(uuid, image, number);
	device.size = range.end - range.start;
	return mapper_create_held(&device, &part->file);
}

/* Neither libblkid nor a file system tells a read that failed from nonsense. */
static struct error *blame_corruption(const struct layer *disk, struct error *error)
{
	struct image_status status = {};

	free_error(image_get_status(disk->name, &status));
	if (!status.corrupted)
		return error;
	free_error(error);
	return with_advice(fail(EXIT_CORRUPT, "can't mount %s: it or its tree is damaged",
				disk->file.name), "blake3ctl image verify names the blocks.");
}

/* The kernel would remove it too, but only after we have returned. */
static void release(struct layer *layer, const char *type, bool failed)
{
	bool was_there = layer->file.fd >= 0;

	close_file(&layer->file);
	if (was_there && failed)
		free_error(mapper_remove(layer->name, type, false));
}

struct error *image_mount(struct image *image, const struct image_policy *policy,
			  const struct image_mount *mount)
{
	struct layer disk = { .file = NO_FILE }, part = { .file = NO_FILE };
	char hex[RANDOM_HEX_SIZE];
	struct error *error;
	struct stat st;

	if (stat(mount->dir, &st))
		return fail_errno(EXIT_INVALID, "can't mount on %s", mount->dir);
	if (image_is_mounted(image, mount))
		return fail(EXIT_BUSY, "%s is already mounted on %s", image->data.name, mount->dir);

	snprintf(disk.name, sizeof(disk.name), "blake3-%s", random_hex(hex));
	error = image_open(image, disk.name, policy, &disk.file);
	if (error)
		return error;
	disk.file.name = image->data.name;
	if (mount->partition)
		error = map_partition(image, &disk, mount->partition, &part);
	part.file.name = image->data.name;
	error = error ?: mount_device(mount->partition ? &part.file : &disk.file, mount);
	if (error)
		error = blame_corruption(&disk, error);
	release(&part, "linear", error);
	release(&disk, IMAGE_TARGET, error);
	return error;
}
