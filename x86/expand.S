/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Extended output, in the column layout.  Every lane compresses the root node,
 * and they differ only in their counters.  A form of N lanes has the prototype
 *
 *	void blake3_expand_xN_isa(const struct blake3_lane *root, u8 *out,
 *				  unsigned int groups);
 *
 * and writes groups * N blocks.  The counter's low word must not wrap.
 */

#define ROOT		%rdi
#define OUT		%rsi
#define GROUPS		%edx
#define CV		%rcx
#define BLOCK		%rax

.section .rodata
.p2align 6
.Llane_numbers:
	.long	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
.Lflags_mask:
	.long	0xff
.text

.macro _expand_load_block
.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  .if ISA == AVX512
	_broadcast32	4*\i(BLOCK), M\i
  .else
	_broadcast32	4*\i(BLOCK), V0
	_v		movaps, V0, MESSAGE(\i)
  .endif
.endr
.endm

// \x ^= word \i of the root's CV
.macro _xor_cv	i, x, tmp
	_broadcast32	4*\i(CV), \tmp
	_logic		pxor, \tmp, \x, \x
.endm

// Write \a-\d as a quarter of each lane's block.
.macro _store_quarter	quarter, a, b, c, d, tmp0, tmp1
	_transpose	\a, \b, \c, \d, \tmp0, \tmp1
.irp slot, 0, 1
  .if \slot < VL / 16
	_store_slot	\slot, \a, 256*\slot+16*\quarter(OUT)
	_store_slot	\slot, \b, 256*\slot+16*\quarter+64(OUT)
	_store_slot	\slot, \c, 256*\slot+16*\quarter+128(OUT)
	_store_slot	\slot, \d, 256*\slot+16*\quarter+192(OUT)
  .endif
.endr
.endm

// \a-\d hold the quarters of lanes \i, \i + 4, \i + 8 and \i + 12.  Write them whole.
.macro _store_blocks	i, a, b, c, d
	vshufi32x4	$0x44, \b, \a, M0
	vshufi32x4	$0xee, \b, \a, M1
	vshufi32x4	$0x44, \d, \c, M2
	vshufi32x4	$0xee, \d, \c, M3
	vshufi32x4	$0x88, M2, M0, \a
	vshufi32x4	$0xdd, M2, M0, \b
	vshufi32x4	$0x88, M3, M1, \c
	vshufi32x4	$0xdd, M3, M1, \d
	vmovups		\a, 64*\i(OUT)
	vmovups		\b, 64*\i+256(OUT)
	vmovups		\c, 64*\i+512(OUT)
	vmovups		\d, 64*\i+768(OUT)
.endm

.macro _xor_cv_into_rest	tmp
.irp i, 8, 9, 10, 11, 12, 13, 14, 15
	_xor_cv		(\i-8), V\i, \tmp
.endr
.endm

.macro _expand_store
.if VL == 64
	_xor_cv_into_rest	M0
	_transpose	V0, V1, V2, V3, M0, M1
	_transpose	V4, V5, V6, V7, M0, M1
	_transpose	V8, V9, V10, V11, M0, M1
	_transpose	V12, V13, V14, V15, M0, M1
	_store_blocks	0, V0, V4, V8, V12
	_store_blocks	1, V1, V5, V9, V13
	_store_blocks	2, V2, V6, V10, V14
	_store_blocks	3, V3, V7, V11, V15
.else
	// With no register to spare, two wait in the frame until others are free.
	_v		movaps, V8, ROW3(2)
	_v		movaps, V9, ROW3(3)
	_store_quarter	0, V0, V1, V2, V3, V8, V9
	_store_quarter	1, V4, V5, V6, V7, V8, V9
	_v		movaps, ROW3(2), V8
	_v		movaps, ROW3(3), V9
	_xor_cv_into_rest	V0
	_store_quarter	2, V8, V9, V10, V11, V0, V1
	_store_quarter	3, V12, V13, V14, V15, V0, V1
.endif
.endm

// The body of the form that takes \vl / 4 lanes
.macro _expand	vl
	_columns_enter	\vl
	mov		BLAKE3_LANE_IN(ROOT), BLOCK
	mov		BLAKE3_LANE_CV(ROOT), CV

	// ROW3(0) has the counters' low words, and ROW3(1) the flags.
	_broadcast32	BLAKE3_LANE_COUNTER(ROOT), V12
	_op		paddd, .Llane_numbers(%rip), V12, V12
	_v		movaps, V12, ROW3(0)
	_broadcast32	BLAKE3_LANE_FLAGS(ROOT), V15
	_broadcast32	.Lflags_mask(%rip), V0
	_logic		pand, V0, V15, V15
	_v		movaps, V15, ROW3(1)
.if VL != 64
	_expand_load_block
.endif

.Lgroup\@:
.if VL == 64
	_expand_load_block	// again, as the stores borrow its registers
.endif
	_v		movaps, ROW3(0), V12
	_broadcast32	.Llane_numbers+VL(%rip), V0
	_op		paddd, V12, V0, V0
	_v		movaps, V0, ROW3(0)
	_broadcast32	BLAKE3_LANE_COUNTER+4(ROOT), V13
	_broadcast32	BLAKE3_LANE_BLOCK_LEN(ROOT), V14
	_v		movaps, ROW3(1), V15
.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	_broadcast32	4*\i(CV), V\i
.endr
	_columns_load_iv
	_columns_rounds
	_columns_fold
	_expand_store

	add	$(WIDTH * BLAKE3_BLOCK_SIZE), OUT
	dec	GROUPS
	jnz	.Lgroup\@
	_leave
.endm
