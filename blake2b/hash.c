// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One BLAKE2b hash, with any parameters */

#include "compress.h"

int blake2b_chain_init(struct blake2b_chain *chain, const struct blake2b_ext_params *params)
{
	static const struct blake2b_chain start = { .h = { BLAKE2B_IV_WORDS } };

	if (!params->digest_len || params->digest_len > BLAKE2B_EXT_MAX_SIZE || !params->depth ||
	    params->key_len > BLAKE2B_EXT_MAX_SIZE || params->inner_len > BLAKE2B_EXT_MAX_SIZE)
		return -EINVAL;

	*chain = start;
	chain->h[0] ^= params->digest_len | params->key_len << 8 | params->fanout << 16 |
		       (u64)params->depth << 24 | (u64)params->leaf_len << 32;
	chain->h[1] ^= params->node_offset;
	chain->h[2] ^= params->node_depth | params->inner_len << 8;
	chain->h[4] ^= get_unaligned_le64(params->salt);
	chain->h[5] ^= get_unaligned_le64(params->salt + 8);
	chain->h[6] ^= get_unaligned_le64(params->personal);
	chain->h[7] ^= get_unaligned_le64(params->personal + 8);
	return 0;
}

void blake2b_chain_end(struct blake2b_chain *chain, const u8 *block, size_t len, bool last_node)
{
	chain->count -= BLOCK - len;
	chain->last_block = U64_MAX;
	chain->last_node = last_node ? U64_MAX : 0;
	blake2b_compress_x1(chain, block, 1, BLOCK);
}

void blake2b_chain_digest(const struct blake2b_chain *chain, u8 *out, size_t len)
{
	size_t i;

	for (i = 0; i + 8 <= len; i += 8)
		put_unaligned_le64(chain->h[i / 8], out + i);
	for (; i < len; i++)
		out[i] = chain->h[i / 8] >> 8 * (i % 8);
}

int blake2b_ext_init(struct blake2b_ext_ctx *ctx, const struct blake2b_ext_params *params)
{
	ctx->digest_len = params->digest_len;
	ctx->last_node = params->last_node;
	ctx->buf_len = 0;
	if (blake2b_chain_init(&ctx->chain, params))
		return -EINVAL;

	if (params->key_len) {
		memset(ctx->buf, 0, BLOCK);
		memcpy(ctx->buf, params->key, params->key_len);
		ctx->buf_len = BLOCK;
	}
	return 0;
}
EXPORT_SYMBOL_GPL(blake2b_ext_init);

/* The last block is held back, as only the end of the input settles its flags. */
void blake2b_ext_update(struct blake2b_ext_ctx *ctx, const u8 *in, size_t len)
{
	size_t room = BLOCK - ctx->buf_len, blocks;

	if (!len)
		return;
	if (ctx->buf_len && len > room) {
		memcpy(ctx->buf + ctx->buf_len, in, room);
		blake2b_compress_x1(&ctx->chain, ctx->buf, 1, BLOCK);
		ctx->buf_len = 0;
		in += room;
		len -= room;
	}
	blocks = (len - 1) / BLOCK;
	if (blocks)
		blake2b_compress_x1(&ctx->chain, in, blocks, BLOCK);
	memcpy(ctx->buf + ctx->buf_len, in + blocks * BLOCK, len - blocks * BLOCK);
	ctx->buf_len += len - blocks * BLOCK;
}
EXPORT_SYMBOL_GPL(blake2b_ext_update);

void blake2b_ext_final(struct blake2b_ext_ctx *ctx, u8 *out)
{
	memset(ctx->buf + ctx->buf_len, 0, BLOCK - ctx->buf_len);
	blake2b_chain_end(&ctx->chain, ctx->buf, ctx->buf_len, ctx->last_node);
	blake2b_chain_digest(&ctx->chain, out, ctx->digest_len);
	memzero_explicit(ctx, sizeof(*ctx));
}
EXPORT_SYMBOL_GPL(blake2b_ext_final);
