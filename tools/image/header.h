/* SPDX-License-Identifier: GPL-2.0-only */
/* The shape of an image's tree, and the header of its file.  Nothing here does I/O. */
#ifndef BLAKE3CTL_LAYOUT_H
#define BLAKE3CTL_LAYOUT_H

#include "base/base.h"

#define IMAGE_BLOCK_SIZE	4096
#define TREE_FANOUT		128
/* Enough for 2^63 bytes */
#define TREE_MAX_LEVELS		8
/* The block of a tree file that follows the header */
#define TREE_START		1

struct tree_block {
	struct blake3_cv cvs[TREE_FANOUT];
};

/**
 * struct image_layout - where an image's CVs are
 * @size: the image's, in bytes
 * @levels: how many the tree has
 * @cvs: the number in each level.  Level 0 has one for each block of the image, and
 *	each other for each tree block of the level below.
 * @start: the block of the tree file where each level starts
 * @tree_size: that file's, in bytes
 */
struct image_layout {
	u64 size;
	unsigned int levels;
	u64 cvs[TREE_MAX_LEVELS + 1], start[TREE_MAX_LEVELS];
	u64 tree_size;
};

/* How many CVs one tree block of a level has */
static inline unsigned int tree_block_cvs(const struct image_layout *layout, unsigned int level,
					  u64 index)
{
	return min_t(u64, layout->cvs[level] - index * TREE_FANOUT, TREE_FANOUT);
}

/* These return NULL, or what is wrong. */
const char *image_lay_out(struct image_layout *layout, u64 size);
const char *tree_parse_header(const u8 header[IMAGE_BLOCK_SIZE], struct image_layout *layout,
			      u8 label[BLAKE3_DIGEST_SIZE]);
void tree_make_header(u8 header[IMAGE_BLOCK_SIZE], const struct image_layout *layout,
		      const u8 label[BLAKE3_DIGEST_SIZE]);
/* Merge a tree block's CVs.  The top one gives the digest. */
void tree_merge(const struct image_layout *layout, unsigned int level, u64 index,
		const struct tree_block *block, struct blake3_cv *cv);

#endif /* BLAKE3CTL_LAYOUT_H */
