// SPDX-License-Identifier: GPL-2.0-only
/* BLAKE3 as the hash of a Merkle tree's blocks */

#include <crypto/blake3.h>

#include "merkle/block_hash.h"

#define AT_ONCE		64

const char block_hash_name[] = "blake3";

void hash_blocks(const struct salt *salt, const u8 *blocks, unsigned int size, unsigned int count,
		 u8 (*digests)[DIGEST_SIZE])
{
	struct blake3_prefix prefix;

	if (salt->goes_last && salt->size) {
		struct blake3_ctx ctx;

		for (; count--; blocks += size) {
			blake3_init(&ctx);
			blake3_update(&ctx, blocks, size);
			blake3_update(&ctx, salt->bytes, salt->size);
			blake3_peek(&ctx, *digests++);
		}
		return;
	}

	blake3_prefix_init(&prefix, NULL, salt->bytes, salt->size);
	while (count) {
		const u8 *in[AT_ONCE];
		u8 *out[AT_ONCE];
		unsigned int i;

		for (i = 0; i < AT_ONCE && count; i++, count--, blocks += size) {
			in[i] = blocks;
			out[i] = *digests++;
		}
		blake3_finup_many(&prefix, in, size, out, i);
	}
}
