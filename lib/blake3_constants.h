/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the C and the assembly must agree on */
#ifndef _BLAKE3_CONSTANTS_H
#define _BLAKE3_CONSTANTS_H

#include <crypto/blake3_types.h>

#define BLAKE3_CHUNK_START		0x01
#define BLAKE3_CHUNK_END		0x02
#define BLAKE3_PARENT			0x04
#define BLAKE3_ROOT			0x08
#define BLAKE3_KEYED_HASH		0x10
#define BLAKE3_DERIVE_KEY_CONTEXT	0x20
#define BLAKE3_DERIVE_KEY_MATERIAL	0x40

/* The flags that belong to only the first, or only the last, block of a node */
#define BLAKE3_FIRST_FLAGS	BLAKE3_CHUNK_START
#define BLAKE3_LAST_FLAGS	(BLAKE3_CHUNK_END | BLAKE3_ROOT)

#define BLAKE3_IV0	0x6a09e667
#define BLAKE3_IV1	0xbb67ae85
#define BLAKE3_IV2	0x3c6ef372
#define BLAKE3_IV3	0xa54ff53a
#define BLAKE3_IV4	0x510e527f
#define BLAKE3_IV5	0x9b05688c
#define BLAKE3_IV6	0x1f83d9ab
#define BLAKE3_IV7	0x5be0cd19

/* The order in which each of the seven rounds reads the message words */
#define BLAKE3_ORDER(...) __VA_ARGS__
#define BLAKE3_ROUND0	BLAKE3_ORDER(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define BLAKE3_ROUND1	BLAKE3_ORDER(2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8)
#define BLAKE3_ROUND2	BLAKE3_ORDER(3, 4, 10, 12, 13, 2, 7, 14, 6, 5, 9, 0, 11, 15, 8, 1)
#define BLAKE3_ROUND3	BLAKE3_ORDER(10, 7, 12, 9, 14, 3, 13, 15, 4, 0, 11, 2, 5, 8, 1, 6)
#define BLAKE3_ROUND4	BLAKE3_ORDER(12, 13, 9, 11, 15, 10, 14, 8, 7, 2, 5, 3, 0, 1, 6, 4)
#define BLAKE3_ROUND5	BLAKE3_ORDER(9, 14, 11, 5, 8, 12, 15, 1, 13, 3, 0, 10, 2, 6, 4, 7)
#define BLAKE3_ROUND6	BLAKE3_ORDER(11, 15, 5, 0, 1, 9, 8, 6, 14, 10, 2, 12, 3, 4, 7, 13)

/* The layout of struct blake3_lane on 64-bit machines */
#define BLAKE3_LANE_IN		0
#define BLAKE3_LANE_CV		8
#define BLAKE3_LANE_OUT		16
#define BLAKE3_LANE_COUNTER	24
#define BLAKE3_LANE_BLOCK_LEN	32
#define BLAKE3_LANE_FLAGS	36
#define BLAKE3_LANE_SIZE	48

#endif /* _BLAKE3_CONSTANTS_H */
