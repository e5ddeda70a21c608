// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding a btrfs in sysfs, which lists it by its UUID */

#include <linux/btrfs.h>
#include <sys/ioctl.h>

#include "device/btrfs.h"

bool btrfs_sysfs_path(char path[BTRFS_PATH_SIZE], int fd, const char *name)
{
	__autoclose struct file file = NO_FILE;
	char link[DESCRIPTOR_PATH_SIZE], hex[2 * BTRFS_FSID_SIZE + 1];
	struct btrfs_ioctl_fs_info_args info = {};

	/* @fd may be open with O_PATH, which allows no ioctl. */
	path_of_descriptor(link, fd);
	file.fd = open(link, O_RDONLY | O_CLOEXEC);
	if (ioctl(file.fd, BTRFS_IOC_FS_INFO, &info))
		return false;
	format_hex(hex, info.fsid, sizeof(info.fsid));
	snprintf(path, BTRFS_PATH_SIZE, "/sys/fs/btrfs/%.8s-%.4s-%.4s-%.4s-%.12s/%s",
		 hex, hex + 8, hex + 12, hex + 16, hex + 20, name);
	return true;
}
