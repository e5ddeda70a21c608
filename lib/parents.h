/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The pipeline that merges chunks' CVs into a hash's stack; see parents.c */
#ifndef _BLAKE3_PARENTS_H
#define _BLAKE3_PARENTS_H

#include "lanes.h"

#define BLAKE3_HEAP_LEVELS	4
#define BLAKE3_HEAP_LEAVES	BLAKE3_MAX_LANES
#define BLAKE3_HEAP_NODES	(2 * BLAKE3_HEAP_LEAVES)

/**
 * struct blake3_parents - the pipeline, for the length of one update
 * @params: the hash's mode
 * @state: the hash
 * @stack: its stack
 * @leaves: nodes 16 to 31, from the caller: they don't fit in this one's frame
 * @chunks: the number of closed chunks that the update will end with
 * @stacked: the number of chunks that have left the heap for the stack
 * @ready: bit i is set while node i holds a CV
 * @held: bit i is set if node i and its sibling must not be merged
 * @hold_top: the update ends on a complete tree, whose top must stay unmerged
 * @overtaken: the subtree after node 1's is in the stack already
 * @carry_level: the level of node 1
 * @nodes: nodes 0 to 15
 */
struct blake3_parents {
	const struct blake3_params *params;
	struct blake3_state *state;
	struct blake3_cv *stack;
	struct blake3_cv *leaves;
	u64 chunks;
	u64 stacked;
	u32 ready;
	u32 held;
	bool hold_top;
	bool overtaken;
	unsigned int carry_level;
	struct blake3_cv nodes[BLAKE3_HEAP_LEAVES];
};

/* Whether an input of @count bytes is a complete tree of two chunks or more */
static inline bool blake3_is_complete_tree(u64 count)
{
	return count > BLAKE3_CHUNK_SIZE && !(count & (count - 1));
}

/* Where the CV of chunk @index goes */
static inline struct blake3_cv *blake3_leaf(const struct blake3_parents *p, u64 index)
{
	return &p->leaves[index % BLAKE3_HEAP_LEAVES];
}

/* Note that @count chunks, from chunk @index on, are in their leaves. */
static inline void blake3_parents_add(struct blake3_parents *p, u64 index, unsigned int count)
{
	u32 ring = ((1U << count) - 1) << index % BLAKE3_HEAP_LEAVES;

	p->ready |= (ring | ring >> BLAKE3_HEAP_LEAVES) << BLAKE3_HEAP_LEAVES;
}

static inline unsigned int blake3_parents_leaves_in_use(const struct blake3_parents *p)
{
	return p->ready >> BLAKE3_HEAP_LEAVES;
}

void blake3_parents_start(struct blake3_parents *p, const struct blake3_params *params,
			  struct blake3_state *state, struct blake3_cv *stack,
			  struct blake3_cv *leaves, u64 new_count);
bool blake3_parents_wide_pass(struct blake3_parents *p, const struct blake3_backend *backend);
unsigned int blake3_parents_pass(struct blake3_parents *p, struct blake3_lane *lanes);
void blake3_parents_finish(struct blake3_parents *p);

#endif /* _BLAKE3_PARENTS_H */
