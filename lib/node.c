// SPDX-License-Identifier: GPL-2.0-only
/* The top node of a buffer, with no context and no allocation */

#include "node.h"

/* A frame has room for a stack of this many levels: 4 GiB. */
#define PIECE_LEVELS	22
#define PIECE_SIZE	((u64)BLAKE3_CHUNK_SIZE << PIECE_LEVELS)
/* And another frame for this many more, which is beyond any address space. */
#define UPPER_LEVELS	(57 - 32)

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

static noinline_for_stack void blake3_node_of_piece(const struct blake3_params *params,
						    const u8 *in, size_t len,
						    struct blake3_node *node)
{
	struct blake3_cv stack[PIECE_LEVELS] __uninitialized;
	struct blake3_state state __uninitialized;

	state.count = 0;
	blake3_tree_update(params, &state, stack, in, len);
	blake3_tree_top(params, &state, stack, node);
	memzero_explicit(stack, blake3_stack_size(len));
	memzero_explicit(&state, sizeof(state));
}

/* Each piece is merged with those before it as far as it can be, and the last with all. */
static noinline_for_stack void blake3_node_of_pieces(const struct blake3_params *params,
						     const u8 *in, size_t len,
						     struct blake3_node *node)
{
	u8 stack[UPPER_LEVELS + 1][BLAKE3_DIGEST_SIZE];
	struct blake3_params piece = *params;
	unsigned int depth = 0;
	u64 done = 0;

	do {
		size_t size = min_t(u64, len, PIECE_SIZE);

		if (done)
			blake3_node_finish(node, 0, stack[depth++]);
		blake3_node_of_piece(&piece, in, size, node);
		piece.first_chunk += PIECE_SIZE / BLAKE3_CHUNK_SIZE;
		in += size;
		len -= size;
		done++;

		for (; depth > (len ? hweight64(done) - 1 : 0); depth--) {
			blake3_node_finish(node, 0, stack[depth]);
			blake3_node_of_pair(params, stack[depth - 1], stack[depth], node);
		}
	} while (len);
	memzero_explicit(stack, sizeof(stack));
	memzero_explicit(&piece, sizeof(piece));
}

void blake3_node_of(const struct blake3_params *params, const u8 *in, size_t len,
		    struct blake3_node *node)
{
	if (len == (u32)len)
		blake3_node_of_piece(params, in, len, node);
	else
		blake3_node_of_pieces(params, in, len, node);
}
