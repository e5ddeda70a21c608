/* SPDX-License-Identifier: GPL-2.0-only */
/* What blake3.ko offers to other kernel code, beyond the crypto API */
#ifndef _CRYPTO_BLAKE3_H
#define _CRYPTO_BLAKE3_H

#include <linux/types.h>

struct shash_desc;

/**
 * crypto_blake3_finup_many() - hash many blocks of one size after a common prefix
 * @desc: a hash on a "blake3" or "blake3-kdf" tfm that has had the prefix, such
 *	as a verity salt.  It is left as it is, so calls may share it, even at
 *	the same time.
 * @data: the blocks
 * @len: the length of each
 * @outs: receive their 32-byte digests; must not overlap any block
 * @count: the number of blocks
 *
 * This gives the same digests as a crypto_shash_finup() of each block on a copy
 * of @desc.  It is faster, as the blocks share the SIMD lanes, if the prefix is
 * at most 1 KiB and the blocks are at most 8 KiB.  16 KiB in all fills them.
 *
 * Context: Any context.  It does not allocate or sleep.
 * Return: 0, -EOPNOTSUPP if the tfm is not BLAKE3's, -E2BIG if the prefix is
 * longer than 128 KiB, or the error that crypto_shash_final() would give
 */
int crypto_blake3_finup_many(const struct shash_desc *desc, const u8 *const data[],
			     unsigned int len, u8 *const outs[], unsigned int count);

#endif /* _CRYPTO_BLAKE3_H */
