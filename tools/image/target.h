/* SPDX-License-Identifier: GPL-2.0-only */
/* Having the kernel serve an image, and mounting it */
#ifndef BLAKE3CTL_IMAGE_TARGET_H
#define BLAKE3CTL_IMAGE_TARGET_H

#include "image/image.h"

#define IMAGE_TARGET	"blake3"
#define IMAGE_UUID_SIZE	129

/**
 * struct image_policy - the target's options
 * @restart: restart the machine at a corrupt block
 * @panic: panic instead
 * @signature_file: a signature of the digest for the kernel to check, or NULL
 */
struct image_policy {
	bool restart, panic;
	const char *signature_file;
};

/**
 * struct image_status - what the kernel says of an open image
 * @size: in bytes
 * @corrupted: a read has met a corrupt block
 * @digest: in hex
 * @data: the image's device
 * @tree: the tree's
 * @options: the target's, as its table has them
 */
struct image_status {
	u64 size;
	bool corrupted;
	char digest[DIGEST_HEX_SIZE];
	dev_t data, tree;
	char options[256];
};

/* target.c.  With a @holder, the device lasts only while that, or something else, has it open. */
struct error *image_open(struct image *image, const char *name, const struct image_policy *policy,
			 struct file *holder);
struct error *image_close(const char *name, bool deferred);
struct error *image_get_status(const char *name, struct image_status *status);
/* A new device's UUID.  Return the length of the part that says what it shows; the rest is random. */
size_t image_make_uuid(char uuid[IMAGE_UUID_SIZE], const struct image *image,
		       unsigned int partition);

/**
 * struct image_mount - what to mount
 * @dir: where
 * @partition: its number, or 0 for the whole image
 * @options: those of mount(8), or NULL.  It is read-only whatever they say.
 * @sloppy: let the file system ignore options that it does not know
 * @no_mtab: don't record the mount in /run/mount
 */
struct image_mount {
	const char *dir;
	unsigned int partition;
	const char *options;
	bool sloppy, no_mtab;
};

/* mount.c.  Whether that part of an image with this digest is what @mount->dir shows now. */
bool image_is_mounted(const struct image *image, const struct image_mount *mount);
/* Neither a failure nor a later umount leaves a device behind. */
struct error *image_mount(struct image *image, const struct image_policy *policy,
			  const struct image_mount *mount);
/* Change the options of a mount that is there. */
struct error *image_remount(const struct image_mount *mount);

#endif /* BLAKE3CTL_IMAGE_TARGET_H */
