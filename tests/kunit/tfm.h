/* SPDX-License-Identifier: GPL-2.0-only */
/* What the drivers' suites share.  Whatever these allocate is freed when the test ends. */
#ifndef _BLAKE3_KUNIT_TFM_H
#define _BLAKE3_KUNIT_TFM_H

#include <crypto/hash.h>

#include "../../crypto/shash.h"
#include "common.h"

/* Just past what a descriptor holds */
#define LONG_LEN	(BLAKE3_SHORT_MAX + 1)

struct crypto_shash *alloc_named_tfm(struct kunit *test, const char *name);
struct crypto_shash *alloc_tfm(struct kunit *test, enum mode mode);
void free_tfm(struct kunit *test, struct crypto_shash *tfm);
struct shash_desc *alloc_desc(struct kunit *test, struct crypto_shash *tfm);
struct shash_desc *start_hash(struct kunit *test, struct crypto_shash *tfm, unsigned int len);
void *export_hash(struct kunit *test, struct shash_desc *desc);
void abandon_streams(struct kunit *test, struct crypto_shash *tfm, unsigned int count);

int update_by_pages(struct shash_desc *desc, unsigned int from, unsigned int to);
int finish_hash(struct shash_desc *desc, enum mode mode, unsigned int from, unsigned int to);

static inline struct blake3_pool *pool_of(struct crypto_shash *tfm)
{
	return &((struct blake3_tfm *)crypto_shash_ctx(tfm))->pool;
}

#endif /* _BLAKE3_KUNIT_TFM_H */
