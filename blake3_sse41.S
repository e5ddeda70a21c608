/* SPDX-License-Identifier: GPL-2.0-only */
/* BLAKE3 on SSE4.1.  See blake3_x86_round.S for the prototype. */

#define ISA SSE41
#include "blake3_x86_round.S"
#include "blake3_x86_rows.S"
#include "blake3_x86_columns.S"
#include "blake3_x86_expand.S"

SYM_FUNC_START(blake3_x1_sse41)
	_rows	16, 1
SYM_FUNC_END(blake3_x1_sse41)

SYM_FUNC_START(blake3_x2_sse41)
	_rows	16, 2
SYM_FUNC_END(blake3_x2_sse41)

SYM_FUNC_START(blake3_x4_sse41)
	_columns 16
SYM_FUNC_END(blake3_x4_sse41)

SYM_FUNC_START(blake3_expand_x4_sse41)
	_expand	16
SYM_FUNC_END(blake3_expand_x4_sse41)
