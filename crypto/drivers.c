// SPDX-License-Identifier: GPL-2.0-only
/*
 * Registers two shash drivers, "blake3" and "blake3-kdf", for each of the library's back ends.
 * A back end is the compression function for one instruction set, such as AVX2.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "drivers.h"
#include "shash.h"

static struct blake3_driver blake3_drivers[2 * BLAKE3_MAX_BACKENDS];
static unsigned int blake3_driver_count;

/*
 * A driver may have users as soon as it is registered, such as the crypto manager's test.  So
 * once the first driver is registered, loading the module must not fail: a failed load would
 * free code that those users are running.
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

int __init blake3_drivers_init(void)
{
	unsigned int i;
	int err = blake3_pools_init();

	if (err)
		return err;

	for (i = 0; i < ARRAY_SIZE(blake3_drivers); i++) {
		if (blake3_backends[i / 2])
			blake3_driver_init(&blake3_drivers[blake3_driver_count++],
					   blake3_backends[i / 2], i % 2, 100 * (i / 2 + 1));
	}
	err = blake3_register_drivers();
	if (err)
		blake3_pools_exit();
	return err;
}

void __exit blake3_drivers_exit(void)
{
	while (blake3_driver_count)
		crypto_unregister_shash(&blake3_drivers[--blake3_driver_count].alg);
	blake3_pools_exit();
}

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
