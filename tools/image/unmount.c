// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Unmounting an image
 *
 * The kernel removes a mount's devices by itself, but a moment after umount(2) has
 * returned.  Until then the file system that holds the image is busy.
 */

#include <unistd.h>

#include "device/block.h"
#include "device/loop.h"
#include "image/mount.h"
#include "image/share.h"
#include "mount/lock.h"

/* The lock's holder may be making a tree, which is too long to wait for. */
static bool lock_soon(struct file *lock, const char *digest)
{
	for (int i = 0; i < PROBE_PAUSES; i++) {
		if (try_lock(lock, digest))
			return true;
		usleep(PROBE_PAUSE_US);
	}
	return false;
}

struct error *image_unmount(const struct unmount_request *request)
{
	__autoclose struct file lock = NO_FILE;
	struct layer top = NO_LAYER, disk = NO_LAYER;
	struct image_status status = {};
	u8 digest[BLAKE3_DIGEST_SIZE];
	struct mount_entry entry;
	struct image_label label;
	struct error *error;

	if (!mount_find(request->dir, &entry) || !mapper_identify(entry.device, &top.id) ||
	    !image_read_label(top.id.uuid, &label) || !find_disk(&top.id, &disk.id) ||
	    !lock_soon(&lock, label.digest))
		return unmount_call(request);

	free_error(image_get_status(disk.id.name, &status));
	/* This may be the machine's shutdown, after which the kernel's flags are gone. */
	if (status.corrupted && parse_hex(label.digest, strlen(label.digest), digest,
					  sizeof(digest)) == sizeof(digest))
		store_mark_if_flagged(digest);
	free_error(mapper_hold(&disk.id, &disk.file));
	if (label.partition)
		free_error(mapper_hold(&top.id, &top.file));
	error = unmount_call(request);
	mapper_release(&top.id, &top.file);
	if (mapper_release(&disk.id, &disk.file)) {
		wait_for_loop(status.data);
		wait_for_loop(status.tree);
	}
	return error;
}
