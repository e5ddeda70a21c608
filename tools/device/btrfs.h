/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What sysfs says of a btrfs, whose files' device numbers name no device */
#ifndef BLAKE3CTL_BTRFS_H
#define BLAKE3CTL_BTRFS_H

#include "io/file.h"

#define BTRFS_PATH_SIZE	80

/* Write the path of @name in the sysfs folder of the btrfs that has @fd.  Return whether it did. */
bool btrfs_sysfs_path(char path[BTRFS_PATH_SIZE], int fd, const char *name);

#endif /* BLAKE3CTL_BTRFS_H */
