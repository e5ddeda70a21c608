// SPDX-License-Identifier: GPL-2.0-only
/*
 * The driver blake3-whole gathers one message, and gives it to the library in one call.  The real
 * drivers get a page at a time from AF_ALG, which is too little for 32 lanes.
 */

#include <crypto/blake3.h>
#include <crypto/internal/hash.h>
#include <linux/device.h>
#include <linux/module.h>
#include <linux/sizes.h>

static u8 message[SZ_512K];
static size_t used;

static int whole_init(struct shash_desc *desc)
{
	used = 0;
	return 0;
}

static int whole_update(struct shash_desc *desc, const u8 *in, unsigned int len)
{
	if (len > sizeof(message) - used)
		return -E2BIG;
	memcpy(message + used, in, len);
	used += len;
	return 0;
}

static int whole_final(struct shash_desc *desc, u8 *out)
{
	blake3(message, used, out);
	return 0;
}

static struct shash_alg whole_alg = {
	.init			= whole_init,
	.update			= whole_update,
	.final			= whole_final,
	.digestsize		= BLAKE3_DIGEST_SIZE,
	.base.cra_name		= "whole",
	.base.cra_driver_name	= "blake3-whole",
	.base.cra_blocksize	= 1,
	.base.cra_module	= THIS_MODULE,
};
module_driver(whole_alg, crypto_register_shash, crypto_unregister_shash);

MODULE_DESCRIPTION("BLAKE3 of a whole message in one call, for tests");
MODULE_LICENSE("GPL");
