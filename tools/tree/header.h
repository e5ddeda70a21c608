/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A tree's file: a header, and then the library's stored tree.  Nothing here does I/O. */
#ifndef BLAKE3CTL_HEADER_H
#define BLAKE3CTL_HEADER_H

#include <crypto/blake3_stored.h>

#include "base/base.h"

#define TREE_BLOCK_SIZE		BLAKE3_STORED_BLOCK_SIZE
#define TREE_FANOUT		BLAKE3_STORED_FANOUT
/* The block of a tree file that follows the header */
#define TREE_START		1

struct tree_block {
	struct blake3_cv cvs[TREE_FANOUT];
};

/* The block of a tree file that has tree block @index of @level */
static inline u64 tree_file_block(const struct blake3_stored *shape, unsigned int level, u64 index)
{
	return TREE_START + shape->start[level] + index;
}

static inline u64 tree_file_size(const struct blake3_stored *shape)
{
	return (TREE_START + shape->tree_blocks) * TREE_BLOCK_SIZE;
}

/* Get the @size of the data, and the digest that it claims.  Return NULL, or what is wrong. */
const char *tree_parse_header(const u8 header[TREE_BLOCK_SIZE], u64 *size,
			      u8 label[BLAKE3_DIGEST_SIZE]);
void tree_make_header(u8 header[TREE_BLOCK_SIZE], u64 size, const u8 label[BLAKE3_DIGEST_SIZE]);

#endif /* BLAKE3CTL_HEADER_H */
