// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts FPU sections, in a second blake3.ko that is linked from the same
 * objects with the calls to the back end wrapped; see count.mk.  It expects one
 * hash at a time.
 */

#include <blake3_backend.h>

static unsigned long sections, largest, covered;
module_param(sections, ulong, 0600);
MODULE_PARM_DESC(sections, "The number of FPU sections");
module_param(largest, ulong, 0600);
MODULE_PARM_DESC(largest, "The most bytes of input, padding included, that one compressed");

typeof(blake3_compress_quads) __real_blake3_compress_quads, __wrap_blake3_compress_quads;

/* On arm64 this has two sections of its own. */
void __wrap_blake3_compress_quads(const struct blake3_backend *backend,
				  const struct blake3_quad quads[BLAKE3_QUADS],
				  const struct blake3_cv *key, unsigned int flags,
				  struct blake3_cv *out, struct blake3_ahead *ahead)
{
	unsigned long bytes = flags & BLAKE3_PARENT ? 0 : BLAKE3_QUADS * BLAKE3_QUAD_SIZE;

	sections += IS_ENABLED(CONFIG_ARM64) ? 2 : 0;
	covered = IS_ENABLED(CONFIG_ARM64) ? bytes / 2 : covered + bytes;
	largest = max(largest, covered);
	__real_blake3_compress_quads(backend, quads, key, flags, out, ahead);
}

#ifdef BLAKE3_NEON

/* Here a section is one call to the assembly. */
typedef void compress_t(const struct blake3_lane *lanes, unsigned int count, unsigned int blocks);
typedef void expand_t(const struct blake3_lane *root, u8 *out, unsigned int groups);
compress_t __real_blake3_x4_neon, __wrap_blake3_x4_neon;
expand_t __real_blake3_expand_x4_neon, __wrap_blake3_expand_x4_neon;

void __wrap_blake3_x4_neon(const struct blake3_lane *lanes, unsigned int count, unsigned int blocks)
{
	sections++;
	covered = count * blocks * BLAKE3_BLOCK_SIZE;
	largest = max(largest, covered);
	__real_blake3_x4_neon(lanes, count, blocks);
}

void __wrap_blake3_expand_x4_neon(const struct blake3_lane *root, u8 *out, unsigned int groups)
{
	sections++;
	__real_blake3_expand_x4_neon(root, out, groups);
}

#else

typeof(blake3_begin) __real_blake3_begin, __wrap_blake3_begin;
typeof(blake3_compress_double) __real_blake3_compress_double, __wrap_blake3_compress_double;
typeof(blake3_compress) __real_blake3_compress, __wrap_blake3_compress;

const struct blake3_backend *__wrap_blake3_begin(const struct blake3_backend *backend)
{
	backend = __real_blake3_begin(backend);
	sections += backend != &blake3_generic_backend;
	covered = 0;
	return backend;
}

void __wrap_blake3_compress_double(const struct blake3_quad quads[2 * BLAKE3_QUADS],
				   const struct blake3_cv *key, unsigned int flags,
				   struct blake3_cv *out, struct blake3_ahead *ahead)
{
	covered += 2 * BLAKE3_QUADS * BLAKE3_QUAD_SIZE;
	largest = max(largest, covered);
	__real_blake3_compress_double(quads, key, flags, out, ahead);
}

void __wrap_blake3_compress(const struct blake3_backend *backend, const struct blake3_lane *lanes,
			    unsigned int count, unsigned int blocks,
			    struct blake3_ahead *ahead)
{
	unsigned int i;

	for (i = 0; i < count; i++)
		if (!(lanes[i].flags & BLAKE3_PARENT))
			covered += blocks * BLAKE3_BLOCK_SIZE;
	if (backend != &blake3_generic_backend)
		largest = max(largest, covered);
	__real_blake3_compress(backend, lanes, count, blocks, ahead);
}

#endif
