/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Having the kernel serve an image */
#ifndef BLAKE3CTL_IMAGE_TARGET_H
#define BLAKE3CTL_IMAGE_TARGET_H

#include "device/mapper.h"
#include "image/image.h"
#include "image/options.h"

/**
 * struct image_policy - the target's options
 * @given: the value of each of image_options, which is "" if it takes none, or else NULL
 * @signature: the fingerprint of the signature, which image_load_policy() sets, or 0
 */
struct image_policy {
	const char *given[IMAGE_OPTIONS];
	u64 signature;
};

/**
 * struct image_status - what the kernel says of an open image
 * @name: under /dev/mapper
 * @size: in bytes
 * @tree_start: the block of @tree where the tree begins
 * @corrupted: a read has met a corrupt block
 * @digest: in hex
 * @data: the image's device
 * @tree: the tree's
 * @options: the target's, as its table has them
 * @has: which of image_options are among them
 */
struct image_status {
	char name[MAPPER_NAME_SIZE];
	u64 size, tree_start;
	bool corrupted;
	char digest[DIGEST_HEX_SIZE];
	dev_t data, tree;
	char options[256];
	bool has[IMAGE_OPTIONS];
};

/**
 * struct image_label - what a device's UUID says
 * @digest: the image's, in hex
 * @partition: the one that the device shows, or 0 for the whole image
 * @is_shared: a mount made it, and others may use it.  Only then do the next two count.
 * @signature: as in struct image_policy
 * @options: from mount_superblock_options(), or 0 for a disk under partitions
 */
struct image_label {
	char digest[DIGEST_HEX_SIZE];
	unsigned int partition;
	bool is_shared;
	u64 signature, options;
};

/* The UUID ends with random digits. */
void image_make_uuid(char uuid[MAPPER_UUID_SIZE], const struct image_label *label);
/* Return false if it is not the UUID of an image. */
bool image_read_label(const char *uuid, struct image_label *label);

/* Get the dm-blake3 device under @top, which is @top itself unless that is a partition. */
bool find_disk(const struct mapped_identity *top, struct mapped_identity *disk);

/* Make a device that stays until image_close(). */
struct error *image_open(struct image *image, const char *name, struct image_policy *policy);
struct error *image_close(const char *name, bool deferred);
struct error *image_get_status(const char *name, struct image_status *status);
/* scrub.c */
struct error *image_scrub(const char *name, const struct observer *observer);

/* The steps of image_open().  The first checks @policy, and hands its signature to the kernel. */
struct error *image_load_policy(struct image_policy *policy);
/* Find or build the tree.  The caller has the digest's lock, which its hex digits name. */
struct error *image_prepare(struct image *image, const struct image_policy *policy);
/* With a @holder, the device is @made to last only while that, or something else, has it open. */
struct error *image_map(const struct image *image, const char *name,
			const struct image_policy *policy, const struct image_label *label,
			struct mapped_identity *made, struct file *holder);

#endif /* BLAKE3CTL_IMAGE_TARGET_H */
