/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A disk image that is verified against its BLAKE3 digest.  docs/images.md has the format. */
#ifndef BLAKE3CTL_IMAGE_H
#define BLAKE3CTL_IMAGE_H

#include "store/store.h"

#define IMAGE_PADDING_ADVICE \
	"Pad it to a multiple of 4096 bytes (truncate -s %4096), which changes its digest."

/**
 * struct image - an image and its tree
 * @tree: the two files, and the digest that the user trusts
 * @named_tree: the tree that the user named, or NULL
 * @folder: the one that has the image
 * @store: where its tree is, unless that is named
 */
struct image {
	struct tree tree;
	const char *named_tree;
	struct file folder;
	struct store store;
};

extern const struct tree_words image_words;

void image_init(struct image *image, const struct observer *observer);
/* Open the image, for reading only, and lay out its tree. */
struct error *image_open_data(struct image *image, const char *name);
void image_release(struct image *image);

/* Write the tree to @image->named_tree, or beside the image.  See store_write_tree(). */
struct error *image_write_tree(struct image *image, bool is_known);
/* Open a tree with which the image will load, building it if it is unnamed and stale. */
struct error *image_prepare_tree(struct image *image);
struct error *image_verify(struct image *image);

#endif /* BLAKE3CTL_IMAGE_H */
