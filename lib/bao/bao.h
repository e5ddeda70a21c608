/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the Bao verifier and encoder share */
#ifndef _BLAKE3_BAO_H
#define _BLAKE3_BAO_H

#include "../node.h"

#include <crypto/blake3_bao.h>

/* Even empty content has one chunk. */
static inline u64 blake3_bao_last_chunk(u64 size)
{
	return size ? (size - 1) / BLAKE3_CHUNK_SIZE : 0;
}

/* The chunks in the left child of a parent of @chunks */
static inline u64 blake3_bao_left_chunks(u64 chunks)
{
	return 1ULL << (fls64(chunks - 1) - 1);
}

/*
 * Hash 1 to 16 chunks of content of @size bytes, from chunk @first on.  The CV of
 * the only chunk is the digest.  @next is as for an update.
 */
void blake3_bao_hash_chunks(u64 size, u64 first, const u8 *in, unsigned int count,
			    const u8 *next, struct blake3_cv *cvs);

/* Hash 1 to 16 parents.  @flags are for the first. */
void blake3_bao_hash_parents(const struct blake3_params *params, const u8 *const parents[],
			     unsigned int count, u8 flags, struct blake3_cv *cvs);

#endif /* _BLAKE3_BAO_H */
