// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Four BLAKE2b hashes side by side: independent messages, or the leaves of BLAKE2bp */

#include "compress.h"

#define STRIPE	(4 * BLOCK)

/**
 * struct blake2b_lanes - the rest of four hashes
 * @in: each lane's next block
 * @len: the bytes that each has left
 * @out: receive the digests
 * @stride: from one of a lane's blocks to the next
 * @digest_len: the length of each digest
 * @last_nodes: bit i is set if lane i is the last node of its level
 */
struct blake2b_lanes {
	const u8 *in[4];
	size_t len[4];
	u8 *out[4];
	size_t stride;
	unsigned int digest_len;
	unsigned int last_nodes;
};

/* Run the lanes that @active has a bit for.  The others follow one of them, in vain. */
static void blake2b_step(struct blake2b_chain_x4 *chains, struct blake2b_lanes *l,
			 unsigned int active, size_t blocks)
{
	unsigned int lead = __ffs(active), i;
	struct blake2b_chain chain __uninitialized;

	if (active == 1U << lead) {
		blake2b_get_lane(&chain, chains, lead);
		blake2b_compress_x1(&chain, l->in[lead], blocks, l->stride);
		blake2b_set_lane(chains, lead, &chain);
		memzero_explicit(&chain, sizeof(chain));
		return;
	}
	for (i = 0; i < 4; i++)
		l->in[i] = l->in[active >> i & 1 ? i : lead];
	blake2b_compress_x4(chains, l->in, blocks, l->stride);
}

static void blake2b_put_digest(const struct blake2b_chain_x4 *chains, unsigned int lane, u8 *out,
			       size_t len)
{
	struct blake2b_chain chain __uninitialized;

	blake2b_get_lane(&chain, chains, lane);
	blake2b_chain_digest(&chain, out, len);
	memzero_explicit(&chain, sizeof(chain));
}

/* All lanes run together until one is at its last block, which has a step of its own. */
static noinline_for_stack void blake2b_finish_lanes(struct blake2b_chain_x4 *chains,
						    struct blake2b_lanes *l)
{
	u8 padded[4][BLOCK] __uninitialized;
	unsigned int active = 0xf, i;

	while (active) {
		size_t blocks = SIZE_MAX;
		unsigned int ending = 0;

		for (i = 0; i < 4; i++) {
			if (!(active >> i & 1))
				continue;
			if (l->len[i] > BLOCK) {
				blocks = min(blocks, (l->len[i] - 1) / BLOCK);
				continue;
			}
			blocks = 1;
			ending |= 1U << i;
			chains->count[i] -= BLOCK - l->len[i];
			chains->last_block[i] = U64_MAX;
			chains->last_node[i] = l->last_nodes >> i & 1 ? U64_MAX : 0;
			if (l->len[i] < BLOCK) {
				memset(padded[i], 0, BLOCK);
				if (l->len[i])
					memcpy(padded[i], l->in[i], l->len[i]);
				l->in[i] = padded[i];
			}
		}

		blake2b_step(chains, l, active, blocks);
		active &= ~ending;
		for (i = 0; i < 4; i++) {
			if (ending >> i & 1) {
				blake2b_put_digest(chains, i, l->out[i], l->digest_len);
				if (l->len[i] < BLOCK)
					memzero_explicit(padded[i], BLOCK);
			} else if (active >> i & 1) {
				l->in[i] += blocks * l->stride;
				l->len[i] -= blocks * BLOCK;
			}
		}
	}
}

int blake2b_ext_x4(const struct blake2b_ext_params *params, const u8 *const in[4],
		   const size_t len[4], u8 *const out[4])
{
	struct blake2b_chain_x4 chains __uninitialized;
	struct blake2b_chain empty __uninitialized;
	struct blake2b_ext_ctx ctx __uninitialized;
	struct blake2b_lanes l __uninitialized;
	unsigned int i;

	if (blake2b_ext_init(&ctx, params))
		return -EINVAL;
	if (params->key_len) {
		empty = ctx.chain;
		blake2b_compress_x1(&ctx.chain, ctx.buf, 1, BLOCK);
	}
	for (i = 0; i < 4; i++) {
		blake2b_set_lane(&chains, i, &ctx.chain);
		l.in[i] = in[i];
		l.len[i] = len[i];
		l.out[i] = out[i];
	}
	l.stride = BLOCK;
	l.digest_len = params->digest_len;
	l.last_nodes = params->last_node ? 0xf : 0;
	blake2b_finish_lanes(&chains, &l);
	memzero_explicit(&chains, sizeof(chains));
	if (!params->key_len)
		return 0;

	/* With an empty message, the key's block was the last, so that lane is done again. */
	for (i = 0; i < 4; i++) {
		if (len[i])
			continue;
		ctx.chain = empty;
		blake2b_chain_end(&ctx.chain, ctx.buf, BLOCK, params->last_node);
		blake2b_chain_digest(&ctx.chain, out[i], l.digest_len);
	}
	memzero_explicit(&ctx, sizeof(ctx));
	return 0;
}
EXPORT_SYMBOL_GPL(blake2b_ext_x4);

int blake2bp_init(struct blake2bp_ctx *ctx, size_t digest_len, const u8 *key, size_t key_len)
{
	struct blake2b_ext_params params = {
		.digest_len = digest_len,
		.key_len = key_len,
		.fanout = 4,
		.depth = 2,
		.inner_len = BLAKE2B_EXT_MAX_SIZE,
	};
	unsigned int i;

	if (!digest_len || digest_len > BLAKE2B_EXT_MAX_SIZE || key_len > BLAKE2B_EXT_MAX_SIZE)
		return -EINVAL;

	for (i = 0; i < 4; i++) {
		params.node_offset = i;
		blake2b_chain_init(&ctx->root, &params);
		blake2b_set_lane(&ctx->leaves, i, &ctx->root);
	}
	params.node_offset = 0;
	params.node_depth = 1;
	blake2b_chain_init(&ctx->root, &params);

	/* Each leaf starts with the key.  The root knows only its length. */
	ctx->digest_len = digest_len;
	ctx->buf_len = key_len ? STRIPE : 0;
	memset(ctx->buf, 0, ctx->buf_len);
	for (i = 0; i < ctx->buf_len; i += BLOCK)
		memcpy(ctx->buf + i, key, key_len);
	return 0;
}
EXPORT_SYMBOL_GPL(blake2bp_init);

static void blake2bp_stripes(struct blake2bp_ctx *ctx, const u8 *in, size_t stripes)
{
	const u8 *const blocks[] = { in, in + BLOCK, in + 2 * BLOCK, in + 3 * BLOCK };

	blake2b_compress_x4(&ctx->leaves, blocks, stripes, STRIPE);
}

/* A stripe is held back until the next one reaches the last leaf. */
void blake2bp_update(struct blake2bp_ctx *ctx, const u8 *in, size_t len)
{
	const size_t enough = STRIPE + 3 * BLOCK;
	size_t step;

	for (; ctx->buf_len + len > enough; in += step, len -= step) {
		if (!ctx->buf_len) {
			step = (len - 3 * BLOCK - 1) / STRIPE * STRIPE;
			blake2bp_stripes(ctx, in, step / STRIPE);
			continue;
		}
		step = STRIPE - min_t(size_t, ctx->buf_len, STRIPE);
		memcpy(ctx->buf + ctx->buf_len, in, step);
		blake2bp_stripes(ctx, ctx->buf, 1);
		ctx->buf_len += step - STRIPE;
		memcpy(ctx->buf, ctx->buf + STRIPE, ctx->buf_len);
	}
	if (len)
		memcpy(ctx->buf + ctx->buf_len, in, len);
	ctx->buf_len += len;
}
EXPORT_SYMBOL_GPL(blake2bp_update);

void blake2bp_final(struct blake2bp_ctx *ctx, u8 *out)
{
	u8 digests[4][BLAKE2B_EXT_MAX_SIZE] __uninitialized;
	struct blake2b_lanes l __uninitialized;
	unsigned int at, i;

	for (i = 0; i < 4; i++) {
		l.in[i] = ctx->buf + i * BLOCK;
		l.out[i] = digests[i];
		l.len[i] = 0;
		for (at = i * BLOCK; at < ctx->buf_len; at += STRIPE)
			l.len[i] += min_t(size_t, ctx->buf_len - at, BLOCK);
	}
	l.stride = STRIPE;
	l.digest_len = BLAKE2B_EXT_MAX_SIZE;
	l.last_nodes = 1U << 3;
	blake2b_finish_lanes(&ctx->leaves, &l);

	blake2b_compress_x1(&ctx->root, digests[0], 1, BLOCK);
	blake2b_chain_end(&ctx->root, digests[2], BLOCK, true);
	blake2b_chain_digest(&ctx->root, out, ctx->digest_len);
	memzero_explicit(digests, sizeof(digests));
	memzero_explicit(ctx, sizeof(*ctx));
}
EXPORT_SYMBOL_GPL(blake2bp_final);
