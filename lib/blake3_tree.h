/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The BLAKE3 tree: chunks, parents and the root.  These functions work in any
 * context, never allocate, and can't fail.  They know of no CPU and no crypto
 * API, and leave it to the caller where a hash's state lives.
 */
#ifndef _BLAKE3_TREE_H
#define _BLAKE3_TREE_H

#include <blake3_backend.h>
#include <crypto/blake3.h>

/* Input that starts and ends on a multiple of this fills every lane. */
#define BLAKE3_BATCH_SIZE	(BLAKE3_MAX_LANES * BLAKE3_CHUNK_SIZE)
#define BLAKE3_BATCH_LEVELS	4
/* Some back ends are faster with two batches at once. */
#define BLAKE3_DOUBLE_SIZE	(2 * BLAKE3_BATCH_SIZE)

/* How much of its stack a hash of @count bytes may be using */
static inline size_t blake3_stack_size(u64 count)
{
	return count ? fls64((count - 1) / BLAKE3_CHUNK_SIZE) * sizeof(struct blake3_cv) : 0;
}

/* Whether blake3_finup_many() shares lanes.  A longer message fills most of them by itself. */
static inline bool blake3_can_group(u64 prefix, unsigned int len, unsigned int count)
{
	return count > 1 && prefix <= BLAKE3_PREFIX_MAX && len > BLAKE3_BLOCK_SIZE &&
	       prefix + len < (BLAKE3_MAX_LANES / 2 + 1) * BLAKE3_CHUNK_SIZE;
}

void blake3_params_plain(struct blake3_params *params, const struct blake3_backend *backend);
void blake3_params_keyed(struct blake3_params *params, const struct blake3_backend *backend,
			 const u8 key[BLAKE3_KEY_SIZE]);
void blake3_params_derive(struct blake3_params *params, const struct blake3_backend *backend,
			  const u8 *context, size_t len);
/* The mode and back end of @mode, or with NULL the plain mode, from the start of an input */
void blake3_params_of(struct blake3_params *params, const struct blake3_ctx *mode);

/**
 * blake3_tree_update() - add input to a hash
 * @params: the mode and back end
 * @state: the hash
 * @stack: its stack, deep enough for the new length
 * @in: the input
 * @len: its length
 * @next: where the caller's next input probably lies, to be fetched into the cache, or NULL
 */
void blake3_tree_update(const struct blake3_params *params, struct blake3_state *state,
			struct blake3_cv *stack, const u8 *in, size_t len, const u8 *next);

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
 * blake3_tree_of_chunks() - start a hash from the CVs of its first chunks
 * @params: the mode and back end
 * @state: receives the hash
 * @stack: its stack, deep enough for that many
 * @cvs: the CVs
 * @count: how many, at least two
 */
void blake3_tree_of_chunks(const struct blake3_params *params, struct blake3_state *state,
			   struct blake3_cv *stack, const struct blake3_cv *cvs,
			   unsigned int count);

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
 * blake3_tree_digest() - hash one buffer
 * @params: the mode and back end
 * @in: the input
 * @len: its length
 * @out: receives the digest; may overlap @in
 */
void blake3_tree_digest(const struct blake3_params *params, const u8 *in, unsigned int len,
			u8 out[BLAKE3_DIGEST_SIZE]);

/**
 * struct blake3_stream - a hash that can gather small pieces of input; see stream.c
 * @count: the bytes taken in
 * @stage: NULL, or BLAKE3_BATCH_SIZE bytes for those that @state does not have yet.
 *	It may be given or taken away while nothing is staged.
 * @state: the hash
 * @stack: its stack
 */
struct blake3_stream {
	u64 count;
	u8 *stage;
	struct blake3_state state;
	struct blake3_cv stack[BLAKE3_MAX_LEVELS];
};

static inline unsigned int blake3_staged(const struct blake3_stream *stream)
{
	return stream->count - stream->state.count;
}

void blake3_stream_update(const struct blake3_params *params, struct blake3_stream *stream,
			  const u8 *in, unsigned int len);
/* Hash what is staged, up to @most bytes. */
void blake3_stream_flush(const struct blake3_params *params, struct blake3_stream *stream,
			 unsigned int most);
void blake3_stream_finup(const struct blake3_params *params, struct blake3_stream *stream,
			 const u8 *in, unsigned int len, u8 out[BLAKE3_DIGEST_SIZE]);

#endif /* _BLAKE3_TREE_H */
