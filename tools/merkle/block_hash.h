/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The hash of a Merkle tree's blocks.  The tests link another, to prove the formats. */
#ifndef BLAKE3CTL_BLOCK_HASH_H
#define BLAKE3CTL_BLOCK_HASH_H

#include "base/base.h"

#define DIGEST_SIZE	32
#define MAX_SALT_SIZE	256

struct salt {
	u8 bytes[MAX_SALT_SIZE];
	unsigned int size;
	bool goes_last;
};

extern const char block_hash_name[];

/* Hash @count blocks in a row, each with the salt.  Threads may call this at once. */
void hash_blocks(const struct salt *salt, const u8 *blocks, unsigned int size, unsigned int count,
		 u8 (*digests)[DIGEST_SIZE]);

#endif /* BLAKE3CTL_BLOCK_HASH_H */
