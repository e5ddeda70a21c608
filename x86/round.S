/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What every x86-64 form of the BLAKE3 compression function shares: the vector
 * instructions, the G function, and access to struct blake3_lane.
 *
 * The including file sets ISA.  A form is one of two layouts at one vector
 * length VL, in bytes:
 *
 *  - Columns (x86/columns.S): a register holds the same state word of
 *    VL / 4 lanes.  This takes the fewest instructions per byte.
 *  - Rows (x86/rows.S): each 128-bit slot of a register holds four state
 *    words of one lane.  This has the lowest latency when lanes are few.
 *
 * Every form has the prototype
 *
 *	void blake3_xN_isa(const struct blake3_lane *lanes, unsigned int count,
 *			   unsigned int blocks, struct blake3_ahead *ahead);
 *
 * with N / 2 < count <= N.  Spare lanes repeat the last one.  Nothing is stored
 * until everything has been read, so outputs may overlap inputs.  Only the columns
 * use @ahead: rows serve a few lanes, which the CPU's own prefetchers can follow.
 *
 * A space ends a macro's argument, so the expressions in arguments have none.
 */

#include <blake3_compat.h>
#include <blake3_constants.h>

#define SSE41	1
#define AVX2	2
#define AVX512	3

#define LANES		%rdi
#define LAST_LANE	%rsi	// Holds count on entry
#define LAST_OFFSET	%rdx	// The last block's OFFSET; holds blocks on entry
#define OFFSET		%rcx	// Offset of the current block in each lane's input
#define LANE		%rax
#define PTR		%r8
#define MASK		%r9	// The current block's entry in .Lrow3_masks

.section .rodata
.p2align 5
.Lror16:
	.octa	0x0d0c0f0e09080b0a0504070601000302, 0x0d0c0f0e09080b0a0504070601000302
.Lror8:
	.octa	0x0c0f0e0d080b0a090407060500030201, 0x0c0f0e0d080b0a090407060500030201
.Liv:
	.long	BLAKE3_IV0, BLAKE3_IV1, BLAKE3_IV2, BLAKE3_IV3

// What a block keeps of a lane's counter, block length and flags.  This also
// drops the scheduler's fields, which share a word with the flags.
.Lrow3_masks:
	.long	-1, -1, -1, 0xff & ~BLAKE3_LAST_FLAGS				// first
	.long	-1, -1, -1, 0xff & ~(BLAKE3_FIRST_FLAGS | BLAKE3_LAST_FLAGS)	// middle
	.long	-1, -1, -1, 0xff						// only
	.long	-1, -1, -1, 0xff & ~BLAKE3_FIRST_FLAGS				// last

.text

// Call vector register \n \name at length VL, \name_X at 16 bytes, and \name_Y
// at 32.
.macro _name	name, n
	.set	\name\()_X, %xmm\n
	.set	\name\()_Y, %ymm\n
.if VL == 16
	.set	\name, %xmm\n
.elseif VL == 32
	.set	\name, %ymm\n
.else
	.set	\name, %zmm\n
.endif
.endm

// An instruction with as many operands in SSE as in AVX
.macro _v	insn, operands:vararg
.if ISA == SSE41
	\insn	\operands
.else
	v\insn	\operands
.endif
.endm

// \dst = \a \insn \b.  Under SSE, \b may be \dst only if \a is.
.macro _op	insn, b, a, dst, imm
.if ISA == SSE41
  .ifnc \a, \dst
	movaps	\a, \dst
  .endif
  .ifb \imm
	\insn	\b, \dst
  .else
	\insn	\imm, \b, \dst
  .endif
.else
  .ifb \imm
	v\insn	\b, \a, \dst
  .else
	v\insn	\imm, \b, \a, \dst
  .endif
.endif
.endm

// The same for pand, por and pxor, which AVX-512 spells with an element size
.macro _logic	insn, b, a, dst
.if ISA == AVX512
	v\insn\()d	\b, \a, \dst
.else
	_op	\insn, \b, \a, \dst
.endif
.endm

// Fill \dst with the word at \src.
.macro _broadcast32	src, dst
.if ISA == SSE41
	movd		\src, \dst
	pshufd		$0, \dst, \dst
.else
	vpbroadcastd	\src, \dst
.endif
.endm

// Fill each slot of \dst with the 16 bytes at \src.
.macro _broadcast128	src, dst
.if VL == 16
	_v		movups, \src, \dst
.elseif ISA == AVX2
	vbroadcasti128	\src, \dst
.else
	vbroadcasti32x4	\src, \dst
.endif
.endm

// Load 16 bytes into a slot of \dst.  Slots must be filled from 0 upwards.
.macro _load_slot	slot, dst, src:vararg
.if ISA == SSE41
	movups		\src, \dst
.elseif \slot == 0
	vmovups		\src, \dst\()_X
.elseif ISA == AVX2
	vinserti128	$1, \src, \dst, \dst
.elseif \slot == 1
	vinserti32x4	$1, \src, \dst\()_Y, \dst\()_Y
.else
	vinserti32x4	$(\slot), \src, \dst, \dst
.endif
.endm

.macro _store_slot	slot, src, dst
.if \slot == 0
	_v		movups, \src\()_X, \dst
.elseif ISA == AVX2
	vextracti128	$1, \src, \dst
.else
	vextracti32x4	$(\slot), \src, \dst
.endif
.endm

// Rotate each word of \x right.  Before AVX-512 this may clobber TMP.
.macro _ror	bits, x
.if ISA == AVX512
	vprord	$(\bits), \x, \x
.elseif \bits % 8 == 0
	_op	pshufb, .Lror\bits(%rip), \x, \x
.else
	_op	psrld, $(\bits), \x, TMP
	_op	pslld, $32-\bits, \x, \x
	_op	por, TMP, \x, \x
.endif
.endm

// One of the seven steps of half a G function; \half is 0 or 1.  The layouts
// choose how the steps of independent G functions interleave.
// The message word \m goes in first, as it is ready long before \b.
.macro _g	step, half, a, b, c, d, m
.if \step == 0
	_op	paddd, \m, \a, \a
.elseif \step == 1
	_op	paddd, \b, \a, \a
.elseif \step == 2
	_logic	pxor, \a, \d, \d
.elseif \step == 3 && \half == 0
	_ror	16, \d
.elseif \step == 3
	_ror	8, \d
.elseif \step == 4
	_op	paddd, \d, \c, \c
.elseif \step == 5
	_logic	pxor, \c, \b, \b
.elseif \half == 0
	_ror	12, \b
.else
	_ror	7, \b
.endif
.endm

// Expand the macro \round with the message schedule of each round.
.macro _rounds	round
	\round	BLAKE3_ROUND0
	\round	BLAKE3_ROUND1
	\round	BLAKE3_ROUND2
	\round	BLAKE3_ROUND3
	\round	BLAKE3_ROUND4
	\round	BLAKE3_ROUND5
	\round	BLAKE3_ROUND6
.endm

// Start a form of \width lanes.  Its frame holds \vectors vectors of scratch
// space, then each lane's input pointer.
.macro _enter	width, vectors
	.set	WIDTH, \width
	.set	FROM_QUADS, 0
	.set	INPUTS, \vectors * VL
	push	%rbp
	mov	%rsp, %rbp
	sub	$(INPUTS + 8 * WIDTH), %rsp
	and	$-VL, %rsp
.endm

// Turn the arguments into LAST_LANE and LAST_OFFSET, and start at the first block.
.macro _start_lanes
	imul	$BLAKE3_LANE_SIZE, %esi, %esi
	lea	-BLAKE3_LANE_SIZE(LANES, %rsi), LAST_LANE
	dec	%edx
	shl	$6, %edx
	xor	%ecx, %ecx
	lea	.Lrow3_masks(%rip), MASK
.endm

// Wipe the scratch space, which has held message and state words, and return.
.macro _leave
	_logic	pxor, TMP, TMP, TMP
	.set	.Lwiped, 0
.rept INPUTS / VL
	_v	movaps, TMP, .Lwiped(%rsp)
	.set	.Lwiped, .Lwiped + VL
.endr
.if ISA != SSE41
	vzeroupper
.endif
	mov	%rbp, %rsp
	pop	%rbp
	RET
.endm

// Start a block: point PTR to its mask.
.macro _find_mask
	lea	32(MASK), PTR
	cmp	LAST_OFFSET, OFFSET
	cmovne	MASK, PTR
.endm

// End a block: go back to \loop unless it was the last.
.macro _next_block	loop
	lea	.Lrow3_masks+16(%rip), MASK
	add	$BLAKE3_BLOCK_SIZE, OFFSET
	cmp	LAST_OFFSET, OFFSET
	jbe	\loop
.endm

// Point LANE to lane \i, or to the last one if there are too few.
.macro _find_lane	i
	lea	(\i) * BLAKE3_LANE_SIZE(LANES), LANE
.if (\i) > WIDTH / 2
	cmp	LAST_LANE, LANE
	cmova	LAST_LANE, LANE
.endif
.endm

// Note lane \i's input pointer, and load the halves of its CV and its last
// state row into a slot of three registers.
.macro _load_lane	i, slot, cv_low, cv_high, row3
	_find_lane	\i
	mov		BLAKE3_LANE_IN(LANE), PTR
	mov		PTR, INPUTS + 8 * (\i)(%rsp)
	mov		BLAKE3_LANE_CV(LANE), PTR
	_load_slot	\slot, \cv_low, 0(PTR)
	_load_slot	\slot, \cv_high, 16(PTR)
	_load_slot	\slot, \row3, BLAKE3_LANE_COUNTER(LANE)
.endm

.macro _store_lane	i, slot, cv_low, cv_high
	_find_lane	\i
	mov		BLAKE3_LANE_OUT(LANE), PTR
	_store_slot	\slot, \cv_low, 0(PTR)
	_store_slot	\slot, \cv_high, 16(PTR)
.endm

// Point PTR to lane \i's input.
.macro _find_input	i
	mov		INPUTS + 8 * (\i)(%rsp), PTR
.endm

// Expand "\macro \args, ADDRESS" for byte \at of lane \lane's current block.
.macro _at_input	lane, at, macro, args:vararg
.if WIDTH == 32
	_at_double	\lane, \at, \macro, \args
.elseif FROM_QUADS
	_at_lane	\lane, \at, \macro, \args
.else
	_find_input	\lane
	\macro		\args, \at(PTR,OFFSET)
.endif
.endm

// Fill \dst with the same \quarter of the current block of lanes \first,
// \first + \stride, and so on.
.macro _load_quarter	quarter, first, stride, dst
.irp slot, 0, 1, 2, 3
  .if \slot < VL / 16
	_at_input	\first+\slot*\stride, 16*\quarter, _load_slot, \slot, \dst
  .endif
.endr
.endm
