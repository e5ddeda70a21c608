// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* BLAKE2b's compression function in portable C */

#include "compress.h"

static const u64 blake2b_iv[8] = { BLAKE2B_IV_WORDS };

static const u8 blake2b_schedule[10][16] = {
	{ BLAKE2B_ROUND0 }, { BLAKE2B_ROUND1 }, { BLAKE2B_ROUND2 }, { BLAKE2B_ROUND3 },
	{ BLAKE2B_ROUND4 }, { BLAKE2B_ROUND5 }, { BLAKE2B_ROUND6 }, { BLAKE2B_ROUND7 },
	{ BLAKE2B_ROUND8 }, { BLAKE2B_ROUND9 },
};

static __always_inline void blake2b_g(u64 v[16], int a, int b, int c, int d, const u8 *block,
				      const u8 word[2])
{
	v[a] += get_unaligned_le64(block + 8 * word[0]) + v[b];
	v[d] = ror64(v[d] ^ v[a], 32);
	v[c] += v[d];
	v[b] = ror64(v[b] ^ v[c], 24);
	v[a] += get_unaligned_le64(block + 8 * word[1]) + v[b];
	v[d] = ror64(v[d] ^ v[a], 16);
	v[c] += v[d];
	v[b] = ror64(v[b] ^ v[c], 63);
}

void blake2b_compress_scalar(struct blake2b_chain *chain, const u8 *in, size_t blocks,
			     size_t stride)
{
	u64 v[16] __uninitialized;
	int round, i;

	for (; blocks--; in += stride) {
		chain->count += BLOCK;
#pragma GCC unroll 8
		for (i = 0; i < 8; i++) {
			v[i] = chain->h[i];
			v[8 + i] = blake2b_iv[i];
		}
		v[12] ^= chain->count;
		v[14] ^= chain->last_block;
		v[15] ^= chain->last_node;

#pragma GCC unroll 12
		for (round = 0; round < 12; round++) {
			const u8 *word = blake2b_schedule[round % 10];

			/* Or gcc copies the block, which may be the key, into the frame. */
			OPTIMIZER_HIDE_VAR(in);
			blake2b_g(v, 0, 4, 8, 12, in, &word[0]);
			blake2b_g(v, 1, 5, 9, 13, in, &word[2]);
			blake2b_g(v, 2, 6, 10, 14, in, &word[4]);
			blake2b_g(v, 3, 7, 11, 15, in, &word[6]);
			blake2b_g(v, 0, 5, 10, 15, in, &word[8]);
			blake2b_g(v, 1, 6, 11, 12, in, &word[10]);
			blake2b_g(v, 2, 7, 8, 13, in, &word[12]);
			blake2b_g(v, 3, 4, 9, 14, in, &word[14]);
		}
#pragma GCC unroll 8
		for (i = 0; i < 8; i++)
			chain->h[i] ^= v[i] ^ v[8 + i];
	}
}
