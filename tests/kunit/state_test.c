// SPDX-License-Identifier: GPL-2.0-only
/* A state can be exported, imported and wiped, and a bad one gives an error. */

#include "tfm.h"

/* A state of each depth, on a chunk's edge and off it, goes on in three copies. */
static void test_export_at_each_depth(struct kunit *test)
{
	unsigned int most = test_lightly ? SZ_256K : SZ_4M;
	struct crypto_shash *tfm = alloc_tfm(test, KEYED);
	unsigned int edge, at;

	for (edge = 32; edge <= most; edge *= 2) {
		for (at = edge - 1; at <= edge + 1; at++) {
			struct shash_desc *desc = start_hash(test, tfm, 0);
			struct shash_desc *first = alloc_desc(test, tfm);
			struct shash_desc *second = alloc_desc(test, tfm);
			void *state;

			KUNIT_ASSERT_EQ(test, update_by_pages(desc, 0, at), 0);
			state = export_hash(test, desc);
			KUNIT_ASSERT_EQ(test, crypto_shash_import(first, state), 0);
			KUNIT_EXPECT_EQ(test, finish_hash(desc, KEYED, at, 2 * edge + 1), 0);
			KUNIT_ASSERT_EQ(test, crypto_shash_import(second, state), 0);
			KUNIT_EXPECT_EQ(test, finish_hash(first, KEYED, at, 2 * edge), 0);
			KUNIT_EXPECT_EQ(test, finish_hash(second, KEYED, at, at), 0);
		}
	}
}

/* This also moves a stream from each back end to the generic one, and back. */
static void test_short_state_moves_between_tfms(struct kunit *test)
{
	struct crypto_shash *generic = alloc_named_tfm(test, "blake3-generic");
	struct crypto_shash *tfm = alloc_tfm(test, KEYED);
	struct shash_desc *desc = start_hash(test, tfm, 5000);
	void *state = export_hash(test, desc);

	KUNIT_ASSERT_EQ(test, crypto_shash_setkey(generic, test_message, BLAKE3_KEY_SIZE), 0);
	free_tfm(test, tfm);

	desc = alloc_desc(test, generic);
	KUNIT_ASSERT_EQ(test, crypto_shash_import(desc, state), 0);
	KUNIT_ASSERT_EQ(test, update_by_pages(desc, 5000, BLAKE3_SHORT_MAX), 0);
	state = export_hash(test, desc);
	free_tfm(test, generic);

	desc = alloc_desc(test, alloc_tfm(test, KEYED));
	KUNIT_ASSERT_EQ(test, crypto_shash_import(desc, state), 0);
	KUNIT_EXPECT_EQ(test, finish_hash(desc, KEYED, BLAKE3_SHORT_MAX, SZ_256K), 0);
}

/* The import fails with @err, and so does the hash of a caller that carries on. */
static void expect_refused(struct kunit *test, struct crypto_shash *tfm, const void *state,
			   int err)
{
	struct shash_desc *desc = start_hash(test, tfm, 0);

	KUNIT_EXPECT_EQ(test, crypto_shash_import(desc, state), err);
	KUNIT_EXPECT_EQ(test, finish_hash(desc, PLAIN, 0, 1024), err);
}

static void test_state_of_another_key(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, KEYED);
	struct shash_desc *desc = start_hash(test, tfm, 100);
	void *state = export_hash(test, desc);

	expect_refused(test, alloc_tfm(test, PLAIN), state, -EINVAL);
	expect_refused(test, alloc_tfm(test, KDF), state, -EINVAL);
	KUNIT_ASSERT_EQ(test, crypto_shash_setkey(tfm, test_message + 1, BLAKE3_KEY_SIZE), 0);
	expect_refused(test, tfm, state, -EINVAL);
	KUNIT_EXPECT_EQ(test, finish_hash(desc, KEYED, 100, 1024), -EINVAL);
}

static void test_zeroed_or_absurd_state(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN);
	struct blake3_desc state = {};

	expect_refused(test, tfm, &state, -EINVAL);

	KUNIT_ASSERT_EQ(test, crypto_shash_export(start_hash(test, tfm, 100), &state), 0);
	state.state.count = BLAKE3_SHORT_MAX + 1;
	expect_refused(test, tfm, &state, -EINVAL);
}

/* The other tfm has a snapshot of the same length, which must not be mistaken for it. */
static void test_long_state_of_another_tfm(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN), *other = alloc_tfm(test, PLAIN);
	void *state = export_hash(test, start_hash(test, tfm, LONG_LEN));

	export_hash(test, start_hash(test, other, LONG_LEN));
	expect_refused(test, other, state, -ESTALE);
	free_tfm(test, tfm);
	expect_refused(test, other, state, -ESTALE);
	expect_refused(test, alloc_tfm(test, PLAIN), state, -ESTALE);
}

static struct shash_desc *copy_bytewise(struct kunit *test, const struct shash_desc *desc)
{
	struct shash_desc *copy = alloc_desc(test, desc->tfm);

	memcpy(copy, desc, sizeof(*desc) + crypto_shash_descsize(desc->tfm));
	return copy;
}

/* A long hash that is doubled without export() names one slot twice. */
static void test_doubled_descriptor(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN);
	struct shash_desc *desc = start_hash(test, tfm, LONG_LEN);
	struct shash_desc *copy = copy_bytewise(test, desc);

	expect_refused(test, tfm, shash_desc_ctx(copy), -ESTALE);

	KUNIT_ASSERT_EQ(test, update_by_pages(desc, LONG_LEN, SZ_256K), 0);
	KUNIT_EXPECT_EQ(test, finish_hash(copy, PLAIN, LONG_LEN, SZ_256K), -ESTALE);

	/* Nor does a copy reach the next hash in the slot, even at the same length. */
	copy = copy_bytewise(test, desc);
	KUNIT_EXPECT_EQ(test, finish_hash(desc, PLAIN, SZ_256K, SZ_256K), 0);
	desc = start_hash(test, tfm, SZ_256K);
	KUNIT_EXPECT_EQ(test, finish_hash(copy, PLAIN, SZ_256K, SZ_256K), -ESTALE);
	KUNIT_EXPECT_EQ(test, finish_hash(desc, PLAIN, SZ_256K, SZ_256K), 0);
}

static void test_final_wipes_the_descriptor(struct kunit *test)
{
	static const unsigned int lengths[] = { 33, 1025, 100000, SZ_256K + 1 };
	struct crypto_shash *tfm = alloc_tfm(test, KEYED);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(lengths); i++) {
		struct shash_desc *desc = start_hash(test, tfm, 0);

		KUNIT_ASSERT_EQ(test, finish_hash(desc, KEYED, 0, lengths[i]), 0);
		KUNIT_EXPECT_NULL(test, memchr_inv(shash_desc_ctx(desc), 0,
						   crypto_shash_descsize(tfm)));
		KUNIT_EXPECT_EQ(test, finish_hash(desc, KEYED, 0, 1), -EINVAL);
	}
}

/* Fail a finup() that brings input, as AF_ALG might without telling its user. */
static void fail_finup(struct kunit *test, struct shash_desc *desc)
{
	u8 digest[BLAKE3_DIGEST_SIZE];

	((struct blake3_desc *)shash_desc_ctx(desc))->error = -ENOMEM;
	KUNIT_ASSERT_EQ(test, crypto_shash_finup(desc, test_message, 1, digest), -ENOMEM);
}

static void test_failed_finup_refuses_the_resend(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN);
	struct shash_desc *desc = start_hash(test, tfm, 0);
	void *state = export_hash(test, desc);
	SHASH_DESC_ON_STACK(on_stack, tfm);
	u8 digest[BLAKE3_DIGEST_SIZE];

	fail_finup(test, desc);
	KUNIT_EXPECT_EQ(test, finish_hash(start_hash(test, tfm, 0), PLAIN, 0, 1024), 0);
	KUNIT_EXPECT_EQ(test, crypto_shash_init(desc), -ESTALE);
	KUNIT_EXPECT_EQ(test, crypto_shash_import(desc, state), -ESTALE);
	fail_finup(test, desc);
	KUNIT_EXPECT_EQ(test, crypto_shash_digest(desc, test_message, 1, digest), -ESTALE);
	KUNIT_EXPECT_EQ(test, crypto_shash_init(desc), -ESTALE);
	KUNIT_EXPECT_EQ(test, crypto_shash_finup(desc, test_message, 1, digest), -EINVAL);
	KUNIT_EXPECT_EQ(test, crypto_shash_init(desc), 0);
	KUNIT_EXPECT_EQ(test, finish_hash(desc, PLAIN, 0, 1024), 0);

	/* These errors always reach the caller. */
	KUNIT_EXPECT_EQ(test, crypto_shash_final(desc, digest), -EINVAL);
	KUNIT_EXPECT_EQ(test, crypto_shash_init(desc), 0);
	on_stack->tfm = tfm;
	fail_finup(test, on_stack);
	KUNIT_EXPECT_EQ(test, crypto_shash_init(on_stack), 0);
}

static struct kunit_case state_cases[] = {
	BACKEND_CASE(test_export_at_each_depth),
	BACKEND_CASE(test_short_state_moves_between_tfms),
	BACKEND_CASE(test_state_of_another_key),
	BACKEND_CASE(test_zeroed_or_absurd_state),
	BACKEND_CASE(test_long_state_of_another_tfm),
	BACKEND_CASE(test_doubled_descriptor),
	BACKEND_CASE(test_final_wipes_the_descriptor),
	BACKEND_CASE(test_failed_finup_refuses_the_resend),
	{}
};

TEST_SUITE(state);
