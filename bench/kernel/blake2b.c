// SPDX-License-Identifier: GPL-2.0-only
/* BLAKE2bp and four messages at once, as drivers that serve only the timer's "digest" */

#include <crypto/blake2b_ext.h>
#include <crypto/internal/hash.h>
#include <linux/module.h>

#define DIGEST_SIZE	32

static int bp_digest(struct shash_desc *desc, const u8 *in, unsigned int len, u8 *out)
{
	struct blake2bp_ctx *ctx = crypto_shash_ctx(desc->tfm);

	blake2bp_init(ctx, DIGEST_SIZE, NULL, 0);
	blake2bp_update(ctx, in, len);
	blake2bp_final(ctx, out);
	return 0;
}

/* The same message in each lane, so that the input is as well cached as the others'. */
static int four_digest(struct shash_desc *desc, const u8 *in, unsigned int len, u8 *out)
{
	static const struct blake2b_ext_params params = BLAKE2B_EXT_PARAMS(DIGEST_SIZE);
	const u8 *const ins[] = { in, in, in, in };
	const size_t lens[] = { len, len, len, len };
	u8 *const outs[] = { out, out, out, out };

	return blake2b_ext_x4(&params, ins, lens, outs);
}

static int no_init(struct shash_desc *desc)
{
	return 0;
}

static int no_update(struct shash_desc *desc, const u8 *in, unsigned int len)
{
	return len ? -EOPNOTSUPP : 0;
}

static int no_final(struct shash_desc *desc, u8 *out)
{
	return -EOPNOTSUPP;
}

#define DRIVER(way) {						\
	.init			= no_init,			\
	.update			= no_update,			\
	.final			= no_final,			\
	.digest			= way##_digest,			\
	.digestsize		= DIGEST_SIZE,			\
	.base.cra_name		= "bench-blake2b-" #way,	\
	.base.cra_driver_name	= "blake2b-" #way,		\
	.base.cra_flags		= CRYPTO_ALG_INTERNAL,		\
	.base.cra_blocksize	= BLAKE2B_EXT_BLOCK_SIZE,	\
	.base.cra_ctxsize	= sizeof(struct blake2bp_ctx),	\
	.base.cra_module	= THIS_MODULE,			\
}

static struct shash_alg algs[] = { DRIVER(bp), DRIVER(four) };

static int __init blake2b_bench_init(void)
{
	return crypto_register_shashes(algs, ARRAY_SIZE(algs));
}

static void __exit blake2b_bench_exit(void)
{
	crypto_unregister_shashes(algs, ARRAY_SIZE(algs));
}

module_init(blake2b_bench_init);
module_exit(blake2b_bench_exit);

MODULE_DESCRIPTION("The BLAKE2b library as drivers, for the benchmark");
MODULE_LICENSE("GPL");
