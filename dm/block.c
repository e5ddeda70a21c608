// SPDX-License-Identifier: GPL-2.0-only
/* Reading a block, and hashing it alone or in a batch */

#include <linux/highmem.h>

#include "image.h"

static void image_unmap(const struct blake3_range *range)
{
	if (range->rest)
		kunmap_local(range->rest);
	kunmap_local(range->data);
}

/* Hash the oldest blocks of a batch.  If a block fails, mark its read as suspect. */
static void image_batch_hash(struct image_batch *batch)
{
	unsigned int count = min(batch->count, BATCH_BLOCKS), left = batch->count - count, i;
	unsigned int wrong = blake3_stored_check_batch(batch->ranges, batch->cvs, count, left);

	for (i = 0; i < count; i++) {
		image_unmap(&batch->ranges[i]);
		if (wrong & BIT(i))
			WRITE_ONCE(batch->reads[i]->suspect, true);
	}
	for (i = 0; i < left; i++) {
		batch->reads[i] = batch->reads[count + i];
		batch->ranges[i] = batch->ranges[count + i];
		batch->cvs[i] = batch->cvs[count + i];
	}
	batch->count = left;
}

void image_batch_flush(struct image_batch *batch)
{
	while (batch->count)
		image_batch_hash(batch);
}

/* How many bytes of the block at @iter the reader wants */
static unsigned int image_part_len(const struct bvec_iter *iter)
{
	unsigned int skipped = (iter->bi_sector & (IMAGE_BLOCK_SECTORS - 1)) << SECTOR_SHIFT;

	return min(iter->bi_size, IMAGE_BLOCK_SIZE - skipped);
}

/*
 * Map a block of a read, and move @iter past it.  Return false, with nothing mapped, if the
 * block is an edge that got no page, or is in pieces that the library can't take.  The library
 * takes two pieces that meet at a multiple of 64 bytes, unless the image has only one block.
 */
static bool image_map_block(struct image_read *read, struct bvec_iter *iter, u64 block,
			    struct blake3_range *range)
{
	struct image_edge *edge = image_edge_of(read, block);
	struct bio_vec first, second;

	*range = (struct blake3_range){ block << IMAGE_BLOCK_SHIFT };
	if (edge) {
		bio_advance_iter(read->bio, iter, image_part_len(iter));
		if (edge->page)
			range->data = kmap_local_page(edge->page);
		return edge->page;
	}

	first = bio_iter_iovec(read->bio, *iter);
	bio_advance_iter_single(read->bio, iter, min(first.bv_len, IMAGE_BLOCK_SIZE));
	if (first.bv_len >= IMAGE_BLOCK_SIZE) {
		range->data = bvec_kmap_local(&first);
		return true;
	}

	second = bio_iter_iovec(read->bio, *iter);
	bio_advance_iter(read->bio, iter, IMAGE_BLOCK_SIZE - first.bv_len);
	if (first.bv_len + second.bv_len < IMAGE_BLOCK_SIZE || first.bv_len % BLAKE3_BLOCK_SIZE ||
	    !read->image->tree.levels)
		return false;
	range->data = bvec_kmap_local(&first);
	range->rest = bvec_kmap_local(&second);
	range->split = first.bv_len;
	return true;
}

/*
 * Add @count blocks of a read to a batch, from @block on, and move @iter past them.  They must
 * hash to @cvs.  The batch is hashed whenever it fills.
 */
void image_batch_add(struct image_batch *batch, struct image_read *read, struct bvec_iter *iter,
		     u64 block, unsigned int count, const struct blake3_cv *cvs)
{
	const struct image *image = read->image;

	for (; count--; block++, cvs++) {
		struct blake3_range *range = &batch->ranges[batch->count];

		if (!image_map_block(read, iter, block, range)) {
			WRITE_ONCE(read->suspect, true);
			continue;
		}
		/*
		 * A short block, or an image's only block, can't be batched.  It is never in
		 * two pieces here: a short block is an edge, and image_map_block() refuses a
		 * split only block.
		 */
		if (!blake3_stored_can_batch(&image->tree, block)) {
			if (!blake3_stored_block_is_true(&image->tree, block, range->data, cvs))
				WRITE_ONCE(read->suspect, true);
			image_unmap(range);
			continue;
		}
		batch->reads[batch->count] = read;
		batch->cvs[batch->count] = *cvs;
		if (++batch->count == BATCH_WINDOW)
			image_batch_hash(batch);
	}
}

/* The place in the reader's buffer where the wanted part of @block begins */
struct bvec_iter image_iter_at(const struct image_read *read, u64 block)
{
	struct bvec_iter iter = read->iter;

	if (block != read->block)
		bio_advance_iter(read->bio, &iter,
				 (block * IMAGE_BLOCK_SECTORS - iter.bi_sector) << SECTOR_SHIFT);
	return iter;
}

/*
 * Copy the part of a block that the reader wants, between the whole block at @bytes and the
 * reader's buffer at @iter.  Then move @iter past that part.
 */
void image_copy(struct image_read *read, struct bvec_iter *iter, u8 *bytes, bool to_reader)
{
	struct bvec_iter part = *iter, at;
	struct bio_vec vec;

	part.bi_size = image_part_len(iter);
	bytes += (iter->bi_sector & (IMAGE_BLOCK_SECTORS - 1)) << SECTOR_SHIFT;
	__bio_for_each_segment(vec, read->bio, at, part) {
		if (to_reader)
			memcpy_to_bvec(&vec, bytes);
		else
			memcpy_from_bvec(bytes, &vec);
		bytes += vec.bv_len;
	}
	bio_advance_iter(read->bio, iter, part.bi_size);
}

/* Prepare to read from the start of a block into a page. */
void image_init_bio(struct bio *bio, struct bio_vec *vec, struct dm_dev *dev, u64 block,
		    unsigned int len, struct page *page)
{
	bio_init(bio, dev->bdev, vec, 1, REQ_OP_READ);
	bio->bi_iter.bi_sector = block * IMAGE_BLOCK_SECTORS;
	__bio_add_page(bio, page, len, 0);
}

/* Submit a bio of our own with a reader's I/O priority, and charge it to that reader's cgroup. */
void image_submit_for(struct image_read *read, struct bio *bio)
{
	bio->bi_ioprio = read->bio->bi_ioprio;
	bio_associate_blkg_from_css(bio, read->cgroup);
	dm_submit_bio_remap(read->bio, bio);
}

static void image_page_done(struct bio *bio)
{
	complete(bio->bi_private);
}

/*
 * Fill @page with a block of the image or of the tree's device, by way of a bounce page.  Read
 * it on behalf of @read, unless that is NULL.  This waits, so never call it from ->map().
 */
int image_read_page(struct image *image, enum image_kind kind, u64 block, struct page *page,
		    struct image_read *read)
{
	struct page *bounce = mempool_alloc(&image->bounce_pages, GFP_NOIO);
	DECLARE_COMPLETION_ONSTACK(done);
	struct bio_vec vec;
	struct bio bio;
	int err;

	if (kind == IMAGE_TREE)
		image_init_bio(&bio, &vec, image->tree_dev, block, IMAGE_BLOCK_SIZE, bounce);
	else
		image_init_bio(&bio, &vec, image->data_dev, block,
			       blake3_stored_block_len(&image->tree, block), bounce);
	bio.bi_opf |= REQ_SYNC;
	bio.bi_end_io = image_page_done;
	bio.bi_private = &done;
	if (read)
		image_submit_for(read, &bio);
	else
		submit_bio(&bio);
	/* A throttled read may take any time.  Wake each second, so as not to seem a hung task. */
	while (!wait_for_completion_io_timeout(&done, HZ))
		;
	bio_uninit(&bio);
	memcpy(page_address(page), page_address(bounce), IMAGE_BLOCK_SIZE);
	mempool_free(bounce, &image->bounce_pages);

	err = blk_status_to_errno(bio.bi_status);
	if (err)
		image_unreadable(image, kind, block, err);
	return err;
}
