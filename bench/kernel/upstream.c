// SPDX-License-Identifier: GPL-2.0-only
/*
 * shash drivers for the blake3 crate's code
 *
 * They pay what ours must: the crypto API's indirect call, the test for SIMD and
 * an FPU section.  All else is in their favour: one section serves a whole call,
 * nothing is wiped, and an import copies only what a salt fills.
 *
 * A hasher does not fit in a descriptor, so it lives in the tfm.  That is safe
 * only for a caller with one hash at a time, hence CRYPTO_ALG_INTERNAL.
 */

#include <blake3_compat.h>
#include <blake3_constants.h>
#include <crypto/internal/hash.h>
#include <linux/module.h>
#include <linux/sizes.h>

#include "crate.h"

/*
 * Upstream halves its input until it fits the lanes, with 1.5 KiB of stack for
 * each level.  Pieces of this size per lane stop that at six levels, and cost it
 * a few more compressions on top of the 540 in a piece.
 */
#define UPSTREAM_PIECE	SZ_32K

struct upstream {
	unsigned int lanes;
	void (*init)(void *hasher);
	void (*update)(void *hasher, const void *in, size_t len);
	void (*finalize)(const void *hasher, u8 *out, size_t len);
};

/* These two are inlined for a constant @up, so that the calls are direct. */
static __always_inline void upstream_call(const struct upstream *up, void *hasher, bool init,
					  const u8 *in, unsigned int len, u8 *out)
{
	unsigned int piece;

	if (init)
		up->init(hasher);
	for (; len; in += piece, len -= piece) {
		piece = min_t(unsigned int, len, up->lanes * UPSTREAM_PIECE);
		up->update(hasher, in, piece);
	}
	if (out)
		up->finalize(hasher, out, BLAKE3_DIGEST_SIZE);
}

static __always_inline int upstream_run(const struct upstream *up, struct shash_desc *desc,
					bool init, const u8 *in, unsigned int len, u8 *out)
{
	void *hasher = crypto_shash_ctx(desc->tfm);

	if (up->lanes == 1) {
		upstream_call(up, hasher, init, in, len, out);
		return 0;
	}
	if (!simd_usable())
		return -EBUSY;
	scoped_ksimd()
		upstream_call(up, hasher, init, in, len, out);
	return 0;
}

/* The portable build starts a hasher for all of them, as it needs no section. */
static int upstream_init(struct shash_desc *desc)
{
	upstream_generic_init(crypto_shash_ctx(desc->tfm));
	return 0;
}

static int upstream_export(struct shash_desc *desc, void *out)
{
	const u8 *hasher = crypto_shash_ctx(desc->tfm);

	memcpy(out, hasher, UPSTREAM_HEAD_SIZE);
	return hasher[UPSTREAM_HEAD_SIZE - 1] ? -E2BIG : 0;
}

static int upstream_import(struct shash_desc *desc, const void *in)
{
	memcpy(crypto_shash_ctx(desc->tfm), in, UPSTREAM_HEAD_SIZE);
	return 0;
}

#define DEFINE_OPS(isa, lanes)									\
static const struct upstream isa = {								\
	lanes, upstream_##isa##_init, upstream_##isa##_update, upstream_##isa##_finalize	\
};												\
static int isa##_update(struct shash_desc *desc, const u8 *in, unsigned int len)		\
{												\
	return upstream_run(&isa, desc, false, in, len, NULL);					\
}												\
static int isa##_final(struct shash_desc *desc, u8 *out)					\
{												\
	return upstream_run(&isa, desc, false, NULL, 0, out);					\
}												\
static int isa##_finup(struct shash_desc *desc, const u8 *in, unsigned int len, u8 *out)	\
{												\
	return upstream_run(&isa, desc, false, in, len, out);					\
}												\
static int isa##_digest(struct shash_desc *desc, const u8 *in, unsigned int len, u8 *out)	\
{												\
	return upstream_run(&isa, desc, true, in, len, out);					\
}

#define ALG(isa, lanes) {					\
	.init			= upstream_init,		\
	.update			= isa##_update,			\
	.final			= isa##_final,			\
	.finup			= isa##_finup,			\
	.digest			= isa##_digest,			\
	.export			= upstream_export,		\
	.import			= upstream_import,		\
	.statesize		= UPSTREAM_HEAD_SIZE,		\
	.digestsize		= BLAKE3_DIGEST_SIZE,		\
	.base.cra_name		= "upstream",			\
	.base.cra_driver_name	= "upstream-" #isa,		\
	.base.cra_flags		= CRYPTO_ALG_INTERNAL,		\
	.base.cra_blocksize	= BLAKE3_BLOCK_SIZE,		\
	.base.cra_ctxsize	= UPSTREAM_HASHER_SIZE,		\
	.base.cra_module	= THIS_MODULE,			\
},

#define OUR_DRIVER(isa, lanes) "blake3-" #isa,

FOR_EACH_UPSTREAM(DEFINE_OPS)

static struct shash_alg algs[] = { FOR_EACH_UPSTREAM(ALG) };
static unsigned int alg_count;

static int __init upstream_mod_init(void)
{
	static const char *const ours[] = { FOR_EACH_UPSTREAM(OUR_DRIVER) };

	/* blake3.ko has already worked out what this machine can run. */
	while (alg_count < ARRAY_SIZE(algs) && crypto_has_alg(ours[alg_count], 0, 0))
		alg_count++;
	return crypto_register_shashes(algs, alg_count);
}

static void __exit upstream_mod_exit(void)
{
	crypto_unregister_shashes(algs, alg_count);
}

module_init(upstream_mod_init);
module_exit(upstream_mod_exit);

MODULE_DESCRIPTION("shash drivers for the BLAKE3 team's code, for the benchmark");
MODULE_LICENSE("GPL");
