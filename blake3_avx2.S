/* SPDX-License-Identifier: GPL-2.0-only */
/* BLAKE3 on AVX2.  See blake3_x86_round.S for the prototype. */

#define ISA AVX2
#include "blake3_x86_round.S"
#include "blake3_x86_rows.S"
#include "blake3_x86_columns.S"
#include "blake3_x86_expand.S"

SYM_FUNC_START(blake3_x1_avx2)
	_rows	16, 1
SYM_FUNC_END(blake3_x1_avx2)

SYM_FUNC_START(blake3_x2_avx2)
	_rows	32, 1
SYM_FUNC_END(blake3_x2_avx2)

SYM_FUNC_START(blake3_x4_avx2)
	_rows	32, 2
SYM_FUNC_END(blake3_x4_avx2)

SYM_FUNC_START(blake3_x8_avx2)
	_columns 32
SYM_FUNC_END(blake3_x8_avx2)

SYM_FUNC_START(blake3_expand_x8_avx2)
	_expand	32
SYM_FUNC_END(blake3_expand_x8_avx2)
