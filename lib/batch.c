// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The CVs of many subtrees at once, and the merge of a run of them */

#include "node.h"

#include <crypto/blake3.h>

/* Hash @count subtrees of 2^@level chunks each, which together fit one batch. */
static noinline_for_stack void
blake3_subtree_group(const struct blake3_params *params, const u8 *const data[],
		     const u64 offsets[], unsigned int level, unsigned int count,
		     struct blake3_cv *nodes, struct blake3_cv cvs[])
{
	const struct blake3_backend *backend = blake3_begin(params->backend);
	struct blake3_lane lanes[BLAKE3_MAX_LANES] __uninitialized;
	unsigned int width = count << level, i;

	for (i = 0; i < width; i++) {
		unsigned int chunk = i % (1U << level);

		blake3_chunk_lane(&lanes[i], params, offsets[i >> level] / BLAKE3_CHUNK_SIZE + chunk,
				  data[i >> level] + chunk * BLAKE3_CHUNK_SIZE, BLAKE3_CHUNK_BLOCKS,
				  level ? &nodes[i] : &cvs[i]);
	}
	blake3_run_even(backend, lanes, width, BLAKE3_CHUNK_BLOCKS);

	/* Each subtree has an even number of nodes, so no pair straddles two. */
	while (level--) {
		width /= 2;
		for (i = 0; i < width; i++)
			blake3_parent_lane(&lanes[i], params, &nodes[2 * i], 0,
					   level ? &nodes[i] : &cvs[i]);
		blake3_run_even(backend, lanes, width, 1);
	}
	blake3_end(backend);
}

noinline_for_stack void
blake3_subtree_groups(const struct blake3_params *params, const u8 *const data[],
		      const u64 offsets[], unsigned int level, struct blake3_cv cvs[],
		      unsigned int count)
{
	struct blake3_cv nodes[BLAKE3_MAX_LANES] __uninitialized;
	unsigned int most = BLAKE3_MAX_LANES >> level, i;

	for (i = 0; i < count; i += min(count - i, most))
		blake3_subtree_group(params, data + i, offsets + i, level, min(count - i, most),
				     nodes, cvs + i);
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
