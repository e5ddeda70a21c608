/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Mounting an image, and unmounting it */
#ifndef BLAKE3CTL_IMAGE_MOUNT_H
#define BLAKE3CTL_IMAGE_MOUNT_H

#include "image/target.h"
#include "mount/mount.h"

/**
 * struct image_mount - what to mount
 * @name: the image's path
 * @partition: its number, or 0 for the whole image
 * @point: where and how
 */
struct image_mount {
	const char *name;
	unsigned int partition;
	struct mount_request point;
};

/*
 * mount.c.  This opens @image, and never covers another verified mount.  Neither a
 * failure nor a later umount leaves a device behind.
 */
struct error *image_mount(struct image *image, struct image_policy *policy,
			  const struct image_mount *mount);
/* Change the options of a mount that is there. */
struct error *image_remount(const struct image *image, struct image_policy *policy,
			    const struct image_mount *mount);

/* unmount.c.  Unmount anything.  If that frees an image's devices, wait until they have gone. */
struct error *image_unmount(const struct unmount_request *request);

#endif /* BLAKE3CTL_IMAGE_MOUNT_H */
