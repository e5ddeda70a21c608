// SPDX-License-Identifier: GPL-2.0-only
/* BLAKE2b as shash algorithms */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <crypto/internal/hash.h>
#include <linux/fips.h>
#include <linux/module.h>

#include "compress.h"

/* The kernel's own drivers have 100, or 300 on newer kernels. */
#define ABOVE_THE_KERNELS	400
#define BELOW_THE_KERNELS	50

struct blake2b_key {
	u8 bytes[BLAKE2B_EXT_MAX_SIZE];
	unsigned int len;
};

static int blake2b_shash_setkey(struct crypto_shash *tfm, const u8 *bytes, unsigned int len)
{
	struct blake2b_key *key = crypto_shash_ctx(tfm);

	if ((!len && !BLAKE2B_TAKES_EMPTY_KEY) || len > sizeof(key->bytes))
		return -EINVAL;
	memcpy_and_pad(key->bytes, sizeof(key->bytes), bytes, len, 0);
	key->len = len;
	return 0;
}

static int blake2b_shash_init(struct shash_desc *desc)
{
	struct blake2b_ext_params params = BLAKE2B_EXT_PARAMS(crypto_shash_digestsize(desc->tfm));
	const struct blake2b_key *key = crypto_shash_ctx(desc->tfm);

	params.key = key->bytes;
	params.key_len = key->len;
	return blake2b_ext_init(shash_desc_ctx(desc), &params);
}

static int blake2b_shash_update(struct shash_desc *desc, const u8 *in, unsigned int len)
{
	blake2b_ext_update(shash_desc_ctx(desc), in, len);
	return 0;
}

static int blake2b_shash_final(struct shash_desc *desc, u8 *out)
{
	blake2b_ext_final(shash_desc_ctx(desc), out);
	return 0;
}

static int blake2b_shash_export(struct shash_desc *desc, void *out)
{
	memcpy(out, shash_desc_ctx(desc), sizeof(struct blake2b_ext_ctx));
	return 0;
}

static int blake2b_shash_import(struct shash_desc *desc, const void *in)
{
	struct blake2b_ext_ctx *ctx = shash_desc_ctx(desc);

	memcpy(ctx, in, sizeof(*ctx));
	if (ctx->buf_len <= BLOCK && ctx->digest_len == crypto_shash_digestsize(desc->tfm))
		return 0;
	memzero_explicit(ctx, sizeof(*ctx));
	return -EINVAL;
}

#define BLAKE2B_ALG(bits) {						\
	.setkey			= blake2b_shash_setkey,			\
	.init			= blake2b_shash_init,			\
	.update			= blake2b_shash_update,			\
	.final			= blake2b_shash_final,			\
	.export			= blake2b_shash_export,			\
	.import			= blake2b_shash_import,			\
	SHASH_CORE_OPS(blake2b_shash_export, blake2b_shash_import)	\
	.descsize		= sizeof(struct blake2b_ext_ctx),	\
	.statesize		= sizeof(struct blake2b_ext_ctx),	\
	.digestsize		= (bits) / 8,				\
	.base.cra_name		= "blake2b-" #bits,			\
	.base.cra_driver_name	= "blake2b-" #bits "-avx2",		\
	.base.cra_flags		= CRYPTO_ALG_OPTIONAL_KEY,		\
	.base.cra_blocksize	= BLOCK,				\
	.base.cra_ctxsize	= sizeof(struct blake2b_key),		\
	.base.cra_module	= THIS_MODULE,				\
}

static struct shash_alg blake2b_algs[] = {
	BLAKE2B_ALG(160), BLAKE2B_ALG(256), BLAKE2B_ALG(384), BLAKE2B_ALG(512),
};

static int blake2b_alg_count;

static int prefer = -1;
module_param(prefer, int, 0444);
MODULE_PARM_DESC(prefer, "Outrank the kernel's drivers: 0 or 1 (default: where ours are faster)");

/*
 * One message is one chain of vector operations, which beats scalar code only
 * where each takes one cycle and the core is too narrow to run four scalar chains
 * at full speed.  Of such cores, this picks Intel's before AVX-VNNI, less the Xeon
 * Phi, and Zen 2 and Zen 3, which among AMD's are those with CLWB but not GFNI.
 * Zen 5 gets our scalar code, which was measured to beat the kernel's there.
 */
static bool __init blake2b_ours_is_faster(void)
{
	if (boot_cpu_family() == 0x1a)
		return true;
	if (x86_is_intel())
		return !boot_cpu_has(X86_FEATURE_AVX_VNNI) && !boot_cpu_has(X86_FEATURE_AVX512ER);
	return boot_cpu_has(X86_FEATURE_SSE4A) && boot_cpu_has(X86_FEATURE_CLWB) &&
	       !boot_cpu_has(X86_FEATURE_GFNI);
}

static int __init blake2b_mod_init(void)
{
	int i;

	if (fips_enabled) {
		pr_err("BLAKE2b is not FIPS-approved; refusing to load in FIPS mode\n");
		return -EPERM;
	}

	/* Without AVX2 there is no driver to offer, but the library still works. */
	if (!blake2b_detect_avx2())
		return 0;

	if (prefer > 0)
		blake2b_force_avx2();
	if (prefer < 0)
		prefer = blake2b_ours_is_faster();
	/* Load the kernel's drivers, as nothing will once ours answer to their names. */
	if (!prefer)
		crypto_has_alg("blake2b-256", 0, 0);

	for (i = 0; i < ARRAY_SIZE(blake2b_algs); i++) {
		struct shash_alg *alg = &blake2b_algs[i];
		int err;

		alg->base.cra_priority = prefer ? ABOVE_THE_KERNELS : BELOW_THE_KERNELS;
		err = crypto_register_shash(alg);
		if (err) {
			pr_err("%s and the drivers after it are not registered: error %d\n",
			       alg->base.cra_driver_name, err);
			/* Those before it may have users, whose code a failed load would free. */
			return i ? 0 : err;
		}
		blake2b_alg_count++;
	}
	return 0;
}

static void __exit blake2b_mod_exit(void)
{
	crypto_unregister_shashes(blake2b_algs, blake2b_alg_count);
}

module_init(blake2b_mod_init);
module_exit(blake2b_mod_exit);

MODULE_DESCRIPTION("BLAKE2b and BLAKE2bp on AVX2");
MODULE_LICENSE("GPL");
MODULE_VERSION(BLAKE3_RELEASE);
/* Not "blake2b-256" and so on: installing this must not change what a volume uses. */
MODULE_ALIAS_CRYPTO("blake2b-160-avx2");
MODULE_ALIAS_CRYPTO("blake2b-256-avx2");
MODULE_ALIAS_CRYPTO("blake2b-384-avx2");
MODULE_ALIAS_CRYPTO("blake2b-512-avx2");
