/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * BLAKE2b's compression function on AVX2: one message with a row of its state in
 * each register, or four with a word of their states in each.
 *
 * Each block first adds 128 to the count, and the flags apply to every block.
 */

#include <blake3_compat.h>

#include "constants.h"

#define CHAIN		%rdi
#define IN		%rsi
#define BLOCKS		%rdx
#define STRIDE		%rcx

.section .rodata
.p2align 5
.Lror24:
	.octa	0x0a09080f0e0d0c0b0201000706050403, 0x0a09080f0e0d0c0b0201000706050403
.Lror16:
	.octa	0x09080f0e0d0c0b0a0100070605040302, 0x09080f0e0d0c0b0a0100070605040302
.Liv:
	.quad	BLAKE2B_IV_WORDS
.Lblock_size:
	.quad	128, 0, 0, 0
.text

// A step of half a G function.  The message word goes in first, as it is ready
// long before \b.
.macro _g	step, half, a, b, c, d, m, tmp
.if \step == 0
	vpaddq	\m, \a, \a
.elseif \step == 1
	vpaddq	\b, \a, \a
.elseif \step == 2
	vpxor	\a, \d, \d
.elseif \step == 3 && \half == 0
	vpshufd	$0xb1, \d, \d
.elseif \step == 3
	vpshufb	.Lror16(%rip), \d, \d
.elseif \step == 4
	vpaddq	\d, \c, \c
.elseif \step == 5
	vpxor	\c, \b, \b
.elseif \half == 0
	vpshufb	.Lror24(%rip), \b, \b
.else
	vpsrlq	$63, \b, \tmp
	vpaddq	\b, \b, \b
	vpor	\tmp, \b, \b
.endif
.endm

.macro _rounds	round
	\round	BLAKE2B_ROUND0
	\round	BLAKE2B_ROUND1
	\round	BLAKE2B_ROUND2
	\round	BLAKE2B_ROUND3
	\round	BLAKE2B_ROUND4
	\round	BLAKE2B_ROUND5
	\round	BLAKE2B_ROUND6
	\round	BLAKE2B_ROUND7
	\round	BLAKE2B_ROUND8
	\round	BLAKE2B_ROUND9
	\round	BLAKE2B_ROUND0
	\round	BLAKE2B_ROUND1
.endm

#define A		%ymm0
#define B		%ymm1
#define C		%ymm2
#define D		%ymm3
#define WORDS		%ymm4
#define TMP0		%ymm5
#define TMP1		%ymm6
#define CV_LOW		%ymm7
#define CV_HIGH		%ymm8
#define ROW3		%ymm9	// The count, 0 and the flags

// Half of G in each column.  The second half then turns the other rows past B,
// which the chain runs through: by \a_turn and \c_turn, and D by two places.
// Broadcasts and blends gather the words without using the shuffle port.
.macro _mix_rows	half, a_turn, c_turn, w0, w1, w2, w3
	vpbroadcastq	8*\w0(IN), WORDS
	vpbroadcastq	8*\w1(IN), TMP0
	vpblendd	$0x0c, TMP0, WORDS, WORDS
	vpbroadcastq	8*\w2(IN), TMP0
	vpbroadcastq	8*\w3(IN), TMP1
	vpblendd	$0xc0, TMP1, TMP0, TMP0
	vpblendd	$0xf0, TMP0, WORDS, WORDS
.irp step, 0, 1, 2, 3, 4, 5, 6
	_g	\step, \half, A, B, C, D, WORDS, TMP0
  .if \half && \step == 2
	vpermq	$\a_turn, A, A
  .elseif \half && \step == 4
	vpermq	$0x4e, D, D
  .elseif \half && \step == 5
	vpermq	$\c_turn, C, C
  .endif
.endr
.endm

// With B in place, column 0 holds the last of the four diagonals.
.macro _rows_round	w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15
	_mix_rows	0, 0, 0, \w0, \w2, \w4, \w6
	_mix_rows	1, 0x93, 0x39, \w1, \w3, \w5, \w7
	_mix_rows	0, 0, 0, \w14, \w8, \w10, \w12
	_mix_rows	1, 0x39, 0x93, \w15, \w9, \w11, \w13
.endm

/*
 * void blake2b_x1_avx2(struct blake2b_chain *chain, const u8 *in, size_t blocks,
 *			size_t stride);
 */
SYM_FUNC_START(blake2b_x1_avx2)
	vmovdqu		0(CHAIN), CV_LOW
	vmovdqu		32(CHAIN), CV_HIGH
	vmovq		8*BLAKE2B_COUNT(CHAIN), %xmm9
	vinserti128	$1, 8*BLAKE2B_LAST_BLOCK(CHAIN), ROW3, ROW3
.Lrows_block:
	vpaddq		.Lblock_size(%rip), ROW3, ROW3
	vmovdqa		CV_LOW, A
	vmovdqa		CV_HIGH, B
	vmovdqa		.Liv(%rip), C
	vpxor		.Liv+32(%rip), ROW3, D
	_rounds		_rows_round
	vpxor		A, CV_LOW, CV_LOW
	vpxor		D, CV_HIGH, CV_HIGH
	vpxor		C, CV_LOW, CV_LOW
	vpxor		B, CV_HIGH, CV_HIGH
	add		STRIDE, IN
	dec		BLOCKS
	jnz		.Lrows_block

	vmovdqu		CV_LOW, 0(CHAIN)
	vmovdqu		CV_HIGH, 32(CHAIN)
	vmovq		%xmm9, 8*BLAKE2B_COUNT(CHAIN)
	vzeroupper
	RET
SYM_FUNC_END(blake2b_x1_avx2)

// Register ymmi holds state word i, but for word 8, which lives in the frame so
// that ymm8 can be scratch.
#define MESSAGE(i)	32*i(%rsp)
#define SPILLED		32*16(%rsp)
#define WORD(i)		32*i(CHAIN)
#define IN0		%r8
#define IN1		%r9
#define IN2		%r10
#define IN3		%r11
#define OFFSET		%rax

.macro _columns_g	step, half, a, b, c, d, m
.if \c == 8 && \step == 4
	vpaddq	SPILLED, %ymm\d, %ymm8
	vmovdqa	%ymm8, SPILLED
.else
	_g	\step, \half, %ymm\a, %ymm\b, %ymm\c, %ymm\d, MESSAGE(\m), %ymm8
.endif
.endm

.macro _mix_pair	half, g0, g1
.irp step, 0, 1, 2, 3, 4, 5, 6
	_columns_g	\step, \half, \g0
	_columns_g	\step, \half, \g1
.endr
.endm

.macro _columns_round	w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15
	_mix_pair	0, "0, 4, 8, 12, \w0", "1, 5, 9, 13, \w2"
	_mix_pair	0, "2, 6, 10, 14, \w4", "3, 7, 11, 15, \w6"
	_mix_pair	1, "0, 4, 8, 12, \w1", "1, 5, 9, 13, \w3"
	_mix_pair	1, "2, 6, 10, 14, \w5", "3, 7, 11, 15, \w7"
	_mix_pair	0, "1, 6, 11, 12, \w10", "2, 7, 8, 13, \w12"
	_mix_pair	0, "3, 4, 9, 14, \w14", "0, 5, 10, 15, \w8"
	_mix_pair	1, "1, 6, 11, 12, \w11", "2, 7, 8, 13, \w13"
	_mix_pair	1, "3, 4, 9, 14, \w15", "0, 5, 10, 15, \w9"
.endm

// Transpose message words \i and \i + 1 of each lane into the frame.
.macro _load_words	i
	vmovdqu		8*\i(IN0,OFFSET), %xmm12
	vmovdqu		8*\i(IN1,OFFSET), %xmm13
	vinserti128	$1, 8*\i(IN2,OFFSET), %ymm12, %ymm12
	vinserti128	$1, 8*\i(IN3,OFFSET), %ymm13, %ymm13
	vpunpcklqdq	%ymm13, %ymm12, %ymm14
	vpunpckhqdq	%ymm13, %ymm12, %ymm15
	vmovdqa		%ymm14, MESSAGE(\i)
	vmovdqa		%ymm15, MESSAGE((\i+1))
.endm

.macro _fold	i, other
	vpxor	WORD(\i), \other, \other
	vpxor	\other, %ymm\i, %ymm\i
	vmovdqu	%ymm\i, WORD(\i)
.endm

/*
 * void blake2b_x4_avx2(struct blake2b_chain_x4 *chains, const u8 *const in[4],
 *			size_t blocks, size_t stride);
 */
SYM_FUNC_START(blake2b_x4_avx2)
	push		%rbp
	mov		%rsp, %rbp
	sub		$(17 * 32), %rsp
	and		$-32, %rsp
	mov		0(IN), IN0
	mov		8(IN), IN1
	mov		16(IN), IN2
	mov		24(IN), IN3
	xor		%eax, %eax
.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	vmovdqu		WORD(\i), %ymm\i
.endr

.Lcolumns_block:
.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	_load_words	\i
.endr
.irp i, 8, 9, 10, 11, 12, 13, 14, 15
	vpbroadcastq	.Liv+8*(\i-8)(%rip), %ymm\i
.endr
	vmovdqa		%ymm8, SPILLED
	vpbroadcastq	.Lblock_size(%rip), %ymm8
	vpaddq		WORD(BLAKE2B_COUNT), %ymm8, %ymm8
	vmovdqu		%ymm8, WORD(BLAKE2B_COUNT)
	vpxor		%ymm8, %ymm12, %ymm12
	vpxor		WORD(BLAKE2B_LAST_BLOCK), %ymm14, %ymm14
	vpxor		WORD(BLAKE2B_LAST_NODE), %ymm15, %ymm15

	_rounds		_columns_round

	vmovdqa		SPILLED, %ymm8
	_fold		0, %ymm8
	_fold		1, %ymm9
	_fold		2, %ymm10
	_fold		3, %ymm11
	_fold		4, %ymm12
	_fold		5, %ymm13
	_fold		6, %ymm14
	_fold		7, %ymm15
	add		STRIDE, OFFSET
	dec		BLOCKS
	jnz		.Lcolumns_block

	// The frame has held message and state words.
	vpxor		%ymm0, %ymm0, %ymm0
.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
	vmovdqa		%ymm0, MESSAGE(\i)
.endr
	vzeroupper
	mov		%rbp, %rsp
	pop		%rbp
	RET
SYM_FUNC_END(blake2b_x4_avx2)
