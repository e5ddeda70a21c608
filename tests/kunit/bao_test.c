// SPDX-License-Identifier: GPL-2.0-only
/* The calls of <crypto/blake3_bao.h> */

#include <crypto/blake3_bao.h>

#include "common.h"

#define ALL	BLAKE3_BAO_ALL

/* The order of a vector's sums */
enum { OUTBOARD, COMBINED, SLICES };

/* One of bao_vectors[], its true root, and an encoding */
static struct {
	unsigned int size;
	u8 root[BLAKE3_DIGEST_SIZE];
	struct blake3_bao_tree tree;
} sample;

static struct blake3_bao bao;
static u8 encoding[SZ_128K], scratch[SZ_128K];

/* Where the sink is in the content, and the length that blake3_bao_final() gave */
static u64 position, proven;

static bool is_form(unsigned int i, unsigned int form, const u8 *bytes, size_t len)
{
	return checksum(bytes, len) == bao_vectors[i].sums[form];
}

static void encode(struct kunit *test, unsigned int i, bool combined)
{
	unsigned int size = bao_vectors[i].len;
	size_t len = blake3_bao_outboard_size(size) + (combined ? size : 0);

	sample.size = size;
	sample.tree = (struct blake3_bao_tree){ memset(encoding, 0xa5, len), len, combined };
	KUNIT_ASSERT_EQ(test, blake3_bao_encode(&sample.tree, test_message, size, sample.root), 0);
	KUNIT_ASSERT_TRUE(test, is_digest(sample.root, PLAIN, size));
	KUNIT_ASSERT_TRUE_MSG(test, is_form(i, combined, encoding, len), "%u bytes", size);
}

/* Whatever the stream was, only true content may come here. */
static int sink(void *arg, const u8 *content, size_t len)
{
	struct kunit *test = arg;

	KUNIT_ASSERT_LE(test, position + len, sample.size);
	KUNIT_ASSERT_EQ(test, memcmp(content, test_message + position, len), 0);
	position += len;
	return 0;
}

static void start(struct kunit *test, u64 from, u64 count)
{
	memset(&bao, 0xa5, sizeof(bao));
	blake3_bao_init(&bao, sample.root, from, count, sink, test);
	position = from;
}

static int finish(struct kunit *test, const u8 *in, size_t len, size_t step)
{
	int err = 0, final;
	size_t at;

	for (at = 0; at < len; at += step)
		err = blake3_bao_update(&bao, in + at, min(step, len - at));
	final = blake3_bao_final(&bao, &proven);
	KUNIT_EXPECT_TRUE(test, !err || err == final);
	KUNIT_EXPECT_TRUE(test, proven == ALL || (!final && proven == sample.size));
	return final;
}

static int verify(struct kunit *test, size_t len, size_t step)
{
	start(test, 0, ALL);
	return finish(test, encoding, len, step);
}

static void test_any_split(struct kunit *test)
{
	static const unsigned int steps[] = { SZ_1M, 1025, 63, 1 };
	unsigned int i, j;

	for (i = 0; i < ARRAY_SIZE(bao_vectors); i++) {
		encode(test, i, true);
		for (j = 0; j < ARRAY_SIZE(steps) - test_lightly; j++) {
			KUNIT_EXPECT_EQ(test, verify(test, sample.tree.len, steps[j]), 0);
			KUNIT_EXPECT_EQ(test, position, sample.size);
			KUNIT_EXPECT_EQ(test, proven, sample.size);
		}
	}
}

/* The verifier says which of the two comes next. */
static void test_outboard(struct kunit *test)
{
	struct blake3_bao_place place;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(bao_vectors); i++) {
		encode(test, i, false);
		start(test, 0, ALL);
		while ((place = blake3_bao_wanted(&bao)).len) {
			const u8 *in = place.is_content ? test_message + place.content :
							  encoding + place.tree;

			KUNIT_ASSERT_EQ(test, blake3_bao_update(&bao, in, min(place.len, 50U)), 0);
		}
		KUNIT_EXPECT_EQ(test, blake3_bao_final(&bao, NULL), 0);
		KUNIT_EXPECT_EQ(test, position, sample.size);
	}
}

static void expect_slice(struct kunit *test, unsigned int i, unsigned int range)
{
	u64 from = bao_ranges[range].start, count = bao_ranges[range].count, size = sample.size;
	bool has_last = from + max(count, 1ULL) > round_down(size - !!size, SZ_1K);
	size_t len = BLAKE3_BAO_HEADER_SIZE;
	struct blake3_bao_walk walk;

	memcpy(scratch, encoding, len);
	blake3_bao_walk_init(&walk, size, from, count);
	for (; walk.chunks; blake3_bao_walk_next(&walk)) {
		struct blake3_bao_place place = blake3_bao_walk_place(&walk);

		memcpy(scratch + len, encoding + place.content + place.tree, place.len);
		len += place.len;
	}
	KUNIT_ASSERT_TRUE(test, is_form(i, SLICES + range, scratch, len));

	start(test, from, count);
	KUNIT_EXPECT_EQ(test, finish(test, scratch, len, 100), 0);
	KUNIT_EXPECT_EQ(test, position, clamp(size, from, from + count));
	KUNIT_EXPECT_EQ(test, proven, has_last ? size : ALL);

	/* Even a slice with no content to give is checked. */
	scratch[len - 1] ^= 1;
	start(test, from, count);
	KUNIT_EXPECT_NE(test, finish(test, scratch, len, 100), 0);
}

static void test_slices(struct kunit *test)
{
	unsigned int i, range;

	for (i = 0; i < ARRAY_SIZE(bao_vectors); i++) {
		encode(test, i, true);
		for (range = 0; range < ARRAY_SIZE(bao_ranges); range++)
			expect_slice(test, i, range);
	}
}

static void test_corrupt_truncated_and_overlong(struct kunit *test)
{
	size_t at, len;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(bao_vectors); i++) {
		encode(test, i, true);
		len = sample.tree.len;
		for (at = 0; at < len; at += test_lightly ? 1 + at : 1 + at / 64) {
			KUNIT_EXPECT_EQ(test, verify(test, at, SZ_4K), -ENODATA);
			encoding[at] ^= BIT(at % 8);
			KUNIT_EXPECT_NE_MSG(test, verify(test, len, SZ_4K), 0, "byte %zu", at);
			encoding[at] ^= BIT(at % 8);
			cond_resched();
		}
		KUNIT_EXPECT_EQ(test, verify(test, len - 1, SZ_4K), -ENODATA);
		KUNIT_EXPECT_EQ(test, verify(test, len + 1, SZ_4K), -EMSGSIZE);

		sample.root[31] ^= 1;
		KUNIT_EXPECT_EQ(test, verify(test, len, SZ_4K), -EBADMSG);
		KUNIT_EXPECT_EQ(test, position, 0);
	}
}

/* No false length passes, not even for a reader who seeks to its end. */
static void test_false_lengths(struct kunit *test)
{
	static const u64 sizes[] = { 0, 1, 1024, 2048, 16384, SZ_4G, 1ULL << 63, U64_MAX };
	unsigned int i, j;

	for (i = 0; i < ARRAY_SIZE(bao_vectors); i++) {
		encode(test, i, true);
		for (j = 0; j < ARRAY_SIZE(sizes); j++) {
			if (sizes[j] == sample.size)
				continue;
			put_unaligned_le64(sizes[j], encoding);
			KUNIT_EXPECT_EQ(test, verify(test, sizeof(encoding), SZ_4K), -EBADMSG);
			start(test, sizes[j], ALL);
			KUNIT_EXPECT_EQ(test, finish(test, encoding, SZ_8K, SZ_4K), -EBADMSG);
		}
	}
}

static int full_sink(void *calls, const u8 *content, size_t len)
{
	++*(int *)calls;
	return -ENOSPC;
}

static void test_sink_ends_the_stream(struct kunit *test)
{
	int calls = 0;

	encode(test, ARRAY_SIZE(bao_vectors) - 1, true);
	blake3_bao_init(&bao, sample.root, 0, ALL, full_sink, &calls);
	KUNIT_EXPECT_EQ(test, finish(test, encoding, sample.tree.len, SZ_4K), -ENOSPC);
	KUNIT_EXPECT_EQ(test, calls, 1);
}

/* Encode content that is wrong in a range, and put it right. */
static void expect_overwrite(struct kunit *test, unsigned int i, unsigned int at, unsigned int len)
{
	const struct blake3_bao_tree *tree = &sample.tree;
	const u8 *chunks = test_message + at;
	u8 root[BLAKE3_DIGEST_SIZE];

	memcpy(scratch, test_message, sample.size);
	memset(scratch + at, 0xff, len);
	KUNIT_ASSERT_EQ(test, blake3_bao_encode(tree, scratch, sample.size, root), 0);
	if (sample.size > SZ_1K) {
		memcpy(scratch, encoding, tree->len);
		KUNIT_EXPECT_EQ(test, -EBADMSG,
				blake3_bao_overwrite(tree, at, chunks, len, sample.root, root));
		KUNIT_EXPECT_EQ(test, memcmp(scratch, encoding, tree->len), 0);
	}
	KUNIT_EXPECT_EQ(test, blake3_bao_overwrite(tree, at, chunks, len, root, root), 0);
	KUNIT_EXPECT_TRUE(test, is_digest(root, PLAIN, sample.size));
	KUNIT_EXPECT_TRUE(test, is_form(i, tree->combined, encoding, tree->len));
}

static void test_overwrite(struct kunit *test)
{
	unsigned int i, at;

	for (i = 0; i < 2 * (ARRAY_SIZE(bao_vectors) - test_lightly); i++) {
		encode(test, i / 2, i % 2);
		for (at = 0; at < sample.size; at += test_lightly ? SZ_16K : SZ_1K) {
			expect_overwrite(test, i / 2, at, min(sample.size - at, 1024U));
			expect_overwrite(test, i / 2, at, min(sample.size - at, 18 * 1024U));
			cond_resched();
		}
	}
}

static void test_overwrite_refuses(struct kunit *test)
{
	static const u64 ranges[][2] = {
		{ 1, 1024 }, { 0, 1000 }, { 0, 0 }, { 99328, 1024 }, { -1024ULL, 2048 },
	};
	struct blake3_bao_tree *tree = &sample.tree;
	u8 *root = sample.root;
	unsigned int i;

	encode(test, ARRAY_SIZE(bao_vectors) - 1, false);
	for (i = 0; i < ARRAY_SIZE(ranges); i++)
		KUNIT_EXPECT_EQ(test, blake3_bao_overwrite(tree, ranges[i][0], scratch,
							   ranges[i][1], NULL, root), -EINVAL);

	/* The last parent is above the range's last chunk, and not above its first. */
	encoding[tree->len - 1] ^= 1;
	KUNIT_EXPECT_EQ(test, blake3_bao_overwrite(tree, 0, scratch, 97 * SZ_1K, root, root),
			-EBADMSG);

	put_unaligned_le64(U64_MAX, encoding);
	KUNIT_EXPECT_EQ(test, blake3_bao_overwrite(tree, 0, scratch, SZ_1K, NULL, root), -EINVAL);
	tree->len--;
	KUNIT_EXPECT_EQ(test, blake3_bao_encode(tree, scratch, sample.size, root), -EINVAL);
	KUNIT_EXPECT_TRUE(test, is_digest(root, PLAIN, sample.size));
}

static struct kunit_case bao_cases[] = {
	KUNIT_CASE(test_any_split),
	KUNIT_CASE(test_outboard),
	KUNIT_CASE(test_slices),
	KUNIT_CASE(test_corrupt_truncated_and_overlong),
	KUNIT_CASE(test_false_lengths),
	KUNIT_CASE(test_sink_ends_the_stream),
	KUNIT_CASE(test_overwrite),
	KUNIT_CASE(test_overwrite_refuses),
	{}
};

TEST_SUITE(bao);
