// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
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
 *
 * docs/internals.md draws this.  Nodes 0 and 1 are apart from the rest, which is
 * why node i is heap[i - 2].
 */

#include "parents.h"

/* Sets of nodes, as in the member "ready".  A pair goes by its left node. */
#define CARRY		(1U << 1)
#define TOP_PAIR	(1U << 2)
#define LEFT_NODES	0x55555554

/*
 * The node for entry @level of the stack of a hash of @chunks chunks: the left
 * sibling of the next chunk's ancestor at that level
 */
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
	p->overtaken = false;
	p->hold_top = blake3_is_complete_tree(new_count);
	p->carry_level = BLAKE3_HEAP_LEVELS;
	/* The top of a tree this small is in the heap, at the left end of its level. */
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
		/* It has no sibling yet, and waits for one. */
		p->stack[level] = p->carry[1];
	} else if (p->hold_top && p->chunks >> level == 2) {
		/* Their parent may be the root. */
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
		/* This is the last merge, so its result can go straight to its entry. */
		lane->out = &p->stack[level];
	}

	p->stacked += BLAKE3_HEAP_LEAVES << p->overtaken;
	p->overtaken = false;
	p->carry_level = BLAKE3_HEAP_LEVELS;
	p->ready &= ~CARRY;
	return merge;
}

/*
 * Fill @lanes with every merge that can be done now, and return how many; 0
 * means that the pipeline has drained.  They come from the top down, so each
 * node is read before a later lane overwrites it.
 */
unsigned int blake3_parents_pass(struct blake3_parents *p, struct blake3_lane *lanes)
{
	/* Copied, or the stores to the lanes' bytes would force them to be read again. */
	const struct blake3_params *params = p->params;
	struct blake3_cv *heap = p->heap;
	struct blake3_lane *restrict lane = lanes;
	u32 ready, pairs;
	size_t left;

	if (p->ready & CARRY)
		lane += blake3_step_carry(p, lane);
	ready = p->ready;
	pairs = ready & (ready >> 1) & LEFT_NODES & ~p->held;

	/* A carry that is still climbing has emptied the lowest entry for the next one. */
	if (pairs & TOP_PAIR && !p->overtaken) {
		p->overtaken = ready & CARRY;
		blake3_parent_lane(lane++, params, heap, 0,
				   p->overtaken ? &p->stack[BLAKE3_HEAP_LEVELS] : &p->carry[1]);
		ready = (ready | CARRY) & ~(3 * TOP_PAIR);

		/* The steady state, in which every pair moves up, needs none of the tests below. */
		if (pairs == LEFT_NODES) {
#pragma GCC unroll 16
			for (left = 4; left < BLAKE3_HEAP_NODES; left += 2)
				blake3_parent_lane(lane++, params, &heap[left - 2], 0,
						   &heap[left / 2 - 2]);
			ready = (1U << BLAKE3_HEAP_LEAVES) - CARRY;
			pairs = 0;
		}
	}

	for (pairs &= ~TOP_PAIR; pairs; pairs &= pairs - 1) {
		left = __ffs(pairs);
		if (ready >> left / 2 & 1)
			continue;
		/* The pair leaves, and its parent arrives. */
		ready ^= 3U << left | 1U << left / 2;
		blake3_parent_lane(lane++, params, &heap[left - 2], 0, &heap[left / 2 - 2]);
	}
	p->ready = ready;
	return lane - lanes;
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
