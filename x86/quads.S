/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Whole chunks or parents, in the column layout.  Each 128-bit slot takes one
 * quad: four nodes in a row.  All share a key and flags, so there are no lanes to
 * load and transpose.  A form of N lanes has the prototype
 *
 *	void blake3_quads_xN_isa(const struct blake3_quad *quads,
 *				 const struct blake3_cv *key, unsigned int flags,
 *				 struct blake3_cv *out, struct blake3_ahead *ahead);
 *
 * and takes N / 4 quads.  Nothing is stored until everything has been read.
 */

#define QUADS		%rdi
#define KEY		%rsi
#define FLAGS		%edx
#define CVS		%rcx	// In the frame until the end

// Once the quads and the key are loaded
#define AHEAD		%rcx
#define STRIDE		%rdi	// From one node of a quad to the next
#define STRIDE3		%rsi	// Three times that
#define BLOCKS		%eax	// How many are left
#define IN0		%r8	// The current block of each quad's first node
#define IN1		%r9
#define IN2		%r10
#define IN3		%r11

// Expand "\macro \args, ADDRESS" for byte \at of node \node's block, from \in.
.macro _at_node	in, node, at, macro, args:vararg
.if \node == 0
	\macro	\args, \at(\in)
.elseif \node == 3
	\macro	\args, \at(\in,STRIDE3)
.else
	\macro	\args, \at(\in,STRIDE,\node)
.endif
.endm

// The same for lane \lane
.macro _at_lane	lane, at, macro, args:vararg
.if (\lane) / 4 == 0
	_at_node	IN0, ((\lane)%4), (\at), \macro, \args
.elseif (\lane) / 4 == 1
	_at_node	IN1, ((\lane)%4), (\at), \macro, \args
.elseif (\lane) / 4 == 2
	_at_node	IN2, ((\lane)%4), (\at), \macro, \args
.else
	_at_node	IN3, ((\lane)%4), (\at), \macro, \args
.endif
.endm

// Expand "\insn \arg, INi" for each quad.
.macro _each_quad	insn, arg
	\insn	\arg, IN0
.if VL > 16
	\insn	\arg, IN1
.endif
.if VL > 32
	\insn	\arg, IN2
	\insn	\arg, IN3
.endif
.endm

// Fill \dst with a general register's word.
.macro _broadcast_register	src, dst
	_v		movd, \src, \dst\()_X
.if ISA == SSE41
	pshufd		$0, \dst, \dst
.else
	vpbroadcastd	\dst\()_X, \dst
.endif
.endm

// Store the CVs of node \i of each quad.
.macro _quads_store	i, low, high
.irp slot, 0, 1, 2, 3
  .if \slot < VL / 16
	_store_slot	\slot, \low, 128*\slot+32*\i(CVS)
	_store_slot	\slot, \high, 128*\slot+32*\i+16(CVS)
  .endif
.endr
.endm

// Store the CVs that V0-V7 hold.
.macro _quads_store_all
	_transpose	V0, V1, V2, V3, V8, V9
	_transpose	V4, V5, V6, V7, V8, V9
	_quads_store	0, V0, V4
	_quads_store	1, V1, V5
	_quads_store	2, V2, V6
	_quads_store	3, V3, V7
.endm

// The body of the form that takes \vl / 4 lanes
.macro _quads	vl
	_columns_enter	\vl
	.set		FROM_QUADS, 1
	mov		CVS, INPUTS(%rsp)
	mov		%r8, AHEAD
.irp i, 0, 1, 2, 3, 4, 5, 6, 7
	_broadcast32	4*\i(KEY), V\i
.endr

	// A quad is a pointer and then a counter, and so fills its slot.
	_v		movups, (QUADS), V14
	_v		pshufd, $0xaa, V14, V12
	_v		pshufd, $0xff, V14, V13
	mov		0(QUADS), IN0
.if VL > 16
	mov		16(QUADS), IN1
.endif
.if VL > 32
	mov		32(QUADS), IN2
	mov		48(QUADS), IN3
.endif

	mov		$BLAKE3_BLOCK_SIZE, BLOCKS
	_broadcast_register	BLOCKS, V14
	mov		$BLAKE3_BLOCK_SIZE, STRIDE
	mov		$1, BLOCKS
	test		$BLAKE3_PARENT, FLAGS
	jnz		.Lready\@
	// Chunks count up.  A quad starts at a multiple of four, so nothing carries.
	_broadcast128	.Llane_numbers(%rip), V15
	_op		paddd, V15, V12, V12
	mov		$BLAKE3_CHUNK_SIZE, STRIDE
	mov		$BLAKE3_CHUNK_SIZE/BLAKE3_BLOCK_SIZE, BLOCKS
	or		$BLAKE3_CHUNK_START, FLAGS
.Lready\@:
	_v		movaps, V12, ROW3(0)
	_v		movaps, V13, ROW3(1)
	_v		movaps, V14, ROW3(2)

.Lblock\@:
	lea		(STRIDE,STRIDE,2), STRIDE3
	_columns_load_block
	_fetch_ahead	AHEAD, STRIDE3
	_columns_load_iv
	_v		movaps, ROW3(0), V12
	_v		movaps, ROW3(1), V13
	_v		movaps, ROW3(2), V14
	_broadcast_register	FLAGS, V15
	_columns_rounds
	_columns_fold
	_each_quad	add, $BLAKE3_BLOCK_SIZE
	and		$~BLAKE3_CHUNK_START, FLAGS
	sub		$1, BLOCKS
	jz		.Ldone\@
	cmp		$1, BLOCKS
	jne		.Lblock\@
	or		$BLAKE3_CHUNK_END, FLAGS
	jmp		.Lblock\@

.Ldone\@:
	mov		INPUTS(%rsp), CVS
	_quads_store_all
	_leave
.endm
