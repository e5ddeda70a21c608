// SPDX-License-Identifier: GPL-2.0-only
/* A module that calls blake3.ko: it hashes "abc", derives keys from it, and verifies it. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <crypto/blake3.h>
#include <crypto/blake3_bao.h>
#include <linux/module.h>
#include <linux/string.h>

/* These are too large for a stack. */
static struct blake3_ctx ctx;
static struct blake3_bao bao;

static void derive_keys(const u8 *secret, size_t len)
{
	static const char context[] = "example.org 2026 link keys";
	struct blake3_xof xof;
	u8 keys[64];

	blake3_init_derive_key(&ctx, context, strlen(context));
	blake3_update(&ctx, secret, len);
	blake3_xof_init(&xof, &ctx);
	blake3_xof_read(&xof, 0, keys, sizeof(keys));
	pr_info("keys %64phN\n", keys);

	memzero_explicit(&ctx, sizeof(ctx));
	memzero_explicit(&xof, sizeof(xof));
	memzero_explicit(keys, sizeof(keys));
}

static int take_content(void *arg, const u8 *content, size_t len)
{
	pr_info("verified %.*s\n", (int)len, content);
	return 0;
}

static int __init example_init(void)
{
	/* The Bao encoding of one chunk is its length, and then the chunk. */
	static const u8 encoding[] = { 3, 0, 0, 0, 0, 0, 0, 0, 'a', 'b', 'c' };
	u8 digest[BLAKE3_DIGEST_SIZE];

	blake3("abc", 3, digest);
	pr_info("digest %32phN\n", digest);

	derive_keys("abc", 3);

	blake3_bao_init(&bao, digest, 0, BLAKE3_BAO_ALL, take_content, NULL);
	return blake3_bao_update(&bao, encoding, sizeof(encoding)) ?: blake3_bao_final(&bao, NULL);
}
module_init(example_init);

static void __exit example_exit(void)
{
}
module_exit(example_exit);

MODULE_DESCRIPTION("An example of calling blake3.ko");
MODULE_LICENSE("GPL");
