// SPDX-License-Identifier: GPL-2.0-only
/* Expected values, all from the C code of the blake3 crate */

#include <blake3_impl.h>

#include "harness.h"

void fill(void *buf, size_t len)
{
	blake3_hasher hasher;

	blake3_hasher_init(&hasher);
	blake3_hasher_finalize(&hasher, buf, len);
}

void twin_init(struct twin *t, const struct blake3_backend *backend, enum mode mode,
	       const u8 *key, unsigned int len)
{
	/* A hash starts in memory that may hold anything. */
	memset(t, 0x5a, sizeof(*t));
	t->state.count = 0;

	if (mode == PLAIN) {
		blake3_params_plain(&t->params, backend);
		blake3_hasher_init(&t->reference);
	} else if (mode == KEYED) {
		blake3_params_keyed(&t->params, backend, key);
		blake3_hasher_init_keyed(&t->reference, key);
	} else {
		blake3_params_derive(&t->params, backend, key, len);
		blake3_hasher_init_derive_key_raw(&t->reference, key, len);
	}
}

/* Both get the same made-up subtrees.  The crate packs its stack, highest level first. */
void twin_skip(struct twin *t, u64 chunks)
{
	blake3_hasher *ref = &t->reference;
	int level;

	assert(chunks & (chunks - 1));
	fill(t->stack, sizeof(t->stack));
	t->state.count = chunks * BLAKE3_CHUNK_SIZE;
	ref->chunk.chunk_counter = chunks;
	for (level = BLAKE3_MAX_LEVELS - 1; level >= 0; level--) {
		if (chunks >> level & 1)
			memcpy(&ref->cv_stack[ref->cv_stack_len++ * BLAKE3_OUT_LEN],
			       &t->stack[level], BLAKE3_OUT_LEN);
	}
}

void twin_update(struct twin *t, const u8 *in, size_t len)
{
	blake3_tree_update(&t->params, &t->state, t->stack, in, len, NULL);
	blake3_hasher_update(&t->reference, in, len);
}

void twin_finup_many(const struct blake3_params *params, const struct blake3_state *state,
		     const struct blake3_cv *stack, const u8 *const in[], unsigned int len,
		     u8 *const out[], unsigned int count)
{
	struct blake3_prefix prefix = { *params, *state };

	if (state->count <= BLAKE3_PREFIX_MAX)
		blake3_finup_many(&prefix, in, len, out, count);
	else
		while (count--)
			blake3_tree_finup_copy(params, state, stack, *in++, len, *out++);
	memzero_explicit(&prefix, sizeof(prefix));
}

void reference_digest(const struct twin *t, const u8 *in, size_t len, u8 *out)
{
	blake3_hasher copy = t->reference;

	blake3_hasher_update(&copy, in, len);
	blake3_hasher_finalize(&copy, out, BLAKE3_OUT_LEN);
}

void reference_chunk(const struct twin *t, u64 index, const u8 *in, struct blake3_cv *out)
{
	blake3_hash_many(&in, 1, BLAKE3_CHUNK_LEN / BLAKE3_BLOCK_LEN, t->reference.key, index,
			 false, t->reference.chunk.flags, CHUNK_START, CHUNK_END, (u8 *)out);
}

void reference_subtree(const struct twin *t, u64 index, const u8 *in, size_t len, bool is_root,
		       u8 *out, struct slice *slice)
{
	u8 flags = t->reference.chunk.flags, root = is_root ? ROOT : 0, *place = NULL;
	bool is_parent = len > BLAKE3_CHUNK_LEN;
	u8 block[BLAKE3_BLOCK_LEN];
	size_t at = 0, step;
	u32 cv[8];

	if (slice && index <= slice->last && index + (len - !!len) / BLAKE3_CHUNK_LEN >= slice->first) {
		place = slice->end;
		slice->end += is_parent ? sizeof(block) : len;
	}
	memcpy(cv, t->reference.key, sizeof(cv));
	if (is_parent) {
		at = round_down_to_power_of_2(len - 1);
		reference_subtree(t, index, in, at, false, block, slice);
		reference_subtree(t, index + at / BLAKE3_CHUNK_LEN, in + at, len - at, false,
				  block + BLAKE3_OUT_LEN, slice);
		blake3_compress_in_place(cv, block, sizeof(block), 0, flags | PARENT | root);
	} else {
		do {
			step = min(len - at, sizeof(block));
			memcpy(memset(block, 0, sizeof(block)), in + at, step);
			blake3_compress_in_place(cv, block, step, index,
						 flags | (at ? 0 : CHUNK_START) |
						 (at + step < len ? 0 : CHUNK_END | root));
		} while ((at += step) < len);
	}
	if (place)
		memcpy(place, is_parent ? block : in, is_parent ? sizeof(block) : len);
	store_cv_words(out, cv);
}

void reference_merge(const struct twin *t, const struct blake3_cv *cvs, size_t count, bool is_root,
		     u8 *out)
{
	size_t left = round_down_to_power_of_2(count - 1);
	u8 block[BLAKE3_BLOCK_LEN];
	u32 cv[8];

	if (count == 1) {
		memcpy(out, cvs, sizeof(*cvs));
		return;
	}
	reference_merge(t, cvs, left, false, block);
	reference_merge(t, cvs + left, count - left, false, block + BLAKE3_OUT_LEN);
	memcpy(cv, t->reference.key, sizeof(cv));
	blake3_compress_in_place(cv, block, sizeof(block), 0,
				 t->reference.chunk.flags | PARENT | (is_root ? ROOT : 0));
	store_cv_words(out, cv);
}

void twin_context(const struct twin *t, struct blake3_ctx *ctx)
{
	ctx->params = t->params;
	ctx->state = t->state;
	memcpy(ctx->stack, t->stack, sizeof(ctx->stack));
}

void expect_digest(const struct twin *t, const u8 *in, size_t len, const u8 *digest)
{
	u8 expected[BLAKE3_OUT_LEN];

	reference_digest(t, in, len, expected);
	if (!memcmp(digest, expected, sizeof(expected)))
		return;
	fprintf(stderr, "# wrong digest: %s, flags %#x, %llu bytes and then %zu\n",
		t->params.backend->name, t->params.flags, (unsigned long long)t->state.count, len);
	abort();
}
