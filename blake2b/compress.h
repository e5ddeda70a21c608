/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* BLAKE2b's compression function, on whatever the CPU and the context allow */
#ifndef _BLAKE2B_COMPRESS_H
#define _BLAKE2B_COMPRESS_H

#include <blake3_compat.h>
#include <crypto/blake2b_ext.h>

#include "constants.h"

#define BLOCK	BLAKE2B_EXT_BLOCK_SIZE

/* Look at the CPU, and return whether it has AVX2.  Until then, the code is scalar. */
bool blake2b_detect_avx2(void);

/* After that, use AVX2 for a single message even on a CPU where scalar code is faster. */
void blake2b_force_avx2(void);

/* Each block first adds 128 to the count.  The flags apply to every block. */
void blake2b_compress_scalar(struct blake2b_chain *chain, const u8 *in, size_t blocks,
			     size_t stride);
void blake2b_compress_x1(struct blake2b_chain *chain, const u8 *in, size_t blocks, size_t stride);
void blake2b_compress_x4(struct blake2b_chain_x4 *chains, const u8 *const in[4], size_t blocks,
			 size_t stride);

/* Start a chain.  Return 0 or -EINVAL. */
int blake2b_chain_init(struct blake2b_chain *chain, const struct blake2b_ext_params *params);
/* Compress a last block, of which @len bytes count and the rest are zero. */
void blake2b_chain_end(struct blake2b_chain *chain, const u8 *block, size_t len, bool last_node);
void blake2b_chain_digest(const struct blake2b_chain *chain, u8 *out, size_t len);

static inline void blake2b_get_lane(struct blake2b_chain *chain,
				    const struct blake2b_chain_x4 *chains, unsigned int lane)
{
	int i;

	for (i = 0; i < 8; i++)
		chain->h[i] = chains->h[i][lane];
	chain->count = chains->count[lane];
	chain->last_block = chains->last_block[lane];
	chain->last_node = chains->last_node[lane];
}

static inline void blake2b_set_lane(struct blake2b_chain_x4 *chains, unsigned int lane,
				    const struct blake2b_chain *chain)
{
	int i;

	for (i = 0; i < 8; i++)
		chains->h[i][lane] = chain->h[i];
	chains->count[lane] = chain->count;
	chains->last_block[lane] = chain->last_block;
	chains->last_node[lane] = chain->last_node;
}

#endif /* _BLAKE2B_COMPRESS_H */
