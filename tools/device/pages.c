// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whether a file or a device lets go of the pages that it reads into */

#include <glob.h>
#include <linux/magic.h>
#include <linux/major.h>
#include <sys/vfs.h>
#include <uapi/blake3fs.h>

#include "device/btrfs.h"
#include "device/loop.h"
#include "device/pages.h"

/* How many layers of devices and files are followed */
#define MAX_LAYERS	16

/* The file systems that let go of a page, unless a device below them keeps it */
static const u32 on_one_device[] = {
	EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, EROFS_SUPER_MAGIC_V1, SQUASHFS_MAGIC,
};

static const u32 on_no_device[] = { TMPFS_MAGIC, RAMFS_MAGIC, NFS_SUPER_MAGIC, BLAKE3FS_MAGIC };

static bool device_may_keep(dev_t number, int layers);

/* Whether any of the devices may, whose numbers are in the files that match @pattern */
static bool any_may_keep(const char *pattern, int layers)
{
	glob_t found = {};
	int result = glob(pattern, 0, NULL, &found);
	bool may_keep = result && result != GLOB_NOMATCH;

	for (size_t i = 0; !may_keep && i < found.gl_pathc; i++) {
		dev_t below = read_device_number(found.gl_pathv[i]);

		may_keep = !below || device_may_keep(below, layers);
	}
	globfree(&found);
	return may_keep;
}

/* The same for a pattern in a device's folder in sysfs */
static bool relatives_may_keep(dev_t number, const char *name, int layers)
{
	char pattern[64], text[DEVICE_TEXT_SIZE];

	snprintf(pattern, sizeof(pattern), "/sys/dev/block/%s/%s", format_device(text, number),
		 name);
	return any_may_keep(pattern, layers);
}

/* A direct read hands its pages on to the file system's own devices. */
static bool file_may_keep(int fd, int layers)
{
	char pattern[BTRFS_PATH_SIZE];
	struct statfs fs;
	struct stat st;

	if (fstat(fd, &st) || fstatfs(fd, &fs))
		return true;
	if (S_ISBLK(st.st_mode))
		return device_may_keep(st.st_rdev, layers);
	if ((u32)fs.f_type == BTRFS_SUPER_MAGIC)
		return !btrfs_sysfs_path(pattern, fd, "devices/*/dev") ||
		       any_may_keep(pattern, layers);
	for (size_t i = 0; i < ARRAY_SIZE(on_no_device); i++) {
		if ((u32)fs.f_type == on_no_device[i])
			return false;
	}
	/* An erofs that is mounted straight from a file has no device in sysfs, and so may keep. */
	for (size_t i = 0; i < ARRAY_SIZE(on_one_device); i++) {
		if ((u32)fs.f_type == on_one_device[i])
			return device_may_keep(st.st_dev, layers);
	}
	return true;
}

static bool device_may_keep(dev_t number, int layers)
{
	__autoclose struct file backing = NO_FILE;
	char text[32];

	if (!layers || !read_block_attribute(number, "dev", text, sizeof(text)))
		return true;
	if (read_block_attribute(number, "partition", text, sizeof(text)))
		return relatives_may_keep(number, "../dev", layers - 1);
	if (major(number) != LOOP_MAJOR)
		return relatives_may_keep(number, "slaves/*/dev", layers - 1);
	backing.fd = open_behind_loop(number);
	return file_may_keep(backing.fd, layers - 1);
}

bool may_keep_pages(const struct file *file)
{
	return file_may_keep(file->fd, MAX_LAYERS);
}
