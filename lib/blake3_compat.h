/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Every difference between kernel versions, User-Mode Linux and userspace, so
 * that the other files read as mainline code.
 */
#ifndef _BLAKE3_COMPAT_H
#define _BLAKE3_COMPAT_H

#ifndef __KERNEL__
#include <blake3_userspace.h>
#elif defined(__ASSEMBLY__) || defined(__ASSEMBLER__)
#include <linux/linkage.h>
#else

#include <crypto/algapi.h>
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/build_bug.h>
#include <linux/cache.h>
#include <linux/errno.h>
#include <linux/export.h>
#include <linux/init.h>
#include <linux/linkage.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/moduleparam.h>
#include <linux/printk.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/types.h>
#include <linux/version.h>
#include <linux/workqueue.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#include <asm/unaligned.h>
#else
#include <linux/unaligned.h>
#endif

/* Built in, the library starts before its users.  In a module, the entry point starts it. */
#ifdef MODULE
#define library_initcall(start)
#else
#define library_initcall(start) subsys_initcall(start)
#endif

/* hex2bin() was in <linux/kernel.h>. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)
#include <linux/hex.h>
#endif

#ifndef __uninitialized
#if __has_attribute(__uninitialized__)
#define __uninitialized __attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 5, 0)
#define BLK_OPEN_READ FMODE_READ
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#define hrtimer_setup(timer, callback, clock, mode) \
	({ struct hrtimer *_t = timer; hrtimer_init(_t, clock, mode); _t->function = callback; })
#endif

/*
 * hmac() wants the core operations wherever struct shash_alg has them.  There,
 * its shash drivers also go by another name than its ahash ones.
 */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)
#define HMAC_SHASH_DRIVER "hmac"
#define SHASH_CORE_OPS(export, import)
#else
#define HMAC_SHASH_DRIVER "hmac-shash"
#define SHASH_CORE_OPS(export, import) .export_core = export, .import_core = import,
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 17, 0)
#define system_dfl_wq system_unbound_wq
#endif

/* The kernel's BLAKE2b drivers have done so since they came to wrap its library. */
#define BLAKE2B_TAKES_EMPTY_KEY (LINUX_VERSION_CODE >= KERNEL_VERSION(6, 19, 0))

#ifdef CONFIG_X86_64
#include <asm/cpufeature.h>
#include <asm/fpu/api.h>
#include <asm/simd.h>
#include <crypto/internal/simd.h>

#ifdef CONFIG_UML
/* It knows a CPU's features, but not its maker or model.  Only AMD has SSE4A. */
#define x86_is_intel() (!boot_cpu_has(X86_FEATURE_SSE4A))
/* The host has already hidden the features whose registers it does not save. */
#define cpu_has_xfeatures(mask, name) true

static inline unsigned int x86_family_6_model(void)
{
	u32 eax = 1, ebx, ecx, edx;

	asm("cpuid" : "+a" (eax), "=b" (ebx), "=c" (ecx), "=d" (edx));
	return (eax >> 8 & 0xf) == 6 ? (eax >> 12 & 0xf0) | (eax >> 4 & 0xf) : 0;
}
#else
#define x86_is_intel() (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL)
#define x86_family_6_model() (boot_cpu_data.x86 == 6 ? boot_cpu_data.x86_model : 0)
#endif
#endif /* CONFIG_X86_64 */

#if defined(CONFIG_ARM64) && !defined(CONFIG_CPU_BIG_ENDIAN)
#define BLAKE3_NEON 1
#include <asm/cpufeature.h>
#include <asm/cputype.h>
#include <asm/neon.h>
#include <asm/simd.h>
#include <crypto/internal/simd.h>

#ifndef scoped_ksimd
#define scoped_ksimd() \
	for (bool _open = (kernel_neon_begin(), true); _open; kernel_neon_end(), _open = false)
#endif
#endif

#endif /* C in the kernel */
#endif /* _BLAKE3_COMPAT_H */
