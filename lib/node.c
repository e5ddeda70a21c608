// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The top node of a buffer, with no context and no allocation */

#include "node.h"

/* Enough pieces for 2^57 bytes, which is beyond any address space */
#define UPPER_LEVELS	(57 - 10 - BLAKE3_PIECE_LEVELS)

noinline_for_stack void blake3_node_finish(struct blake3_node *node, u8 flags,
					   u8 out[BLAKE3_DIGEST_SIZE])
{
	const struct blake3_backend *backend = blake3_begin(blake3_for_one_lane(node->backend));
	struct blake3_lane lane;

	blake3_node_lane(&lane, node, flags, &node->cv);
	blake3_compress(backend, &lane, 1, 1, NULL);
	blake3_end(backend);
	memcpy(out, &node->cv, BLAKE3_DIGEST_SIZE);
	memzero_explicit(node, sizeof(*node));
}

void blake3_node_of_pair(const struct blake3_params *params, const u8 *left, const u8 *right,
			 struct blake3_node *node)
{
	node->backend = params->backend;
	node->counter = 0;
	node->cv = params->key;
	memcpy(node->block, left, BLAKE3_DIGEST_SIZE);
	memcpy(node->block + BLAKE3_DIGEST_SIZE, right, BLAKE3_DIGEST_SIZE);
	node->block_len = BLAKE3_BLOCK_SIZE;
	node->flags = params->flags | BLAKE3_PARENT;
}

static noinline_for_stack void blake3_node_of_piece(const struct blake3_params *params,
						    const u8 *in, size_t len, const u8 *next,
						    struct blake3_node *node)
{
	struct blake3_cv stack[BLAKE3_PIECE_LEVELS] __uninitialized;
	struct blake3_state state __uninitialized;

	state.count = 0;
	blake3_tree_update(params, &state, stack, in, len, next);
	blake3_tree_top(params, &state, stack, node);
	memzero_explicit(stack, blake3_stack_size(len));
	memzero_explicit(&state, sizeof(state));
}

/* Where the CV of the next of @count equal subtrees goes, for blake3_carry() */
static struct blake3_cv *blake3_next_entry(struct blake3_cv *stack, size_t count)
{
	return &stack[__ffs(~count)];
}

static noinline_for_stack void blake3_cv_of_pair(const struct blake3_params *params,
						 const struct blake3_cv *left,
						 const struct blake3_cv *right,
						 struct blake3_cv *out)
{
	struct blake3_node node __uninitialized;

	blake3_node_of_pair(params, (const u8 *)left, (const u8 *)right, &node);
	blake3_node_finish(&node, 0, (u8 *)out);
}

/* Merge into that entry the ones below it, as a binary counter carries. */
static void blake3_carry(const struct blake3_params *params, struct blake3_cv *stack, size_t count)
{
	struct blake3_cv *cv = blake3_next_entry(stack, count);

	for (; count & 1; count /= 2)
		blake3_cv_of_pair(params, stack++, cv, cv);
}

/* The CV of a whole piece.  It takes less stack than blake3_node_of_piece(). */
static noinline_for_stack void blake3_cv_of_piece(const struct blake3_params *params, u64 offset,
						  const u8 *in, struct blake3_cv *cv)
{
	struct blake3_cv stack[BLAKE3_PIECE_LEVELS - BLAKE3_BATCH_LEVELS] __uninitialized;
	struct blake3_cv pair[2];
	size_t i;

	for (i = 0; i < BLAKE3_PIECE_SIZE / (2 * BLAKE3_BATCH_SIZE); i++) {
		const u8 *data[] = { in, in + BLAKE3_BATCH_SIZE };
		const u64 offsets[] = { offset, offset + BLAKE3_BATCH_SIZE };
		struct blake3_row row = {
			params, NULL, data, offsets, in + 2 * BLAKE3_BATCH_SIZE, BLAKE3_BATCH_LEVELS, 2
		};

		blake3_hash_row(&row, pair, 2);
		blake3_cv_of_pair(params, &pair[0], &pair[1], blake3_next_entry(stack, i));
		blake3_carry(params, stack, i);
		offset += 2 * BLAKE3_BATCH_SIZE;
		in += 2 * BLAKE3_BATCH_SIZE;
	}
	*cv = stack[ARRAY_SIZE(stack) - 1];
	memzero_explicit(stack, sizeof(stack));
	memzero_explicit(pair, sizeof(pair));
}

/* Replace @node with its parent. */
static noinline_for_stack void blake3_node_climb(const struct blake3_params *params,
						 const struct blake3_cv *left,
						 struct blake3_node *node)
{
	u8 right[BLAKE3_DIGEST_SIZE];

	blake3_node_finish(node, 0, right);
	blake3_node_of_pair(params, (const u8 *)left, right, node);
	memzero_explicit(right, sizeof(right));
}

static noinline_for_stack void blake3_stack_pieces(const struct blake3_params *params, u64 offset,
						   const u8 *in, size_t count,
						   struct blake3_node *node,
						   struct blake3_cv *stack)
{
	size_t i;

	for (i = 0; i < count; i++) {
		blake3_cv_of_piece(params, offset + i * BLAKE3_PIECE_SIZE,
				   in + i * BLAKE3_PIECE_SIZE, blake3_next_entry(stack, i));
		blake3_carry(params, stack, i);
	}
	for (; count; count &= count - 1)
		blake3_node_climb(params, &stack[__ffs(count)], node);
}

/* Hash @count whole pieces, from byte @offset of the input on, and put them before @node. */
static noinline_for_stack void blake3_prepend_pieces(const struct blake3_params *params,
						     u64 offset, const u8 *in, size_t count,
						     struct blake3_node *node)
{
	struct blake3_cv stack[UPPER_LEVELS] __uninitialized;

	blake3_stack_pieces(params, offset, in, count, node, stack);
	memzero_explicit(stack, sizeof(stack));
}

/* The last piece goes first, so that its frames are never below those of the others. */
void blake3_node_of(struct blake3_params *params, const u8 *in, size_t len, const u8 *next,
		    struct blake3_node *node)
{
	size_t pieces = len ? (len - 1) / BLAKE3_PIECE_SIZE : 0, start = pieces * BLAKE3_PIECE_SIZE;
	u64 first = params->first_chunk;

	params->first_chunk += start / BLAKE3_CHUNK_SIZE;
	blake3_node_of_piece(params, in + start, len - start, pieces ? in : next, node);
	params->first_chunk = 0;
	if (pieces)
		blake3_prepend_pieces(params, first * BLAKE3_CHUNK_SIZE, in, pieces, node);
	params->first_chunk = first;
}
