// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parent nodes at full width, without recursion
 *
 * Merging 16 chunks takes steps of 8, 4, 2 and 1 lanes, and a narrow step costs
 * nearly as much as a wide one.  So the steps overlap: one pass merges the
 * chunks of this batch, the parents from the batch before, the grandparents
 * from the one before that, and so on, which is 16 lanes in all.
 *
 * CVs wait in a binary heap.  Nodes 16 to 31 take chunks, in a ring, and node i
 * takes the parent of nodes 2i and 2i + 1, so a parent's block needs no copy.
 * A pair waits while its parent's place is taken.  Node 1 is a carry into the
 * hash's stack: it meets each left sibling from there in node 0.
 */

#include "parents.h"

#define CARRY		(1U << 1)
#define LEFT_NODES	0x55555554

static struct blake3_cv *blake3_node(struct blake3_parents *p, unsigned int node)
{
	return node < 2 ? &p->carry[node] : &p->heap[node - 2];
}

/* The node for entry @level of the stack of a hash of @chunks chunks */
static unsigned int blake3_stack_node(u64 chunks, unsigned int level)
{
	return ((BLAKE3_HEAP_LEAVES + chunks % BLAKE3_HEAP_LEAVES) >> level) - 1;
}

/* Move the lowest entries of the stack into the heap. */
void blake3_parents_start(struct blake3_parents *p, const struct blake3_params *params,
			  struct blake3_state *state, struct blake3_cv *stack,
			  struct blake3_cv *heap, u64 new_count)
{
	u64 chunks = blake3_closed_chunks(state->count);
	unsigned int levels = chunks % BLAKE3_HEAP_LEAVES;

	p->params = params;
	p->state = state;
	p->stack = stack;
	p->heap = heap;
	p->chunks = blake3_closed_chunks(new_count);
	p->stacked = chunks - levels;
	p->ready = 0;
	p->held = 0;
	p->hold_top = blake3_is_complete_tree(new_count);
	p->carry_level = BLAKE3_HEAP_LEVELS;
	if (p->hold_top && p->chunks <= BLAKE3_HEAP_LEAVES)
		p->held = 1U << (BLAKE3_HEAP_NODES >> __ffs(p->chunks));

	for (; levels; levels &= levels - 1) {
		unsigned int node = blake3_stack_node(chunks, __ffs(levels));

		heap[node - 2] = stack[__ffs(levels)];
		p->ready |= 1U << node;
	}
}

/* Take the carry one step further.  Return whether that needs @lane. */
static bool blake3_step_carry(struct blake3_parents *p, struct blake3_lane *lane)
{
	unsigned int level = p->carry_level;
	bool merge = false;

	if (!(p->stacked >> level & 1)) {
		p->stack[level] = p->carry[1];
	} else if (p->hold_top && p->chunks >> level == 2) {
		p->state->pair[0] = p->stack[level];
		p->state->pair[1] = p->carry[1];
	} else {
		merge = true;
		p->carry[0] = p->stack[level++];
		blake3_parent_lane(lane, p->params, p->carry, 0, &p->carry[1]);
		if (p->stacked >> level & 1) {
			p->carry_level = level;
			return true;
		}
		lane->out = &p->stack[level];
	}

	p->stacked += BLAKE3_HEAP_LEAVES;
	p->carry_level = BLAKE3_HEAP_LEVELS;
	p->ready &= ~CARRY;
	return merge;
}

/*
 * Fill @lanes with every merge that can be done now, and return how many; 0
 * means that the pipeline has drained.  They come from the top down, so each
 * node is read before a later lane overwrites it.
 */
unsigned int blake3_parents_pass(struct blake3_parents *p,
				 struct blake3_lane lanes[BLAKE3_MAX_LANES])
{
	unsigned int count = 0;
	u32 ready, pairs;

	if (p->ready & CARRY)
		count = blake3_step_carry(p, lanes);

	ready = p->ready;
	for (pairs = ready & (ready >> 1) & LEFT_NODES & ~p->held; pairs; pairs &= pairs - 1) {
		unsigned int left = __ffs(pairs), parent = left / 2;

		if (ready >> parent & 1)
			continue;
		ready ^= 3U << left | 1U << parent;
		blake3_parent_lane(&lanes[count++], p->params, &p->heap[left - 2], 0,
				   blake3_node(p, parent));
	}
	p->ready = ready;
	return count;
}

/* Move what is left in the drained heap back to the hash. */
void blake3_parents_finish(struct blake3_parents *p)
{
	unsigned int levels = p->chunks % BLAKE3_HEAP_LEAVES;

	if (p->held) {
		p->state->pair[0] = p->heap[__ffs(p->held) - 2];
		p->state->pair[1] = p->heap[__ffs(p->held) - 1];
		return;
	}
	for (; levels; levels &= levels - 1)
		p->stack[__ffs(levels)] = p->heap[blake3_stack_node(p->chunks, __ffs(levels)) - 2];
}
