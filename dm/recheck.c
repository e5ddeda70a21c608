// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checking a read again, a block at a time, after one of its blocks has failed
 *
 * A reader may change its buffer during a direct read, or give one buffer for several blocks.
 * So a block counts as corrupt only if it fails when it is read again, into a page of our own.
 * Copying one good block to the reader's buffer may overwrite a later block that had passed, so
 * every block of the read is checked and copied, in order.
 */

#include "image.h"

static void image_reread_done(struct bio *bio)
{
	complete(bio->bi_private);
}

/* Read a block into @page, with the reader's cgroup and I/O priority, and wait. */
static int image_reread(struct image_read *read, u64 block, struct page *page)
{
	DECLARE_COMPLETION_ONSTACK(done);
	struct bio_vec vec;
	struct bio bio;
	int err;

	image_init_bio(&bio, &vec, read->image->data_dev, block,
		       blake3_stored_block_len(&read->image->tree, block), page);
	bio.bi_opf |= REQ_SYNC;
	bio.bi_end_io = image_reread_done;
	bio.bi_private = &done;
	image_submit_for(read, &bio);
	/* A throttled read may take any time.  Wake each second, so as not to seem a hung task. */
	while (!wait_for_completion_io_timeout(&done, HZ))
		;
	bio_uninit(&bio);
	err = blk_status_to_errno(bio.bi_status);
	if (err)
		image_unreadable(read->image, IMAGE_DATA, block, err);
	return err;
}

/*
 * Copy to @page what the first read gave for @block, which is at @iter in the reader's buffer.
 * An edge that got no page was never read, so read it now.
 */
static int image_first_copy(struct image_read *read, u64 block, struct bvec_iter iter,
			    struct page *page)
{
	struct image_edge *edge = image_edge_of(read, block);

	if (!edge)
		image_copy(read, &iter, page_address(page), false);
	else if (edge->page)
		memcpy(page_address(page), page_address(edge->page), IMAGE_BLOCK_SIZE);
	else
		return image_reread(read, block, page);
	return 0;
}

static int image_recheck(struct image_read *read, u64 block, struct bvec_iter *iter,
			 struct page *page)
{
	struct image *image = read->image;
	u8 *bytes = page_address(page);
	struct blake3_cv cv;
	int err;

	err = image_tree_copy_cv(image, block, &cv) ?: image_first_copy(read, block, *iter, page);
	if (err)
		return err;
	if (!blake3_stored_block_is_true(&image->tree, block, bytes, &cv)) {
		err = image_reread(read, block, page);
		if (err)
			return err;
		if (!blake3_stored_block_is_true(&image->tree, block, bytes, &cv)) {
			image_corrupted(image, IMAGE_DATA, block);
			return -EIO;
		}
		image_retried(image, IMAGE_DATA, block);
	}
	image_copy(read, iter, bytes, true);
	return 0;
}

void image_recheck_work(struct work_struct *work)
{
	struct image_read *read = image_read_of(work);
	struct page *page = mempool_alloc(&read->image->data_pages, GFP_NOIO);
	struct bvec_iter iter = read->iter;
	unsigned int i;
	int err = 0;

	for (i = 0; i < read->count && !err; i++) {
		err = image_recheck(read, read->block + i, &iter, page);
		cond_resched();
	}
	mempool_free(page, &read->image->data_pages);
	image_finish(read, errno_to_blk_status(err));
}
