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
	blake3_compress(backend, &lane, 1, 1);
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

/* Replace @node with its parent. */
static noinline_for_stack void blake3_node_climb(const struct blake3_params *params,
						 const u8 *left, struct blake3_node *node)
{
	u8 right[BLAKE3_DIGEST_SIZE];

	blake3_node_finish(node, 0, right);
	blake3_node_of_pair(params, left, right, node);
	memzero_explicit(right, sizeof(right));
}

static noinline_for_stack void blake3_node_of_piece(const struct blake3_params *params,
						    const u8 *in, size_t len,
						    struct blake3_node *node)
{
	struct blake3_cv stack[BLAKE3_PIECE_LEVELS] __uninitialized;

	/* This is the deepest call, so the state borrows the room of the result. */
	node->scratch.count = 0;
	blake3_tree_update(params, &node->scratch, stack, in, len);
	blake3_tree_top(params, &node->scratch, stack, node);
	memzero_explicit(stack, blake3_stack_size(len));
}

/* Each piece is merged with those before it as far as it can be, and the last with all. */
static noinline_for_stack void blake3_node_of_pieces(struct blake3_params *params, const u8 *in,
						     size_t len, struct blake3_node *node)
{
	u8 stack[UPPER_LEVELS][BLAKE3_DIGEST_SIZE] __uninitialized;
	unsigned int depth = 0;
	size_t done = 0;

	do {
		size_t size = min_t(size_t, len, BLAKE3_PIECE_SIZE);

		if (done++)
			blake3_node_finish(node, 0, stack[depth++]);
		blake3_node_of_piece(params, in, size, node);
		params->first_chunk += BLAKE3_PIECE_SIZE / BLAKE3_CHUNK_SIZE;
		in += size;
		len -= size;

		while (depth > (len ? hweight64(done) - 1 : 0))
			blake3_node_climb(params, stack[--depth], node);
	} while (len);
	memzero_explicit(stack, sizeof(stack));
}

void blake3_node_of(struct blake3_params *params, const u8 *in, size_t len,
		    struct blake3_node *node)
{
	if (len <= BLAKE3_PIECE_SIZE)
		blake3_node_of_piece(params, in, len, node);
	else
		blake3_node_of_pieces(params, in, len, node);
}
