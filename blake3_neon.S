/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * BLAKE3 on little-endian arm64 NEON
 *
 * Register vi holds state word i of four lanes, so a round needs no shuffles.
 * That leaves room for 11 of the 16 message words; the rest live in the frame.
 * There is no narrower form, as one lane is faster in scalar code.
 *
 * Four lanes leave half of a wide core's pipes idle, so for quads there is also a
 * form of two such states, which take turns.  It keeps all of both messages in the
 * frame, and the third row of the state that waits.
 *
 * All functions are leaves, and use neither x18 nor x19-x30.
 */

#include <blake3_compat.h>
#include <blake3_constants.h>

// v16-v19 are scratch, one for each of the four G functions in flight.
#define ROR8		v20

// Each form sets IN_REGISTERS, the number of message words in v21 and up, and
// MESSAGE, where in its frame the others are.  The frame ends with d8-d15.
#define ROW3		0
#define SPILLED(word)	(MESSAGE + 16 * (word - IN_REGISTERS))
#define SAVED		(FRAME - 64)

#define IV		x15

.section .rodata
.p2align 4
.Liv:
	.long	BLAKE3_IV0, BLAKE3_IV1, BLAKE3_IV2, BLAKE3_IV3
.Lror8:
	.byte	1, 2, 3, 0, 5, 6, 7, 4, 9, 10, 11, 8, 13, 14, 15, 12
.Llane_numbers:
	.long	0, 1, 2, 3
.text

// Expand "\macro register, \args" with the number of message word \word's register.
.macro _with_word	word, macro, args:vararg
.irp register, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
  .if \register == 21 + \word
	\macro	\register, \args
  .endif
.endr
.endm

.macro _add_into	from, to
	add	v\to\().4s, v\to\().4s, v\from\().4s
.endm

// A step of half a G function, with scratch register \t and message word \m
.macro _g	step, half, t, a, b, c, d, m
.if \step == 0
  .if \m >= IN_REGISTERS
	ldr	q\t, [sp, #SPILLED(\m)]
  .endif
.elseif \step == 1
  .if \m >= IN_REGISTERS
	_add_into	\t, \a
  .else
	_with_word	\m, _add_into, \a
  .endif
.elseif \step == 2
	_add_into	\b, \a
.elseif \step == 3
	eor	v\d\().16b, v\d\().16b, v\a\().16b
.elseif \step == 4 && \half == 0
	rev32	v\d\().8h, v\d\().8h
.elseif \step == 4 && IN_REGISTERS
	tbl	v\d\().16b, {v\d\().16b}, ROR8.16b
.elseif \step == 4
	ldr	q\t, [IV, #.Lror8 - .Liv]
	tbl	v\d\().16b, {v\d\().16b}, v\t\().16b
.elseif \step == 5
	_add_into	\d, \c
.elseif \step == 6
	eor	v\t\().16b, v\b\().16b, v\c\().16b
.elseif \step == 7
	shl	v\b\().4s, v\t\().4s, #(32 - (12 - 5 * \half))
.else
	sri	v\b\().4s, v\t\().4s, #(12 - 5 * \half)
.endif
.endm

// Four G functions in step, which keeps an in-order core from waiting
.macro _mix	half, g0, g1, g2, g3
.irp step, 0, 1, 2, 3, 4, 5, 6, 7, 8
	_g	\step, \half, 16, \g0
	_g	\step, \half, 17, \g1
	_g	\step, \half, 18, \g2
	_g	\step, \half, 19, \g3
.endr
.endm

// The state's first, second and last rows are in the registers \a0-\d3.
.macro _mix_columns	half, m0, m1, m2, m3, a0=0, a1=1, a2=2, a3=3, b0=4, b1=5, b2=6, b3=7, \
			d0=12, d1=13, d2=14, d3=15
	_mix	\half, "\a0, \b0, 8, \d0, \m0", "\a1, \b1, 9, \d1, \m1", \
		"\a2, \b2, 10, \d2, \m2", "\a3, \b3, 11, \d3, \m3"
.endm

// In the order in which the columns finish their second rows
.macro _mix_diagonals	half, m0, m1, m2, m3, a0=0, a1=1, a2=2, a3=3, b0=4, b1=5, b2=6, b3=7, \
			d0=12, d1=13, d2=14, d3=15
	_mix	\half, "\a3, \b0, 9, \d2, \m3", "\a0, \b1, 10, \d3, \m0", \
		"\a1, \b2, 11, \d0, \m1", "\a2, \b3, 8, \d1, \m2"
.endm

.macro _round	w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15
	_mix_columns	0, \w0, \w2, \w4, \w6
	_mix_columns	1, \w1, \w3, \w5, \w7
	_mix_diagonals	0, \w8, \w10, \w12, \w14
	_mix_diagonals	1, \w9, \w11, \w13, \w15
.endm

.macro _xor_into	from, to
	eor	v\to\().16b, v\to\().16b, v\from\().16b
.endm

// Leave the new CV in v0-v7.
.macro _fold
.irp pair, "8, 0", "9, 1", "10, 2", "11, 3", "12, 4", "13, 5", "14, 6", "15, 7"
	_xor_into	\pair
.endr
.endm

// Compress a block, given the CV in v0-v7 and the last row in v12-v15.
.macro _compress
	ld4r	{v8.4s-v11.4s}, [IV]
	_round	BLAKE3_ROUND0
	_round	BLAKE3_ROUND1
	_round	BLAKE3_ROUND2
	_round	BLAKE3_ROUND3
	_round	BLAKE3_ROUND4
	_round	BLAKE3_ROUND5
	_round	BLAKE3_ROUND6
	_fold
.endm

// Transpose the 4x4 words in registers \a-\d into registers \w-\z.
.macro _transpose	a, b, c, d, w, x, y, z
	trn1	v16.4s, v\a\().4s, v\b\().4s
	trn2	v17.4s, v\a\().4s, v\b\().4s
	trn1	v18.4s, v\c\().4s, v\d\().4s
	trn2	v19.4s, v\c\().4s, v\d\().4s
	zip1	v\w\().2d, v16.2d, v18.2d
	zip1	v\x\().2d, v17.2d, v19.2d
	zip2	v\y\().2d, v16.2d, v18.2d
	zip2	v\z\().2d, v17.2d, v19.2d
.endm

// Message words 11 to 15 go from v11-v15 to the frame.
.macro _spill_words
	stp	q11, q12, [sp, #SPILLED(11)]
	stp	q13, q14, [sp, #SPILLED(13)]
	str	q15, [sp, #SPILLED(15)]
.endm

// A process expects d8-d15 to survive a call, though the kernel does not.
.macro _enter	in_registers=11, frame=208
	.set	IN_REGISTERS, \in_registers
	.set	MESSAGE, 64
	.set	FRAME, \frame
	sub	sp, sp, #FRAME
	add	IV, sp, #SAVED
	st1	{v8.1d-v11.1d}, [IV], #32
	st1	{v12.1d-v15.1d}, [IV]
	adrp	IV, .Liv
	add	IV, IV, :lo12:.Liv
	ldr	q20, [IV, #.Lror8 - .Liv]
.endm

// Wipe the message and state words from the frame, and return.
.macro _leave
	movi	v16.4s, #0
	.set	.Lwiped, SAVED
.rept (SAVED - 48) / 32
	.set	.Lwiped, .Lwiped - 32
	stp	q16, q16, [sp, #.Lwiped]
.endr
	add	IV, sp, #SAVED
	ld1	{v8.1d-v11.1d}, [IV], #32
	ld1	{v12.1d-v15.1d}, [IV]
	add	sp, sp, #FRAME
	ret
.endm

#define LANE		x0
#define COUNT		w1
#define PTR		x3
#define IN0		x4
#define IN1		x5
#define IN2		x6
#define IN3		x7
#define OUT0		x8
#define OUT1		x9
#define OUT2		x10
#define OUT3		x11

// Load lane \i from LANE, and go to the next unless it is the last.
.macro _load_lane	i, in, out, cv_low, cv_high
	ldp	\in, PTR, [LANE, #BLAKE3_LANE_IN]
	ldr	\out, [LANE, #BLAKE3_LANE_OUT]
	ldp	\cv_low, \cv_high, [PTR]
	add	PTR, LANE, #BLAKE3_LANE_COUNTER
	ld4	{v12.s-v15.s}[\i], [PTR]
.if \i < 3
	add	PTR, LANE, #BLAKE3_LANE_SIZE
	cmp	COUNT, #(\i + 1)
	csel	LANE, PTR, LANE, hi
.endif
.endm

// The next half block of each lane: one quarter in v8-v11, and one in v12-v15
.macro _load_halves
	ldp	q8, q12, [IN0], #32
	ldp	q9, q13, [IN1], #32
	ldp	q10, q14, [IN2], #32
	ldp	q11, q15, [IN3], #32
.endm

/*
 * void blake3_x4_neon(const struct blake3_lane *lanes, unsigned int count,
 *		       unsigned int blocks);
 *
 * Spare lanes repeat the last one.  Nothing is stored until everything has been
 * read, so outputs may overlap inputs.
 */
#define BLOCKS		w2
#define MASK		w3	// of the current block's flags
#define FLAGS_MASK	w12	// also drops the scheduler's fields, which share the word

SYM_FUNC_START(blake3_x4_neon)
	_enter
	_load_lane	0, IN0, OUT0, q0, q4
	_load_lane	1, IN1, OUT1, q1, q5
	_load_lane	2, IN2, OUT2, q2, q6
	_load_lane	3, IN3, OUT3, q3, q7
	st1		{v12.4s-v15.4s}, [sp]
	_transpose	0, 1, 2, 3, 0, 1, 2, 3
	_transpose	4, 5, 6, 7, 4, 5, 6, 7
	mov		FLAGS_MASK, #(0xff & ~BLAKE3_LAST_FLAGS)

.Lblock:
	_load_halves
	_transpose	8, 9, 10, 11, 21, 22, 23, 24
	_transpose	12, 13, 14, 15, 25, 26, 27, 28
	_load_halves
	_transpose	8, 9, 10, 11, 29, 30, 31, 11
	_transpose	12, 13, 14, 15, 12, 13, 14, 15
	_spill_words

	subs		BLOCKS, BLOCKS, #1
	add		MASK, FLAGS_MASK, #BLAKE3_LAST_FLAGS
	csel		MASK, MASK, FLAGS_MASK, eq
	dup		v16.4s, MASK
	ld1		{v12.4s-v15.4s}, [sp]
	and		v15.16b, v15.16b, v16.16b
	and		FLAGS_MASK, FLAGS_MASK, #~BLAKE3_FIRST_FLAGS
	_compress
	cbnz		BLOCKS, .Lblock

	_transpose	0, 1, 2, 3, 0, 1, 2, 3
	_transpose	4, 5, 6, 7, 4, 5, 6, 7
	stp		q0, q4, [OUT0]
	stp		q1, q5, [OUT1]
	stp		q2, q6, [OUT2]
	stp		q3, q7, [OUT3]
	_leave
SYM_FUNC_END(blake3_x4_neon)

// Xor four words of the root's CV into every lane of registers \w-\z.
.macro _xor_cv	from, w, x, y, z
	ld4r		{v16.4s-v19.4s}, [\from]
	_xor_into	16, \w
	_xor_into	17, \x
	_xor_into	18, \y
	_xor_into	19, \z
.endm

/*
 * void blake3_expand_x4_neon(const struct blake3_lane *root, u8 *out,
 *			      unsigned int groups);
 *
 * Write groups * 4 blocks of extended output.  The counter's low word must not wrap.
 */
#define ROOT		x0
#define OUT		x1
#define GROUPS		w2
#define CV_LOW		x4
#define CV_HIGH		x5

SYM_FUNC_START(blake3_expand_x4_neon)
	_enter
	ldp		PTR, CV_LOW, [ROOT, #BLAKE3_LANE_IN]
	add		CV_HIGH, CV_LOW, #16
	ld4r		{v21.4s-v24.4s}, [PTR], #16
	ld4r		{v25.4s-v28.4s}, [PTR], #16
	ld3r		{v29.4s-v31.4s}, [PTR], #12
	ld1r		{v11.4s}, [PTR], #4
	ld4r		{v12.4s-v15.4s}, [PTR]
	_spill_words

	add		PTR, ROOT, #BLAKE3_LANE_COUNTER
	ld4r		{v12.4s-v15.4s}, [PTR]
	ldr		q16, [IV, #.Llane_numbers - .Liv]
	_add_into	16, 12
	movi		v16.4s, #0xff
	and		v15.16b, v15.16b, v16.16b
	st1		{v12.4s-v15.4s}, [sp]

.Lgroup:
	ld4r		{v0.4s-v3.4s}, [CV_LOW]
	ld4r		{v4.4s-v7.4s}, [CV_HIGH]
	ld1		{v12.4s-v15.4s}, [sp]
	movi		v16.4s, #4
	_add_into	12, 16
	str		q16, [sp, #ROW3]
	_compress
	_xor_cv		CV_LOW, 8, 9, 10, 11
	_xor_cv		CV_HIGH, 12, 13, 14, 15

	_transpose	0, 1, 2, 3, 0, 1, 2, 3
	_transpose	4, 5, 6, 7, 4, 5, 6, 7
	_transpose	8, 9, 10, 11, 8, 9, 10, 11
	_transpose	12, 13, 14, 15, 12, 13, 14, 15
.irp half, "q0, q4", "q8, q12", "q1, q5", "q9, q13", "q2, q6", "q10, q14", "q3, q7", "q11, q15"
	stp		\half, [OUT], #32
.endr
	subs		GROUPS, GROUPS, #1
	b.ne		.Lgroup
	_leave
SYM_FUNC_END(blake3_expand_x4_neon)

/*
 * void blake3_quads_x8_neon(const struct blake3_quad *quads, const struct blake3_cv *key,
 *			     unsigned int flags, struct blake3_cv *out);
 *
 * Get the CVs of two quads of chunks or of parents, one in each state.  Nothing is
 * stored until everything has been read.
 */
#define QUADS		x0
#define KEY		x1
#define FLAGS		w2
#define CVS		x14
#define LEFT		w8	// blocks
#define STRIDE		x9	// from one node of a quad to the next
#define QUAD0		x10	// the current block of its first node
#define QUAD1		x11

// The second state's registers, and each state's part of the frame
#define SECOND		20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define COUNTERS(state)	(32 * state)
#define WORDS(state)	(64 + 320 * state)
#define ROW2(state)	(WORDS(state) + 256)

// Put away the third row of the other state, and take that of \state.
.macro _switch_to	state
	.set	MESSAGE, WORDS(\state)
	stp	q8, q9, [sp, #ROW2((1 - \state))]
	stp	q10, q11, [sp, #ROW2((1 - \state)) + 32]
	ldp	q8, q9, [sp, #ROW2(\state)]
	ldp	q10, q11, [sp, #ROW2(\state) + 32]
.endm

// Whole G functions in each state, as a switch costs four stores
.macro _mix_both	mix, m0, m1, m2, m3, m4, m5, m6, m7
	_switch_to	0
	\mix		0, \m0, \m2, \m4, \m6
	\mix		1, \m1, \m3, \m5, \m7
	_switch_to	1
	\mix		0, \m0, \m2, \m4, \m6, SECOND
	\mix		1, \m1, \m3, \m5, \m7, SECOND
.endm

.macro _round_of_both	w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15
	_mix_both	_mix_columns, \w0, \w1, \w2, \w3, \w4, \w5, \w6, \w7
	_mix_both	_mix_diagonals, \w8, \w9, \w10, \w11, \w12, \w13, \w14, \w15
.endm

// Note a quad's input, and its counters.  v16 has what each lane adds to them.
.macro _load_quad	state, in
	ldr	\in, [QUADS], #8
	ld2r	{v17.4s, v18.4s}, [QUADS], #8
	_add_into	16, 17
	stp	q17, q18, [sp, #COUNTERS(\state)]
.endm

// Transpose the next block of a quad's nodes into the frame.
.macro _load_message	state, in
	mov	IN0, \in
	add	IN1, IN0, STRIDE
	add	IN2, IN1, STRIDE
	add	IN3, IN2, STRIDE
.irp at, 0, 128
	_load_halves
	_transpose	8, 9, 10, 11, 8, 9, 10, 11
	_transpose	12, 13, 14, 15, 12, 13, 14, 15
	stp	q8, q9, [sp, #WORDS(\state) + \at]
	stp	q10, q11, [sp, #WORDS(\state) + \at + 32]
	stp	q12, q13, [sp, #WORDS(\state) + \at + 64]
	stp	q14, q15, [sp, #WORDS(\state) + \at + 96]
.endr
	mov	\in, IN0
.endm

SYM_FUNC_START(blake3_quads_x8_neon)
	_enter		0, 768
	mov		CVS, x3
	ld4r		{v0.4s-v3.4s}, [KEY]
	ld4r		{v20.4s-v23.4s}, [KEY], #16
	ld4r		{v4.4s-v7.4s}, [KEY]
	ld4r		{v24.4s-v27.4s}, [KEY]

	mov		LEFT, #1
	mov		STRIDE, #BLAKE3_BLOCK_SIZE
	movi		v16.4s, #0
	tst		FLAGS, #BLAKE3_PARENT
	b.ne		.Lready
	// Chunks count up.  A quad starts at a multiple of four, so nothing carries.
	mov		LEFT, #(BLAKE3_CHUNK_SIZE / BLAKE3_BLOCK_SIZE)
	mov		STRIDE, #BLAKE3_CHUNK_SIZE
	ldr		q16, [IV, #.Llane_numbers - .Liv]
	orr		FLAGS, FLAGS, #BLAKE3_CHUNK_START
.Lready:
	_load_quad	0, QUAD0
	_load_quad	1, QUAD1

.Lquad_block:
	_load_message	0, QUAD0
	_load_message	1, QUAD1
	ldp		q12, q13, [sp, #COUNTERS(0)]
	ldp		q28, q29, [sp, #COUNTERS(1)]
	movi		v14.4s, #BLAKE3_BLOCK_SIZE
	movi		v30.4s, #BLAKE3_BLOCK_SIZE
	dup		v15.4s, FLAGS
	dup		v31.4s, FLAGS
	// The first switch gives the second state its copy.
	ld4r		{v8.4s-v11.4s}, [IV]
	stp		q8, q9, [sp, #ROW2(0)]
	stp		q10, q11, [sp, #ROW2(0) + 32]

	_round_of_both	BLAKE3_ROUND0
	_round_of_both	BLAKE3_ROUND1
	_round_of_both	BLAKE3_ROUND2
	_round_of_both	BLAKE3_ROUND3
	_round_of_both	BLAKE3_ROUND4
	_round_of_both	BLAKE3_ROUND5
	_round_of_both	BLAKE3_ROUND6
.irp pair, "8, 20", "9, 21", "10, 22", "11, 23", "28, 24", "29, 25", "30, 26", "31, 27"
	_xor_into	\pair
.endr
	ldp		q8, q9, [sp, #ROW2(0)]
	ldp		q10, q11, [sp, #ROW2(0) + 32]
	_fold

	and		FLAGS, FLAGS, #~BLAKE3_CHUNK_START
	orr		MASK, FLAGS, #BLAKE3_CHUNK_END
	sub		LEFT, LEFT, #1
	cmp		LEFT, #1
	csel		FLAGS, MASK, FLAGS, eq
	cbnz		LEFT, .Lquad_block

	_transpose	0, 1, 2, 3, 0, 2, 8, 10
	_transpose	4, 5, 6, 7, 1, 3, 9, 11
	_transpose	20, 21, 22, 23, 20, 22, 28, 30
	_transpose	24, 25, 26, 27, 21, 23, 29, 31
	st1		{v0.4s-v3.4s}, [CVS], #64
	st1		{v8.4s-v11.4s}, [CVS], #64
	st1		{v20.4s-v23.4s}, [CVS], #64
	st1		{v28.4s-v31.4s}, [CVS]
	_leave
SYM_FUNC_END(blake3_quads_x8_neon)
