// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The arm64 back end
 *
 * On newer kernels a NEON section keeps 528 bytes in its opener's frame, so it
 * can't span calls as an x86 one does.  Each call to the assembly has a section
 * of its own: at most 8 KiB of input, or 16 KiB of extended output.
 */

#include <blake3_backend.h>

asmlinkage void blake3_x4_neon(const struct blake3_lane *lanes, unsigned int count,
			       unsigned int blocks);
asmlinkage void blake3_expand_x4_neon(const struct blake3_lane *root, u8 *out,
				      unsigned int groups);

asmlinkage void blake3_quads_x8_neon(const struct blake3_quad *quads, const struct blake3_cv *key,
				     unsigned int flags, struct blake3_cv *out);

static const struct blake3_backend blake3_neon = { "neon", 1, 4 };
static const struct blake3_backend blake3_neon_wide = { "neon", 1, 4, true };

static int wide = -1;
module_param(wide, bint, 0444);
MODULE_PARM_DESC(wide, "Hash bulk input in eight lanes (default: on cores with four NEON pipes)");

static bool __init blake3_has_four_pipes(void)
{
	/* By the implementer and the part */
	switch (read_cpuid_id() >> 4 & 0xff00fff) {
	case 0x4100d40:		/* Neoverse V1 */
	case 0x4100d4f:		/* Neoverse V2 */
	case 0x6100000 ... 0x6100fff:	/* Apple's */
		return true;
	}
	return false;
}

unsigned int __init blake3_get_backends(const struct blake3_backend *list[BLAKE3_MAX_BACKENDS])
{
	if (wide < 0)
		wide = blake3_has_four_pipes();
	list[0] = &blake3_generic_backend;
	list[1] = wide ? &blake3_neon_wide : &blake3_neon;
	return cpu_have_named_feature(ASIMD) ? 2 : 1;
}

const struct blake3_backend *blake3_for_one_lane(const struct blake3_backend *backend)
{
	return &blake3_generic_backend;
}

const struct blake3_backend *blake3_begin(const struct blake3_backend *backend)
{
	return crypto_simd_usable() ? backend : &blake3_generic_backend;
}

void blake3_end(const struct blake3_backend *backend)
{
}

static noinline_for_stack void blake3_compress_neon(const struct blake3_lane *lanes,
						    unsigned int count, unsigned int blocks)
{
	scoped_ksimd()
		blake3_x4_neon(lanes, count, blocks);
}

void blake3_compress(const struct blake3_backend *backend, const struct blake3_lane *lanes,
		     unsigned int count, unsigned int blocks, struct blake3_ahead *ahead)
{
	if (count == 1)
		blake3_compress_generic(lanes, blocks);
	else
		blake3_compress_neon(lanes, count, blocks);
}

noinline_for_stack void blake3_compress_quads(const struct blake3_backend *backend,
					      const struct blake3_quad quads[BLAKE3_QUADS],
					      const struct blake3_cv *key, unsigned int flags,
					      struct blake3_cv *out, struct blake3_ahead *ahead)
{
	unsigned int i;

	for (i = 0; i < BLAKE3_QUADS; i += 2) {
		scoped_ksimd()
			blake3_quads_x8_neon(quads + i, key, flags, out + 4 * i);
	}
}

static noinline_for_stack void blake3_expand_neon(const struct blake3_lane *root, u8 *out,
						  unsigned int groups)
{
	scoped_ksimd()
		blake3_expand_x4_neon(root, out, groups);
}

unsigned int blake3_expand(const struct blake3_backend *backend, const struct blake3_lane *root,
			   u8 *out, unsigned int blocks)
{
	if (min(blocks, backend->lanes) < 4) {
		blake3_expand_generic(root, out, blocks);
		return blocks;
	}
	blake3_expand_neon(root, out, blocks / 4);
	return blocks & ~3;
}
