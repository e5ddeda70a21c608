// SPDX-License-Identifier: GPL-2.0-only
/* The calls of <crypto/blake3.h> */

#include <crypto/blake3.h>
#include <linux/scatterlist.h>

#include "common.h"

static struct blake3_ctx ctx;
static u8 digest[BLAKE3_DIGEST_SIZE];

static void start(enum mode mode)
{
	memset(&ctx, 0xa5, sizeof(ctx));
	if (mode == PLAIN)
		blake3_init(&ctx);
	else if (mode == KEYED)
		blake3_init_keyed(&ctx, test_message);
	else
		blake3_init_derive_key(&ctx, test_message, BLAKE3_KEY_SIZE);
}

static bool too_slow(unsigned int len)
{
	return test_lightly && len > SZ_128K;
}

static void test_one_shot(struct kunit *test)
{
	unsigned int i, len;

	for (i = 0; i < ARRAY_SIZE(digest_vectors) && !too_slow(len = digest_vectors[i].len); i++) {
		blake3(test_message, len, digest);
		EXPECT_DIGEST(test, digest, PLAIN, len);
		blake3_keyed(test_message, test_message, len, digest);
		EXPECT_DIGEST(test, digest, KEYED, len);
		blake3_derive_key(test_message, BLAKE3_KEY_SIZE, test_message, len, digest);
		EXPECT_DIGEST(test, digest, KDF, len);
	}
}

static void test_peek_goes_on_and_final_wipes(struct kunit *test)
{
	unsigned int mode, i, done;

	for (mode = 0; mode < MODES; mode++) {
		start(mode);
		for (i = 0, done = 0; i < ARRAY_SIZE(digest_vectors) && !too_slow(done); i++) {
			blake3_update(&ctx, test_message + done, digest_vectors[i].len - done);
			done = digest_vectors[i].len;
			blake3_peek(&ctx, digest);
			EXPECT_DIGEST(test, digest, mode, done);
		}
		blake3_final(&ctx, digest);
		EXPECT_DIGEST(test, digest, mode, done);
		KUNIT_EXPECT_NULL(test, memchr_inv(&ctx, 0, sizeof(ctx)));
	}
}

static void test_equal_sees_each_bit(struct kunit *test)
{
	unsigned int bit;

	for (bit = 0; bit < 8 * sizeof(digest); bit++) {
		memcpy(digest, test_message + 1, sizeof(digest));
		KUNIT_EXPECT_TRUE(test, blake3_equal(digest, test_message + 1));
		digest[bit / 8] ^= BIT(bit % 8);
		KUNIT_EXPECT_FALSE(test, blake3_equal(digest, test_message + 1));
	}
}

/* Entries that are empty, unaligned and longer than a page, in a chain of two lists */
static void test_scatterlist(struct kunit *test)
{
	static const unsigned int sizes[] = { 100, 0, 1, 5000, 20000, 0, 7668 };
	struct scatterlist *sg = alloc_bytes(test, 9 * sizeof(*sg)), *entry = sg;
	unsigned int i, total = 0;

	sg_init_table(sg, 4);
	sg_init_table(sg + 5, 4);
	sg_chain(sg, 4, sg + 5);
	for (i = 0; i < ARRAY_SIZE(sizes); total += sizes[i++], entry = sg_next(entry)) {
		u8 *buf = alloc_bytes(test, sizes[i] + 4000) + 3999;

		sg_set_buf(entry, memcpy(buf, test_message + total, sizes[i]), sizes[i]);
	}

	for (i = 0; i <= total; i += i < 102 ? 1 : test_lightly ? 10889 : 1667) {
		start(KEYED);
		KUNIT_EXPECT_EQ(test, blake3_update_sg(&ctx, sg, 0, i), 0);
		KUNIT_EXPECT_EQ(test, blake3_update_sg(&ctx, sg, i, total - i + 1), -EINVAL);
		KUNIT_EXPECT_EQ(test, blake3_update_sg(&ctx, sg, i + 1, UINT_MAX), -EINVAL);
		KUNIT_EXPECT_EQ(test, blake3_update_sg(&ctx, sg, i, total - i), 0);
		blake3_final(&ctx, digest);
		EXPECT_DIGEST(test, digest, KEYED, total);
	}
}

/* Pages that are apart are hashed together, unless the list ends or an odd entry comes first. */
static void test_scattered_pages(struct kunit *test)
{
	static const unsigned int odd[] = { 0, 100, 3 * SZ_4K, SZ_64K + SZ_4K };
	const unsigned int total = 777777, most = DIV_ROUND_UP(total, SZ_4K) + 1;
	struct scatterlist *sg = alloc_bytes(test, most * sizeof(*sg));
	unsigned int i, at, n, len;

	for (i = 0; i < ARRAY_SIZE(odd); i++) {
		sg_init_table(sg, most);
		for (at = 0, n = 0; at < total; at += len, n++) {
			len = min(n == 37 ? odd[i] : SZ_4K, total - at);
			sg_set_buf(&sg[n],
				   memcpy(alloc_bytes(test, len + 1), test_message + at, len), len);
		}
		start(KEYED);
		KUNIT_EXPECT_EQ(test, blake3_update_sg(&ctx, sg, 0, total), 0);
		blake3_final(&ctx, digest);
		EXPECT_DIGEST(test, digest, KEYED, total);
	}
}

static void test_extended_output(struct kunit *test)
{
	const char *backend = backend_of(test);
	u8 *out = alloc_bytes(test, SZ_128K) + 1;
	const struct xof_vector *v;
	struct blake3_xof xof;
	enum mode mode;

	for (mode = 0; mode < MODES; mode++) {
		for_each_entry(v, xof_vectors) {
			start(mode);
			KUNIT_ASSERT_EQ(test, blake3_use_backend(&ctx, backend), 0);
			blake3_update(&ctx, test_message, v->len);
			blake3_xof_init(&xof, &ctx);
			out[v->size] = 0xa5;
			KUNIT_EXPECT_EQ(test, blake3_xof_read(&xof, v->seek, out, v->size), 0);
			KUNIT_EXPECT_EQ(test, checksum(out, v->size), v->sums[mode]);
			KUNIT_EXPECT_EQ(test, out[v->size], 0xa5);
		}
	}

	memset(out, 0, 131);
	KUNIT_EXPECT_EQ(test, blake3_xof_read(&xof, -130ULL, out, 131), -EOVERFLOW);
	KUNIT_EXPECT_EQ(test, blake3_xof_read(&xof, U64_MAX, out, 0), 0);
	KUNIT_EXPECT_NULL(test, memchr_inv(out, 0, 131));
}

/* Each step writes over its own message. */
static void test_stateful_hash_object(struct kunit *test)
{
	u8 *buf = alloc_bytes(test, SZ_8K);
	const struct sho_vector *v;
	struct blake3_sho sho;

	blake3_sho_init(&sho, test_message, BLAKE3_KEY_SIZE);
	for_each_entry(v, sho_vectors) {
		blake3_sho_step(&sho, memcpy(buf, test_message, v->len), v->len, buf, v->size);
		KUNIT_EXPECT_EQ(test, checksum(buf, v->size), v->sum);
	}
}

static void test_parallel_from_any_count(struct kunit *test)
{
	static const unsigned int starts[] = { 0, 1, SZ_256K, SZ_1K, SZ_512K, 777777, SZ_1M };
	static const unsigned int ends[] = { SZ_4M, SZ_1M + 1, 3 * SZ_1M, SZ_8M - 1, SZ_8M + 1 };
	unsigned int i, j;

	for (i = 0; i < (test_lightly ? 3 : ARRAY_SIZE(starts)); i++) {
		for (j = 0; j < (test_lightly ? 1 : ARRAY_SIZE(ends)); j++) {
			start(i % MODES);
			blake3_update_parallel(&ctx, test_message, starts[i], 0);
			blake3_update_parallel(&ctx, test_message + starts[i],
					       ends[j] - starts[i], j);
			blake3_final(&ctx, digest);
			EXPECT_DIGEST(test, digest, i % MODES, ends[j]);
		}
	}
	if (num_online_cpus() == 1)
		skip_unless_failed(test, "the digests are right, but with one CPU no helper runs");
}

/* Hash the input in parts of @size, and merge them a level at a time. */
static void expect_parts(struct kunit *test, enum mode mode, unsigned int len, unsigned int size)
{
	unsigned int count = DIV_ROUND_UP(len, size), i;
	struct blake3_subtree *parts = alloc_bytes(test, count * sizeof(*parts));
	struct blake3_xof xof;

	start(mode);
	for (i = 0; i < count; i++) {
		unsigned int at = i * size, part = min(size, len - at);
		const u8 *in = test_message + at;

		if (i % 3) {
			KUNIT_ASSERT_EQ(test, blake3_subtree(&ctx, at, in, part, &parts[i]), 0);
			continue;
		}
		KUNIT_ASSERT_EQ(test, blake3_subtree_begin(&ctx, at), 0);
		blake3_update(&ctx, in, part / 3);
		blake3_update_parallel(&ctx, in + part / 3, part - part / 3, 0);
		KUNIT_ASSERT_EQ(test, blake3_subtree_end(&ctx, &parts[i]), 0);
	}
	for (; count > 2; count = DIV_ROUND_UP(count, 2)) {
		for (i = 0; i < count; i += 2) {
			if (i + 1 < count)
				KUNIT_ASSERT_EQ(test, 0,
						blake3_subtree_merge(&ctx, &parts[i], &parts[i + 1],
								     &parts[i]));
			parts[i / 2] = parts[i];
		}
	}
	KUNIT_ASSERT_EQ(test, blake3_subtree_root(&ctx, &parts[0], &parts[1], digest), 0);
	EXPECT_DIGEST(test, digest, mode, len);
	KUNIT_ASSERT_EQ(test, blake3_subtree_root_xof(&ctx, &parts[0], &parts[1], &xof), 0);
	memset(digest, 0, sizeof(digest));
	blake3_xof_read(&xof, 0, digest, sizeof(digest));
	EXPECT_DIGEST(test, digest, mode, len);
}

static void test_subtrees_give_the_digest(struct kunit *test)
{
	static const unsigned int lengths[] = { 1025, 2048, 3272, 7168, 32768, 32769, 100000 };
	unsigned int i, size;

	for (i = 0; i < ARRAY_SIZE(lengths); i++) {
		for (size = SZ_1K; size < lengths[i]; size *= 2)
			expect_parts(test, i % MODES, lengths[i], size);
	}
	if (!test_lightly)
		expect_parts(test, KEYED, SZ_8M + 1, SZ_4M);
}

static void test_invalid_subtrees(struct kunit *test)
{
	static const struct blake3_subtree ranges[] = {
		{ 0, 0 }, { 1024, 0 }, { 1, 1 }, { 512, 512 }, { 1024, 1025 }, { 6144, 4096 },
		{ -1024ULL, 1024 },
	}, pairs[][2] = {
		{ { 0, 1000 }, { 1024, 1 } },		/* the left is not complete */
		{ { 0, 3072 }, { 3072, 1 } },
		{ { 0, 1024 }, { 2048, 1024 } },	/* a gap */
		{ { 1024, 1024 }, { 0, 1024 } },	/* swapped */
		{ { 1024, 1024 }, { 2048, 1024 } },	/* cousins */
		{ { 0, 1024 }, { 1024, 1025 } },
		{ { 0, 1024 }, { 1024, 0 } },
		{ { 0, 1ULL << 63 }, { 1ULL << 63, 1ULL << 63 } },
	}, inner[] = { { 2048, 1024 }, { 3072, 1 } };
	const struct blake3_subtree *r;
	struct blake3_subtree out;
	unsigned int i;

	start(PLAIN);
	for_each_entry(r, ranges) {
		int err = blake3_subtree_begin(&ctx, r->offset);

		if (!err)
			blake3_update(&ctx, test_message, r->len);
		KUNIT_EXPECT_EQ(test, err ?: blake3_subtree_end(&ctx, &out), -EINVAL);
		KUNIT_EXPECT_EQ(test, blake3_subtree(&ctx, r->offset, test_message, r->len, &out),
				-EINVAL);
	}
	for (i = 0; i < ARRAY_SIZE(pairs); i++) {
		r = pairs[i];
		KUNIT_EXPECT_EQ(test, blake3_subtree_merge(&ctx, r, r + 1, &out), -EINVAL);
		KUNIT_EXPECT_EQ(test, blake3_subtree_root(&ctx, r, r + 1, digest), -EINVAL);
	}
	KUNIT_EXPECT_EQ(test, blake3_subtree_merge(&ctx, inner, inner + 1, &out), 0);
	KUNIT_EXPECT_EQ(test, blake3_subtree_root(&ctx, inner, inner + 1, digest), -EINVAL);
}

static struct kunit_case library_cases[] = {
	KUNIT_CASE(test_one_shot),
	KUNIT_CASE(test_peek_goes_on_and_final_wipes),
	KUNIT_CASE(test_equal_sees_each_bit),
	KUNIT_CASE(test_scatterlist),
	KUNIT_CASE(test_scattered_pages),
	BACKEND_CASE(test_extended_output),
	KUNIT_CASE(test_stateful_hash_object),
	KUNIT_CASE(test_parallel_from_any_count),
	KUNIT_CASE(test_subtrees_give_the_digest),
	KUNIT_CASE(test_invalid_subtrees),
	{}
};

TEST_SUITE(library);
