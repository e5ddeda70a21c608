// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Hashing a scatterlist where it lies */

#include <crypto/blake3.h>
#include <linux/export.h>
#include <linux/highmem.h>
#include <linux/scatterlist.h>

static void blake3_update_pages(struct blake3_ctx *ctx, struct page *page, size_t offset,
				unsigned int len)
{
	unsigned int step;

	for (; len; offset += step, len -= step) {
		u8 *mapped = kmap_local_page(pfn_to_page(page_to_pfn(page) + offset / PAGE_SIZE));

		/* Where all memory is mapped, an entry goes in whole and can fill every lane. */
		step = IS_ENABLED(CONFIG_HIGHMEM) ?
		       min_t(size_t, len, PAGE_SIZE - offset_in_page(offset)) : len;
		blake3_update(ctx, mapped + offset_in_page(offset), step);
		kunmap_local(mapped);
	}
}

int blake3_update_sg(struct blake3_ctx *ctx, struct scatterlist *sg, unsigned int skip,
		     unsigned int len)
{
	if (sg_nents_for_len(sg, (u64)skip + len) < 0)
		return -EINVAL;

	for (; len; sg = sg_next(sg)) {
		unsigned int start = min(skip, sg->length), size = min(len, sg->length - start);

		blake3_update_pages(ctx, sg_page(sg), (size_t)sg->offset + start, size);
		skip -= start;
		len -= size;
	}
	return 0;
}
EXPORT_SYMBOL_GPL(blake3_update_sg);
