// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* BLAKE3 as the hash of a Merkle tree's blocks */

#include <crypto/blake3.h>

#include "merkle/block_hash.h"

#define AT_ONCE		64U
/* The blocks after those, which the library fetches meanwhile */
#define AHEAD		16U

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
		unsigned int now = min(count, AT_ONCE), known = min(count, AT_ONCE + AHEAD);
		const u8 *in[AT_ONCE + AHEAD];
		u8 *out[AT_ONCE];

		for (unsigned int i = 0; i < known; i++)
			in[i] = blocks + (size_t)i * size;
		for (unsigned int i = 0; i < now; i++)
			out[i] = *digests++;
		blake3_finup_ahead(&prefix, in, size, out, now, known - now);
		blocks += (size_t)now * size;
		count -= now;
	}
}
