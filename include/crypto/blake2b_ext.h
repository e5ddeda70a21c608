/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The parts of BLAKE2b that the crypto API can't express, exported by blake2b-avx2.ko: all of
 * BLAKE2b's parameters, BLAKE2bp, and hashing four messages at once.  These calls work in a
 * task, a softirq or a hardirq, and do not allocate or sleep.
 */
#ifndef _CRYPTO_BLAKE2B_EXT_H
#define _CRYPTO_BLAKE2B_EXT_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <crypto/blake3_types.h>	/* for u8 and the like */
#endif

#ifdef __cplusplus
extern "C" {
#endif

#ifndef __KERNEL__
/**
 * blake2b_detect_avx2() - in userspace, use AVX2 from now on where it is faster
 *
 * Until this is called, the code is scalar.  Call it before any thread hashes.
 *
 * Return: whether the CPU has AVX2
 */
bool blake2b_detect_avx2(void);
#endif

#define BLAKE2B_EXT_BLOCK_SIZE	128
#define BLAKE2B_EXT_MAX_SIZE	64	/* the longest digest or key, in bytes */

/**
 * struct blake2b_ext_params - BLAKE2b's parameter block, and the key
 * @digest_len: the digest's length in bytes, from 1 to 64.  A shorter digest is not the
 *	start of a longer digest.
 * @key_len: the key's length in bytes, up to 64; 0 for no key
 * @fanout: the most children that a node of the tree has, or 0 for no limit
 * @depth: the tree's greatest depth, from 1 to 255
 * @leaf_len: the most bytes in a leaf, or 0 for no limit
 * @node_offset: the node's place in its level
 * @node_depth: the node's level in the tree; 0 for a leaf
 * @inner_len: the length of the digests inside the tree, up to 64
 * @last_node: the node is the last of its level
 * @salt: the salt, padded with zeroes
 * @personal: the personalisation, padded with zeroes
 * @key: the key
 */
struct blake2b_ext_params {
	u8 digest_len, key_len, fanout, depth;
	u32 leaf_len;
	u64 node_offset;
	u8 node_depth, inner_len;
	bool last_node;
	u8 salt[16], personal[16];
	const u8 *key;
};

/* The parameters of a plain hash, with no tree */
#define BLAKE2B_EXT_PARAMS(len) { .digest_len = (len), .fanout = 1, .depth = 1 }

/* What the compression function works on.  Opaque. */
struct blake2b_chain {
	u64 h[8];
	u64 count;
	u64 last_block, last_node;
};

/* Four struct blake2b_chain, interleaved word by word for four SIMD lanes.  Opaque. */
struct blake2b_chain_x4 {
	u64 h[8][4];
	u64 count[4];
	u64 last_block[4], last_node[4];
};

/* A hash in progress.  Opaque. */
struct blake2b_ext_ctx {
	struct blake2b_chain chain;
	u8 buf[BLAKE2B_EXT_BLOCK_SIZE];
	u8 buf_len, digest_len;
	bool last_node;
};

/**
 * blake2b_ext_init() - start a hash
 * @ctx: the context
 * @params: the hash's parameters
 *
 * Return: 0, or -EINVAL if a parameter is out of its range
 */
int blake2b_ext_init(struct blake2b_ext_ctx *ctx, const struct blake2b_ext_params *params);

/**
 * blake2b_ext_update() - add input
 * @ctx: the context
 * @in: the input
 * @len: the length of @in, in bytes
 */
void blake2b_ext_update(struct blake2b_ext_ctx *ctx, const u8 *in, size_t len);

/**
 * blake2b_ext_final() - get the digest, and wipe the context
 * @ctx: the context
 * @out: receives the digest
 */
void blake2b_ext_final(struct blake2b_ext_ctx *ctx, u8 *out);

/**
 * blake2b_ext_x4() - hash four messages at once
 * @params: the parameters, which all four hashes share
 * @in: the messages
 * @len: the messages' lengths, which may differ.  Equal lengths are fastest.
 * @out: receive the digests; may overlap the key, but not a message
 *
 * Return: 0, or -EINVAL if a parameter is out of its range
 */
int blake2b_ext_x4(const struct blake2b_ext_params *params, const u8 *const in[4],
		   const size_t len[4], u8 *const out[4]);

/* A BLAKE2bp hash in progress.  Opaque, and at 1.3 KiB too large for a stack. */
struct blake2bp_ctx {
	struct blake2b_chain_x4 leaves;
	struct blake2b_chain root;
	u8 buf[8 * BLAKE2B_EXT_BLOCK_SIZE];
	unsigned int buf_len, digest_len;
};

/**
 * blake2bp_init() - start a BLAKE2bp hash: four leaves that take blocks in turn
 * @ctx: the context
 * @digest_len: the digest's length in bytes, from 1 to 64
 * @key: the key
 * @key_len: the key's length in bytes, up to 64; 0 for no key
 *
 * BLAKE2bp's digests differ from BLAKE2b's.
 *
 * Return: 0, or -EINVAL if a length is out of its range
 */
int blake2bp_init(struct blake2bp_ctx *ctx, size_t digest_len, const u8 *key, size_t key_len);

/**
 * blake2bp_update() - add input
 * @ctx: the context
 * @in: the input
 * @len: the length of @in, in bytes
 */
void blake2bp_update(struct blake2bp_ctx *ctx, const u8 *in, size_t len);

/**
 * blake2bp_final() - get the digest, and wipe the context
 * @ctx: the context
 * @out: receives the digest
 */
void blake2bp_final(struct blake2bp_ctx *ctx, u8 *out);

#ifdef __cplusplus
}
#endif

#endif /* _CRYPTO_BLAKE2B_EXT_H */
