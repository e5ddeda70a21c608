// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The BLAKE3 compression function in portable C */

#include <blake3_backend.h>

const struct blake3_backend blake3_generic_backend = {
	.name = "generic",
	.lanes = 1,
};

static const u8 blake3_schedule[7][16] = {
	{ BLAKE3_ROUND0 }, { BLAKE3_ROUND1 }, { BLAKE3_ROUND2 }, { BLAKE3_ROUND3 },
	{ BLAKE3_ROUND4 }, { BLAKE3_ROUND5 }, { BLAKE3_ROUND6 },
};

static __always_inline void blake3_g(u32 v[16], int a, int b, int c, int d,
				     const u8 *block, const u8 word[2])
{
	v[a] += get_unaligned_le32(block + 4 * word[0]) + v[b];
	v[d] = ror32(v[d] ^ v[a], 16);
	v[c] += v[d];
	v[b] = ror32(v[b] ^ v[c], 12);
	v[a] += get_unaligned_le32(block + 4 * word[1]) + v[b];
	v[d] = ror32(v[d] ^ v[a], 8);
	v[c] += v[d];
	v[b] = ror32(v[b] ^ v[c], 7);
}

static __always_inline void blake3_round(u32 v[16], const u8 *block, int round, bool reload)
{
	const u8 *word = blake3_schedule[round];

	/* Or gcc keeps a copy of the whole block in the frame, where nothing wipes it. */
	if (reload)
		OPTIMIZER_HIDE_VAR(block);

	blake3_g(v, 0, 4, 8, 12, block, &word[0]);
	blake3_g(v, 1, 5, 9, 13, block, &word[2]);
	blake3_g(v, 2, 6, 10, 14, block, &word[4]);
	blake3_g(v, 3, 7, 11, 15, block, &word[6]);

	blake3_g(v, 0, 5, 10, 15, block, &word[8]);
	blake3_g(v, 1, 6, 11, 12, block, &word[10]);
	blake3_g(v, 2, 7, 8, 13, block, &word[12]);
	blake3_g(v, 3, 4, 9, 14, block, &word[14]);
}

/* Update @h.  A block of extended output is @h, and then 32 bytes that go to @rest. */
static __always_inline void blake3_compress_block(u32 h[8], const u8 *block,
						  const struct blake3_lane *lane, u64 counter,
						  u8 flags, u8 *rest)
{
	u32 v[16] = {
		h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7],
		BLAKE3_IV0, BLAKE3_IV1, BLAKE3_IV2, BLAKE3_IV3,
		counter, counter >> 32, lane->block_len, flags,
	};

	/* Unrolled, so that the schedule turns into constant offsets. */
	blake3_round(v, block, 0, rest);
	blake3_round(v, block, 1, rest);
	blake3_round(v, block, 2, rest);
	blake3_round(v, block, 3, rest);
	blake3_round(v, block, 4, rest);
	blake3_round(v, block, 5, rest);
	blake3_round(v, block, 6, rest);

	if (rest) {
#pragma GCC unroll 8
		for (int i = 0; i < 8; i++)
			put_unaligned_le32(v[8 + i] ^ le32_to_cpu(lane->cv->words[i]),
					   rest + 4 * i);
	}
	h[0] = v[0] ^ v[8];
	h[1] = v[1] ^ v[9];
	h[2] = v[2] ^ v[10];
	h[3] = v[3] ^ v[11];
	h[4] = v[4] ^ v[12];
	h[5] = v[5] ^ v[13];
	h[6] = v[6] ^ v[14];
	h[7] = v[7] ^ v[15];
}

void blake3_compress_generic(const struct blake3_lane *lane, unsigned int blocks)
{
	const u8 *block = lane->in;
	u8 flags = lane->flags;
	u32 h[8];
	int i;

	for (i = 0; i < 8; i++)
		h[i] = le32_to_cpu(lane->cv->words[i]);

	while (blocks--) {
		blake3_compress_block(h, block, lane, lane->counter,
				      blocks ? flags & ~BLAKE3_LAST_FLAGS : flags, NULL);
		flags &= ~BLAKE3_FIRST_FLAGS;
		block += BLAKE3_BLOCK_SIZE;
	}

	for (i = 0; i < 8; i++)
		lane->out->words[i] = cpu_to_le32(h[i]);
	memzero_explicit(h, sizeof(h));
}

void blake3_expand_generic(const struct blake3_lane *root, u8 *out, unsigned int blocks)
{
	u64 counter = root->counter;

	/* Unrolled, the loops leave @h in registers, with nothing to wipe. */
	for (; blocks--; out += BLAKE3_BLOCK_SIZE) {
		u32 h[8];

#pragma GCC unroll 8
		for (int i = 0; i < 8; i++)
			h[i] = le32_to_cpu(root->cv->words[i]);
		blake3_compress_block(h, root->in, root, counter++, root->flags, out + sizeof(h));
#pragma GCC unroll 8
		for (int i = 0; i < 8; i++)
			put_unaligned_le32(h[i], out + 4 * i);
	}
}
