// SPDX-License-Identifier: GPL-2.0-only
/* Registers the BLAKE3 drivers that this machine can run, and that pass the self-test */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/fips.h>
#include <linux/module.h>

#include "shash.h"

static struct blake3_driver blake3_drivers[2 * BLAKE3_MAX_BACKENDS];
static unsigned int blake3_driver_count;

/* Add a driver to the list, if it passes its self-test. */
static int __init blake3_add_driver(const struct blake3_backend *backend, bool kdf, int priority)
{
	struct blake3_driver *driver = &blake3_drivers[blake3_driver_count];
	int err;

	blake3_driver_init(driver, backend, kdf, priority);
	err = blake3_selftest(backend, kdf);
	if (err == -EBADMSG) {
		pr_err("%s failed its self-test and is not registered\n",
		       driver->alg.base.cra_driver_name);
		/* The others fall back on the generic code, so they can't do without it. */
		return backend == &blake3_generic_backend ? err : 0;
	}

	if (!err)
		blake3_driver_count++;
	return err;
}

/*
 * A driver may have users as soon as it is registered, the crypto manager's test
 * for one.  So after the first, loading must not fail: that would free their code.
 */
static int __init blake3_register_drivers(void)
{
	unsigned int i;

	for (i = 0; i < blake3_driver_count; i++) {
		struct shash_alg *alg = &blake3_drivers[i].alg;
		int err = crypto_register_shash(alg);

		if (err) {
			pr_err("%s and the drivers after it are not registered: error %d\n",
			       alg->base.cra_driver_name, err);
			blake3_driver_count = i;
			return i ? 0 : err;
		}
	}
	return 0;
}

static int __init blake3_mod_init(void)
{
	const struct blake3_backend *backends[BLAKE3_MAX_BACKENDS];
	unsigned int count, i;
	int err;

	/* testmgr would let a name that it does not know pass as approved. */
	if (fips_enabled) {
		pr_err("BLAKE3 is not FIPS-approved; refusing to load in FIPS mode\n");
		return -EPERM;
	}

	err = blake3_pools_init();
	if (err)
		return err;

	count = blake3_get_backends(backends);
	for (i = 0; i < count && !err; i++) {
		unsigned int before = blake3_driver_count;

		err = blake3_add_driver(backends[i], false, 100 * (i + 1)) ?:
		      blake3_add_driver(backends[i], true, 100 * (i + 1));
		if (blake3_driver_count == before + 2)
			blake3_library_backend = backends[i];
	}
	err = err ?: blake3_register_drivers();
	if (err)
		blake3_pools_exit();
	return err;
}

static void __exit blake3_mod_exit(void)
{
	while (blake3_driver_count)
		crypto_unregister_shash(&blake3_drivers[--blake3_driver_count].alg);
	blake3_pools_exit();
}

module_init(blake3_mod_init);
module_exit(blake3_mod_exit);

MODULE_DESCRIPTION("BLAKE3 hash, keyed hash and key derivation");
MODULE_LICENSE("GPL");
MODULE_ALIAS_CRYPTO("blake3");
MODULE_ALIAS_CRYPTO("blake3-generic");
MODULE_ALIAS_CRYPTO("blake3-kdf");
MODULE_ALIAS_CRYPTO("blake3-kdf-generic");
#ifdef CONFIG_X86_64
MODULE_ALIAS_CRYPTO("blake3-sse41");
MODULE_ALIAS_CRYPTO("blake3-avx2");
MODULE_ALIAS_CRYPTO("blake3-avx512");
MODULE_ALIAS_CRYPTO("blake3-kdf-sse41");
MODULE_ALIAS_CRYPTO("blake3-kdf-avx2");
MODULE_ALIAS_CRYPTO("blake3-kdf-avx512");
#endif
#ifdef BLAKE3_NEON
MODULE_ALIAS_CRYPTO("blake3-neon");
MODULE_ALIAS_CRYPTO("blake3-kdf-neon");
#endif
