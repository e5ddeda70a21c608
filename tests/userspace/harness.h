/* SPDX-License-Identifier: GPL-2.0-only */
/* What the test programs share */
#ifndef _BLAKE3_HARNESS_H
#define _BLAKE3_HARNESS_H

#include <blake3.h>	/* the crate's */
#include <blake3_tree.h>
#include <crypto/blake3.h>
#include <crypto/blake3_bao.h>
#include <stdio.h>
#include <stdlib.h>

#define countof(array)	(sizeof(array) / sizeof(*(array)))

/**
 * struct variant - a back end, with the choices that the glue makes by CPU
 * @name: its name in the results
 * @index: its place in the list from blake3_get_backends()
 * @zmm: the module parameter
 * @scalar_x1: one lane runs in scalar code
 * @ymm_x4: four lanes run in 256-bit registers
 * @wide: the module parameter
 */
struct variant {
	const char *name;
	unsigned int index;
	bool zmm, scalar_x1, ymm_x4, wide;
};

/* Between them, they run every form. */
extern const struct variant variants[];
extern const unsigned int variant_count;

/* Each set bit, in rotation, makes blake3_begin() find SIMD unusable. */
extern __thread u32 simd_refusals;

/* Force the choices of @variant.  Return its back end, or NULL if this CPU can't run it. */
const struct blake3_backend *use_variant(const struct variant *variant);

enum mode { PLAIN, KEYED, KDF, MODES };

/* One hash, in our code and in the crate's */
struct twin {
	struct blake3_params params;
	struct blake3_state state;
	struct blake3_cv stack[BLAKE3_MAX_LEVELS];
	blake3_hasher reference;
};

/* @key is the key, or a context string of @len bytes. */
void twin_init(struct twin *t, const struct blake3_backend *backend, enum mode mode,
	       const u8 *key, unsigned int len);

/* Pretend that a new hash has had @chunks chunks, a number with two bits set or more. */
void twin_skip(struct twin *t, u64 chunks);
void twin_update(struct twin *t, const u8 *in, size_t len);

/* What crypto_blake3_finup_many() does */
void twin_finup_many(const struct blake3_params *params, const struct blake3_state *state,
		     const struct blake3_cv *stack, const u8 *const in[], unsigned int len,
		     u8 *const out[], unsigned int count);

/* What the crate gives for @t followed by @in */
void reference_digest(const struct twin *t, const u8 *in, size_t len, u8 *out);

/* What it gives for the CV of the whole chunk @index */
void reference_chunk(const struct twin *t, u64 index, const u8 *in, struct blake3_cv *out);

/**
 * struct slice - a Bao slice in the making, less its header
 * @first: the first chunk to take
 * @last: the last
 * @end: where the next node goes
 */
struct slice {
	u64 first, last;
	u8 *end;
};

/* The CV of a subtree at chunk @index, or the digest if it @is_root.  @slice may be NULL. */
void reference_subtree(const struct twin *t, u64 index, const u8 *in, size_t len, bool is_root,
		       u8 *out, struct slice *slice);

/* The same for a run of subtrees with these CVs */
void reference_merge(const struct twin *t, const struct blake3_cv *cvs, size_t count, bool is_root,
		     u8 *out);

/* The library's context for our half of @t */
void twin_context(const struct twin *t, struct blake3_ctx *ctx);

/* Abort unless @digest is reference_digest(). */
void expect_digest(const struct twin *t, const u8 *in, size_t len, const u8 *digest);

/* Bytes that are the same on each run, and have no short period */
void fill(void *buf, size_t len);

#endif /* _BLAKE3_HARNESS_H */
