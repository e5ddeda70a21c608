// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checking a read again, a block at a time, after one of its blocks has failed
 *
 * A reader may change its buffer during a direct read, or give one buffer for several blocks.
 * So a block counts as corrupt only if it fails when it is read again, into a page of our own.
 * Copying one good block to the reader's buffer may overwrite a later block that had passed, so
 * every block of the read is checked and copied, in order.
 *
 * A worker waits for each of those reads, which the reader's cgroup may throttle.  So a cgroup
 * gets only a few workers, and its other reads wait in line behind the reads that have them.
 */

#include "image.h"

#define RECHECKS_PER_CGROUP	8

static int image_reread(struct image_read *read, u64 block, struct page *page)
{
	return image_read_page(read->image, IMAGE_DATA, block, page, read);
}

/*
 * Copy to @page what the first read gave for @block, which is at @iter in the reader's buffer.
 * A block that got no page was never read, so read it now.
 */
static int image_first_copy(struct image_read *read, u64 block, struct bvec_iter iter,
			    struct page *page)
{
	struct image_edge *edge = image_edge_of(read, block);

	if (read->is_unread || (edge && !edge->page))
		return image_reread(read, block, page);
	if (edge)
		memcpy(page_address(page), page_address(edge->page), IMAGE_BLOCK_SIZE);
	else
		image_copy(read, &iter, page_address(page), false);
	return 0;
}

static int image_recheck(struct image_read *read, u64 block, struct bvec_iter *iter,
			 struct page *page)
{
	struct image *image = read->image;
	u8 *bytes = page_address(page);
	struct blake3_cv cv;
	int err;

	err = image_tree_copy_cv(image, block, &cv);
	if (err)
		return err;
	err = image_first_copy(read, block, *iter, page);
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

/* Give @read's place among the rechecks to the first read in its line.  Return that, or NULL. */
static struct image_read *image_recheck_next(struct image_read *read)
{
	struct image_read *next;

	spin_lock_irq(&read->image->recheck_lock);
	next = list_first_entry_or_null(&read->waiting, struct image_read, recheck_node);
	if (next) {
		list_move(&next->recheck_node, &read->recheck_node);
		list_splice(&read->waiting, &next->waiting);
	}
	list_del(&read->recheck_node);
	spin_unlock_irq(&read->image->recheck_lock);
	return next;
}

static void image_recheck_work(struct work_struct *work)
{
	struct image_read *read = image_read_of(work), *next;
	struct page *page = mempool_alloc(&read->image->data_pages, GFP_NOIO);
	struct bvec_iter iter = read->iter;
	unsigned int i;
	int err = 0;

	for (i = 0; i < read->count && !err; i++) {
		err = image_recheck(read, read->block + i, &iter, page);
		cond_resched();
	}
	mempool_free(page, &read->image->data_pages);
	next = image_recheck_next(read);
	if (next)
		image_queue(next->image->recheck_wq, next, image_recheck_work);
	image_finish(read, errno_to_blk_status(err));
}

/* Have a worker check a read again, and end it.  Any context will do. */
void image_recheck_soon(struct image_read *read)
{
	struct image_read *other, *first = NULL;
	struct image *image = read->image;
	unsigned int count = 0;
	unsigned long flags;

	INIT_LIST_HEAD(&read->waiting);
	spin_lock_irqsave(&image->recheck_lock, flags);
	list_for_each_entry(other, &image->rechecks, recheck_node) {
		if (other->cgroup != read->cgroup)
			continue;
		if (!first)
			first = other;
		count++;
	}
	if (count < RECHECKS_PER_CGROUP) {
		list_add_tail(&read->recheck_node, &image->rechecks);
		image_queue(image->recheck_wq, read, image_recheck_work);
	} else {
		/* Move this line to the back, so that the cgroup's lines grow in turn. */
		list_add_tail(&read->recheck_node, &first->waiting);
		list_move_tail(&first->recheck_node, &image->rechecks);
	}
	spin_unlock_irqrestore(&image->recheck_lock, flags);
}
