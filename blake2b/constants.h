/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What BLAKE2b's C and assembly must agree on */
#ifndef _BLAKE2B_CONSTANTS_H
#define _BLAKE2B_CONSTANTS_H

#define BLAKE2B_IV_WORDS							\
	0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,		\
	0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,		\
	0x1f83d9abfb41bd6b, 0x5be0cd19137e2179

/* The order in which each round reads the message words.  Rounds 10 and 11 start again. */
#define BLAKE2B_ROUND0	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define BLAKE2B_ROUND1	14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3
#define BLAKE2B_ROUND2	11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4
#define BLAKE2B_ROUND3	7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8
#define BLAKE2B_ROUND4	9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13
#define BLAKE2B_ROUND5	2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9
#define BLAKE2B_ROUND6	12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11
#define BLAKE2B_ROUND7	13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10
#define BLAKE2B_ROUND8	6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5
#define BLAKE2B_ROUND9	10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0

/* The words of struct blake2b_chain, after its CV */
#define BLAKE2B_COUNT		8
#define BLAKE2B_LAST_BLOCK	9
#define BLAKE2B_LAST_NODE	10

#endif /* _BLAKE2B_CONSTANTS_H */
