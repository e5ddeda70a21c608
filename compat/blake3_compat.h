/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The differences between kernel versions, User-Mode Linux and userspace, so that
 * the other files read as mainline code.  NO_name means that the kernel lacks it,
 * and OLD_name that it has fewer arguments: probe.sh finds out.  What only one
 * client needs is in the other headers here.
 */
#ifndef _BLAKE3_COMPAT_H
#define _BLAKE3_COMPAT_H

#ifndef __KERNEL__
#include <blake3_userspace.h>
#elif defined(__ASSEMBLY__) || defined(__ASSEMBLER__)
#include <linux/linkage.h>

/* It came with the mitigations that need it. */
#if defined(CONFIG_X86_64) && !defined(RET)
#define RET ret
#endif
#else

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
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/prefetch.h>
#include <linux/printk.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/types.h>
#include <linux/workqueue.h>
/* On some kernels it has no guard, so no other file may include it. */
#include <asm/simd.h>

/* For crypto_memneq() */
#ifdef NO_crypto_utils_h
#include <crypto/algapi.h>
#else
#include <crypto/utils.h>
#endif

#ifdef NO_linux_unaligned_h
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
#ifndef NO_linux_hex_h
#include <linux/hex.h>
#endif

#ifndef __uninitialized
#if __has_attribute(__uninitialized__)
#define __uninitialized __attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#endif

#ifdef NO_kmap_local_page
#include <linux/highmem.h>

#ifdef CONFIG_HIGHMEM
/* This keeps preemption off, and its slots are as few. */
#define CONFIG_KMAP_LOCAL 1
#define kmap_local_page(page) kmap_atomic(page)
#define kunmap_local(address) kunmap_atomic((void *)(address))
#else
#define kmap_local_page(page) page_address(page)
#define kunmap_local(address) ((void)(address))
#endif
#endif

#ifdef NO_rb_add
#include <linux/rbtree.h>

static inline void rb_add(struct rb_node *node, struct rb_root *tree,
			  bool (*less)(struct rb_node *, const struct rb_node *))
{
	struct rb_node **place, *above = NULL;

	for (place = &tree->rb_node; *place;) {
		above = *place;
		place = less(node, above) ? &above->rb_left : &above->rb_right;
	}
	rb_link_node(node, above, place);
	rb_insert_color(node, tree);
}
#endif

#ifdef NO_rb_find
#include <linux/rbtree.h>

static inline struct rb_node *rb_find(const void *key, const struct rb_root *tree,
				      int (*compare)(const void *, const struct rb_node *))
{
	struct rb_node *at = tree->rb_node;
	int order;

	while (at && (order = compare(key, at)) != 0)
		at = order < 0 ? at->rb_left : at->rb_right;
	return at;
}
#endif

/* A module can then name a cgroup only for a task.  The user's quota still bounds the rest. */
#if defined(NO_int_active_memcg) && defined(CONFIG_MEMCG)
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>

static inline struct mem_cgroup *set_task_memcg(struct mem_cgroup *memcg)
{
	if (!in_interrupt())
		swap(current->active_memcg, memcg);
	return memcg;
}

#define set_active_memcg set_task_memcg
#endif

#ifdef NO_hrtimer_setup
#define hrtimer_setup(timer, callback, clock, mode) \
	({ struct hrtimer *_t = timer; hrtimer_init(_t, clock, mode); _t->function = callback; })
#endif

/*
 * hmac() wants the core operations wherever struct shash_alg has them.  There,
 * its shash drivers also go by another name than its ahash ones.
 */
#ifdef NO_export_core
#define HMAC_SHASH_DRIVER "hmac"
#define SHASH_CORE_OPS(export, import)
#else
#define HMAC_SHASH_DRIVER "hmac-shash"
#define SHASH_CORE_OPS(export, import) .export_core = export, .import_core = import,
#endif

#ifdef NO_system_dfl_wq
#define system_dfl_wq system_unbound_wq
#endif

/* The kernel's BLAKE2b drivers have done so since they came to wrap its library. */
#define BLAKE2B_TAKES_EMPTY_KEY (!__is_defined(NO_blake2b_ctx))

#ifdef CONFIG_X86_64
#include <asm/cpufeature.h>
#include <asm/fpu/api.h>
#include <crypto/internal/simd.h>

/* The kernel keeps all of that word of CPUID, with a name for the bit or without. */
#ifndef X86_FEATURE_AVX_VNNI
#define X86_FEATURE_AVX_VNNI (X86_FEATURE_AVX512_BF16 - 1)
#endif

#ifdef CONFIG_UML
/* It knows a CPU's features, but not its maker or model.  Only AMD has SSE4A. */
#define x86_is_intel() (!boot_cpu_has(X86_FEATURE_SSE4A))
/* The host has already hidden the features whose registers it does not save. */
#define cpu_has_xfeatures(mask, name) true

#include <blake3_cpuid.h>
#else
#define x86_is_intel() (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL)
#define boot_cpu_family() boot_cpu_data.x86
#define boot_cpu_model() boot_cpu_data.x86_model
#endif
#endif /* CONFIG_X86_64 */

#if defined(CONFIG_ARM64) && !defined(CONFIG_CPU_BIG_ENDIAN)
#define BLAKE3_NEON 1
#include <asm/cpufeature.h>
#include <asm/cputype.h>
#include <asm/neon.h>
#include <crypto/internal/simd.h>

#ifndef scoped_ksimd
#define scoped_ksimd() \
	for (bool _open = (kernel_neon_begin(), true); _open; kernel_neon_end(), _open = false)
#endif
#endif

#endif /* C in the kernel */
#endif /* _BLAKE3_COMPAT_H */
