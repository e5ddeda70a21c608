/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A double batch: 32 whole chunks, as two states of 16 lanes in the column layout,
 * and then their 16 parents.  This is for CPUs on which one state's chain of
 * dependent operations leaves the vector units idle.  The form has the prototype
 *
 *	void blake3_double_x32_avx512(const struct blake3_quad *quads,
 *				      const struct blake3_cv *key, unsigned int flags,
 *				      struct blake3_cv *out, struct blake3_ahead *ahead,
 *				      struct blake3_room *room);
 *
 * It takes eight quads, and @ahead is an array of two, or 0.  The first state is in
 * V0-V15 and takes the even quads.  The second is in M0-M15 and takes the odd ones.
 * That is every register, so the message words of both wait in @room, which has 32
 * aligned vectors.
 *
 * The rounds are a loop, which looks the message schedule up.  Unrolled, they are as
 * fast on input in the L2 cache, but a tenth slower on input from further away.
 */

#define NEXT_QUADS	%r8
#define ROOM		%r9
#define BLOCK_AT	%rax	// Offset of the current block in each chunk
#define FETCH_AT	%r11
#define POINTER		%r10
#define POINTER32	%r10d

// While KEY and CVS wait in the frame
#define SCHEDULE	%rsi
#define ROUND		%rcx	// Its offset in the schedule

.macro _double_schedule	words:vararg
.irp word, \words
	.short	64 * \word
.endr
.endm

.section .rodata
.p2align 5
// For each round, where in the room the first state's message words are
.Lschedule:
	_rounds	_double_schedule
.Lblock_size:
	.long	BLAKE3_BLOCK_SIZE
.text

// Expand "\macro \args, ADDRESS" for byte \at of lane \lane's block, in state SECOND.
.macro _at_double	lane, at, macro, args:vararg
	mov	16*(2*((\lane)/4)+SECOND)(QUADS), POINTER
	\macro	\args, BLAKE3_CHUNK_SIZE*((\lane)%4)+\at(POINTER,BLOCK_AT)
.endm

// Transpose the block of each lane of one state into the room.
.macro _double_load_block	second
	.set	SECOND, \second
.irp half, 0, 1
	_columns_load_half	\half, M8, M9, M10, M11, M12, M13, M14, M15
  .irp i, 8, 9, 10, 11, 12, 13, 14, 15
	vmovaps	M\i, VL*(16*SECOND+8*\half+\i-8)(ROOM)
  .endr
.endr
.endm

// Step STEP of half a G function in state SECOND, which adds the round's \nth word
.macro _double_g	a, b, c, d, nth
.if STEP == 0
	movzwl	2*\nth(SCHEDULE,ROUND), POINTER32
.endif
.if STEP == 0 && SECOND
	vpaddd	16*VL(ROOM,POINTER), M\a, M\a
.elseif STEP == 0
	vpaddd	(ROOM,POINTER), V\a, V\a
.elseif SECOND
	_g	STEP, HALF, M\a, M\b, M\c, M\d
.else
	_g	STEP, HALF, V\a, V\b, V\c, V\d
.endif
.endm

// Touch each of the next eight quads, so that the CPU translates their addresses at once.
.macro _double_touch_next
	test	NEXT_QUADS, NEXT_QUADS
	jz	.Ltouched\@
.irp quad, 0, 1, 2, 3, 4, 5, 6, 7
	mov	8*\quad(NEXT_QUADS), POINTER
	prefetcht0	(POINTER)
.endr
.Ltouched\@:
.endm

// Each block fetches half of one of those quads: memory serves one stream best here.
// If there are none, it fetches the room, which is in the cache.
.macro _double_find_next
	mov	ROOM, FETCH_AT
	test	NEXT_QUADS, NEXT_QUADS
	jz	.Lfound\@
	mov	BLOCK_AT, POINTER
	shr	$7, POINTER
	mov	(NEXT_QUADS,POINTER,8), FETCH_AT
	addq	$2*BLAKE3_CHUNK_SIZE, (NEXT_QUADS,POINTER,8)
.Lfound\@:
.endm

// Fetch an eighth of that half.  All at once, the fetches would hold up the rounds.
.macro _double_fetch
.irp line, 0, 1, 2, 3
	prefetcht0	64*\line(FETCH_AT,ROUND,8)
.endr
.endm

.macro _double_rounds
	xor		ROUND, ROUND
	_double_find_next
	_double_fetch
.Lround\@:
	// With the first round's schedule, a word's number is its place in any round.
	_columns_round	BLAKE3_ROUND0
	_mix_columns	DIAGONALS
	add		$32, ROUND
	_double_fetch
	cmp		$7*32, ROUND
	jne		.Lround\@
.endm

// Put the low and the high words of one state's counters in the frame.
.macro _double_counters	second, shuffle
	vmovups		(QUADS), V8
	vshufi32x4	$\shuffle, 64(QUADS), V8, V8
	vpshufd		$0xaa, V8, V12
	vpshufd		$0xff, V8, V13
	vpaddd		V15, V12, V12
	vmovaps		V12, ROW3(2*\second)
	vmovaps		V13, ROW3(2*\second+1)
.endm

.macro _double_load_key
.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	vpbroadcastd	4*\i(KEY), V\i
.endr
.endm

// Fill V8-V11, V14 and V15: all that follows the CV, but the counters.
.macro _double_start_block
	_columns_load_iv
	vpbroadcastd	.Lblock_size(%rip), V14
	vpbroadcastd	FLAGS, V15
.endm

// Chunk CVs' word \i are in V\i and M\i.  Make them words \i and \j of the parents' blocks.
.macro _double_pair_up	i, j
	vshufps		$0xdd, M\i, V\i, M\j
	vshufps		$0x88, M\i, V\i, M\i
.endm

// The body of the form
.macro _double
	_columns_enter	64
	.set		WIDTH, 32
	_lags		0, 0, 2, 2, 1

	_double_touch_next
	_double_load_key
.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	vmovaps		V\i, M\i
.endr
	// A quad starts at a multiple of four, so nothing carries.
	_broadcast128	.Llane_numbers(%rip), V15
	_double_counters	0, 0x88
	_double_counters	1, 0xdd
	mov		KEY, INPUTS(%rsp)
	mov		CVS, INPUTS+8(%rsp)
	lea		.Lschedule(%rip), SCHEDULE
	xor		BLOCK_AT, BLOCK_AT
	or		$BLAKE3_CHUNK_START, FLAGS

.Lblock\@:
	_double_load_block	0
	_double_load_block	1
	_double_start_block
.irp i, 8, 9, 10, 11, 14, 15
	vmovaps		V\i, M\i
.endr
	vmovaps		ROW3(0), V12
	vmovaps		ROW3(1), V13
	vmovaps		ROW3(2), M12
	vmovaps		ROW3(3), M13
	_double_rounds
	_columns_fold	V
	_columns_fold	M

	and		$~(BLAKE3_CHUNK_START|BLAKE3_CHUNK_END), FLAGS
	add		$BLAKE3_BLOCK_SIZE, BLOCK_AT
	cmp		$BLAKE3_CHUNK_SIZE-BLAKE3_BLOCK_SIZE, BLOCK_AT
	jb		.Lblock\@
	ja		.Lparents\@
	or		$BLAKE3_CHUNK_END, FLAGS
	jmp		.Lblock\@

	// Each slot of the two states has eight chunks in a row, and so four parents in a row.
.Lparents\@:
	.set		WIDTH, 16
	_lags		0, 0, 0, 0
.irp words, "0, 8", "1, 9", "2, 10", "3, 11", "4, 12", "5, 13", "6, 14", "7, 15"
	_double_pair_up	\words
.endr
	mov		INPUTS(%rsp), KEY
	mov		INPUTS+8(%rsp), CVS
	_double_load_key
	or		$BLAKE3_PARENT, FLAGS
	_double_start_block
	vpxord		V12, V12, V12
	vpxord		V13, V13, V13
	.set		.Lwiped, 0
.rept 32
	vmovaps		V12, VL*.Lwiped(ROOM)
	.set		.Lwiped, .Lwiped + 1
.endr
	_columns_rounds
	_columns_fold
	_quads_store_all
	_leave
.endm
