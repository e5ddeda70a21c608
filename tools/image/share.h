/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The devices under a mounted image, and which mounts may share them
 *
 *	file system -> [dm-linear, for a partition] -> dm-blake3 -> loop devices
 *
 * Each device goes when the last one above lets go of it.
 */
#ifndef BLAKE3CTL_IMAGE_SHARE_H
#define BLAKE3CTL_IMAGE_SHARE_H

#include "device/held.h"
#include "image/target.h"

/**
 * struct layer - one of those mapped devices
 * @id: which one
 * @file: holds it
 * @is_new: this process made it
 */
struct layer {
	struct mapped_identity id;
	struct file file;
	bool is_new;
};

#define NO_LAYER	((struct layer){ .file = NO_FILE })

/**
 * struct device_spec - what a device must be like to serve a mount
 * @label: what its UUID must say
 * @policy: that of dm-blake3
 * @data: the image, or NULL if any will do
 * @tree: the tree, or NULL if any will do
 */
struct device_spec {
	struct image_label label;
	const struct image_policy *policy;
	const struct stat *data, *tree;
};

/* Say how @top and the devices under it fall short of @spec, or return NULL. */
const char *device_difference(const struct mapped_identity *top, const struct device_spec *spec);

/*
 * Each of these needs the digest's lock.  The first two hold a device that meets
 * @spec.  They pass over the first @skip of those that exist, and make one if none is left.
 */
struct error *get_disk(const struct image *image, const struct device_spec *spec, unsigned int skip,
		       struct layer *disk);
struct error *get_partition(const struct layer *disk, const struct device_spec *spec, unsigned int skip,
			    struct layer *part);
/* Remove what mounts of any image left when they were killed.  @locked is our lock's digest. */
void remove_leftovers(const char *locked);

#endif /* BLAKE3CTL_IMAGE_SHARE_H */
