// SPDX-License-Identifier: GPL-2.0-only
/* The digest is right for any length, split, alignment and mode. */

#include <crypto/blake3.h>
#include <linux/vmalloc.h>

#include "tfm.h"

/* One sum covers the digests of a KiB of lengths, to keep the vectors small. */
static void test_every_length_to_33k(struct kunit *test)
{
	u8 (*digests)[BLAKE3_DIGEST_SIZE] = alloc_bytes(test, (SZ_1K + 1) * sizeof(*digests));
	const struct sweep_vector *v;
	unsigned int mode, i;

	for (mode = 0; mode < MODES; mode++) {
		struct shash_desc *desc = alloc_desc(test, alloc_tfm(test, mode));

		for_each_entry(v, sweep_vectors) {
			if (test_lightly && v->kib != 2 * mode)
				continue;
			for (i = 0; i <= SZ_1K; i++)
				KUNIT_ASSERT_EQ(test, crypto_shash_digest(desc, test_message,
									  v->kib * SZ_1K + i,
									  digests[i]), 0);
			KUNIT_EXPECT_EQ_MSG(test, checksum(digests, i * sizeof(*digests)),
					    v->sums[mode], "mode %d, %llu KiB on", mode, v->kib);
			cond_resched();
		}
	}
}

static void test_powers_of_two_to_8m(struct kunit *test)
{
	u8 digest[BLAKE3_DIGEST_SIZE];
	enum mode mode;
	unsigned int i;

	for (mode = 0; mode < MODES; mode++) {
		struct crypto_shash *tfm = alloc_tfm(test, mode);
		struct shash_desc *desc = alloc_desc(test, tfm);

		for (i = 0; i < ARRAY_SIZE(digest_vectors); i++) {
			unsigned int len = digest_vectors[i].len;

			if (test_lightly && len > SZ_512K)
				break;
			KUNIT_ASSERT_EQ(test, crypto_shash_digest(desc, test_message, len, digest),
					0);
			EXPECT_DIGEST(test, digest, mode, len);
			KUNIT_EXPECT_EQ_MSG(test, finish_hash(start_hash(test, tfm, len), mode,
							      len, len), 0, "length %u", len);
			KUNIT_EXPECT_EQ_MSG(test, finish_hash(start_hash(test, tfm, 0), mode,
							      0, len), 0, "length %u", len);
			cond_resched();
		}
	}
}

static void test_short_first_update(struct kunit *test)
{
	static const unsigned int firsts[] = { 1, 16, 32, 63, 64, 65, 256, 1023, 1024, 1025 };
	static const unsigned int lengths[] = { 1025, 2048, 4096, 4096 + 32, 4096 + 64, SZ_256K };
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN);
	u8 digest[BLAKE3_DIGEST_SIZE];
	unsigned int i, j;

	for (i = 0; i < ARRAY_SIZE(firsts); i++) {
		unsigned int first = firsts[i];

		if (first <= 1024)
			KUNIT_EXPECT_EQ(test, finish_hash(start_hash(test, tfm, first), PLAIN,
							  first, 1024), 0);
		for (j = 0; j < ARRAY_SIZE(lengths); j++) {
			KUNIT_EXPECT_EQ(test, finish_hash(start_hash(test, tfm, first), PLAIN,
							  first, lengths[j]), 0);
			KUNIT_ASSERT_EQ(test, crypto_shash_finup(start_hash(test, tfm, first),
								 test_message + first,
								 lengths[j] - first, digest), 0);
			EXPECT_DIGEST(test, digest, PLAIN, lengths[j]);
		}
	}
}

/* Sizes of every magnitude, with many that end on a block, a chunk or a batch */
static unsigned int random_split(struct rnd_state *rng, unsigned int done, unsigned int len)
{
	unsigned int end = done + prandom_u32_state(rng) % BIT(prandom_u32_state(rng) % 19);

	if (prandom_u32_state(rng) % 2)
		end = round_up(end, BIT(prandom_u32_state(rng) % 15));
	return min(end, len) - done;
}

static void test_random_splits(struct kunit *test)
{
	u8 digest[BLAKE3_DIGEST_SIZE];
	struct rnd_state rng;
	unsigned int round;
	enum mode mode;

	for (mode = 0; mode < MODES; mode++) {
		struct shash_desc *desc = alloc_desc(test, alloc_tfm(test, mode));

		prandom_seed_state(&rng, mode);
		for (round = 0; round < (test_lightly ? 1 : 8) * ARRAY_SIZE(digest_vectors);
		     round++) {
			unsigned int len = digest_vectors[round % ARRAY_SIZE(digest_vectors)].len;
			unsigned int done = 0, step;

			if (len > (test_lightly ? SZ_512K : SZ_2M))
				continue;
			KUNIT_ASSERT_EQ(test, crypto_shash_init(desc), 0);
			for (; (step = random_split(&rng, done, len)) < len - done; done += step)
				KUNIT_ASSERT_EQ(test, crypto_shash_update(desc, test_message + done,
									  step), 0);
			KUNIT_ASSERT_EQ(test, crypto_shash_finup(desc, test_message + done, step,
								 digest), 0);
			EXPECT_DIGEST(test, digest, mode, len);
			cond_resched();
		}
	}
}

KUNIT_DEFINE_ACTION_WRAPPER(vfree_action, vfree, const void *);

static u8 *alloc_before_guard(struct kunit *test, size_t size)
{
	u8 *area = vmalloc(size);

	KUNIT_ASSERT_NOT_NULL(test, area);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, vfree_action, area), 0);
	return area + size;
}

/* vmalloc() leaves an unmapped page after each area. */
static void test_guard_pages_and_alignment(struct kunit *test)
{
	static const unsigned int lengths[] = {
		1, 63, 64, 65, 1023, 1024, 2047, 2048, 4095, 4096, 7168, 8193, 16383, 16384, 31744,
	};
	struct shash_desc *desc = alloc_desc(test, alloc_tfm(test, PLAIN));
	u8 *in_end = alloc_before_guard(test, SZ_64K);
	u8 *out_end = alloc_before_guard(test, SZ_64K);
	unsigned int i, gap;

	for (i = 0; i < ARRAY_SIZE(lengths); i++) {
		for (gap = 0; gap < 64; gap++) {
			unsigned int len = lengths[i];
			u8 *out = out_end - gap - BLAKE3_DIGEST_SIZE;
			u8 *in = in_end - gap - len;

			memcpy(in, test_message, len);
			KUNIT_ASSERT_EQ(test, crypto_shash_digest(desc, in, len, out), 0);
			EXPECT_DIGEST(test, out, PLAIN, len);
		}
	}
}

static void test_output_overlaps_input(struct kunit *test)
{
	static const unsigned int lengths[] = { 32, 64, 1024, 1025, 4096 };
	struct shash_desc *desc = alloc_desc(test, alloc_tfm(test, PLAIN));
	u8 *buf = alloc_before_guard(test, SZ_64K) - SZ_64K;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(lengths); i++) {
		u8 *out = buf + lengths[i] - BLAKE3_DIGEST_SIZE;

		memcpy(buf, test_message, lengths[i]);
		KUNIT_ASSERT_EQ(test, crypto_shash_digest(desc, buf, lengths[i], out), 0);
		EXPECT_DIGEST(test, out, PLAIN, lengths[i]);
	}
}

#define MANY		35
#define MANY_SPACING	(5 * 251)

/*
 * The message repeats every 251 bytes, so every other block is placed where it
 * continues the prefix, and has a vector.  The rest differ, and must agree with
 * crypto_shash_finup().
 */
static void check_many(struct kunit *test, struct crypto_shash *tfm, unsigned int prefix,
		       unsigned int total, unsigned int count, u8 (*digests)[BLAKE3_DIGEST_SIZE])
{
	struct shash_desc *desc = start_hash(test, tfm, prefix);
	void *state = export_hash(test, desc);
	u8 digest[BLAKE3_DIGEST_SIZE];
	const u8 *data[MANY];
	u8 *outs[MANY];
	unsigned int i;

	memset(digests, 0, (MANY + 1) * sizeof(*digests));
	for (i = 0; i < count; i++) {
		data[i] = test_message + prefix + i * MANY_SPACING + (i % 2 ? i : 0);
		outs[i] = digests[i];
	}
	KUNIT_ASSERT_EQ(test, crypto_blake3_finup_many(desc, data, total - prefix, outs, count), 0);
	KUNIT_EXPECT_NULL(test, memchr_inv(digests[count], 0, sizeof(*digests)));
	KUNIT_EXPECT_EQ(test, finish_hash(desc, KEYED, prefix, total), 0);

	for (i = 0; i < count; i++) {
		KUNIT_ASSERT_EQ(test, crypto_shash_import(desc, state) ?:
				crypto_shash_finup(desc, data[i], total - prefix, digest), 0);
		KUNIT_EXPECT_MEMEQ(test, digests[i], digest, sizeof(digest));
		if (i % 2 == 0)
			EXPECT_DIGEST(test, digests[i], KEYED, total);
	}
}

static void test_many_blocks(struct kunit *test)
{
	static const unsigned int prefixes[] = { 0, 1, 32, 64, 256, 1023, 1024, 1025, 2048 };
	u8 (*digests)[BLAKE3_DIGEST_SIZE] = alloc_bytes(test, (MANY + 1) * sizeof(*digests));
	struct crypto_shash *tfm = alloc_tfm(test, KEYED);
	unsigned int count = 0, i, j;

	for (i = 0; i < ARRAY_SIZE(prefixes); i++) {
		for (j = 0; digest_vectors[j].len <= SZ_16K; j++) {
			if (digest_vectors[j].len >= prefixes[i])
				check_many(test, tfm, prefixes[i], digest_vectors[j].len,
					   count++ % (MANY + 1), digests);
		}
	}
	for (count = 0; count <= MANY; count++) {
		check_many(test, tfm, 0, 4096, count, digests);
		check_many(test, tfm, 32, 32 + 4096, count, digests);
	}
	check_many(test, tfm, BLAKE3_SHORT_MAX, SZ_256K, 2, digests);
}

static void test_many_blocks_refused(struct kunit *test)
{
	struct crypto_shash *hmac = alloc_named_tfm(test, "hmac(blake3)");
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN);
	const u8 *data = test_message;
	u8 digest[BLAKE3_DIGEST_SIZE];
	u8 *out = digest;

	KUNIT_ASSERT_EQ(test, crypto_shash_setkey(hmac, test_message, 32), 0);
	KUNIT_EXPECT_EQ(test, crypto_blake3_finup_many(start_hash(test, hmac, 0), &data, SZ_4K,
						       &out, 1), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, crypto_blake3_finup_many(start_hash(test, tfm, LONG_LEN), &data,
						       SZ_4K, &out, 1), -E2BIG);
}

static void test_key_lengths(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, KEYED);
	unsigned int len;

	for (len = 0; len <= 65; len++) {
		if (len != BLAKE3_KEY_SIZE)
			KUNIT_EXPECT_EQ(test, crypto_shash_setkey(tfm, test_message + 1, len),
					-EINVAL);
	}
	KUNIT_EXPECT_EQ(test, finish_hash(start_hash(test, tfm, 0), KEYED, 0, 1025), 0);

	tfm = alloc_named_tfm(test, "blake3-kdf-%s");
	KUNIT_EXPECT_EQ(test, crypto_shash_init(alloc_desc(test, tfm)), -ENOKEY);
}

static void check_hmac(struct kunit *test, const char *name)
{
	struct crypto_shash *tfm = alloc_named_tfm(test, name);
	u8 digest[BLAKE3_DIGEST_SIZE];
	const struct hmac_vector *v;

	for_each_entry(v, hmac_vectors) {
		KUNIT_ASSERT_EQ(test, crypto_shash_setkey(tfm, test_message, v->key_len), 0);
		KUNIT_ASSERT_EQ(test, crypto_shash_final(start_hash(test, tfm, v->len), digest), 0);
		KUNIT_EXPECT_EQ(test, checksum(digest, sizeof(digest)), v->sum);
	}
}

static void test_hmac(struct kunit *test)
{
	check_hmac(test, "hmac(blake3)");
	check_hmac(test, HMAC_SHASH_DRIVER "(blake3-%s)");
}

static struct kunit_case digest_cases[] = {
	BACKEND_CASE(test_every_length_to_33k),
	BACKEND_CASE(test_powers_of_two_to_8m),
	BACKEND_CASE(test_short_first_update),
	BACKEND_CASE(test_random_splits),
	BACKEND_CASE(test_guard_pages_and_alignment),
	BACKEND_CASE(test_output_overlaps_input),
	BACKEND_CASE(test_many_blocks),
	BACKEND_CASE(test_many_blocks_refused),
	BACKEND_CASE(test_key_lengths),
	BACKEND_CASE(test_hmac),
	{}
};

TEST_SUITE(digest);
