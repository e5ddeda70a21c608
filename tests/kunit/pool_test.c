// SPDX-License-Identifier: GPL-2.0-only
/* Long hashes: many at once, idle, abandoned, and at the pool's cap */

#include <linux/cred.h>
#include <linux/mm.h>

#include "tfm.h"

#define PAST_THE_CAP	(BLAKE3_POOL_SLOTS + 1000)

static unsigned int slots_in_use(struct crypto_shash *tfm)
{
	return pool_of(tfm)->size - pool_of(tfm)->counts[BLAKE3_FREE];
}

/* The kernel's own count, which owes nothing to the pool's */
static long slab_bytes(void)
{
	return global_node_page_state_pages(NR_SLAB_UNRECLAIMABLE_B) * PAGE_SIZE;
}

static void test_short_hashes_take_no_slot(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN);
	struct shash_desc *desc = start_hash(test, tfm, BLAKE3_SHORT_MAX);
	u8 digest[BLAKE3_DIGEST_SIZE];

	KUNIT_ASSERT_EQ(test, crypto_shash_import(desc, export_hash(test, desc)), 0);
	KUNIT_EXPECT_EQ(test, slots_in_use(tfm), 0);
	KUNIT_EXPECT_EQ(test, finish_hash(desc, PLAIN, BLAKE3_SHORT_MAX, BLAKE3_SHORT_MAX), 0);
	KUNIT_ASSERT_EQ(test, crypto_shash_digest(desc, test_message, SZ_1M, digest), 0);
	KUNIT_EXPECT_EQ(test, pool_of(tfm)->size, BLAKE3_POOL_RESERVE);
}

/* Each stream stands at its own place in the message, so a mix-up would show. */
static void test_4096_streams_at_once(struct kunit *test)
{
	const unsigned int count = 4096, len = 144 * SZ_1K;
	struct shash_desc **descs = alloc_bytes(test, count * sizeof(*descs));
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN);
	void *state = export_hash(test, start_hash(test, tfm, BLAKE3_SHORT_MAX));
	unsigned int i;

	for (i = 0; i < count; i++) {
		descs[i] = alloc_desc(test, tfm);
		KUNIT_ASSERT_EQ(test, crypto_shash_import(descs[i], state), 0);
		KUNIT_ASSERT_EQ(test, update_by_pages(descs[i], BLAKE3_SHORT_MAX, LONG_LEN + i), 0);
		cond_resched();
	}
	KUNIT_EXPECT_EQ(test, slots_in_use(tfm), count);

	for (i = 0; i < count; i++) {
		unsigned int j = i * 1237 % count;

		KUNIT_ASSERT_EQ(test, finish_hash(descs[j], PLAIN, LONG_LEN + j, len), 0);
		cond_resched();
	}
	KUNIT_EXPECT_EQ(test, slots_in_use(tfm), 0);
	KUNIT_EXPECT_LE(test, pool_of(tfm)->size, BLAKE3_POOL_RESERVE + 1);
}

static void test_idle_stream_survives_clones(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN);
	struct shash_desc *idle = start_hash(test, tfm, SZ_256K - 100);
	struct shash_desc *busy = start_hash(test, tfm, LONG_LEN);
	struct shash_desc *clone = alloc_desc(test, tfm);
	void *waiting = export_hash(test, busy), *oldest = export_hash(test, busy);
	void *state = export_hash(test, busy);
	unsigned int i;

	KUNIT_ASSERT_EQ(test, crypto_shash_import(clone, oldest), 0);
	for (i = 0; i < PAST_THE_CAP; i++) {
		KUNIT_ASSERT_EQ(test, crypto_shash_export(busy, state), 0);
		KUNIT_ASSERT_EQ(test, crypto_shash_import(clone, state), 0);
		KUNIT_ASSERT_EQ(test, finish_hash(clone, PLAIN, LONG_LEN, LONG_LEN), 0);
		cond_resched();
	}
	KUNIT_EXPECT_EQ(test, crypto_shash_import(clone, oldest), -ESTALE);
	KUNIT_EXPECT_EQ(test, crypto_shash_import(clone, waiting), 0);
	KUNIT_EXPECT_EQ(test, finish_hash(idle, PLAIN, SZ_256K - 100, SZ_512K), 0);
}

static void test_abandoned_streams(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN);
	struct shash_desc *elsewhere = start_hash(test, alloc_tfm(test, PLAIN), LONG_LEN);
	struct shash_desc *oldest = start_hash(test, tfm, LONG_LEN);
	struct shash_desc *clone = alloc_desc(test, tfm), *desc;
	long before = slab_bytes();
	void *state;

	abandon_streams(test, tfm, test_lightly ? PAST_THE_CAP : 100000);
	KUNIT_EXPECT_EQ(test, pool_of(tfm)->size, BLAKE3_POOL_SLOTS);
	KUNIT_EXPECT_LE(test, slab_bytes() - before, SZ_32M);
	KUNIT_EXPECT_EQ(test, finish_hash(oldest, PLAIN, LONG_LEN, SZ_256K), -ESTALE);
	KUNIT_EXPECT_EQ(test, finish_hash(elsewhere, PLAIN, LONG_LEN, SZ_256K), 0);

	/* A new hash and its snapshot outlast the next thousand. */
	desc = start_hash(test, tfm, LONG_LEN);
	state = export_hash(test, desc);
	abandon_streams(test, tfm, 1000);
	KUNIT_EXPECT_EQ(test, crypto_shash_import(clone, state), 0);
	KUNIT_EXPECT_EQ(test, finish_hash(clone, PLAIN, LONG_LEN, SZ_256K), 0);
	KUNIT_EXPECT_EQ(test, finish_hash(desc, PLAIN, LONG_LEN, SZ_512K), 0);

	/* KASAN keeps freed memory in quarantine. */
	free_tfm(test, tfm);
	if (!IS_ENABLED(CONFIG_KASAN))
		KUNIT_EXPECT_LE(test, slab_bytes() - before, SZ_1M);
}

static void test_live_stream_survives_at_the_cap(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN);
	struct shash_desc *live = start_hash(test, tfm, LONG_LEN);
	unsigned int done;

	for (done = LONG_LEN; done < LONG_LEN + 4 * 5000; done += 5000) {
		abandon_streams(test, tfm, 4095);
		KUNIT_ASSERT_EQ(test, update_by_pages(live, done, done + 5000), 0);
	}
	KUNIT_EXPECT_EQ(test, pool_of(tfm)->size, BLAKE3_POOL_SLOTS);
	KUNIT_EXPECT_EQ(test, finish_hash(live, PLAIN, done, SZ_256K), 0);
}

/* Each case has a thread of its own, so the change of user ends with it. */
static struct crypto_shash *alloc_tfm_as(struct kunit *test, uid_t uid)
{
	struct cred *cred = prepare_creds();

	KUNIT_ASSERT_NOT_NULL(test, cred);
	cred->euid = KUIDT_INIT(uid);
	commit_creds(cred);
	return alloc_tfm(test, PLAIN);
}

/* Strand as many streams as the pool can hold, and return whether it grew to its cap. */
static bool fill_pool(struct kunit *test, struct crypto_shash *tfm)
{
	struct shash_desc *desc = start_hash(test, tfm, BLAKE3_SHORT_MAX);
	void *state = export_hash(test, desc);
	unsigned int i;

	for (i = 0; i < BLAKE3_POOL_SLOTS; i++) {
		KUNIT_ASSERT_EQ(test, crypto_shash_import(desc, state), 0);
		KUNIT_ASSERT_EQ(test, crypto_shash_update(desc, test_message, 1), 0);
		cond_resched();
	}
	return slots_in_use(tfm) == BLAKE3_POOL_SLOTS;
}

static void test_user_quota(struct kunit *test)
{
	struct crypto_shash *first = alloc_tfm_as(test, 1000), *tfm;
	long before = slab_bytes();
	unsigned int full = 1;

	KUNIT_ASSERT_TRUE(test, fill_pool(test, first));
	while (fill_pool(test, alloc_tfm_as(test, 1000)))
		KUNIT_ASSERT_LE(test, ++full, BLAKE3_USER_QUOTA / SZ_8M);
	KUNIT_EXPECT_GE(test, full, BLAKE3_USER_QUOTA / SZ_16M);
	KUNIT_EXPECT_LE(test, slab_bytes() - before, BLAKE3_USER_QUOTA * 5L / 4);

	/* A new tfm has its reserve, which new hashes take from old ones. */
	tfm = alloc_tfm_as(test, 1000);
	KUNIT_EXPECT_FALSE(test, fill_pool(test, tfm));
	KUNIT_EXPECT_EQ(test, pool_of(tfm)->size, BLAKE3_POOL_RESERVE);
	abandon_streams(test, tfm, 10);
	KUNIT_EXPECT_EQ(test, finish_hash(start_hash(test, tfm, 0), PLAIN, 0, SZ_256K), 0);
	KUNIT_EXPECT_TRUE(test, fill_pool(test, alloc_tfm_as(test, 1001)));

	free_tfm(test, first);
	tfm = alloc_tfm_as(test, 1000);
	abandon_streams(test, tfm, 4000);
	KUNIT_EXPECT_EQ(test, pool_of(tfm)->counts[BLAKE3_STREAM], 4000);
	KUNIT_EXPECT_EQ(test, pool_of(tfm)->counts[BLAKE3_SNAPSHOT], BLAKE3_POOL_SNAPSHOTS);
}

static bool has_stage(struct shash_desc *desc)
{
	const struct blake3_desc *ctx = shash_desc_ctx(desc);
	struct blake3_pool *pool = pool_of(desc->tfm);
	unsigned int i;

	for (i = 0; i < BLAKE3_POOL_STAGES; i++) {
		if (pool->stages[i].owner &&
		    pool->stages[i].owner->generation == ctx->handle.generation)
			return true;
	}
	return false;
}

/* Each newcomer gets a stage, and the idle streams lose none of the bytes in theirs. */
static void test_stages_pass_to_live_streams(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN);
	const struct blake3_tfm *ctx = crypto_shash_ctx(tfm);
	struct shash_desc *descs[2 * BLAKE3_POOL_STAGES + 1];
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(descs); i++) {
		descs[i] = start_hash(test, tfm, BLAKE3_SHORT_MAX);
		KUNIT_ASSERT_EQ(test, update_by_pages(descs[i], BLAKE3_SHORT_MAX,
						      LONG_LEN + 700 * i), 0);
		KUNIT_EXPECT_EQ(test, has_stage(descs[i]), ctx->params.backend->lanes > 1);
	}
	for (i = 0; i < ARRAY_SIZE(descs); i++)
		KUNIT_EXPECT_EQ(test, finish_hash(descs[i], PLAIN, LONG_LEN + 700 * i,
						  test_lightly ? SZ_256K : SZ_2M + 1), 0);
}

/* Streams that are abandoned while they stage don't narrow a live one. */
static void test_live_stream_stages_at_the_cap(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, PLAIN);
	const struct blake3_tfm *ctx = crypto_shash_ctx(tfm);
	struct shash_desc *desc = start_hash(test, tfm, BLAKE3_SHORT_MAX);
	void *state = export_hash(test, desc);
	unsigned int i;

	for (i = 0; i < (test_lightly ? 100 : PAST_THE_CAP); i++) {
		KUNIT_ASSERT_EQ(test, crypto_shash_import(desc, state), 0);
		KUNIT_ASSERT_EQ(test, update_by_pages(desc, BLAKE3_SHORT_MAX, LONG_LEN), 0);
		cond_resched();
	}
	KUNIT_EXPECT_EQ(test, has_stage(desc), ctx->params.backend->lanes > 1);
	KUNIT_EXPECT_EQ(test, finish_hash(desc, PLAIN, LONG_LEN, SZ_256K), 0);
}

static void expect_free_slots_wiped(struct kunit *test, struct crypto_shash *tfm)
{
	struct blake3_slot *slot;
	unsigned int i;

	for (i = 0; i < BLAKE3_POOL_STAGES && pool_of(tfm)->stages[i].buf; i++)
		KUNIT_EXPECT_NULL(test, memchr_inv(pool_of(tfm)->stages[i].buf, 0,
						   BLAKE3_BATCH_SIZE));
	KUNIT_EXPECT_EQ(test, slots_in_use(tfm), 0);
	list_for_each_entry(slot, &pool_of(tfm)->lists[BLAKE3_FREE], lru)
		KUNIT_EXPECT_NULL(test, memchr_inv(&slot->stream, 0, sizeof(slot->stream)));
}

/* A new key reclaims every slot, by the same code as the cap and the tfm's end. */
static void test_slots_are_wiped(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, KEYED);

	KUNIT_ASSERT_EQ(test, finish_hash(start_hash(test, tfm, 0), KEYED, 0, 777777), 0);
	expect_free_slots_wiped(test, tfm);

	abandon_streams(test, tfm, 50);
	KUNIT_ASSERT_EQ(test, crypto_shash_setkey(tfm, test_message + 1, BLAKE3_KEY_SIZE), 0);
	expect_free_slots_wiped(test, tfm);
}

static struct kunit_case pool_cases[] = {
	BACKEND_CASE(test_short_hashes_take_no_slot),
	BACKEND_CASE(test_4096_streams_at_once),
	BACKEND_CASE(test_idle_stream_survives_clones),
	BACKEND_CASE(test_abandoned_streams),
	BACKEND_CASE(test_live_stream_survives_at_the_cap),
	BACKEND_CASE(test_user_quota),
	BACKEND_CASE(test_stages_pass_to_live_streams),
	BACKEND_CASE(test_live_stream_stages_at_the_cap),
	BACKEND_CASE(test_slots_are_wiped),
	{}
};

TEST_SUITE(pool);
