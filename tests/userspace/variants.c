// SPDX-License-Identifier: GPL-2.0-only
/* The glue, with its choices in a test's hands and its callers held to their contract */

#include "harness.h"

__thread u32 simd_refusals;

/* So the library does not start, and its self-test does not hide a fault from the tests. */
const struct blake3_backend *blake3_library_backend = &blake3_generic_backend;

const struct variant variants[] = {
	{ "generic", 0 },
#ifdef CONFIG_X86_64
	{ "sse41", 1 },
	{ "avx2", 2 },
	{ "avx512", 3, .zmm = true },
	{ "avx512, zmm=0", 3, .ymm_x4 = true },
	{ "avx512 as on Zen 4", 3, .zmm = true, .ymm_x4 = true },
	{ "avx512 as on Zen 5", 3, .zmm = true, .scalar_x1 = true, .wide = true },
#elif defined(BLAKE3_NEON)
	{ "neon", 1 },
	{ "neon, wide=1", 1, .wide = true },
#endif
};

const unsigned int variant_count = countof(variants);

static inline bool simd_usable(void)
{
	simd_refusals = ror32(simd_refusals, 1);
	return !(simd_refusals & 1);
}

#undef crypto_simd_usable
#define crypto_simd_usable	simd_usable

#ifdef BLAKE3_NEON
#include "blake3_neon_glue.c"
#endif

#ifdef CONFIG_X86_64

static __thread bool in_section;
static __thread unsigned int section_bytes;

static void set_section(bool open)
{
	assert(in_section != open);
	in_section = open;
	section_bytes = 0;
}

#undef kernel_fpu_begin
#undef kernel_fpu_end
#define kernel_fpu_begin()	set_section(true)
#define kernel_fpu_end()	set_section(false)
#define blake3_compress		glue_compress
#define blake3_compress_quads	glue_compress_quads
#define blake3_compress_double	glue_compress_double
#define blake3_expand		glue_expand
#include "blake3_avx2_glue.c"
#undef blake3_compress
#undef blake3_compress_quads
#undef blake3_compress_double
#undef blake3_expand

/* ASan can't see into assembly, so read in C the ends of what that will touch. */
static void touch(const void *p, size_t len)
{
	asm volatile("" : : "r" (((const u8 *)p)[0]), "r" (((const u8 *)p)[len - 1]));
}

void blake3_compress(const struct blake3_backend *backend, const struct blake3_lane *lanes,
		     unsigned int count, unsigned int blocks, struct blake3_ahead *ahead)
{
	unsigned int i;

	assert(count && count <= backend->lanes && blocks);
	assert(in_section == (backend->id != GENERIC));
	for (i = 0; i < count; i++) {
		touch(lanes[i].in, blocks * BLAKE3_BLOCK_SIZE);
		touch(lanes[i].cv, sizeof(*lanes[i].cv));
		touch(lanes[i].out, sizeof(*lanes[i].out));
		if (in_section && !(lanes[i].flags & BLAKE3_PARENT))
			section_bytes += blocks * BLAKE3_BLOCK_SIZE;
	}
	assert(section_bytes <= 32 * 1024);
	glue_compress(backend, lanes, count, blocks, ahead);
}

void blake3_compress_quads(const struct blake3_backend *backend,
			   const struct blake3_quad quads[BLAKE3_QUADS],
			   const struct blake3_cv *key, unsigned int flags, struct blake3_cv *out,
			   struct blake3_ahead *ahead)
{
	unsigned int i;

	assert(in_section && backend->has_quads);
	for (i = 0; i < BLAKE3_QUADS; i++) {
		assert(flags & BLAKE3_PARENT ? !quads[i].counter : quads[i].counter % 4 == 0);
		touch(quads[i].in, flags & BLAKE3_PARENT ? 4 * BLAKE3_BLOCK_SIZE : BLAKE3_QUAD_SIZE);
	}
	touch(out, BLAKE3_MAX_LANES * sizeof(*out));
	section_bytes += flags & BLAKE3_PARENT ? 0 : BLAKE3_BATCH_SIZE;
	assert(section_bytes <= 32 * 1024);
	glue_compress_quads(backend, quads, key, flags, out, ahead);
}

void blake3_compress_double(const struct blake3_quad quads[2 * BLAKE3_QUADS],
			    const struct blake3_cv *key, unsigned int flags, struct blake3_cv *out,
			    struct blake3_ahead *ahead)
{
	unsigned int i;

	assert(in_section && !section_bytes && !(flags & BLAKE3_PARENT));
	for (i = 0; i < 2 * BLAKE3_QUADS; i++) {
		assert(quads[i].counter % 4 == 0);
		touch(quads[i].in, BLAKE3_QUAD_SIZE);
	}
	touch(out, BLAKE3_MAX_LANES * sizeof(*out));
	if (ahead)
		touch(ahead, 2 * sizeof(*ahead));
	section_bytes = BLAKE3_DOUBLE_SIZE;
	glue_compress_double(quads, key, flags, out, ahead);
}

unsigned int blake3_expand(const struct blake3_backend *backend, const struct blake3_lane *root,
			   u8 *out, unsigned int blocks)
{
	assert(blocks && blocks - 1 <= ~(u32)root->counter);
	assert(in_section == (backend->id != GENERIC));
	touch(out, blocks * BLAKE3_BLOCK_SIZE);
	blocks = glue_expand(backend, root, out, blocks);
	section_bytes += in_section ? blocks * BLAKE3_BLOCK_SIZE : 0;
	assert(section_bytes <= 32 * 1024);
	return blocks;
}

#endif /* CONFIG_X86_64 */

const struct blake3_backend *use_variant(const struct variant *variant)
{
	const struct blake3_backend *list[BLAKE3_MAX_BACKENDS];

#ifdef CONFIG_X86_64
	assert(!in_section);
	zmm = variant->zmm;
	blake3_rooms = NULL;
#endif
#if defined(CONFIG_X86_64) || defined(BLAKE3_NEON)
	wide = variant->wide;
#endif
	if (variant->index >= blake3_get_backends(list))
		return NULL;
#ifdef CONFIG_X86_64
	scalar_x1 = variant->scalar_x1;
	ymm_x4 = variant->ymm_x4;
#endif
	return list[variant->index];
}
