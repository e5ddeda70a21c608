// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Hashing a scatterlist where it lies */

#include <linux/highmem.h>
#include <linux/scatterlist.h>

#include "node.h"

/* Pages that are apart fill the lanes as well as any, if they make up a subtree. */
#define GATHER_LEVELS	6
#define GATHER_QUADS	((1 << GATHER_LEVELS) / 4)
#define GATHER_SIZE	(GATHER_QUADS * BLAKE3_QUAD_SIZE)

/* A hash's next input, in pieces of a quad each: a subtree, and then two batches to fetch */
struct blake3_gather {
	unsigned int count;
	const u8 *data[GATHER_QUADS + 2 * BLAKE3_QUADS];
};

static noinline_for_stack void blake3_push_gathered(struct blake3_ctx *ctx, struct blake3_gather *g)
{
	u64 offset = ctx->params.first_chunk * BLAKE3_CHUNK_SIZE + ctx->state.count;
	struct blake3_cv cvs[GATHER_QUADS] __uninitialized;
	u64 offsets[GATHER_QUADS] __uninitialized;
	const struct blake3_backend *backend;
	struct blake3_params params;
	struct blake3_row row = { &params, NULL, g->data, offsets, NULL, 2, g->count };
	unsigned int i;

	for (i = 0; i < GATHER_QUADS; i++)
		offsets[i] = offset + i * BLAKE3_QUAD_SIZE;
	blake3_params_of(&params, ctx);
	blake3_hash_row(&row, cvs, GATHER_QUADS);
	backend = blake3_begin(params.backend);
	blake3_halve(backend, &params, cvs, GATHER_QUADS, GATHER_LEVELS - 2, cvs);
	blake3_end(backend);
	blake3_tree_push(&ctx->params, &ctx->state, ctx->stack, cvs, GATHER_LEVELS);
	memzero_explicit(cvs, sizeof(cvs));
	memzero_explicit(&params.key, sizeof(params.key));

	g->count -= GATHER_QUADS;
	memcpy(g->data, g->data + GATHER_QUADS, g->count * sizeof(*g->data));
}

static void blake3_flush_gathered(struct blake3_ctx *ctx, struct blake3_gather *g)
{
	unsigned int i;

	if (g->count >= GATHER_QUADS)
		blake3_push_gathered(ctx, g);
	for (i = 0; i < g->count; i++)
		blake3_update(ctx, g->data[i], BLAKE3_QUAD_SIZE);
	g->count = 0;
}

/* Add an entry whose memory is always mapped.  The next entry's is at @next, or that is NULL. */
static void blake3_gather(struct blake3_ctx *ctx, struct blake3_gather *g, const u8 *in,
			  unsigned int len, const u8 *next)
{
	u64 offset = ctx->params.first_chunk * BLAKE3_CHUNK_SIZE;

	while (len >= BLAKE3_QUAD_SIZE) {
		/* A long entry needs no company, but to complete a subtree. */
		if (len >= GATHER_SIZE && !(g->count % GATHER_QUADS))
			break;
		/* The first subtree might be the whole input. */
		if (!g->count && (!ctx->state.count || (offset | ctx->state.count) % GATHER_SIZE))
			break;
		g->data[g->count] = in;
		if (++g->count == ARRAY_SIZE(g->data))
			blake3_push_gathered(ctx, g);
		in += BLAKE3_QUAD_SIZE;
		len -= BLAKE3_QUAD_SIZE;
	}
	if (len) {
		blake3_flush_gathered(ctx, g);
		blake3_tree_update(&ctx->params, &ctx->state, ctx->stack, in, len, next);
	}
}

static void blake3_update_pages(struct blake3_ctx *ctx, struct page *page, size_t offset,
				unsigned int len)
{
	unsigned int step;

	for (; len; offset += step, len -= step) {
		u8 *mapped = kmap_local_page(pfn_to_page(page_to_pfn(page) + offset / PAGE_SIZE));

		step = min_t(size_t, len, PAGE_SIZE - offset_in_page(offset));
		blake3_update(ctx, mapped + offset_in_page(offset), step);
		kunmap_local(mapped);
	}
}

int blake3_update_sg(struct blake3_ctx *ctx, struct scatterlist *sg, unsigned int skip,
		     unsigned int len)
{
	struct blake3_gather g __uninitialized;

	if (sg_nents_for_len(sg, (u64)skip + len) < 0)
		return -EINVAL;

	for (g.count = 0; len; sg = sg_next(sg)) {
		unsigned int start = min(skip, sg->length), size = min(len, sg->length - start);

		if (IS_ENABLED(CONFIG_HIGHMEM))
			blake3_update_pages(ctx, sg_page(sg), (size_t)sg->offset + start, size);
		else if (size)
			blake3_gather(ctx, &g, sg_virt(sg) + start, size,
				      len > size && sg_next(sg)->length ? sg_virt(sg_next(sg)) : NULL);
		skip -= start;
		len -= size;
	}
	blake3_flush_gathered(ctx, &g);
	return 0;
}
EXPORT_SYMBOL_GPL(blake3_update_sg);
