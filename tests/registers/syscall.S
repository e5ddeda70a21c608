/* SPDX-License-Identifier: GPL-2.0-only */
/* System calls with known vector registers: see hold.c for the prototype. */

#define REGS	%rbx
#define MASKS	(32 * 64)

.macro	_move	op, reg, offset, store
.if \store
	\op	\reg, \offset(REGS)
.else
	\op	\offset(REGS), \reg
.endif
.endm

.macro	_move_ymm	store
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
	_move	vmovdqu, %ymm\i, \i*64, \store
.endr
.endm

.macro	_move_zmm	store
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	_move	vmovdqu64, %zmm\i, \i*64, \store
.endr
.irp i, 0,1,2,3,4,5,6,7
	_move	kmovq, %k\i, MASKS+\i*8, \store
.endr
.endm

.irp width, ymm, zmm
	.globl	syscall_with_\width
syscall_with_\width:
	push	REGS
	mov	%r9, REGS
	mov	%r8, %rax
	mov	%rcx, %r10
	/* sendto() gets no address. */
	xor	%r8d, %r8d
	xor	%r9d, %r9d
	_move_\width	0
	syscall
	_move_\width	1
	vzeroupper
	pop	REGS
	ret
.endr

.section .note.GNU-stack, "", @progbits
