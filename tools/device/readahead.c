// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* How far the kernel reads ahead in a file or a device */

#include <linux/magic.h>
#include <sys/vfs.h>

#include "device/btrfs.h"
#include "device/loop.h"
#include "device/readahead.h"

/* How many layers of loop devices are followed */
#define MAX_LAYERS	16

static unsigned int read_number(const char *path)
{
	char text[16];

	return read_first_line(path, text, sizeof(text)) ? strtoul(text, NULL, 10) : 0;
}

/* A btrfs has a setting of its own. */
static unsigned int btrfs_read_ahead(int fd)
{
	char path[BTRFS_PATH_SIZE];

	return btrfs_sysfs_path(path, fd, "bdi/read_ahead_kb") ? read_number(path) : 0;
}

/* A disk's setting goes by its number, and so does that of an NFS or FUSE mount. */
static unsigned int own_read_ahead(dev_t number)
{
	char path[64], text[DEVICE_TEXT_SIZE];

	format_device(text, number);
	snprintf(path, sizeof(path), "/sys/class/bdi/%s/read_ahead_kb", text);
	return read_number(path);
}

static unsigned int file_read_ahead(int fd, int layers)
{
	__autoclose struct file backing = NO_FILE;
	char text[DEVICE_TEXT_SIZE];
	unsigned int own, below;
	struct statfs fs;
	struct stat st;
	dev_t number;

	if (!layers || fstat(fd, &st) || fstatfs(fd, &fs))
		return 0;
	if (S_ISREG(st.st_mode) && (u32)fs.f_type == BTRFS_SUPER_MAGIC)
		return btrfs_read_ahead(fd);
	number = S_ISBLK(st.st_mode) ? st.st_rdev : st.st_dev;
	if (read_block_attribute(number, "partition", text, sizeof(text)) &&
	    read_block_attribute(number, "../dev", text, sizeof(text)))
		number = parse_device(text);
	own = own_read_ahead(number);
	backing.fd = open_behind_loop(number);
	below = file_read_ahead(backing.fd, layers - 1);
	return max(own, below);
}

unsigned int read_ahead_of(const struct file *file)
{
	return file_read_ahead(file->fd, MAX_LAYERS);
}
