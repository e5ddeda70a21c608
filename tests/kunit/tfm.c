// SPDX-License-Identifier: GPL-2.0-only
/* What the drivers' suites share */

#include "tfm.h"

KUNIT_DEFINE_ACTION_WRAPPER(free_tfm_action, crypto_free_shash, struct crypto_shash *);

/* @name has a %s where the case's back end goes. */
struct crypto_shash *alloc_named_tfm(struct kunit *test, const char *name)
{
	char driver[CRYPTO_MAX_ALG_NAME];
	struct crypto_shash *tfm;

	snprintf(driver, sizeof(driver), name, backend_of(test));
	tfm = crypto_alloc_shash(driver, 0, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL_MSG(test, tfm, "%s", driver);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_tfm_action, tfm), 0);
	return tfm;
}

struct crypto_shash *alloc_tfm(struct kunit *test, enum mode mode)
{
	struct crypto_shash *tfm;

	tfm = alloc_named_tfm(test, mode == KDF ? "blake3-kdf-%s" : "blake3-%s");
	if (mode != PLAIN)
		KUNIT_ASSERT_EQ(test, crypto_shash_setkey(tfm, test_message, BLAKE3_KEY_SIZE), 0);
	return tfm;
}

void free_tfm(struct kunit *test, struct crypto_shash *tfm)
{
	kunit_release_action(test, free_tfm_action, tfm);
}

/* The context is filled with rubbish, as init() and import() must expect. */
struct shash_desc *alloc_desc(struct kunit *test, struct crypto_shash *tfm)
{
	size_t size = sizeof(struct shash_desc) + crypto_shash_descsize(tfm);
	struct shash_desc *desc = alloc_bytes(test, size);

	desc->tfm = tfm;
	return desc;
}

struct shash_desc *start_hash(struct kunit *test, struct crypto_shash *tfm, unsigned int len)
{
	struct shash_desc *desc = alloc_desc(test, tfm);

	KUNIT_ASSERT_EQ(test, crypto_shash_init(desc), 0);
	KUNIT_ASSERT_EQ(test, crypto_shash_update(desc, test_message, len), 0);
	return desc;
}

/* The state is at an odd address, and ends where its allocation does. */
void *export_hash(struct kunit *test, struct shash_desc *desc)
{
	u8 *state = alloc_bytes(test, crypto_shash_statesize(desc->tfm) + 1);

	KUNIT_ASSERT_EQ(test, crypto_shash_export(desc, state + 1), 0);
	return state + 1;
}

/* Leave @count long hashes unfinished, each a clone of the one before. */
void abandon_streams(struct kunit *test, struct crypto_shash *tfm, unsigned int count)
{
	struct shash_desc *desc = start_hash(test, tfm, LONG_LEN);
	void *state = export_hash(test, desc);

	while (--count) {
		KUNIT_ASSERT_EQ(test, crypto_shash_import(desc, state), 0);
		KUNIT_ASSERT_EQ(test, crypto_shash_update(desc, test_message, 1), 0);
		KUNIT_ASSERT_EQ(test, crypto_shash_export(desc, state), 0);
		cond_resched();
	}
}

int update_by_pages(struct shash_desc *desc, unsigned int from, unsigned int to)
{
	int err = 0;

	for (; from < to && !err; from += SZ_4K)
		err = crypto_shash_update(desc, test_message + from, min(to - from, SZ_4K + 0U));
	return err;
}

/*
 * Finish a hash that has had @from bytes of the message, so that it has @to.
 * Return the driver's error, or -EBADMSG for a wrong digest.
 */
int finish_hash(struct shash_desc *desc, enum mode mode, unsigned int from, unsigned int to)
{
	u8 digest[BLAKE3_DIGEST_SIZE];
	int err = update_by_pages(desc, from, to) ?: crypto_shash_final(desc, digest);

	return err ?: is_digest(digest, mode, to) ? 0 : -EBADMSG;
}
