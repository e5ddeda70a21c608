/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * BLAKE3's sizes, and the parts of its contexts.  Callers treat the parts as opaque.
 *
 * BLAKE3 cuts its input into 1 KiB chunks, and compresses each chunk in 64-byte blocks.  The
 * 32-byte result of a compression is a chaining value (CV).  The chunks are the leaves of a
 * binary tree, in which a parent node compresses its two children's CVs.  The top node is the
 * root, and gives the digest.  The last chunk so far is "open" while it is short or is the only
 * chunk, and all other chunks are "closed".  A back end is the compression function for one
 * instruction set.
 */
#ifndef _CRYPTO_BLAKE3_TYPES_H
#define _CRYPTO_BLAKE3_TYPES_H

#define BLAKE3_DIGEST_SIZE	32
#define BLAKE3_KEY_SIZE		32
#define BLAKE3_BLOCK_SIZE	64
#define BLAKE3_CHUNK_SIZE	1024

/* A stack of this many CVs serves any input that a u64 can measure. */
#define BLAKE3_MAX_LEVELS	54

#if !defined(__ASSEMBLY__) && !defined(__ASSEMBLER__)

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

/* A C library may come without the kernel's headers. */
#if __has_include(<linux/types.h>)
#include <linux/types.h>
#else
typedef uint32_t __le32;
#endif
#endif

/* A key or a chaining value (CV).  Two CVs in a row are a parent node's block. */
struct blake3_cv {
	__le32 words[8];
};

/**
 * struct blake3_params - what stays the same from one hash to the next
 * @key: the CV that every node starts from: the key, or BLAKE3's IV in the plain mode
 * @backend: the back end to use where the calling context allows SIMD.  It may change
 *	between calls on one hash.
 * @first_chunk: the index of the input's first chunk within a larger input, or 0.  Only
 *	blake3_tree_top() can end a hash for which the index is not 0.
 * @flags: the mode's domain flag
 */
struct blake3_params {
	struct blake3_cv key;
	const struct blake3_backend *backend;
	u64 first_chunk;
	u8 flags;
};

/**
 * struct blake3_state - a hash in progress, without its stack of CVs
 * @count: the bytes hashed.  Setting it to 0 starts a hash.
 * @cv: the open chunk's CV, once it has more than one block
 * @buf: the open chunk's last block.  It is not compressed yet, because its flags depend on
 *	whether more input follows.
 * @pair: used in place of @buf when the input is a complete tree of two chunks or more.  It
 *	holds the CVs of the top node's two children, as that node may turn out to be the root.
 *
 * Beside a state goes a stack of CVs.  Entry i is in use if bit i of the number
 * of closed chunks is set, and then stands for a subtree of 2^i chunks.  A stack
 * of n entries serves up to 2^n KiB.
 */
struct blake3_state {
	u64 count;
	struct blake3_cv cv;
	union {
		u8 buf[BLAKE3_BLOCK_SIZE];
		struct blake3_cv pair[2];
	};
};

/**
 * struct blake3_node - the last compression of a tree or subtree, not yet done
 * @backend: the back end that will do the compression
 * @counter: the chunk's index, or 0 for a parent
 * @cv: the CV that goes into the compression
 * @block: the block to compress, padded with zeroes
 * @block_len: the length of @block without its padding
 * @flags: the compression's flags, except the flag that marks the root
 */
struct blake3_node {
	const struct blake3_backend *backend;
	u64 counter;
	struct blake3_cv cv;
	u8 block[BLAKE3_BLOCK_SIZE];
	u8 block_len;
	u8 flags;
};

#endif /* C */
#endif /* _CRYPTO_BLAKE3_TYPES_H */
