// SPDX-License-Identifier: GPL-2.0-only
/* The deepest calls leave most of a kernel stack to the I/O path above them. */

#include <crypto/blake3.h>
#include <crypto/blake3_bao.h>
#include <linux/mm.h>
#include <linux/scatterlist.h>
#include <linux/vmalloc.h>

#include "tfm.h"

#define STACK_LIMIT	(SZ_4K + SZ_1K / 2)
/* Long enough for the library to hash it in pieces */
#define HUGE_LEN	(SZ_128M + SZ_64K + 100)
#define PAINT		0x5a5a5a5aUL

/* Between them, these take every path through the tree. */
static noinline int hash_deeply(struct shash_desc *desc, struct shash_desc *salted, u8 *out)
{
	static const u8 *in[8];
	static u8 *outs[8];
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(in); i++) {
		in[i] = test_message;
		outs[i] = out;
	}
	return crypto_shash_digest(desc, test_message, SZ_1M + 100, out) ?:
	       crypto_shash_init(desc) ?:
	       crypto_blake3_finup_many(desc, in, SZ_4K, outs, ARRAY_SIZE(in)) ?:
	       update_by_pages(desc, 0, SZ_256K) ?:
	       crypto_shash_finup(desc, test_message, SZ_64K, out) ?:
	       crypto_blake3_finup_many(salted, in, SZ_4K, outs, ARRAY_SIZE(in)) ?:
	       crypto_blake3_finup_many(salted, in, SZ_64K, outs, ARRAY_SIZE(in));
}

static noinline int use_library(struct blake3_ctx *ctx, struct blake3_bao_tree *tree,
				const u8 *huge, u8 *out)
{
	blake3_derive_key(huge, HUGE_LEN, huge, HUGE_LEN, out);
	blake3_init_derive_key(ctx, test_message, SZ_64K + 100);
	blake3_update(ctx, test_message, SZ_64K + 100);
	blake3_final(ctx, out);
	blake3_sho_step((struct blake3_sho *)out, huge, HUGE_LEN, tree->bytes, SZ_2K);
	return blake3_bao_encode(tree, test_message, SZ_64K + 100, out);
}

static noinline int use_batches(struct blake3_ctx *ctx, const u8 *huge, struct blake3_cv *cvs,
				struct scatterlist *sg)
{
	const u8 *in[] = { huge };
	const u64 offsets[] = { 0 };

	return blake3_subtree_many(ctx, in, offsets, SZ_4K, cvs, 1) ?:
	       blake3_subtree_many(ctx, in, offsets, HUGE_LEN, cvs, 1) ?:
	       blake3_merge(ctx, cvs, 200, cvs) ?: blake3_update_sg(ctx, sg, 0, SZ_128K);
}

KUNIT_DEFINE_ACTION_WRAPPER(vunmap_action, vunmap, const void *);

/* One page, again and again */
static const u8 *map_huge(struct kunit *test)
{
	unsigned int count = DIV_ROUND_UP(HUGE_LEN, PAGE_SIZE), i;
	struct page **pages = alloc_bytes(test, count * sizeof(*pages));
	u8 *huge;

	for (i = 0; i < count; i++)
		pages[i] = vmalloc_to_page(test_message);
	huge = vmap(pages, count, VM_MAP, PAGE_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, huge);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, vunmap_action, huge), 0);
	/* User-Mode Linux maps a page at its first use, on the user's stack. */
	for (i = 0; i < count; i++)
		READ_ONCE(huge[i * PAGE_SIZE]);
	return huge;
}

/* 128 KiB, in pieces of 4 KiB */
static struct scatterlist *scatter_pages(struct kunit *test)
{
	struct scatterlist *sg = alloc_bytes(test, 32 * sizeof(*sg));
	unsigned int i;

	sg_init_table(sg, 32);
	for (i = 0; i < 32; i++)
		sg_set_buf(&sg[i], alloc_bytes(test, SZ_4K), SZ_4K);
	return sg;
}

static void test_stack_depth(struct kunit *test)
{
	struct crypto_shash *tfm = alloc_tfm(test, KEYED);
	struct shash_desc *desc = alloc_desc(test, tfm), *salted = start_hash(test, tfm, 32);
	struct blake3_bao_tree tree = { alloc_bytes(test, SZ_8K), 8 + 64 * 64 };
	struct blake3_ctx *ctx = alloc_bytes(test, sizeof(*ctx));
	struct crypto_shash *kdf = alloc_tfm(test, KDF);
	const u8 *huge = map_huge(test);
	struct scatterlist *sg = scatter_pages(test);
	unsigned long *top = __builtin_frame_address(0), *p;
	u8 digest[BLAKE3_DIGEST_SIZE];
	size_t depth;
	int err;

	if (IS_ENABLED(CONFIG_KASAN))
		kunit_skip(test, "KASAN pads every frame");

	/* Start below this frame, with no interrupt to leave a frame of its own. */
	local_irq_disable();
	for (p = top - 64; p > top - SZ_4K * 3 / 2 / sizeof(*p); p--)
		WRITE_ONCE(*p, PAINT);
	err = hash_deeply(desc, salted, digest) ?: use_library(ctx, &tree, huge, digest) ?:
	      crypto_shash_setkey(kdf, huge, HUGE_LEN);
	blake3_init(ctx);
	err = err ?: blake3_use_backend(ctx, *(const char *const *)test->param_value) ?:
	      use_batches(ctx, huge, (struct blake3_cv *)tree.bytes, sg);
	while (READ_ONCE(*++p) == PAINT)
		;
	local_irq_enable();

	depth = (top - p) * sizeof(*p);
	kunit_info(test, "%zu bytes of stack", depth);
	KUNIT_EXPECT_EQ(test, err, 0);
	KUNIT_EXPECT_GT(test, depth, SZ_2K);
	KUNIT_EXPECT_LE(test, depth, STACK_LIMIT);
}

static struct kunit_case stack_cases[] = {
	BACKEND_CASE(test_stack_depth),
	{}
};

static struct kunit_suite stack_suite = {
	.name = "blake3_stack",
	.suite_init = test_suite_init,
	.suite_exit = test_suite_exit,
	.test_cases = stack_cases,
};

kunit_test_suite(stack_suite);
