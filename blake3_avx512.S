/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* BLAKE3 on AVX-512.  x86/round.S says what the arguments are. */

#define ISA AVX512
#include "x86/round.S"
#include "x86/rows.S"
#include "x86/columns.S"
#include "x86/expand.S"
#include "x86/quads.S"
#include "x86/double.S"

// void blake3_x1_avx512(const struct blake3_lane *lanes, unsigned int count,
//			 unsigned int blocks, struct blake3_ahead *ahead);
SYM_FUNC_START(blake3_x1_avx512)
	_rows	16, 1
SYM_FUNC_END(blake3_x1_avx512)

// void blake3_x2_avx512(const struct blake3_lane *lanes, unsigned int count,
//			 unsigned int blocks, struct blake3_ahead *ahead);
SYM_FUNC_START(blake3_x2_avx512)
	_rows	32, 1
SYM_FUNC_END(blake3_x2_avx512)

// void blake3_x4_avx512_ymm(const struct blake3_lane *lanes, unsigned int count,
//			     unsigned int blocks, struct blake3_ahead *ahead);
SYM_FUNC_START(blake3_x4_avx512_ymm)
	_rows	32, 2
SYM_FUNC_END(blake3_x4_avx512_ymm)

// void blake3_x4_avx512(const struct blake3_lane *lanes, unsigned int count,
//			 unsigned int blocks, struct blake3_ahead *ahead);
SYM_FUNC_START(blake3_x4_avx512)
	_rows	64, 1
SYM_FUNC_END(blake3_x4_avx512)

// void blake3_x8_avx512(const struct blake3_lane *lanes, unsigned int count,
//			 unsigned int blocks, struct blake3_ahead *ahead);
SYM_FUNC_START(blake3_x8_avx512)
	_columns 32
SYM_FUNC_END(blake3_x8_avx512)

// void blake3_x16_avx512(const struct blake3_lane *lanes, unsigned int count,
//			  unsigned int blocks, struct blake3_ahead *ahead);
SYM_FUNC_START(blake3_x16_avx512)
	_columns 64
SYM_FUNC_END(blake3_x16_avx512)

// void blake3_quads_x8_avx512(const struct blake3_quad *quads, const struct blake3_cv *key,
//			       unsigned int flags, struct blake3_cv *out,
//			       struct blake3_ahead *ahead);
SYM_FUNC_START(blake3_quads_x8_avx512)
	_quads	32
SYM_FUNC_END(blake3_quads_x8_avx512)

// void blake3_quads_x16_avx512(const struct blake3_quad *quads, const struct blake3_cv *key,
//				unsigned int flags, struct blake3_cv *out,
//				struct blake3_ahead *ahead);
SYM_FUNC_START(blake3_quads_x16_avx512)
	_quads	64
SYM_FUNC_END(blake3_quads_x16_avx512)

// void blake3_double_x32_avx512(const struct blake3_quad *quads, const struct blake3_cv *key,
//				 unsigned int flags, struct blake3_cv *out,
//				 struct blake3_ahead *ahead, struct blake3_room *room);
SYM_FUNC_START(blake3_double_x32_avx512)
	_double
SYM_FUNC_END(blake3_double_x32_avx512)

// void blake3_expand_x8_avx512(const struct blake3_lane *root, u8 *out,
//				unsigned int groups);
SYM_FUNC_START(blake3_expand_x8_avx512)
	_expand	32
SYM_FUNC_END(blake3_expand_x8_avx512)

// void blake3_expand_x16_avx512(const struct blake3_lane *root, u8 *out,
//				 unsigned int groups);
SYM_FUNC_START(blake3_expand_x16_avx512)
	_expand	64
SYM_FUNC_END(blake3_expand_x16_avx512)
