// SPDX-License-Identifier: GPL-2.0-only
/*
 * x86's SHA-2 drivers for User-Mode Linux: the kernel's own assembly under the
 * kernel's own padding code.  There are no FPU sections to open here.
 */

#include <asm/cpufeature.h>
#include <crypto/internal/hash.h>
#include <crypto/sha256_base.h>
#include <crypto/sha512_base.h>
#include <linux/module.h>

#include "work.h"

#define DEFINE_DRIVER(bits, isa, transform)							\
asmlinkage sha##bits##_block_fn transform;							\
static int transform##_update(struct shash_desc *desc, const u8 *in, unsigned int len)		\
{												\
	return sha##bits##_base_do_update(desc, in, len, transform);				\
}												\
static int transform##_final(struct shash_desc *desc, u8 *out)					\
{												\
	return sha##bits##_base_do_finalize(desc, transform) ?:					\
	       sha##bits##_base_finish(desc, out);						\
}												\
static int transform##_finup(struct shash_desc *desc, const u8 *in, unsigned int len, u8 *out)	\
{												\
	return transform##_update(desc, in, len) ?: transform##_final(desc, out);		\
}												\
static int transform##_digest(struct shash_desc *desc, const u8 *in, unsigned int len, u8 *out)	\
{												\
	return sha##bits##_base_init(desc) ?: transform##_finup(desc, in, len, out);		\
}												\
static struct shash_alg sha##bits##_##isa = {							\
	.init			= sha##bits##_base_init,					\
	.update			= transform##_update,						\
	.final			= transform##_final,						\
	.finup			= transform##_finup,						\
	.digest			= transform##_digest,						\
	.descsize		= sizeof(struct sha##bits##_state),				\
	.digestsize		= SHA##bits##_DIGEST_SIZE,					\
	.base.cra_name		= "sha" #bits,							\
	.base.cra_driver_name	= "sha" #bits "-" #isa,						\
	.base.cra_blocksize	= SHA##bits##_BLOCK_SIZE,					\
	.base.cra_module	= THIS_MODULE,							\
}

DEFINE_DRIVER(256, ni, sha256_ni_transform);
DEFINE_DRIVER(256, avx2, sha256_transform_rorx);
DEFINE_DRIVER(512, avx2, sha512_transform_rorx);

void bench_sha256_pairs(struct shash_desc *desc, const u8 *const in[], unsigned int len,
			u8 *const out[], unsigned int count)
{
	unsigned int i;

	for (i = 0; i + 1 < count; i += 2)
		sha256_ni_finup2x(shash_desc_ctx(desc), in[i], in[i + 1], len, out[i], out[i + 1]);
}
EXPORT_SYMBOL_GPL(bench_sha256_pairs);

static struct shash_alg algs[4];
static unsigned int alg_count;

static int __init sha_mod_init(void)
{
	if (boot_cpu_has(X86_FEATURE_SHA_NI)) {
		algs[alg_count++] = sha256_ni;
		algs[alg_count] = sha256_ni;
		strscpy(algs[alg_count++].base.cra_driver_name, TWO_WAY_DRIVER);
	}
	if (boot_cpu_has(X86_FEATURE_AVX2) && boot_cpu_has(X86_FEATURE_BMI2)) {
		algs[alg_count++] = sha256_avx2;
		algs[alg_count++] = sha512_avx2;
	}
	return crypto_register_shashes(algs, alg_count);
}

static void __exit sha_mod_exit(void)
{
	crypto_unregister_shashes(algs, alg_count);
}

module_init(sha_mod_init);
module_exit(sha_mod_exit);

MODULE_DESCRIPTION("x86's SHA-2 assembly in User-Mode Linux, for the benchmark");
MODULE_LICENSE("GPL");
