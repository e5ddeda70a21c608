/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The row layout: each 128-bit slot of A, B, C and D holds one lane's 4x4
 * state, so one instruction serves all four G functions.  A form runs one or
 * two sets of these registers side by side.
 *
 * Speed here is the length of the dependency chain, which runs through B.  So
 * B stays put, and the other rows turn to line up the diagonals: they are
 * finished earlier, and their shuffles hide behind the rest of G.
 */

// The frame, in vectors
#define ROW3_OF(set)		VL*set(%rsp)
#define QUARTER_OF(set, i)	VL*(SETS+4*set+i)(%rsp)

// Set ORDER to the immediate of a shuffle that takes these words of a slot.
.macro _order	a, b, c, d
	.set	ORDER, ((\a) & 3) | (((\b) & 3) << 2) | (((\c) & 3) << 4) | (((\d) & 3) << 6)
.endm

// Expand "\macro set, \args" for each set.
.macro _each_set	macro, args:vararg
	\macro	0, \args
.if SETS == 2
	\macro	1, \args
.endif
.endm

// \dst = words \w0 and \w1 of register \low, then message words \w2 and \w3,
// which must be in the same quarter of the block
.macro _shuffle_in	set, low, w0, w1, w2, w3, dst
	_order	\w0, \w1, \w2, \w3
.irp i, 0, 1, 2, 3
  .if \i == \w2 / 4 && SPILL_MESSAGE
	_op	shufps, QUARTER_OF(\set,\i), \low, \dst, $ORDER
  .elseif \i == \w2 / 4
	_op	shufps, Q\set\i, \low, \dst, $ORDER
  .endif
.endr
.endm

// The same, with \w0 and \w1 from one quarter of the block too
.macro _shuffle	set, w0, w1, w2, w3, dst
.irp i, 0, 1, 2, 3
  .if \i == \w0 / 4 && SPILL_MESSAGE
	_v		movaps, QUARTER_OF(\set,\i), \dst
	_shuffle_in	\set, \dst, \w0, \w1, \w2, \w3, \dst
  .elseif \i == \w0 / 4
	_shuffle_in	\set, Q\set\i, \w0, \w1, \w2, \w3, \dst
  .endif
.endr
.endm

// \dst = message words \w0 and \w1 from one quarter, then words 0 and 2 of TMP
.macro _shuffle_onto	set, w0, w1, dst
	_order	\w0, \w1, 0, 2
.irp i, 0, 1, 2, 3
  .if \i == \w0 / 4 && SPILL_MESSAGE
	_v	movaps, QUARTER_OF(\set,\i), \dst
	_op	shufps, TMP, \dst, \dst, $ORDER
  .elseif \i == \w0 / 4
	_op	shufps, TMP, Q\set\i, \dst, $ORDER
  .endif
.endr
.endm

// M = any four message words, in as few shuffles as their places allow
.macro _pick_words	set, w0, w1, w2, w3
.if \w0 / 4 == \w1 / 4 && \w2 / 4 == \w3 / 4
	_shuffle	\set, \w0, \w1, \w2, \w3, M\set
.elseif \w2 / 4 == \w3 / 4
	_shuffle	\set, \w0, \w0, \w1, \w1, M\set
	_shuffle_in	\set, M\set, 0, 2, \w2, \w3, M\set
.elseif \w0 / 4 == \w1 / 4
	_shuffle	\set, \w2, \w2, \w3, \w3, TMP
	_shuffle_onto	\set, \w0, \w1, M\set
.else
	_shuffle	\set, \w0, \w0, \w1, \w1, M\set
	_shuffle	\set, \w2, \w2, \w3, \w3, TMP
	_order		0, 2, 0, 2
	_op		shufps, TMP, M\set, M\set, $ORDER
.endif
.endm

.macro _rows_g	set, step, half
	_g	\step, \half, A\set, B\set, C\set, D\set, M\set
.endm

// Move word i + \by of \row to place i.
.macro _turn	set, row, by
	_order	\by, \by+1, \by+2, \by+3
	_v	pshufd, $ORDER, \row\set, \row\set
.endm

// Half of G in each column.  The second half then turns the rows by \turn:
// 1 lines up the diagonals, and -1 puts them back.
.macro _mix_rows	half, turn, w0, w1, w2, w3
	_each_set	_pick_words, \w0, \w1, \w2, \w3
.irp step, 0, 1, 2, 3, 4, 5, 6
	_each_set	_rows_g, \step, \half
  .if \half && \step == 3
	_each_set	_turn, A, -\turn
  .elseif \half && \step == 4
	_each_set	_turn, D, 2
  .elseif \half && \step == 6
	_each_set	_turn, C, \turn
  .endif
.endr
.endm

// With B in place, column 0 holds the last of the four diagonals.
.macro _rows_round	w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15
	_mix_rows	0, 0, \w0, \w2, \w4, \w6
	_mix_rows	1, 1, \w1, \w3, \w5, \w7
	_mix_rows	0, 0, \w14, \w8, \w10, \w12
	_mix_rows	1, -1, \w15, \w9, \w11, \w13
.endm

.macro _rows_load_lanes	set, unused
.irp slot, 0, 1, 2, 3
  .if \slot < VL / 16
	_load_lane	\set*VL/16+\slot, \slot, A\set, B\set, D\set
  .endif
.endr
	_v	movaps, D\set, ROW3_OF(\set)
.endm

.macro _rows_start_block	set, unused
.irp i, 0, 1, 2, 3
  .if SPILL_MESSAGE
	_load_quarter	\i, \set*VL/16, 1, TMP
	_v		movaps, TMP, QUARTER_OF(\set,\i)
  .else
	_load_quarter	\i, \set*VL/16, 1, Q\set\i
  .endif
.endr
	_broadcast128	.Liv(%rip), C\set
	_find_mask
	_broadcast128	(PTR), D\set
	_logic		pand, ROW3_OF(\set), D\set, D\set
.endm

.macro _rows_end_block	set, unused
	_logic	pxor, C\set, A\set, A\set
	_logic	pxor, D\set, B\set, B\set
.endm

.macro _rows_store_lanes	set, unused
.irp slot, 0, 1, 2, 3
  .if \slot < VL / 16
	_store_lane	\set*VL/16+\slot, \slot, A\set, B\set
  .endif
.endr
.endm

// The body of the form that takes \sets * \vl / 16 lanes
.macro _rows	vl, sets
	.set	VL, \vl
	.set	SETS, \sets
	.set	SPILL_MESSAGE, (SETS == 2 && ISA != AVX512)

	// The state, and the four message words that G takes next
	_name	A0, 0;	_name	B0, 1;	_name	C0, 2;	_name	D0, 3;	_name	M0, 4
	_name	A1, 5;	_name	B1, 6;	_name	C1, 7;	_name	D1, 8;	_name	M1, 9
	_name	TMP, 10
	// The quarters of the block, unless SPILL_MESSAGE
	_name	Q00, 12; _name	Q01, 13; _name	Q02, 14; _name	Q03, 15
	_name	Q10, 16; _name	Q11, 17; _name	Q12, 18; _name	Q13, 19

.if SPILL_MESSAGE
	_enter	SETS*VL/16, 5*SETS
.else
	_enter	SETS*VL/16, SETS
.endif
	_start_lanes
	_each_set	_rows_load_lanes
.Lblock\@:
	_each_set	_rows_start_block
	_rounds		_rows_round
	_each_set	_rows_end_block
	_next_block	.Lblock\@
	_each_set	_rows_store_lanes
	_leave
.endm
