/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The little of the kernel that lib/ and the back ends need in order to run in a process */
#ifndef _BLAKE3_USERSPACE_H
#define _BLAKE3_USERSPACE_H

#ifdef __ASSEMBLER__

/*
 * A program keeps its protection of branches and returns only if every object in it has
 * a note that says it is fit for that.  Ours is: each function starts with a landing pad,
 * makes no call or indirect jump, and returns to its caller.  A CPU without the protection
 * takes the pad for a no-op, so pads and notes don't depend on the compiler's flags.
 */
#if defined(__aarch64__)
#define LANDING_PAD		hint 34		/* bti c */
#define FEATURE_PROPERTY	0xc0000000	/* GNU_PROPERTY_AARCH64_FEATURE_1_AND */
#define FEATURES		7		/* BTI, PAC and GCS */
#elif defined(__x86_64__)
#define LANDING_PAD		endbr64
#define FEATURE_PROPERTY	0xc0000002	/* GNU_PROPERTY_X86_FEATURE_1_AND */
#define FEATURES		3		/* IBT and SHSTK */
#else
#error "This CPU family needs its landing pad and its note."
#endif

.section .note.gnu.property, "a"
.p2align 3
.long 4, 16, 5			/* the name's size, the property's, NT_GNU_PROPERTY_TYPE_0 */
.asciz "GNU"
.long FEATURE_PROPERTY, 4, FEATURES, 0

#define SYM_FUNC_START(name)	.globl name; .hidden name; .type name, %function; \
				.p2align 4; name: LANDING_PAD
#define SYM_FUNC_END(name)	.size name, . - name
#define RET			ret

.section .note.GNU-stack, "", %progbits

#else

#include <assert.h>
#include <crypto/blake3_types.h>
#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint16_t u16;

#undef static_assert
#define static_assert(expr)	_Static_assert(expr, #expr)
#ifndef __always_inline
#define __always_inline		inline __attribute__((__always_inline__))
#endif
#define asmlinkage
#define noinline_for_stack	__attribute__((__noinline__))
#define EXPORT_SYMBOL_GPL(name)
#define __aligned(n)		__attribute__((__aligned__(n)))
#define __init
#define __initconst
#define __initdata
#define __ro_after_init
#define __uninitialized
#define READ_ONCE(x)		(*(const volatile typeof(x) *)&(x))
#define prefetch(p)		__builtin_prefetch(p)
#define OPTIMIZER_HIDE_VAR(x)	asm("" : "+r" (x))

#define pr_err(format, ...)	fprintf(stderr, pr_fmt(format), __VA_ARGS__)

/*
 * With no sound back end there is no going on, unless the client was built to ask
 * blake3_backend_name() first.
 */
#ifdef BLAKE3_NEVER_ABORT
#define start_failed()		((void)0)
#else
#define start_failed()		abort()
#endif

/* Before the program's own constructors */
#define library_initcall(start) \
	static void __attribute__((constructor(101))) start##_at_load(void) \
	{ \
		if (start()) \
			start_failed(); \
	}

#define SZ_1K			1024
#define min(a, b)		({ __auto_type _a = (a); __auto_type _b = (b); _a < _b ? _a : _b; })
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define max(a, b)		({ __auto_type _c = (a); __auto_type _d = (b); _c > _d ? _c : _d; })
#define max_t(type, a, b)	max((type)(a), (type)(b))
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define DIV_ROUND_UP(n, d)	(((n) + (d) - 1) / (d))
#define U64_MAX			UINT64_MAX
#define __ffs(x)		((unsigned int)__builtin_ctzl(x))
#define __ffs64(x)		((unsigned int)__builtin_ctzll(x))
#define hweight64(x)		((unsigned int)__builtin_popcountll(x))
#define cpu_to_le32(x)		htole32(x)
#define le32_to_cpu(x)		le32toh(x)

static inline int fls64(u64 x)
{
	return x ? 64 - __builtin_clzll(x) : 0;
}

static inline u32 ror32(u32 x, unsigned int bits)
{
	return x >> bits | x << (32 - bits);
}

static inline u64 ror64(u64 x, unsigned int bits)
{
	return x >> bits | x << (64 - bits);
}

static inline u32 get_unaligned_le32(const void *p)
{
	u32 x;

	memcpy(&x, p, sizeof(x));
	return le32toh(x);
}

static inline u64 get_unaligned_le64(const void *p)
{
	return get_unaligned_le32(p) | (u64)get_unaligned_le32(p + 4) << 32;
}

static inline void put_unaligned_le32(u32 x, void *p)
{
	x = htole32(x);
	memcpy(p, &x, sizeof(x));
}

static inline void put_unaligned_le64(u64 x, void *p)
{
	put_unaligned_le32(x, p);
	put_unaligned_le32(x >> 32, p + 4);
}

static inline int crypto_memneq(const u8 *a, const u8 *b, size_t len)
{
	u8 differences = 0;

	while (len--) {
		differences |= *a++ ^ *b++;
		/* Or the compiler might stop at the first. */
		asm("" : "+r" (differences));
	}
	return differences != 0;
}

static inline void memzero_explicit(void *p, size_t len)
{
	explicit_bzero(p, len);
}

#include <blake3_userspace_work.h>

#define crypto_simd_usable()		true

/* A parameter becomes a pointer by which a test can set it. */
#define module_param(name, type, mode)	typeof(name) *const blake3_param_##name = &(name)
#define MODULE_PARM_DESC(name, text)

#ifdef __AARCH64EL__
#define BLAKE3_NEON 1
#define cpu_have_named_feature(name)	true
#define scoped_ksimd()

#include <sys/auxv.h>

/* The kernel emulates the register, if it says so. */
static inline u32 read_cpuid_id(void)
{
	u64 id = 0;

	if (getauxval(AT_HWCAP) & HWCAP_CPUID)
		asm volatile("mrs %0, midr_el1" : "=r" (id));
	return id;
}
#endif

#ifdef __x86_64__
#define CONFIG_X86_64 1

#include <blake3_cpuid.h>

/* The compiler's test also asks whether the kernel saves the registers. */
#define boot_cpu_has(feature)		(__builtin_cpu_init(), __builtin_cpu_supports(feature))
#define cpu_has_xfeatures(mask, name)	true
#define X86_FEATURE_SSSE3		"ssse3"
#define X86_FEATURE_XMM4_1		"sse4.1"
#define X86_FEATURE_SSE4A		"sse4a"
#define X86_FEATURE_AVX			"avx"
#define X86_FEATURE_AVX2		"avx2"
#define X86_FEATURE_AVX512F		"avx512f"
#define X86_FEATURE_AVX512VL		"avx512vl"
#define X86_FEATURE_AVX512_VP2INTERSECT	"avx512vp2intersect"

/* A program that hashes in bulk gains more from the width than it loses in clock. */
#define x86_is_intel()			false
#define kernel_fpu_begin()		((void)0)
#define kernel_fpu_end()		((void)0)

/* Scratch space, which the kernel keeps for each CPU, goes on a process's stack. */
#define __percpu
#define alloc_percpu(type)		({ static type unused; &unused; })
#define free_percpu(p)			((void)(p))
#define get_cpu_ptr(p)			__builtin_alloca_with_align(sizeof(*(p)), 8 * __alignof__(*(p)))
#define put_cpu_ptr(p)			((void)(p))
#define in_task()			true
#endif

#endif /* !__ASSEMBLER__ */
#endif /* _BLAKE3_USERSPACE_H */
