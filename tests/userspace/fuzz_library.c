// SPDX-License-Identifier: GPL-2.0-only
/* Extended output, subtrees and parallel updates, against the crate */

#define BUDGET	(48 * BLAKE3_CHUNK_SIZE)

#include "script.h"

static void update(struct blake3_ctx *ctx, const u8 *in, size_t len)
{
	if (take(1) % 2)
		blake3_update_parallel(ctx, in, len, take(1) % 4);
	else
		blake3_update(ctx, in, len);
}

static void expect_output(const struct twin *t, const struct blake3_ctx *ctx)
{
	u64 seek = (take(1) << take(1) % 64) - take(2) % 4096;
	size_t len = take_len(seek, 1);
	u8 *out = take_buffer(len), *expected = take_buffer(len);
	struct blake3_xof xof;

	blake3_xof_init(&xof, ctx);
	if (blake3_xof_read(&xof, seek, out, len)) {
		assert(seek && len > -seek);
	} else {
		blake3_hasher_finalize_seek(&t->reference, seek, expected, len);
		assert(!memcmp(out, expected, len));
	}
	release(out);
	release(expected);
}

/* A range anywhere, in two updates and then as the merge of its children */
static void expect_subtree(const struct twin *t)
{
	u64 offset = (take(1) << take(1) % 64) - take(1) % 4 * 16 * BLAKE3_CHUNK_SIZE;
	size_t len = take_len(0, 2), cut = take(2) % (len + 1);
	bool valid = len && offset % BLAKE3_CHUNK_SIZE == 0 && len <= ~offset &&
		     (len == 1 || offset % (1ULL << fls64(len - 1)) == 0);
	struct blake3_subtree whole, left, right;
	u8 *in = take_buffer(len), cv[BLAKE3_DIGEST_SIZE];
	struct blake3_ctx ctx;

	twin_context(t, &ctx);
	if (!valid) {
		assert(blake3_subtree(&ctx, offset, in, len, &whole) == -EINVAL);
		goto out;
	}
	reference_subtree(t, offset / BLAKE3_CHUNK_SIZE, in, len, false, cv, NULL);
	assert(!blake3_subtree_begin(&ctx, offset));
	update(&ctx, in, cut);
	update(&ctx, in + cut, len - cut);
	assert(!blake3_subtree_end(&ctx, &whole) && !memcmp(whole.cv, cv, sizeof(cv)));
	if (len <= BLAKE3_CHUNK_SIZE)
		goto out;

	cut = 1UL << (fls64(len - 1) - 1);
	assert(!blake3_subtree(&ctx, offset, in, cut, &left));
	assert(!blake3_subtree(&ctx, offset + cut, in + cut, len - cut, &right));
	assert(!blake3_subtree_merge(&ctx, &left, &right, &right));
	assert(!memcmp(&right, &whole, sizeof(whole)));
out:
	release(in);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	u8 digest[BLAKE3_DIGEST_SIZE], *in;
	struct blake3_ctx ctx;
	struct twin t;
	size_t len;

	open_script(data, size);
	start(&t);
	twin_context(&t, &ctx);
	while (script < script_end && budget) {
		switch (take(1) % 3) {
		case 0:
			expect_output(&t, &ctx);
			break;
		case 1:
			expect_subtree(&t);
			break;
		default:
			len = take_len(ctx.state.count, 1);
			in = take_buffer(len);
			update(&ctx, in, len);
			blake3_hasher_update(&t.reference, in, len);
			release(in);
		}
	}
	blake3_final(&ctx, digest);
	expect_digest(&t, noise, 0, digest);
	return 0;
}
