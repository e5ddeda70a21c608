// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Extended output, and the stateful hash object that is built on it */

#include "node.h"

#include <crypto/blake3.h>

/* The most that one FPU section writes */
#define BATCH_BLOCKS	(BLAKE3_BATCH_SIZE / BLAKE3_BLOCK_SIZE)

void blake3_xof_init(struct blake3_xof *xof, const struct blake3_ctx *ctx)
{
	blake3_tree_top(&ctx->params, &ctx->state, ctx->stack, &xof->root);
}
EXPORT_SYMBOL_GPL(blake3_xof_init);

static void blake3_expand_batch(const struct blake3_backend *backend, struct blake3_lane *root,
				u8 *out, unsigned int blocks)
{
	backend = blake3_begin(backend);
	while (blocks) {
		unsigned int done = blake3_expand(backend, root, out, blocks);

		root->counter += done;
		out += done * BLAKE3_BLOCK_SIZE;
		blocks -= done;
	}
	blake3_end(backend);
}

int blake3_xof_read(const struct blake3_xof *xof, u64 offset, u8 *out, size_t len)
{
	struct blake3_lane root;
	size_t step;

	if (len && offset + (len - 1) < offset)
		return -EOVERFLOW;

	blake3_node_lane(&root, &xof->root, BLAKE3_ROOT, NULL);
	for (; len; offset += step, out += step, len -= step) {
		unsigned int skip = offset % BLAKE3_BLOCK_SIZE, blocks;
		u8 block[BLAKE3_BLOCK_SIZE] __uninitialized;

		root.counter = offset / BLAKE3_BLOCK_SIZE;
		if (skip || len < BLAKE3_BLOCK_SIZE) {
			step = min_t(size_t, len, BLAKE3_BLOCK_SIZE - skip);
			blake3_expand_generic(&root, block, 1);
			memcpy(out, block + skip, step);
			memzero_explicit(block, sizeof(block));
			continue;
		}
		blocks = min_t(size_t, len / BLAKE3_BLOCK_SIZE, BATCH_BLOCKS);
		blocks = min(blocks - 1, ~(u32)root.counter) + 1;
		step = blocks * BLAKE3_BLOCK_SIZE;
		blake3_expand_batch(xof->root.backend, &root, out, blocks);
	}
	return 0;
}
EXPORT_SYMBOL_GPL(blake3_xof_read);

void blake3_sho_init(struct blake3_sho *sho, const void *label, size_t len)
{
	blake3_derive_key(label, len, NULL, 0, sho->key);
}
EXPORT_SYMBOL_GPL(blake3_sho_init);

void blake3_sho_step(struct blake3_sho *sho, const u8 *in, size_t in_len, u8 *out, size_t out_len)
{
	struct blake3_params params;
	struct blake3_xof xof;

	blake3_params_keyed(&params, blake3_library_backend, sho->key);
	blake3_node_of(&params, in, in_len, NULL, &xof.root);
	blake3_xof_read(&xof, 0, sho->key, BLAKE3_KEY_SIZE);
	blake3_xof_read(&xof, BLAKE3_KEY_SIZE, out, out_len);
	memzero_explicit(&params, sizeof(params));
	memzero_explicit(&xof, sizeof(xof));
}
EXPORT_SYMBOL_GPL(blake3_sho_step);
