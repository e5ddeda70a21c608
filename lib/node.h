/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The top node of a tree or subtree: what all of the library's results come from */
#ifndef _BLAKE3_NODE_H
#define _BLAKE3_NODE_H

#include "lanes.h"

/* A longer buffer is hashed in pieces of this size, as no one frame has room for its stack. */
#define BLAKE3_PIECE_LEVELS	17
#define BLAKE3_PIECE_SIZE	(BLAKE3_CHUNK_SIZE << BLAKE3_PIECE_LEVELS)

/* A subtree starts on a chunk, is no larger than its start is aligned, and ends below 2^64. */
static inline bool blake3_is_subtree(u64 offset, u64 len)
{
	return offset + len > offset && offset % BLAKE3_CHUNK_SIZE == 0 &&
	       (!offset || len <= (offset & -offset));
}

/* A lane that compresses @node, with @flags as well */
static inline void blake3_node_lane(struct blake3_lane *lane, const struct blake3_node *node,
				    u8 flags, struct blake3_cv *out)
{
	lane->in = node->block;
	lane->cv = &node->cv;
	lane->out = out;
	lane->counter = node->counter;
	lane->block_len = node->block_len;
	lane->flags = node->flags | flags;
}

/* Compress @node, with @flags as well, and wipe it. */
void blake3_node_finish(struct blake3_node *node, u8 flags, u8 out[BLAKE3_DIGEST_SIZE]);

/* The top node of a buffer that starts at @params->first_chunk.  @next is as for an update. */
void blake3_node_of(struct blake3_params *params, const u8 *in, size_t len, const u8 *next,
		    struct blake3_node *node);

void blake3_node_of_pair(const struct blake3_params *params, const u8 *left, const u8 *right,
			 struct blake3_node *node);

/**
 * struct blake3_row - ranges of an input, whose chunks are taken as one row
 * @params: the mode, from the start of the input
 * @ranges: the ranges, or NULL if the next two members give them
 * @data: the bytes of each
 * @offsets: where each starts
 * @next: where the bytes after the last known range lie in memory, or NULL
 * @level: each range has 2^@level chunks, at most a batch
 * @known: how many ranges there are.  Those that are not hashed are only fetched.
 */
struct blake3_row {
	const struct blake3_params *params;
	const struct blake3_range *ranges;
	const u8 *const *data;
	const u64 *offsets;
	const u8 *next;
	unsigned int level, known;
};

/* Get the CVs of the first @count ranges.  This uses @row up. */
void blake3_hash_row(struct blake3_row *row, struct blake3_cv cvs[], unsigned int count);

/* Merge up to 16 nodes in pairs, @levels times.  Only the last results go to @out. */
void blake3_halve(const struct blake3_backend *backend, const struct blake3_params *params,
		  struct blake3_cv *nodes, unsigned int count, unsigned int levels,
		  struct blake3_cv *out);

#endif /* _BLAKE3_NODE_H */
