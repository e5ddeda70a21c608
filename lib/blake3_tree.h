/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The BLAKE3 tree: chunks, parents and the root.  These functions work in any
 * context, never allocate, and can't fail.  They know of no CPU and no crypto
 * API, and leave it to the caller where a hash's state lives.
 */
#ifndef _BLAKE3_TREE_H
#define _BLAKE3_TREE_H

#include <blake3_backend.h>

/* Input that starts and ends on a multiple of this fills every lane. */
#define BLAKE3_BATCH_SIZE	(BLAKE3_MAX_LANES * BLAKE3_CHUNK_SIZE)

/* How much of its stack a hash of @count bytes may be using */
static inline size_t blake3_stack_size(u64 count)
{
	return count ? fls64((count - 1) / BLAKE3_CHUNK_SIZE) * sizeof(struct blake3_cv) : 0;
}

void blake3_params_plain(struct blake3_params *params, const struct blake3_backend *backend);
void blake3_params_keyed(struct blake3_params *params, const struct blake3_backend *backend,
			 const u8 key[BLAKE3_KEY_SIZE]);
void blake3_params_derive(struct blake3_params *params, const struct blake3_backend *backend,
			  const u8 *context, size_t len);

/**
 * blake3_tree_update() - add input to a hash
 * @params: the mode and back end
 * @state: the hash
 * @stack: its stack, deep enough for the new length
 * @in: the input
 * @len: its length
 */
void blake3_tree_update(const struct blake3_params *params, struct blake3_state *state,
			struct blake3_cv *stack, const u8 *in, size_t len);

/**
 * blake3_tree_finup() - add the last input to a hash and get the digest
 * @params: the mode and back end
 * @state: the hash.  It is used up; the caller wipes it and @stack.
 * @stack: its stack, deep enough for the new length
 * @in: the input
 * @len: its length, which may be 0
 * @out: receives the digest; may overlap @in
 */
void blake3_tree_finup(const struct blake3_params *params, struct blake3_state *state,
		       struct blake3_cv *stack, const u8 *in, size_t len,
		       u8 out[BLAKE3_DIGEST_SIZE]);

/**
 * blake3_tree_push() - add a complete subtree to a hash
 * @params: the mode and back end
 * @state: a hash of one or more subtrees of that size
 * @stack: its stack, deep enough for the new length
 * @cv: the subtree's CV
 * @level: it has 2^@level chunks, two or more
 */
void blake3_tree_push(const struct blake3_params *params, struct blake3_state *state,
		      struct blake3_cv *stack, const struct blake3_cv *cv, unsigned int level);

/**
 * blake3_tree_top() - get the top node of a hash, and leave the hash as it is
 * @params: the mode and back end
 * @state: the hash
 * @stack: its stack
 * @node: receives the node, for a digest, a subtree's CV or extended output
 */
void blake3_tree_top(const struct blake3_params *params, const struct blake3_state *state,
		     const struct blake3_cv *stack, struct blake3_node *node);

/**
 * blake3_tree_finup_copy() - finish a copy of a hash, and leave the hash as it is
 * @params: the mode and back end
 * @state: a hash of at most 4 GiB
 * @stack: its stack, which need not have room for @in
 * @in: the last input
 * @len: its length
 * @out: receives the digest; may overlap @in
 */
void blake3_tree_finup_copy(const struct blake3_params *params, const struct blake3_state *state,
			    const struct blake3_cv *stack, const u8 *in, unsigned int len,
			    u8 out[BLAKE3_DIGEST_SIZE]);

/**
 * blake3_tree_finup_many() - blake3_tree_finup_copy() on many inputs of one length
 * @params: the mode and back end
 * @prefix: a hash of at most 4 GiB
 * @stack: its stack
 * @in: the inputs
 * @len: the length of each
 * @out: receive the digests; must not overlap any input
 * @count: the number of inputs
 */
void blake3_tree_finup_many(const struct blake3_params *params, const struct blake3_state *prefix,
			    const struct blake3_cv *stack, const u8 *const in[], unsigned int len,
			    u8 *const out[], unsigned int count);

/**
 * blake3_tree_digest() - hash one buffer
 * @params: the mode and back end
 * @in: the input
 * @len: its length
 * @out: receives the digest; may overlap @in
 */
void blake3_tree_digest(const struct blake3_params *params, const u8 *in, unsigned int len,
			u8 out[BLAKE3_DIGEST_SIZE]);

#endif /* _BLAKE3_TREE_H */
