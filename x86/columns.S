/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The column layout: register Vi holds state word i of every lane, so a round
 * needs no shuffles.  Lanes are transposed on the way in and out.
 *
 * AVX-512 keeps the message in M0-M15.  With 16 registers the message lives in
 * the frame, and so does state word 8, whose register is then TMP.  A word of
 * the third row suits this best: G needs its new value late.
 */

#define LANES_AHEAD	%r10

// The frame, in vectors
#define ROW3(i)		VL*(i)(%rsp)
#define SPILLED_V8	VL*4(%rsp)
#define MESSAGE(i)	VL*(5+i)(%rsp)

// Transpose the 4x4 words in each slot of \a-\d.
.macro _transpose	a, b, c, d, tmp0, tmp1
	_op	punpckhdq, \b, \a, \tmp0
	_op	punpckldq, \b, \a, \a
	_op	punpckhdq, \d, \c, \tmp1
	_op	punpckldq, \d, \c, \c
	_op	punpckhqdq, \c, \a, \b
	_op	punpcklqdq, \c, \a, \a
	_op	punpckhqdq, \tmp1, \tmp0, \d
	_op	punpcklqdq, \tmp1, \tmp0, \c
.endm

// Fetch as many bytes of the next batch as one block of each lane has: a few lines
// in a row from each of its quads.  Memory serves four such streams far better than
// the 16 that the lanes will read.  \ahead points to a struct blake3_ahead, or is 0.
.macro _fetch_ahead	ahead, tmp
	test	\ahead, \ahead
	jz	.Lfetched\@
.irp quad, 0, 1, 2, 3
	mov	8*\quad(\ahead), \tmp
  .irp line, 0, 1, 2, 3
    .if \line < WIDTH / 4
	prefetcht0	64*\line(\tmp)
    .endif
  .endr
	add	$64*WIDTH/4, \tmp
	mov	\tmp, 8*\quad(\ahead)
.endr
.Lfetched\@:
.endm

// Transpose a quarter of each lane's block into \a-\d.
.macro _columns_load_words	quarter, a, b, c, d
	_load_quarter	\quarter, 0, 4, \a
	_load_quarter	\quarter, 1, 4, \b
	_load_quarter	\quarter, 2, 4, \c
	_load_quarter	\quarter, 3, 4, \d
	_transpose	\a, \b, \c, \d, V8, V9
.endm

.macro _load_half	upper, dst, src:vararg
.if \upper
	vinserti64x4	$1, \src, \dst, \dst
.else
	vmovups		\src, \dst\()_Y
.endif
.endm

// Fill \dst with the same half of the current block of lanes \i and \i + 4.
.macro _load_halves	half, i, dst
	_at_input	\i, 32*\half, _load_half, 0, \dst
	_at_input	\i+4, 32*\half, _load_half, 1, \dst
.endm

// _load_quarter for two quarters at once, in half as many loads
.macro _load_quarters	half, first, low, high
	_load_halves	\half, \first, V8
	_load_halves	\half, \first+8, V9
	vshufi32x4	$0x88, V9, V8, \low
	vshufi32x4	$0xdd, V9, V8, \high
.endm

// Transpose half of the block of each of 16 lanes into \m0-\m7.
.macro _columns_load_half	half, m0, m1, m2, m3, m4, m5, m6, m7
	_load_quarters	\half, 0, \m0, \m4
	_load_quarters	\half, 1, \m1, \m5
	_load_quarters	\half, 2, \m2, \m6
	_load_quarters	\half, 3, \m3, \m7
	_transpose	\m0, \m1, \m2, \m3, V8, V9
	_transpose	\m4, \m5, \m6, \m7, V8, V9
.endm

.macro _columns_load_block
.if VL == 64
	_columns_load_half	0, M0, M1, M2, M3, M4, M5, M6, M7
	_columns_load_half	1, M8, M9, M10, M11, M12, M13, M14, M15
.elseif ISA == AVX512
	_columns_load_words	0, M0, M1, M2, M3
	_columns_load_words	1, M4, M5, M6, M7
	_columns_load_words	2, M8, M9, M10, M11
	_columns_load_words	3, M12, M13, M14, M15
.else
  .irp quarter, 0, 1, 2, 3
	_columns_load_words	\quarter, V12, V13, V14, V15
	_v	movaps, V12, MESSAGE(4*\quarter+0)
	_v	movaps, V13, MESSAGE(4*\quarter+1)
	_v	movaps, V14, MESSAGE(4*\quarter+2)
	_v	movaps, V15, MESSAGE(4*\quarter+3)
  .endr
.endif
.endm

// Step \step, of 14, of a G function on state words and message words given by number
.macro _columns_g	step, a, b, c, d, m0=0, m1=0
	.set	HALF, (\step) / 7
	.set	STEP, (\step) % 7
.if WIDTH == 32
	_double_g	\a, \b, \c, \d, (\m0+HALF*(\m1-\m0))
.elseif ISA == AVX512 && HALF
	_g	STEP, HALF, V\a, V\b, V\c, V\d, M\m1
.elseif ISA == AVX512
	_g	STEP, HALF, V\a, V\b, V\c, V\d, M\m0
.elseif \c != 8 || STEP < 4 || STEP > 5
	_g	STEP, HALF, V\a, V\b, V\c, V\d, MESSAGE(\m0+HALF*(\m1-\m0))
.elseif STEP == 4
	// Both of its uses at once, before another G needs TMP
	_op	paddd, SPILLED_V8, V\d, V8
	_v	movaps, V8, SPILLED_V8
	_g	5, HALF, V\a, V\b, V8, V\d
.endif
.endm

// What a G function that lags by \lag does at time \time: a step of \g or, before
// that starts, one of the last of \before.  Either may be blank.
.macro _columns_lagging	time, lag, before, g
.if \time < \lag
  .ifnb \before
	_columns_g	14+\time-\lag, \before
  .endif
.else
  .ifnb \g
	_columns_g	\time-\lag, \g
  .endif
.endif
.endm

// Four independent G functions.  In step, all would want the same ports at once,
// so each lags by a few steps, and finishes while the next four start.  Each has
// the same word of the second row as the one that it follows: that word is
// finished last, and needed first.
.macro _mix_columns	before0, before1, before2, before3, g0, g1, g2, g3
.irp time, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
  .irp second, 0, 1	// Only the form of 32 lanes has a second state.
    .if \second <= WIDTH / 32
	.set	SECOND, \second
	_columns_lagging	\time, (LAG0+SECOND*LAG_SECOND), "\before0", "\g0"
	_columns_lagging	\time, (LAG1+SECOND*LAG_SECOND), "\before1", "\g1"
	_columns_lagging	\time, (LAG2+SECOND*LAG_SECOND), "\before2", "\g2"
	_columns_lagging	\time, (LAG3+SECOND*LAG_SECOND), "\before3", "\g3"
    .endif
  .endr
.endr
.endm

#define COLUMNS		"0, 4, 8, 12", "1, 5, 9, 13", "2, 6, 10, 14", "3, 7, 11, 15"
#define DIAGONALS	"3, 4, 9, 14", "0, 5, 10, 15", "1, 6, 11, 12", "2, 7, 8, 13"

.macro _columns_round	w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15
  .if \w0 == 0	// only in the first round
	_mix_columns	, , , , "0, 4, 8, 12, \w0, \w1", "1, 5, 9, 13, \w2, \w3", \
			"2, 6, 10, 14, \w4, \w5", "3, 7, 11, 15, \w6, \w7"
  .else
	_mix_columns	DIAGONALS, "0, 4, 8, 12, \w0, \w1", "1, 5, 9, 13, \w2, \w3", \
			"2, 6, 10, 14, \w4, \w5", "3, 7, 11, 15, \w6, \w7"
  .endif
	_mix_columns	COLUMNS, "3, 4, 9, 14, \w14, \w15", "0, 5, 10, 15, \w8, \w9", \
			"1, 6, 11, 12, \w10, \w11", "2, 7, 8, 13, \w12, \w13"
.endm

// The seven rounds, on V0-V15
.macro _columns_rounds
.if ISA != AVX512
	_v		movaps, V8, SPILLED_V8
.endif
	_rounds		_columns_round
	_mix_columns	DIAGONALS
.if ISA != AVX512
	_v		movaps, SPILLED_V8, V8
.endif
.endm

.macro _columns_load_iv
	_broadcast32	.Liv+0(%rip), V8
	_broadcast32	.Liv+4(%rip), V9
	_broadcast32	.Liv+8(%rip), V10
	_broadcast32	.Liv+12(%rip), V11
.endm

// Leave the new CV in the first eight registers of a state.
.macro _columns_fold	v=V
	_logic	pxor, \v\()8, \v\()0, \v\()0
	_logic	pxor, \v\()9, \v\()1, \v\()1
	_logic	pxor, \v\()10, \v\()2, \v\()2
	_logic	pxor, \v\()11, \v\()3, \v\()3
	_logic	pxor, \v\()12, \v\()4, \v\()4
	_logic	pxor, \v\()13, \v\()5, \v\()5
	_logic	pxor, \v\()14, \v\()6, \v\()6
	_logic	pxor, \v\()15, \v\()7, \v\()7
.endm

// Any lags up to 4 are right.  A second state lags behind the first by \second more.
// Those of one state measured best on Zen 4, and those of two on Zen 5.
.macro _lags	a, b, c, d, second=0
	.set	LAG0, \a; .set LAG1, \b; .set LAG2, \c; .set LAG3, \d
	.set	LAG_SECOND, \second
.endm

// Name the registers, and make the frame.
.macro _columns_enter	vl
	.set	VL, \vl
.if VL == 64
	_lags	0, 1, 1, 2
.elseif ISA == AVX512
	_lags	2, 0, 2, 0
.else
	_lags	0, 3, 2, 0
.endif
.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	_name	V\i, \i
.endr
	_name	TMP, 8
.if ISA == AVX512
  .irp i, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    .irp word, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
      .if \i == 16 + \word
	_name	M\word, \i
      .endif
    .endr
  .endr
	_enter	VL/4, 4
.else
	_enter	VL/4, 21
.endif
.endm

// The body of the form that takes \vl / 4 lanes
.macro _columns	vl
	_columns_enter	\vl
	mov	%rcx, LANES_AHEAD
	_start_lanes
.irp slot, 0, 1, 2, 3
  .if \slot < VL / 16
	_load_lane	4*\slot+0, \slot, V0, V4, V12
	_load_lane	4*\slot+1, \slot, V1, V5, V13
	_load_lane	4*\slot+2, \slot, V2, V6, V14
	_load_lane	4*\slot+3, \slot, V3, V7, V15
  .endif
.endr
	_transpose	V0, V1, V2, V3, V8, V9
	_transpose	V4, V5, V6, V7, V8, V9
	_transpose	V12, V13, V14, V15, V8, V9
	_v	movaps, V12, ROW3(0)
	_v	movaps, V13, ROW3(1)
	_v	movaps, V14, ROW3(2)
	_v	movaps, V15, ROW3(3)

.Lblock\@:
	_columns_load_block
	_fetch_ahead	LANES_AHEAD, PTR
	_columns_load_iv
	_v	movaps, ROW3(0), V12
	_v	movaps, ROW3(1), V13
	_v	movaps, ROW3(2), V14
	_find_mask
	_broadcast32	12(PTR), V15
	_logic	pand, ROW3(3), V15, V15
	_columns_rounds
	_columns_fold
	_next_block	.Lblock\@

	_transpose	V0, V1, V2, V3, V8, V9
	_transpose	V4, V5, V6, V7, V8, V9
.irp slot, 0, 1, 2, 3
  .if \slot < VL / 16
	_store_lane	4*\slot+0, \slot, V0, V4
	_store_lane	4*\slot+1, \slot, V1, V5
	_store_lane	4*\slot+2, \slot, V2, V6
	_store_lane	4*\slot+3, \slot, V3, V7
  .endif
.endr
	_leave
.endm
