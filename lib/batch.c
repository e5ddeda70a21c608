// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The CVs of many subtrees at once, and the merge of a run of them */

#include "node.h"

#include <crypto/blake3.h>

/* The most pages that a call touches ahead.  With under half as many, that gains nothing. */
#define WARM_PAGES	64U

static __always_inline struct blake3_range blake3_range_at(const struct blake3_row *row,
							   unsigned int i)
{
	return row->ranges ? row->ranges[i] : (struct blake3_range){ row->offsets[i], row->data[i] };
}

/* Where chunk @i of the row starts in its range */
static unsigned int blake3_place_of(const struct blake3_row *row, unsigned int i)
{
	return i % (1U << row->level) * BLAKE3_CHUNK_SIZE;
}

/* Point @ahead to the batch from chunk @first of the row on.  Return it, or NULL if none comes. */
static struct blake3_ahead *blake3_look_along(struct blake3_ahead *ahead,
					      const struct blake3_row *row, unsigned int first)
{
	u64 end = (u64)row->known << row->level;
	unsigned int i, chunk;

	if (first >= end)
		return !row->next ? NULL :
		       blake3_look_at(ahead, row->next + (first - end) * BLAKE3_CHUNK_SIZE);
	for (i = 0; i < BLAKE3_QUADS; i++) {
		const u8 *start;

		chunk = (first + 4 * i) >> row->level < row->known ? first + 4 * i : first;
		/* If ranges straddle pages, the page of one's rest has the start of the next. */
		if (row->ranges)
			start = row->ranges[chunk >> row->level].rest ?:
				row->ranges[chunk >> row->level].data;
		else
			start = row->data[chunk >> row->level];
		ahead->quads[i] = start + blake3_place_of(row, chunk);
	}
	return ahead;
}

static noinline_for_stack void blake3_lane_leaves(const struct blake3_backend *backend,
						  const struct blake3_row *row, unsigned int first,
						  unsigned int count, struct blake3_cv *out,
						  struct blake3_ahead *ahead)
{
	struct blake3_lane lanes[BLAKE3_MAX_LANES] __uninitialized;
	bool jumps = false;
	unsigned int i;

	for (i = 0; i < count; i++) {
		struct blake3_range range = blake3_range_at(row, (first + i) >> row->level);
		unsigned int at = blake3_place_of(row, first + i);
		bool in_rest = range.rest && at >= range.split;

		blake3_chunk_lane(&lanes[i], row->params, (range.offset + at) / BLAKE3_CHUNK_SIZE,
				  in_rest ? range.rest + (at - range.split) : range.data + at,
				  BLAKE3_CHUNK_BLOCKS, &out[i]);
		if (range.rest && !in_rest && range.split - at < BLAKE3_CHUNK_SIZE) {
			lanes[i].rest = range.rest;
			lanes[i].jump = (range.split - at) / BLAKE3_BLOCK_SIZE;
			jumps = true;
		}
	}
	if (jumps)
		blake3_run_lanes(backend, lanes, count, count, ahead);
	else
		blake3_run_even(backend, lanes, count, BLAKE3_CHUNK_BLOCKS, ahead);
}

/* Describe @count quads from chunk @first on, and return whether the row is made of them there. */
static __always_inline bool blake3_find_quads(const struct blake3_row *row, unsigned int first,
					      struct blake3_quad *quads, unsigned int count)
{
	unsigned int i;

	if (row->level < 2)
		return false;
	for (i = 0; i < count; i++, first += 4) {
		struct blake3_range range = blake3_range_at(row, first >> row->level);
		unsigned int at = blake3_place_of(row, first);

		if (range.rest)
			return false;
		quads[i].in = range.data + at;
		quads[i].counter = (range.offset + at) / BLAKE3_CHUNK_SIZE;
	}
	return true;
}

/* Hash a batch from chunk @first on by quads, if it is made of them, and return whether it was. */
static __always_inline bool blake3_quad_leaves(const struct blake3_backend *backend,
					       const struct blake3_row *row, unsigned int first,
					       struct blake3_cv *out, struct blake3_ahead *ahead)
{
	struct blake3_quad quads[BLAKE3_QUADS] __uninitialized;

	if (!backend->has_quads || !blake3_find_quads(row, first, quads, ARRAY_SIZE(quads)))
		return false;
	blake3_compress_quads(backend, quads, &row->params->key, row->params->flags, out, ahead);
	return true;
}

/* Hash @count chunks of the row, at most a batch, from chunk @first on. */
static __always_inline void blake3_leaves(const struct blake3_backend *backend,
					  const struct blake3_row *row, unsigned int first,
					  unsigned int count, struct blake3_cv *out)
{
	struct blake3_ahead place __uninitialized;
	struct blake3_ahead *ahead = blake3_look_along(&place, row, first + count);

	if (count < BLAKE3_MAX_LANES || !blake3_quad_leaves(backend, row, first, out, ahead))
		blake3_lane_leaves(backend, row, first, count, out, ahead);
}

noinline_for_stack void blake3_halve(const struct blake3_backend *backend,
				     const struct blake3_params *params, struct blake3_cv *nodes,
				     unsigned int count, unsigned int levels, struct blake3_cv *out)
{
	struct blake3_lane lanes[BLAKE3_MAX_LANES / 2] __uninitialized;
	unsigned int i;

	while (levels--) {
		count /= 2;
		for (i = 0; i < count; i++)
			blake3_parent_lane(&lanes[i], params, &nodes[2 * i], 0,
					   levels ? &nodes[i] : &out[i]);
		blake3_run_even(backend, lanes, count, 1, NULL);
	}
}

static noinline_for_stack void blake3_first_batch(const struct blake3_backend *backend,
						  const struct blake3_row *row, unsigned int count,
						  struct blake3_cv *out)
{
	blake3_leaves(backend, row, 0, count, out);
}

/* Given a batch's leaves in @nodes, hash the next batch, and leave there the 16 parents. */
static noinline_for_stack void blake3_second_batch(const struct blake3_backend *backend,
						   const struct blake3_row *row,
						   struct blake3_cv *nodes)
{
	struct blake3_cv more[BLAKE3_MAX_LANES] __uninitialized;

	blake3_leaves(backend, row, BLAKE3_MAX_LANES, BLAKE3_MAX_LANES, more);
	blake3_merge_halves(backend, row->params, nodes, more);
	memzero_explicit(more, sizeof(more));
}

/* Put the 16 parents of the row's first two batches in @nodes, if one call can.  Say if so. */
static noinline_for_stack bool blake3_both_batches(const struct blake3_backend *backend,
						   const struct blake3_row *row,
						   struct blake3_cv *nodes)
{
	struct blake3_quad quads[2 * BLAKE3_QUADS] __uninitialized;
	struct blake3_ahead places[2] __uninitialized, *ahead;

	if (!blake3_has_doubles(backend) || !blake3_find_quads(row, 0, quads, ARRAY_SIZE(quads)))
		return false;
	ahead = blake3_look_along(&places[0], row, 2 * BLAKE3_MAX_LANES);
	/* With only one batch to fetch, single batches wait less for memory. */
	if (ahead && !blake3_look_along(&places[1], row, 3 * BLAKE3_MAX_LANES))
		return false;
	blake3_compress_double(quads, &row->params->key, row->params->flags, nodes, ahead);
	return true;
}

/* A wide back end takes two batches at a time, which fill its lanes with parents too. */
noinline_for_stack void blake3_hash_row(struct blake3_row *row, struct blake3_cv cvs[],
					unsigned int count)
{
	struct blake3_cv nodes[BLAKE3_MAX_LANES] __uninitialized;
	const struct blake3_params *params = row->params;
	const unsigned int level = row->level;

	while (count) {
		const struct blake3_backend *backend = blake3_begin(params->backend);
		unsigned int done = min(count, (unsigned int)BLAKE3_MAX_LANES >> level);
		unsigned int width = done << level, levels = level;
		bool twice = count >= 2 * done && level >= 2 && backend->has_quads &&
			     backend->lanes > 4;

		if (!twice) {
			blake3_first_batch(backend, row, width, level ? nodes : cvs);
		} else if (!blake3_both_batches(backend, row, nodes)) {
			blake3_first_batch(backend, row, width, nodes);
			/* The new section may find SIMD unusable. */
			blake3_end(backend);
			backend = blake3_begin(params->backend);
			twice = backend->has_quads;
			if (twice)
				blake3_second_batch(backend, row, nodes);
		}
		if (twice) {
			done *= 2;
			levels--;
		}
		blake3_halve(backend, params, nodes, width, levels, cvs);
		blake3_end(backend);

		if (row->ranges) {
			row->ranges += done;
		} else {
			row->data += done;
			row->offsets += done;
		}
		row->known -= done;
		cvs += done;
		count -= done;
	}
	memzero_explicit(nodes, sizeof(nodes));
}

/* Hash ranges that can't share lanes. */
static __always_inline void blake3_hash_each(struct blake3_params *params,
					     const struct blake3_row *row, unsigned int len,
					     struct blake3_cv cvs[], unsigned int count)
{
	struct blake3_node node;
	unsigned int i;

	for (i = 0; i < count; i++) {
		struct blake3_range range = blake3_range_at(row, i);

		params->first_chunk = range.offset / BLAKE3_CHUNK_SIZE;
		blake3_node_of(params, range.data, len,
			       i + 1 < row->known ? blake3_range_at(row, i + 1).data : NULL, &node);
		blake3_node_finish(&node, 0, (u8 *)&cvs[i]);
	}
}

static __always_inline int blake3_hash_ranges(const struct blake3_ctx *mode, struct blake3_row *row,
					      unsigned int len, struct blake3_cv cvs[],
					      unsigned int count)
{
	bool share = len >= BLAKE3_CHUNK_SIZE && len <= BLAKE3_BATCH_SIZE && !(len & (len - 1));
	struct blake3_params params;
	unsigned int i;

	for (i = 0; i < count; i++) {
		struct blake3_range range = blake3_range_at(row, i);

		if (!blake3_is_subtree(range.offset, len) ||
		    (range.rest && (!share || range.split >= len || range.split % BLAKE3_BLOCK_SIZE)))
			return -EINVAL;
	}

	blake3_params_of(&params, mode);
	row->params = &params;
	if (share) {
		row->level = __ffs(len / BLAKE3_CHUNK_SIZE);
		blake3_hash_row(row, cvs, count);
	} else {
		blake3_hash_each(&params, row, len, cvs, count);
	}
	memzero_explicit(&params.key, sizeof(params.key));
	return 0;
}

/*
 * No earlier call has fetched the first batch of these pages, so fetch it now, in address
 * order.  First touch more of them, so that the CPU translates their addresses at once.
 */
static void blake3_warm_up(const u8 *const data[], unsigned int count)
{
	unsigned int i, at;

	for (i = 0; i < min(count, WARM_PAGES); i++)
		prefetch(data[i]);
	for (at = 0; at < BLAKE3_QUAD_SIZE; at += BLAKE3_BLOCK_SIZE) {
		for (i = 0; i < BLAKE3_QUADS; i++)
			prefetch(data[i] + at);
	}
}

int blake3_subtree_many(const struct blake3_ctx *mode, const u8 *const data[], const u64 offsets[],
			unsigned int len, struct blake3_cv cvs[], unsigned int count)
{
	struct blake3_row row = { .data = data, .offsets = offsets, .known = count };

	if (len == BLAKE3_QUAD_SIZE && count >= WARM_PAGES / 2)
		blake3_warm_up(data, count);
	return blake3_hash_ranges(mode, &row, len, cvs, count);
}
EXPORT_SYMBOL_GPL(blake3_subtree_many);

int blake3_subtree_ranges(const struct blake3_ctx *mode, const struct blake3_range ranges[],
			  unsigned int len, struct blake3_cv cvs[], unsigned int count,
			  unsigned int ahead)
{
	struct blake3_row row = { .ranges = ranges, .known = count + ahead };

	return blake3_hash_ranges(mode, &row, len, cvs, count);
}
EXPORT_SYMBOL_GPL(blake3_subtree_ranges);

/* A parent does not know the size of its children, so they can pass for chunks. */
static noinline_for_stack void blake3_node_of_run(const struct blake3_params *params,
						  const struct blake3_cv cvs[], unsigned int count,
						  struct blake3_node *node)
{
	struct blake3_cv stack[BLAKE3_MERGE_LEVELS] __uninitialized;
	struct blake3_state state __uninitialized;

	blake3_tree_of_chunks(params, &state, stack, cvs, count);
	blake3_tree_top(params, &state, stack, node);
	memzero_explicit(stack, blake3_stack_size(state.count));
	memzero_explicit(&state, sizeof(state));
}

static int blake3_merge_run(const struct blake3_ctx *mode, const struct blake3_cv cvs[],
			    unsigned int count, u8 flags, u8 out[BLAKE3_DIGEST_SIZE])
{
	struct blake3_params params;
	struct blake3_node node;

	if (count < 2 || count > BLAKE3_MERGE_MAX)
		return -EINVAL;
	blake3_params_of(&params, mode);
	blake3_node_of_run(&params, cvs, count, &node);
	blake3_node_finish(&node, flags, out);
	memzero_explicit(&params.key, sizeof(params.key));
	return 0;
}

int blake3_merge(const struct blake3_ctx *mode, const struct blake3_cv cvs[], unsigned int count,
		 struct blake3_cv *out)
{
	if (count != 1)
		return blake3_merge_run(mode, cvs, count, 0, (u8 *)out);
	*out = cvs[0];
	return 0;
}
EXPORT_SYMBOL_GPL(blake3_merge);

int blake3_merge_root(const struct blake3_ctx *mode, const struct blake3_cv cvs[],
		      unsigned int count, u8 out[BLAKE3_DIGEST_SIZE])
{
	return blake3_merge_run(mode, cvs, count, BLAKE3_ROOT, out);
}
EXPORT_SYMBOL_GPL(blake3_merge_root);
