// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The library's hashes: in one call, or on a caller's context */

#include "node.h"

#include <crypto/blake3.h>

static void blake3_once(struct blake3_params *params, const u8 *in, size_t len,
			u8 out[BLAKE3_DIGEST_SIZE])
{
	struct blake3_node node __uninitialized;

	if (len <= BLAKE3_PIECE_SIZE) {
		blake3_tree_digest(params, in, len, out);
	} else {
		blake3_node_of(params, in, len, NULL, &node);
		blake3_node_finish(&node, BLAKE3_ROOT, out);
	}
	memzero_explicit(&params->key, sizeof(params->key));
}

void blake3(const u8 *in, size_t len, u8 out[BLAKE3_DIGEST_SIZE])
{
	struct blake3_params params;

	blake3_params_plain(&params, blake3_library_backend);
	blake3_once(&params, in, len, out);
}
EXPORT_SYMBOL_GPL(blake3);

void blake3_keyed(const u8 key[BLAKE3_KEY_SIZE], const u8 *in, size_t len,
		  u8 out[BLAKE3_DIGEST_SIZE])
{
	struct blake3_params params;

	blake3_params_keyed(&params, blake3_library_backend, key);
	blake3_once(&params, in, len, out);
}
EXPORT_SYMBOL_GPL(blake3_keyed);

void blake3_derive_key(const void *context, size_t context_len, const u8 *material, size_t len,
		       u8 out[BLAKE3_KEY_SIZE])
{
	struct blake3_params params;

	blake3_params_derive(&params, blake3_library_backend, context, context_len);
	blake3_once(&params, material, len, out);
}
EXPORT_SYMBOL_GPL(blake3_derive_key);

void blake3_init(struct blake3_ctx *ctx)
{
	blake3_params_plain(&ctx->params, blake3_library_backend);
	ctx->state.count = 0;
}
EXPORT_SYMBOL_GPL(blake3_init);

void blake3_init_keyed(struct blake3_ctx *ctx, const u8 key[BLAKE3_KEY_SIZE])
{
	blake3_params_keyed(&ctx->params, blake3_library_backend, key);
	ctx->state.count = 0;
}
EXPORT_SYMBOL_GPL(blake3_init_keyed);

void blake3_init_derive_key(struct blake3_ctx *ctx, const void *context, size_t context_len)
{
	blake3_params_derive(&ctx->params, blake3_library_backend, context, context_len);
	ctx->state.count = 0;
}
EXPORT_SYMBOL_GPL(blake3_init_derive_key);

/* An input in pieces is most often one buffer, so guess that the next piece follows. */
void blake3_update(struct blake3_ctx *ctx, const u8 *in, size_t len)
{
	blake3_tree_update(&ctx->params, &ctx->state, ctx->stack, in, len, in + len);
}
EXPORT_SYMBOL_GPL(blake3_update);

void blake3_peek(const struct blake3_ctx *ctx, u8 out[BLAKE3_DIGEST_SIZE])
{
	struct blake3_node node;

	blake3_tree_top(&ctx->params, &ctx->state, ctx->stack, &node);
	blake3_node_finish(&node, BLAKE3_ROOT, out);
}
EXPORT_SYMBOL_GPL(blake3_peek);

void blake3_final(struct blake3_ctx *ctx, u8 out[BLAKE3_DIGEST_SIZE])
{
	blake3_peek(ctx, out);
	memzero_explicit(ctx, sizeof(*ctx));
}
EXPORT_SYMBOL_GPL(blake3_final);

bool blake3_equal(const u8 a[BLAKE3_DIGEST_SIZE], const u8 b[BLAKE3_DIGEST_SIZE])
{
	return !crypto_memneq(a, b, BLAKE3_DIGEST_SIZE);
}
EXPORT_SYMBOL_GPL(blake3_equal);
