/* SPDX-License-Identifier: GPL-2.0-only */
/* The builds of the blake3 crate's C code, for files that can't include its header */
#ifndef _BENCH_CRATE_H
#define _BENCH_CRATE_H

/* Room for a hasher */
#define UPSTREAM_HASHER_SIZE	2048
/* A hasher up to its stack.  The last of these bytes is the stack's depth. */
#define UPSTREAM_HEAD_SIZE	145

#ifdef __KERNEL__
#include <blake3_compat.h>

/* Each has the name of our back end for the same instruction set. */
#ifdef CONFIG_X86_64
#define FOR_EACH_UPSTREAM(f)	f(generic, 1) f(sse41, 4) f(avx2, 8) f(avx512, 16)
#define simd_usable()		crypto_simd_usable()
#define scoped_ksimd() \
	for (bool _open = (kernel_fpu_begin(), true); _open; kernel_fpu_end(), _open = false)
#elif defined(BLAKE3_NEON)
#define FOR_EACH_UPSTREAM(f)	f(generic, 1) f(neon, 4)
#define simd_usable()		crypto_simd_usable()
#else
#define FOR_EACH_UPSTREAM(f)	f(generic, 1)
#define simd_usable()		false
#define scoped_ksimd()
#endif

#define DECLARE_UPSTREAM(isa, lanes)						\
	void upstream_##isa##_init(void *hasher);				\
	void upstream_##isa##_update(void *hasher, const void *in, size_t len);	\
	void upstream_##isa##_finalize(const void *hasher, u8 *out, size_t len);

FOR_EACH_UPSTREAM(DECLARE_UPSTREAM)

#endif /* __KERNEL__ */
#endif /* _BENCH_CRATE_H */
