/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What is mounted or open on this machine, images and verified files alike */
#ifndef BLAKE3CTL_MONITOR_H
#define BLAKE3CTL_MONITOR_H

#include "image/target.h"

#define NO_COUNT	(-1)

/**
 * struct verified - a verified mount, or an open image with no mount in this namespace
 * @dir: the mount point, or NULL
 * @source: the image, the folder or the single file
 * @is_image: it is not one of verified files
 * @device: an image's name under /dev/mapper, or else the file system's MAJOR:MINOR
 * @number: the device number of a file system of verified files
 * @digest: in hex
 * @corrupted: a read has met corruption
 * @corrupt: how often a block has failed its second read too
 * @retried: how often a block has failed, and then passed a second read
 * @unreadable: how often a read has failed for another cause than corruption
 *
 * A count that the kernel did not give is NO_COUNT.
 */
struct verified {
	char *dir, *source;
	bool is_image;
	char device[MAPPER_NAME_SIZE];
	dev_t number;
	char digest[DIGEST_HEX_SIZE];
	bool corrupted;
	long long corrupt, retried, unreadable;
};

struct inventory {
	struct verified *items;
	size_t count;
};

/* inventory.c.  Add everything that there is.  After an error, some of it may have been added. */
struct error *inventory_add_all(struct inventory *inventory);
/* Add a mount point, or an image's device by any of its names. */
struct error *inventory_add(struct inventory *inventory, const char *name);
void inventory_release(struct inventory *inventory);

/* scrub.c.  Let this process, and its later threads, read only while the disk is idle. */
void scrub_go_idle(void);
/* Whether the mount point of verified files still leads to them.  An image needs none. */
bool scrub_can_reach(const struct verified *item);
struct error *scrub(const struct verified *item, const struct observer *observer);

#endif /* BLAKE3CTL_MONITOR_H */
