// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The CVs of many subtrees at once, and the merge of a run of them */

#include "node.h"

#include <crypto/blake3.h>

/**
 * struct blake3_ranges - ranges of an input, whose chunks are taken as one row
 * @params: the mode, from the start of the input
 * @data: the bytes of each
 * @offsets: where each starts
 * @level: each has 2^@level chunks
 */
struct blake3_ranges {
	const struct blake3_params *params;
	const u8 *const *data;
	const u64 *offsets;
	unsigned int level;
};

/* Where chunk @i of the row is, and its counter */
static struct blake3_quad blake3_find_chunk(const struct blake3_ranges *r, unsigned int i)
{
	unsigned int range = i >> r->level, chunk = i % (1U << r->level);

	return (struct blake3_quad){
		r->data[range] + chunk * BLAKE3_CHUNK_SIZE,
		r->offsets[range] / BLAKE3_CHUNK_SIZE + chunk,
	};
}

static noinline_for_stack void blake3_lane_leaves(const struct blake3_backend *backend,
						  const struct blake3_ranges *r, unsigned int first,
						  unsigned int count, struct blake3_cv *out)
{
	struct blake3_lane lanes[BLAKE3_MAX_LANES] __uninitialized;
	unsigned int i;

	for (i = 0; i < count; i++) {
		struct blake3_quad chunk = blake3_find_chunk(r, first + i);

		blake3_chunk_lane(&lanes[i], r->params, chunk.counter, chunk.in,
				  BLAKE3_CHUNK_BLOCKS, &out[i]);
	}
	blake3_run_even(backend, lanes, count, BLAKE3_CHUNK_BLOCKS);
}

/* Hash @count chunks of the row, at most a batch, from chunk @first on. */
static void blake3_leaves(const struct blake3_backend *backend, const struct blake3_ranges *r,
			  unsigned int first, unsigned int count, struct blake3_cv *out)
{
	struct blake3_quad quads[BLAKE3_QUADS] __uninitialized;
	unsigned int i;

	if (!backend->has_quads || count < BLAKE3_MAX_LANES || r->level < 2) {
		blake3_lane_leaves(backend, r, first, count, out);
		return;
	}
	for (i = 0; i < BLAKE3_QUADS; i++)
		quads[i] = blake3_find_chunk(r, first + 4 * i);
	blake3_compress_quads(backend, quads, &r->params->key, r->params->flags, out);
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
		blake3_run_even(backend, lanes, count, 1);
	}
}

/* Given a batch's leaves in @nodes, hash the next batch, and leave there the 16 parents. */
static noinline_for_stack void blake3_second_batch(const struct blake3_backend *backend,
						   const struct blake3_ranges *r,
						   unsigned int first, struct blake3_cv *nodes)
{
	struct blake3_cv more[BLAKE3_MAX_LANES] __uninitialized;
	struct blake3_quad quads[BLAKE3_QUADS] __uninitialized;
	unsigned int i;

	for (i = 0; i < BLAKE3_QUADS; i++)
		quads[i] = blake3_find_chunk(r, first + 4 * i);
	blake3_compress_quads(backend, quads, &r->params->key, r->params->flags, more);

	blake3_merge_halves(backend, r->params, nodes, more);
	memzero_explicit(more, sizeof(more));
}

/* A wide back end takes two batches at a time, which fill its lanes with parents too. */
noinline_for_stack void
blake3_subtree_groups(const struct blake3_params *params, const u8 *const data[],
		      const u64 offsets[], unsigned int level, struct blake3_cv cvs[],
		      unsigned int count)
{
	struct blake3_ranges r = { params, data, offsets, level };
	struct blake3_cv nodes[BLAKE3_MAX_LANES] __uninitialized;

	while (count) {
		const struct blake3_backend *backend = blake3_begin(params->backend);
		unsigned int done = min(count, (unsigned int)BLAKE3_MAX_LANES >> level);
		unsigned int width = done << level, levels = level;
		bool twice = false;

		blake3_leaves(backend, &r, 0, width, level ? nodes : cvs);
		if (count >= 2 * done && level >= 2 && backend->has_quads && backend->lanes > 4) {
			/* The new section may find SIMD unusable. */
			blake3_end(backend);
			backend = blake3_begin(params->backend);
			twice = backend->has_quads;
		}
		if (twice) {
			blake3_second_batch(backend, &r, width, nodes);
			done *= 2;
			levels--;
		}
		blake3_halve(backend, params, nodes, width, levels, cvs);
		blake3_end(backend);

		r.data += done;
		r.offsets += done;
		cvs += done;
		count -= done;
	}
	memzero_explicit(nodes, sizeof(nodes));
}

int blake3_subtree_many(const struct blake3_ctx *mode, const u8 *const data[], const u64 offsets[],
			unsigned int len, struct blake3_cv cvs[], unsigned int count)
{
	struct blake3_params params;
	struct blake3_node node;
	unsigned int i;

	for (i = 0; i < count; i++) {
		if (!blake3_is_subtree(offsets[i], len))
			return -EINVAL;
	}

	blake3_params_of(&params, mode);
	if (len >= BLAKE3_CHUNK_SIZE && len <= BLAKE3_BATCH_SIZE && !(len & (len - 1))) {
		blake3_subtree_groups(&params, data, offsets, __ffs(len / BLAKE3_CHUNK_SIZE), cvs,
				      count);
	} else {
		for (i = 0; i < count; i++) {
			params.first_chunk = offsets[i] / BLAKE3_CHUNK_SIZE;
			blake3_node_of(&params, data[i], len, &node);
			blake3_node_finish(&node, 0, (u8 *)&cvs[i]);
		}
	}
	memzero_explicit(&params.key, sizeof(params.key));
	return 0;
}
EXPORT_SYMBOL_GPL(blake3_subtree_many);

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
