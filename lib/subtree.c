// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Hashing the parts of an input apart, and merging them */

#include "node.h"

#include <crypto/blake3.h>

int blake3_subtree_begin(struct blake3_ctx *ctx, u64 offset)
{
	if (!blake3_is_subtree(offset, 1))
		return -EINVAL;
	ctx->params.first_chunk = offset / BLAKE3_CHUNK_SIZE;
	ctx->state.count = 0;
	return 0;
}
EXPORT_SYMBOL_GPL(blake3_subtree_begin);

int blake3_subtree_end(const struct blake3_ctx *ctx, struct blake3_subtree *subtree)
{
	u64 offset = ctx->params.first_chunk * BLAKE3_CHUNK_SIZE;
	struct blake3_node node;

	if (!blake3_is_subtree(offset, ctx->state.count))
		return -EINVAL;
	blake3_tree_top(&ctx->params, &ctx->state, ctx->stack, &node);
	blake3_node_finish(&node, 0, subtree->cv);
	subtree->offset = offset;
	subtree->len = ctx->state.count;
	return 0;
}
EXPORT_SYMBOL_GPL(blake3_subtree_end);

int blake3_subtree(struct blake3_ctx *ctx, u64 offset, const u8 *in, size_t len,
		   struct blake3_subtree *subtree)
{
	if (!blake3_is_subtree(offset, len))
		return -EINVAL;
	blake3_subtree_begin(ctx, offset);
	blake3_update(ctx, in, len);
	return blake3_subtree_end(ctx, subtree);
}
EXPORT_SYMBOL_GPL(blake3_subtree);

/* The left one is complete and starts a subtree of twice its size; the right one follows it. */
static bool blake3_are_siblings(const struct blake3_subtree *left,
				const struct blake3_subtree *right)
{
	return blake3_is_subtree(left->offset, left->len) &&
	       blake3_is_subtree(right->offset, right->len) &&
	       right->offset == left->offset + left->len &&
	       (right->offset & -right->offset) == left->len;
}

int blake3_subtree_merge(const struct blake3_ctx *mode, const struct blake3_subtree *left,
			 const struct blake3_subtree *right, struct blake3_subtree *parent)
{
	struct blake3_node node;

	if (!blake3_are_siblings(left, right))
		return -EINVAL;
	blake3_node_of_pair(&mode->params, left->cv, right->cv, &node);
	blake3_node_finish(&node, 0, parent->cv);
	parent->len = left->len + right->len;
	parent->offset = left->offset;
	return 0;
}
EXPORT_SYMBOL_GPL(blake3_subtree_merge);

int blake3_subtree_root_xof(const struct blake3_ctx *mode, const struct blake3_subtree *left,
			    const struct blake3_subtree *right, struct blake3_xof *xof)
{
	if (left->offset || !blake3_are_siblings(left, right))
		return -EINVAL;
	blake3_node_of_pair(&mode->params, left->cv, right->cv, &xof->root);
	return 0;
}
EXPORT_SYMBOL_GPL(blake3_subtree_root_xof);

int blake3_subtree_root(const struct blake3_ctx *mode, const struct blake3_subtree *left,
			const struct blake3_subtree *right, u8 out[BLAKE3_DIGEST_SIZE])
{
	struct blake3_xof xof;
	int err = blake3_subtree_root_xof(mode, left, right, &xof);

	if (!err)
		blake3_node_finish(&xof.root, BLAKE3_ROOT, out);
	return err;
}
EXPORT_SYMBOL_GPL(blake3_subtree_root);
