// SPDX-License-Identifier: GPL-2.0-only
/*
 * blake3.ko is the library and, where the kernel has the crypto API, the shash
 * drivers.  A module has only one entry point, so this is that of both.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <blake3_backend.h>
#include <linux/fips.h>
#include <linux/module.h>

#include "crypto/drivers.h"

static int __init blake3_mod_init(void)
{
	int err;

	/* testmgr would let a name that it does not know pass as approved. */
	if (fips_enabled) {
		pr_err("BLAKE3 is not FIPS-approved; refusing to load in FIPS mode\n");
		return -EPERM;
	}
	err = blake3_start();
	if (err)
		return err;
	err = blake3_drivers_init();
	/* Built in, the library stays, and has other users. */
	if (err && __is_defined(MODULE))
		blake3_put_backends();
	return err;
}

static void __exit blake3_mod_exit(void)
{
	blake3_drivers_exit();
	blake3_put_backends();
}

module_init(blake3_mod_init);
module_exit(blake3_mod_exit);

MODULE_DESCRIPTION("BLAKE3 hash, keyed hash and key derivation");
MODULE_LICENSE("GPL");
MODULE_VERSION(BLAKE3_RELEASE);
