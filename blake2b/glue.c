// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The choice between AVX2 and scalar code, and the FPU sections */

#include "compress.h"

static_assert(offsetof(struct blake2b_chain, count) == 8 * BLAKE2B_COUNT);
static_assert(offsetof(struct blake2b_chain, last_block) == 8 * BLAKE2B_LAST_BLOCK);
static_assert(offsetof(struct blake2b_chain, last_node) == 8 * BLAKE2B_LAST_NODE);
static_assert(sizeof(struct blake2b_chain_x4) == 4 * sizeof(struct blake2b_chain));

static void blake2b_x4_scalar(struct blake2b_chain_x4 *chains, const u8 *const in[4],
			      size_t blocks, size_t stride)
{
	struct blake2b_chain chain;
	unsigned int lane;

	for (lane = 0; lane < 4; lane++) {
		blake2b_get_lane(&chain, chains, lane);
		blake2b_compress_scalar(&chain, in[lane], blocks, stride);
		blake2b_set_lane(chains, lane, &chain);
	}
	memzero_explicit(&chain, sizeof(chain));
}

#ifdef CONFIG_X86_64

/* An FPU section has this many blocks in each lane: 4 KiB. */
#define SECTION_BLOCKS	32

asmlinkage void blake2b_x1_avx2(struct blake2b_chain *chain, const u8 *in, size_t blocks,
				size_t stride);
asmlinkage void blake2b_x4_avx2(struct blake2b_chain_x4 *chains, const u8 *const in[4],
				size_t blocks, size_t stride);

static bool has_avx2 __ro_after_init;
static bool one_message_on_avx2 __ro_after_init;

bool __init blake2b_detect_avx2(void)
{
	has_avx2 = boot_cpu_has(X86_FEATURE_AVX) && boot_cpu_has(X86_FEATURE_AVX2) &&
		   cpu_has_xfeatures(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM, NULL);
	/* From Zen 5, a vector operation takes two cycles, and one chain of them loses to C. */
	one_message_on_avx2 = has_avx2 && boot_cpu_family() < 0x1a;
	return has_avx2;
}

void __init blake2b_force_avx2(void)
{
	one_message_on_avx2 = has_avx2;
}

void blake2b_compress_x1(struct blake2b_chain *chain, const u8 *in, size_t blocks, size_t stride)
{
	size_t step;

	if (!one_message_on_avx2 || !crypto_simd_usable()) {
		blake2b_compress_scalar(chain, in, blocks, stride);
		return;
	}
	for (; blocks; blocks -= step, in += step * stride) {
		step = min_t(size_t, blocks, SECTION_BLOCKS);
		kernel_fpu_begin();
		blake2b_x1_avx2(chain, in, step, stride);
		kernel_fpu_end();
	}
}

void blake2b_compress_x4(struct blake2b_chain_x4 *chains, const u8 *const in[4], size_t blocks,
			 size_t stride)
{
	size_t step, at;

	if (!has_avx2 || !crypto_simd_usable()) {
		blake2b_x4_scalar(chains, in, blocks, stride);
		return;
	}
	for (at = 0; blocks; blocks -= step, at += step * stride) {
		const u8 *const here[] = { in[0] + at, in[1] + at, in[2] + at, in[3] + at };

		step = min_t(size_t, blocks, SECTION_BLOCKS);
		kernel_fpu_begin();
		blake2b_x4_avx2(chains, here, step, stride);
		kernel_fpu_end();
	}
}

#else /* Only blake3ctl builds this for other CPUs. */

bool blake2b_detect_avx2(void)
{
	return false;
}

void blake2b_force_avx2(void)
{
}

void blake2b_compress_x1(struct blake2b_chain *chain, const u8 *in, size_t blocks, size_t stride)
{
	blake2b_compress_scalar(chain, in, blocks, stride);
}

void blake2b_compress_x4(struct blake2b_chain_x4 *chains, const u8 *const in[4], size_t blocks,
			 size_t stride)
{
	blake2b_x4_scalar(chains, in, blocks, stride);
}

#endif
