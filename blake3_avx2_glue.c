// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The x86-64 back ends: CPU detection, FPU sections and the choice of a form */

#include <blake3_backend.h>

/* The form blake3_xN_* takes more than N / 2 lanes, and at most N. */
typedef void blake3_form_t(const struct blake3_lane *lanes, unsigned int count,
			   unsigned int blocks, struct blake3_ahead *ahead);

asmlinkage blake3_form_t blake3_x1_sse41, blake3_x2_sse41, blake3_x4_sse41;
asmlinkage blake3_form_t blake3_x1_avx2, blake3_x2_avx2, blake3_x4_avx2, blake3_x8_avx2;
asmlinkage blake3_form_t blake3_x1_avx512, blake3_x2_avx512, blake3_x4_avx512_ymm,
			 blake3_x4_avx512, blake3_x8_avx512, blake3_x16_avx512;

/* The form blake3_quads_xN_* takes N / 4 quads. */
typedef void blake3_quads_t(const struct blake3_quad *quads, const struct blake3_cv *key,
			    unsigned int flags, struct blake3_cv *out, struct blake3_ahead *ahead);

asmlinkage blake3_quads_t blake3_quads_x4_sse41, blake3_quads_x8_avx2,
			  blake3_quads_x8_avx512, blake3_quads_x16_avx512;

/* The message words of two states, for which the stack's bound leaves no room */
struct blake3_room {
	u8 words[2 * BLAKE3_MAX_LANES][BLAKE3_BLOCK_SIZE];
} __aligned(64);

asmlinkage void blake3_double_x32_avx512(const struct blake3_quad *quads,
					 const struct blake3_cv *key, unsigned int flags,
					 struct blake3_cv *out, struct blake3_ahead *ahead,
					 struct blake3_room *room);

/* The form blake3_expand_xN_* writes @groups times N blocks. */
typedef void blake3_expand_t(const struct blake3_lane *root, u8 *out, unsigned int groups);

asmlinkage blake3_expand_t blake3_expand_x4_sse41, blake3_expand_x8_avx2,
			   blake3_expand_x8_avx512, blake3_expand_x16_avx512;

enum { GENERIC, SSE41, AVX2, AVX512 };

static const struct blake3_backend blake3_sse41 = { "sse41", SSE41, 4, true };
static const struct blake3_backend blake3_avx2 = { "avx2", AVX2, 8, true };
static const struct blake3_backend blake3_avx512_ymm = { "avx512", AVX512, 8, true };
static const struct blake3_backend blake3_avx512_zmm = { "avx512", AVX512, 16, true };

static int zmm = -1;
module_param(zmm, bint, 0444);
MODULE_PARM_DESC(zmm, "Use 512-bit registers (default: unless they lower this CPU's clock)");

static int wide = -1;
module_param(wide, bint, 0444);
MODULE_PARM_DESC(wide, "Hash 32 chunks at once in 512-bit registers (default: where it is faster)");

/* Only with wide=1 */
static struct blake3_room __percpu *blake3_rooms __ro_after_init;

/* Zen 5 takes two cycles for any vector operation, so one lane is faster in scalar code. */
static bool scalar_x1 __ro_after_init;
/* Zen 4 runs a 512-bit operation in two halves, which lengthens the rows' chain. */
static bool ymm_x4 __ro_after_init;

/*
 * The kernel keeps to 256 bits on these, as 512 may lower the clock for other code.
 * It lists Ice Lake servers too, but there our light instructions were measured to
 * cost other code nothing, and 256 bits to cost us a third.
 */
static bool __init blake3_prefers_ymm(void)
{
	unsigned int model = x86_is_intel() && boot_cpu_family() == 6 ? boot_cpu_model() : 0;

	switch (model) {
	case 0x55:				/* Skylake-X */
	case 0x7d: case 0x7e: case 0x9d:	/* Ice Lake, but for servers */
	case 0x8c: case 0x8d:			/* Tiger Lake */
		return true;
	}
	return false;
}

/*
 * Zen 5 starts four vector operations a cycle, which one state can't supply.  Only
 * its servers are known to gain: its mobile models run 512 bits in two halves.
 */
static bool __init blake3_prefers_wide(void)
{
	return boot_cpu_family() == 0x1a && boot_cpu_model() < 0x10;
}

unsigned int __init blake3_get_backends(const struct blake3_backend *list[BLAKE3_MAX_BACKENDS])
{
	unsigned int count = 0;

	list[count++] = &blake3_generic_backend;

	if (!boot_cpu_has(X86_FEATURE_SSSE3) || !boot_cpu_has(X86_FEATURE_XMM4_1))
		return count;
	list[count++] = &blake3_sse41;

	if (!boot_cpu_has(X86_FEATURE_AVX) || !boot_cpu_has(X86_FEATURE_AVX2) ||
	    !cpu_has_xfeatures(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM, NULL))
		return count;
	list[count++] = &blake3_avx2;

	if (!boot_cpu_has(X86_FEATURE_AVX512F) || !boot_cpu_has(X86_FEATURE_AVX512VL) ||
	    !cpu_has_xfeatures(XFEATURE_MASK_AVX512, NULL))
		return count;
	if (zmm < 0)
		zmm = !blake3_prefers_ymm();
	/* Only AMD has SSE4A. */
	scalar_x1 = boot_cpu_has(X86_FEATURE_SSE4A) &&
		    boot_cpu_has(X86_FEATURE_AVX512_VP2INTERSECT);
	ymm_x4 = !zmm || (boot_cpu_has(X86_FEATURE_SSE4A) && !scalar_x1);
	if (wide < 0)
		wide = blake3_prefers_wide();
	if (wide && zmm)
		blake3_rooms = alloc_percpu(struct blake3_room);
	wide = !!blake3_rooms;
	list[count++] = zmm ? &blake3_avx512_zmm : &blake3_avx512_ymm;
	return count;
}

void blake3_put_backends(void)
{
	free_percpu(blake3_rooms);
}

const struct blake3_backend *blake3_for_one_lane(const struct blake3_backend *backend)
{
	return scalar_x1 ? &blake3_generic_backend : backend;
}

const struct blake3_backend *blake3_begin(const struct blake3_backend *backend)
{
	if (backend->id == GENERIC || !crypto_simd_usable())
		return &blake3_generic_backend;
	kernel_fpu_begin();
	return backend;
}

void blake3_end(const struct blake3_backend *backend)
{
	if (backend->id != GENERIC)
		kernel_fpu_end();
}

/* The calls are direct because a retpoline costs a fifth of a compression. */
void blake3_compress(const struct blake3_backend *backend, const struct blake3_lane *lanes,
		     unsigned int count, unsigned int blocks, struct blake3_ahead *ahead)
{
	if (backend->id == GENERIC || (count == 1 && scalar_x1)) {
		blake3_compress_generic(lanes, blocks);
	} else if (backend->id == AVX512) {
		if (count == 1)
			blake3_x1_avx512(lanes, count, blocks, ahead);
		else if (count == 2)
			blake3_x2_avx512(lanes, count, blocks, ahead);
		else if (count <= 4 && ymm_x4)
			blake3_x4_avx512_ymm(lanes, count, blocks, ahead);
		else if (count <= 4)
			blake3_x4_avx512(lanes, count, blocks, ahead);
		else if (count <= 8)
			blake3_x8_avx512(lanes, count, blocks, ahead);
		else
			blake3_x16_avx512(lanes, count, blocks, ahead);
	} else if (backend->id == AVX2) {
		if (count == 1)
			blake3_x1_avx2(lanes, count, blocks, ahead);
		else if (count == 2)
			blake3_x2_avx2(lanes, count, blocks, ahead);
		else if (count <= 4)
			blake3_x4_avx2(lanes, count, blocks, ahead);
		else
			blake3_x8_avx2(lanes, count, blocks, ahead);
	} else {
		if (count == 1)
			blake3_x1_sse41(lanes, count, blocks, ahead);
		else if (count == 2)
			blake3_x2_sse41(lanes, count, blocks, ahead);
		else
			blake3_x4_sse41(lanes, count, blocks, ahead);
	}
}

void blake3_compress_quads(const struct blake3_backend *backend,
			   const struct blake3_quad quads[BLAKE3_QUADS],
			   const struct blake3_cv *key, unsigned int flags, struct blake3_cv *out,
			   struct blake3_ahead *ahead)
{
	unsigned int lane;

	for (lane = 0; lane < BLAKE3_MAX_LANES; lane += backend->lanes) {
		if (backend->lanes == 16)
			blake3_quads_x16_avx512(quads, key, flags, out, ahead);
		else if (backend->id == AVX512)
			blake3_quads_x8_avx512(quads + lane / 4, key, flags, out + lane, ahead);
		else if (backend->id == AVX2)
			blake3_quads_x8_avx2(quads + lane / 4, key, flags, out + lane, ahead);
		else
			blake3_quads_x4_sse41(quads + lane / 4, key, flags, out + lane, ahead);
	}
}

/* An interrupt might find its CPU's room in use. */
bool blake3_has_doubles(const struct blake3_backend *backend)
{
	return wide && backend == &blake3_avx512_zmm && in_task();
}

void blake3_compress_double(const struct blake3_quad quads[2 * BLAKE3_QUADS],
			    const struct blake3_cv *key, unsigned int flags, struct blake3_cv *out,
			    struct blake3_ahead *ahead)
{
	blake3_double_x32_avx512(quads, key, flags, out, ahead, get_cpu_ptr(blake3_rooms));
	put_cpu_ptr(blake3_rooms);
}

unsigned int blake3_expand(const struct blake3_backend *backend, const struct blake3_lane *root,
			   u8 *out, unsigned int blocks)
{
	unsigned int lanes = min(blocks, backend->lanes);

	if (lanes == 16) {
		blake3_expand_x16_avx512(root, out, blocks / 16);
		return blocks & ~15;
	}
	if (lanes >= 8) {
		if (backend->id == AVX512)
			blake3_expand_x8_avx512(root, out, blocks / 8);
		else
			blake3_expand_x8_avx2(root, out, blocks / 8);
		return blocks & ~7;
	}
	if (lanes >= 4) {
		blake3_expand_x4_sse41(root, out, blocks / 4);
		return blocks & ~3;
	}
	blake3_expand_generic(root, out, blocks);
	return blocks;
}
