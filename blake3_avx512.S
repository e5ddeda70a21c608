/* SPDX-License-Identifier: GPL-2.0-only */
/* BLAKE3 on AVX-512.  See blake3_x86_round.S for the prototype. */

#define ISA AVX512
#include "blake3_x86_round.S"
#include "blake3_x86_rows.S"
#include "blake3_x86_columns.S"
#include "blake3_x86_expand.S"

SYM_FUNC_START(blake3_x1_avx512)
	_rows	16, 1
SYM_FUNC_END(blake3_x1_avx512)

SYM_FUNC_START(blake3_x2_avx512)
	_rows	32, 1
SYM_FUNC_END(blake3_x2_avx512)

SYM_FUNC_START(blake3_x4_avx512_ymm)
	_rows	32, 2
SYM_FUNC_END(blake3_x4_avx512_ymm)

SYM_FUNC_START(blake3_x4_avx512)
	_rows	64, 1
SYM_FUNC_END(blake3_x4_avx512)

SYM_FUNC_START(blake3_x8_avx512)
	_columns 32
SYM_FUNC_END(blake3_x8_avx512)

SYM_FUNC_START(blake3_x16_avx512)
	_columns 64
SYM_FUNC_END(blake3_x16_avx512)

SYM_FUNC_START(blake3_expand_x8_avx512)
	_expand	32
SYM_FUNC_END(blake3_expand_x8_avx512)

SYM_FUNC_START(blake3_expand_x16_avx512)
	_expand	64
SYM_FUNC_END(blake3_expand_x16_avx512)
