// SPDX-License-Identifier: GPL-2.0-only
/* Extended output, subtrees, batches and parallel updates, against the crate */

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

/* The same ranges, each perhaps in two places, and with some only to be fetched */
static void expect_split(const struct blake3_ctx *mode, const u8 *const data[], const u64 offsets[],
			 unsigned int len, const struct blake3_cv expected[], unsigned int count)
{
	bool can_split = len >= BLAKE3_CHUNK_SIZE && len <= BLAKE3_BATCH_SIZE && !(len & (len - 1));
	unsigned int hashed = count - take(1) % 8 % (count + 1), any_split = 0, i;
	struct blake3_range *ranges = calloc(count + !count, sizeof(*ranges));
	struct blake3_cv *cvs = malloc(hashed * sizeof(*cvs) + !hashed);

	for (i = 0; i < count; i++) {
		unsigned int split = take(1) % 2 ? take(1) * BLAKE3_BLOCK_SIZE % len : 0;

		ranges[i] = (struct blake3_range){ offsets[i], data[i] };
		if (i >= hashed) {
			ranges[i].data = (const u8 *)sizeof(long);
		} else if (split) {
			ranges[i].data = memcpy(malloc(split), data[i], split);
			ranges[i].rest = memcpy(malloc(len - split), data[i] + split, len - split);
			ranges[i].split = split;
			any_split = split;
		}
	}
	if (blake3_subtree_ranges(mode, ranges, len, cvs, hashed, count - hashed))
		assert(any_split && !can_split);
	else
		assert(!memcmp(cvs, expected, hashed * sizeof(*cvs)));
	for (i = 0; i < hashed; i++) {
		if (ranges[i].rest) {
			free((void *)ranges[i].data);
			free((void *)ranges[i].rest);
		}
	}
	free(ranges);
	free(cvs);
}

/* Many ranges, anywhere and in any order */
static void expect_subtrees(const struct twin *t, const struct blake3_ctx *mode)
{
	unsigned int count = take(1) % 40, size = BLAKE3_CHUNK_SIZE << take(1) % 6, i;
	unsigned int len = take(1) % 4 ? size : take(2) % size + 1;
	struct blake3_cv cvs[40], cv;
	const u8 *data[40];
	u64 offsets[40];

	count = min_t(size_t, count, budget / len);
	budget -= count * len;
	for (i = 0; i < count; i++) {
		data[i] = take_buffer(len);
		offsets[i] = ((take(1) << take(1) % 40) + i) * size;
	}
	assert(!blake3_subtree_many(mode, data, offsets, len, cvs, count));
	for (i = 0; i < count; i++) {
		reference_subtree(t, offsets[i] / BLAKE3_CHUNK_SIZE, data[i], len, false, (u8 *)&cv,
				  NULL);
		assert(!memcmp(&cv, &cvs[i], sizeof(cv)));
	}
	expect_split(mode, data, offsets, len, cvs, count);
	if (count) {
		offsets[count - 1] += len > BLAKE3_CHUNK_SIZE ? BLAKE3_CHUNK_SIZE : 1;
		assert(blake3_subtree_many(mode, data, offsets, len, cvs, count) == -EINVAL);
	}
	while (count--)
		release(data[count]);
}

/* Any bytes will do for CVs. */
static void expect_merge(const struct twin *t, const struct blake3_ctx *mode)
{
	unsigned int count = min_t(size_t, take(1) % 4 ? take(1) : take(2) % 1100, budget / 32);
	struct blake3_cv *cvs = memcpy(malloc(count * 32 + !count), noise, count * 32), cv;
	u8 root[BLAKE3_DIGEST_SIZE], expected[BLAKE3_DIGEST_SIZE];

	budget -= count * 32;
	assert(blake3_merge(mode, cvs, count, &cv) == (count ? 0 : -EINVAL));
	assert(blake3_merge_root(mode, cvs, count, root) == (count > 1 ? 0 : -EINVAL));
	if (count) {
		reference_merge(t, cvs, count, false, expected);
		assert(!memcmp(&cv, expected, sizeof(cv)));
		reference_merge(t, cvs, count, true, expected);
		assert(count == 1 || !memcmp(root, expected, sizeof(root)));
	}
	free(cvs);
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
		switch (take(1) % 5) {
		case 4:
			expect_merge(&t, &ctx);
			break;
		case 3:
			expect_subtrees(&t, &ctx);
			break;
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
