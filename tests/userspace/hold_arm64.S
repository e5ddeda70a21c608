/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds a pattern in the registers that arm64 code must keep; see edges.c */

#include <blake3_compat.h>

#define GENERAL		18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
#define VECTOR		8, 9, 10, 11, 12, 13, 14, 15
// Each is saved in the slot of its number.
#define FRAME		(8 * 32)

.macro _pattern	register, i
	mov	\register, #0xaaaaaaaaaaaaaaaa
	movk	\register, #\i
.endm

.macro _compare	register, i
	_pattern	x9, \i
	eor	x9, x9, \register
	orr	x0, x0, x9
.endm

.text
SYM_FUNC_START(call_holding)
	sub	sp, sp, #FRAME
	str	x30, [sp]
.irp i, GENERAL
	str	x\i, [sp, #8 * \i]
	_pattern	x\i, \i
.endr
.irp i, VECTOR
	str	d\i, [sp, #8 * \i]
	_pattern	x9, \i
	fmov	d\i, x9
.endr

	blr	x4

	mov	x0, #0
.irp i, GENERAL
	_compare	x\i, \i
	ldr	x\i, [sp, #8 * \i]
.endr
.irp i, VECTOR
	fmov	x10, d\i
	_compare	x10, \i
	ldr	d\i, [sp, #8 * \i]
.endr
	ldr	x30, [sp]
	add	sp, sp, #FRAME
	ret
SYM_FUNC_END(call_holding)
