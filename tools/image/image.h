/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A disk image that is verified against its BLAKE3 digest.  docs/images.md has the format. */
#ifndef BLAKE3CTL_IMAGE_H
#define BLAKE3CTL_IMAGE_H

#include "base/observer.h"
#include "io/output.h"
#include "image/header.h"
#include "image/places.h"

#define TREES_NAME		".b3trees"
#define IMAGE_PADDING_ADVICE \
	"Pad it to a multiple of 4096 bytes (truncate -s %4096), which changes its digest."
#define IMAGE_FILE_ADVICE \
	"If it is no disk image, use blake3ctl files, or the mount option \"file\"."

/**
 * struct image - an image and its tree
 * @observer: hears of progress, and of each damaged block
 * @digest: the one that the user trusts
 * @named_tree: the tree that the user named, or NULL
 * @folder: the one that has the image, and its tree by default
 * @data: the image
 * @is_device: it is a block device
 * @is_file: it is an ordinary file that is verified, and no disk image
 * @top: the path of @folder if the tree goes in that folder's TREES_NAME, or else NULL
 * @trees_access: for a file, the owner and mode of TREES_NAME, and the most that its tree allows
 * @is_secret: its digest must not be shown in @folder
 * @is_uncached: it is read from its storage, and is left out of the page cache
 * @shape: its size, and its tree's shape
 * @tree: the tree, once it is found
 * @tree_shift: how many blocks further on than in a tree file its levels start
 * @tree_name: holds the name of a tree that the user did not name
 */
struct image {
	const struct observer *observer;
	u8 digest[BLAKE3_DIGEST_SIZE];
	const char *named_tree;

	struct file folder, data;
	bool is_device, is_file;
	const char *top;
	struct stat trees_access;
	bool is_secret, is_uncached;
	struct blake3_stored shape;
	struct file tree;
	int64_t tree_shift;
	char *tree_name;
};

#define NO_IMAGE	((struct image){ .folder = NO_FILE, .data = NO_FILE, .tree = NO_FILE })

/* image.c.  Open the image, for reading only, and lay out its tree. */
struct error *image_open_data(struct image *image, const char *name);
void image_release(struct image *image);
/* Fail unless @real, which is the digest of the image as it is, is the user's. */
struct error *image_require_digest(const struct image *image, const u8 real[BLAKE3_DIGEST_SIZE]);

/* hash.c.  This gets each level's tree blocks in order, and from one thread at a time. */
typedef struct error *tree_sink_t(void *arg, unsigned int level, u64 index,
				  const struct tree_block *block);

/* Hash all of the image, on every CPU and in bounded memory. */
struct error *image_hash(const struct image *image, const char *label, tree_sink_t *sink, void *arg,
			 u8 digest[BLAKE3_DIGEST_SIZE]);
/* The last block's CV, or the digest if that is the only block */
struct error *image_hash_last_block(const struct image *image, struct blake3_cv *cv);

/**
 * struct tree_reader - a way through the tree, checked from the digest down
 * @image: whose tree
 * @damaged: a block of the tree file that failed its check, until the caller resets it to 0
 * @path: the latest block of each level
 */
struct tree_reader {
	const struct image *image;
	u64 damaged;
	struct {
		struct tree_block block;
		u64 index;
		bool is_read, is_true;
	} path[BLAKE3_STORED_MAX_LEVELS];
};

/* read.c.  Fail unless the tree is whole and of the image's size.  Get the digest that it claims. */
struct error *image_read_header(const struct image *image, u8 label[BLAKE3_DIGEST_SIZE]);
/* Set @block to a tree block, or to NULL if it or one above it is damaged. */
struct error *image_read_tree(struct tree_reader *reader, unsigned int level, u64 index,
			      const struct tree_block **block);
/* Check as much of the tree as a load does, and get the CV that the last block must have. */
struct error *image_check_tree(const struct image *image, struct blake3_cv *last);

/* store.c.  Write the tree to @image->named_tree, or beside the image, and set @image->digest. */
struct error *image_write_tree(struct image *image);
/* The same, in the first of tree_places that takes it */
struct error *image_store_tree(struct image *image);
/* Open a tree that has the digest, building it if it is stale.  A fresh one takes no data read. */
struct error *image_require_tree(struct image *image);
/* Open the tree that suits the digest best.  Without one, @image->tree stays closed. */
struct error *image_find_tree(struct image *image);
/* Open a tree with which the image will load, building it if it is unnamed and stale. */
struct error *image_prepare_tree(struct image *image);

/* verify.c */
struct error *image_verify(struct image *image);
/* The same for what is mounted: the digest is known to be right, and the tree is open or missing. */
struct error *image_scrub(struct image *image);
/* The error for mounted data that lacks its digest */
struct error *image_blame_data(const struct image *image, bool tree_too);

#endif /* BLAKE3CTL_IMAGE_H */
