/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An x86 CPU's family and model, for User-Mode Linux and for a process, which are not told them */
#ifndef _BLAKE3_CPUID_H
#define _BLAKE3_CPUID_H

static inline u32 blake3_cpu_signature(void)
{
	u32 eax = 1, ebx, ecx, edx;

	asm("cpuid" : "+a" (eax), "=b" (ebx), "=c" (ecx), "=d" (edx));
	return eax;
}

#define boot_cpu_family() \
	((blake3_cpu_signature() >> 8 & 0xf) + (blake3_cpu_signature() >> 20 & 0xff))
#define boot_cpu_model() \
	((blake3_cpu_signature() >> 4 & 0xf) | (blake3_cpu_signature() >> 12 & 0xf0))

#endif /* _BLAKE3_CPUID_H */
