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
 * docs/internals.md draws this.
 */

#include "parents.h"

/* Sets of nodes, as in the member "ready".  A pair goes by its left node. */
#define CARRY		0x2U
#define TOP_PAIR	0x4U
#define LEFT_NODES	0x55555554

static struct blake3_cv *blake3_heap_node(struct blake3_parents *p, unsigned int node)
{
	return node < BLAKE3_HEAP_LEAVES ? &p->nodes[node] : blake3_leaf(p, node);
}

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
			  struct blake3_cv *leaves, u64 new_count)
{
	u64 chunks = blake3_closed_chunks(state->count);
	unsigned int levels = chunks % BLAKE3_HEAP_LEAVES;

	p->params = params;
	p->state = state;
	p->stack = stack;
	p->leaves = leaves;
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

		*blake3_heap_node(p, node) = stack[__ffs(levels)];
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
		p->stack[level] = p->nodes[1];
	} else if (p->hold_top && p->chunks >> level == 2) {
		/* Their parent may be the root. */
		p->state->pair[0] = p->stack[level];
		p->state->pair[1] = p->nodes[1];
	} else {
		merge = true;
		p->nodes[0] = p->stack[level++];
		blake3_parent_lane(lane, p->params, p->nodes, 0, &p->nodes[1]);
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

/* Note that the top pair is being merged, and return where its parent goes. */
static struct blake3_cv *blake3_take_top(struct blake3_parents *p)
{
	/* A carry that is still climbing has emptied the lowest entry for the next one. */
	p->overtaken = p->ready & CARRY;
	p->ready = (p->ready | CARRY) & ~(3 * TOP_PAIR);
	return p->overtaken ? &p->stack[BLAKE3_HEAP_LEVELS] : &p->nodes[1];
}

/*
 * Make a whole pass by quads, if that will do, and return whether it did.  It will
 * once whole batches have filled the lowest levels, and no node has to stay.  The
 * quads then replace every node i with the parent of nodes 2i and 2i + 1, whether
 * or not those hold CVs.
 */
bool blake3_parents_wide_pass(struct blake3_parents *p, const struct blake3_backend *backend)
{
	u32 heap = p->ready & ~CARRY, lowest = heap & -heap;
	struct blake3_cv *top = NULL, *carry = NULL;
	struct blake3_lane lane;

	if (!backend->has_quads || p->held || p->overtaken || heap != -lowest ||
	    (lowest != 1U << 8 && lowest != 1U << 4 && lowest != TOP_PAIR))
		return false;

	if (p->ready & CARRY && blake3_step_carry(p, &lane))
		carry = lane.out;
	if (lowest == TOP_PAIR)
		top = blake3_take_top(p);
	blake3_merge_halves(backend, p->params, p->nodes, p->leaves);

	/* The top pair's parent is now in node 1, and the carry's in node 0. */
	if (top)
		memmove(top, &p->nodes[1], sizeof(*top));
	if (carry)
		*carry = p->nodes[0];
	lowest = lowest == 1U << 8 ? 1U << 4 : TOP_PAIR;
	p->ready = (p->ready & CARRY) | ((1U << BLAKE3_HEAP_LEAVES) - lowest);
	return true;
}

/*
 * Fill @lanes with every merge that can be done now, and return how many; 0
 * means that the pipeline has drained.  They come from the top down, so each
 * node is read before a later lane overwrites it.
 */
unsigned int blake3_parents_pass(struct blake3_parents *p, struct blake3_lane *lanes)
{
	/* Copied, or the stores to the lanes' bytes would force it to be read again. */
	const struct blake3_params *params = p->params;
	struct blake3_lane *restrict lane = lanes;
	u32 ready, pairs;
	size_t left;

	if (p->ready & CARRY)
		lane += blake3_step_carry(p, lane);
	pairs = p->ready & (p->ready >> 1) & LEFT_NODES & ~p->held;
	if (pairs & TOP_PAIR && !p->overtaken)
		blake3_parent_lane(lane++, params, &p->nodes[2], 0, blake3_take_top(p));

	ready = p->ready;
	for (pairs &= ~TOP_PAIR; pairs; pairs &= pairs - 1) {
		left = __ffs(pairs);
		if (ready >> left / 2 & 1)
			continue;
		/* The pair leaves, and its parent arrives. */
		ready ^= 3U << left | 1U << left / 2;
		blake3_parent_lane(lane++, params, blake3_heap_node(p, left), 0,
				   &p->nodes[left / 2]);
	}
	p->ready = ready;
	return lane - lanes;
}

/* Move what is left in the drained heap back to the hash, and wipe the rest. */
void blake3_parents_finish(struct blake3_parents *p)
{
	unsigned int levels = p->chunks % BLAKE3_HEAP_LEAVES;

	if (p->held) {
		memcpy(p->state->pair, blake3_heap_node(p, __ffs(p->held)), sizeof(p->state->pair));
		levels = 0;
	}
	for (; levels; levels &= levels - 1)
		p->stack[__ffs(levels)] =
			*blake3_heap_node(p, blake3_stack_node(p->chunks, __ffs(levels)));
	memzero_explicit(p->nodes, sizeof(p->nodes));
	memzero_explicit(p->leaves, sizeof(p->nodes));
}
