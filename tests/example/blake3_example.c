// SPDX-License-Identifier: GPL-2.0-only
/* A module that calls the installed blake3.ko: it logs the digests of "abc" and "abd". */

#include <crypto/blake3.h>
#include <crypto/hash.h>
#include <linux/module.h>

static int __init example_init(void)
{
	struct crypto_shash *tfm = crypto_alloc_shash("blake3", 0, 0);
	const u8 *const blocks[] = { "c", "d" };
	u8 digests[2][32];
	u8 *const outs[] = { digests[0], digests[1] };
	SHASH_DESC_ON_STACK(desc, tfm);
	int err;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	desc->tfm = tfm;
	err = crypto_shash_init(desc) ?: crypto_shash_update(desc, "ab", 2) ?:
	      crypto_blake3_finup_many(desc, blocks, 1, outs, 2);
	if (!err)
		pr_info("blake3_example: %32phN %32phN\n", digests[0], digests[1]);
	crypto_free_shash(tfm);
	return err;
}
module_init(example_init);

MODULE_DESCRIPTION("An example of calling blake3.ko");
MODULE_LICENSE("GPL");
