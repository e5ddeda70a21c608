// SPDX-License-Identifier: GPL-2.0-only
/*
 * The course of a read, from ->map() to its completion.  image.h defines the terms.
 *
 *	     first block                              last block
 *	  |......#########|###############| ... |######.........|
 *	   \-- an edge --/ \--- whole blocks --/ \-- an edge --/
 *
 * Whole blocks go straight to the reader's buffer.  An edge is a block of which the
 * reader wants less than 4 KiB; it goes to a page of our own.  Meanwhile a worker starts
 * to fetch any tree blocks that are not cached.  When everything has arrived, the blocks
 * are hashed in place: a small read's straight away (small.c), and a longer read's by
 * workers, on several CPUs if it is long enough.
 * A read that does not pass there is checked again, a block at a time (recheck.c).
 * A device that may keep the pages that it is given gets neither kind of page, and nor does one
 * whose sectors the buffer does not fit (bounce.c).
 *
 * A bio is never cut in two, so that recheck.c can rewrite all its blocks in order.
 */

#include "image.h"

static void image_check_work(struct work_struct *work);

/* Note that one thing which the read waits for has arrived.  Return whether it was the last. */
static bool image_arrived(struct image_read *read)
{
	return atomic_dec_and_test(&read->pending);
}

void image_finish(struct image_read *read, blk_status_t status)
{
	struct image_read *follower = image_order_end(read);
	struct bio *bio = read->bio;

	image_bounce_free(read);
	if (read->first_edge.page)
		__free_page(read->first_edge.page);
	if (read->last_edge.page)
		__free_page(read->last_edge.page);
	if (read->cgroup)
		css_put(read->cgroup);
	bio->bi_end_io = read->end_io;
	bio->bi_status = status;
	bio_endio(bio);

	/* Leave the follower to a worker, or a long chain of followers would end by recursion. */
	if (follower && image_arrived(follower))
		image_queue(follower->wq, follower, image_check_work);
}

/* Once all of a read's blocks have been hashed, end the read, or recheck it if it is suspect. */
void image_end_check(struct image_read *read)
{
	if (read->suspect && !read->status)
		image_recheck_soon(read);
	else
		image_finish(read, read->status);
}

static void image_copy_edge(struct image_read *read, struct image_edge *edge, u64 block)
{
	struct bvec_iter iter;

	if (!edge->page)
		return;
	iter = image_iter_at(read, block);
	image_copy(read, &iter, page_address(edge->page), true);
}

/*
 * Copy the wanted part of each edge to the reader's buffer.  This must come before any block is
 * checked.  If the reader gave the same memory for an edge and for a whole block, the copy
 * overwrites the whole block, and the check has to see that.
 */
void image_copy_edges(struct image_read *read)
{
	image_copy_edge(read, &read->first_edge, read->block);
	image_copy_edge(read, &read->last_edge, read->block + read->count - 1);
}

/* The first block of a share.  For @share == share_count, the block after the read's last. */
static u64 image_share_start(const struct image_read *read, unsigned int share)
{
	return read->block + read->count * share / read->share_count;
}

static noinline_for_stack int image_batch_blocks(struct image_read *read, u64 block, u64 end,
						 struct blake3_cv cvs[BATCH_WINDOW])
{
	struct bvec_iter iter = image_iter_at(read, block);
	struct image_batch batch __uninitialized;
	struct image_cvs held;
	unsigned int count;
	int err = 0;

	batch.cvs = cvs;
	for (batch.count = 0; block < end; block += count) {
		err = image_tree_get(read->image, block, &held);
		if (err)
			break;
		count = blake3_stored_run(block, end);
		image_batch_add(&batch, read, &iter, block, count, held.cvs);
		image_tree_put(read->image, &held);
		cond_resched();
	}
	image_batch_flush(&batch);
	return err;
}

static noinline_for_stack int image_check_blocks(struct image_read *read, u64 block, u64 end)
{
	struct blake3_cv cvs[BATCH_WINDOW] __uninitialized;

	return image_batch_blocks(read, block, end, cvs);
}

static void image_share_work(struct work_struct *work)
{
	struct image_read *read = image_read_of(work);
	unsigned int share = container_of(work, struct image_share, work) - read->shares;
	int err = image_check_blocks(read, image_share_start(read, share),
				     image_share_start(read, share + 1));

	if (err)
		WRITE_ONCE(read->status, errno_to_blk_status(err));
	if (atomic_dec_and_test(&read->pending))
		image_end_check(read);
}

/*
 * End a read that the data device has failed.  A device may refuse a read-ahead, or a read that
 * must not wait, and nothing is amiss then: whoever needs the data asks again.
 */
static void image_fail(struct image_read *read)
{
	if (!(read->bio->bi_opf & REQ_RAHEAD) && read->status != BLK_STS_AGAIN)
		image_unreadable(read->image, IMAGE_DATA, read->block,
				 blk_status_to_errno(read->status));
	image_finish(read, read->status);
}

static void image_check_work(struct work_struct *work)
{
	struct image_read *read = image_read_of(work);
	unsigned int most = min(num_online_cpus(), READ_MAX_SHARES), share;
	unsigned int cpu = raw_smp_processor_id();

	if (read->status) {
		image_fail(read);
		return;
	}
	if (read->is_unread) {
		image_recheck_soon(read);
		return;
	}
	image_bounce_copy(read);
	image_copy_edges(read);
	read->share_count = clamp(read->count / SHARE_MIN_BLOCKS, 1U, most);
	atomic_set(&read->pending, read->share_count);
	for (share = read->share_count - 1; share; share--) {
		/*
		 * The CPU is only a hint to the unbound workqueue.  Without the hint, all
		 * shares start on CPUs that share this CPU's cache, if there are any.
		 */
		cpu = cpumask_next(cpu, cpu_online_mask);
		if (cpu >= nr_cpu_ids)
			cpu = cpumask_first(cpu_online_mask);
		queue_work_on(cpu, read->wq, image_work(read, share, image_share_work));
	}
	image_share_work(work);
}

static void image_part_done(struct image_read *read, blk_status_t status)
{
	if (status)
		WRITE_ONCE(read->status, status);
	if (!image_arrived(read))
		return;

	/* A device's error goes to a worker too, since reporting it may sleep. */
	if (read->has_cvs && !read->status)
		image_check_soon(read);
	else
		image_queue(read->wq, read, image_check_work);
}

static void image_data_done(struct bio *bio)
{
	image_part_done(dm_per_bio_data(bio, sizeof(struct image_read)), bio->bi_status);
}

static void image_own_bio_done(struct bio *bio)
{
	bio_uninit(bio);
	image_part_done(bio->bi_private, bio->bi_status);
}

/* Submit a bio of our own, for which the read then waits. */
void image_submit_part(struct image_read *read, struct bio *bio)
{
	bio->bi_end_io = image_own_bio_done;
	bio->bi_private = read;
	atomic_inc(&read->pending);
	image_submit_for(read, bio);
}

static void image_tree_work(struct work_struct *work)
{
	struct image_read *read = image_read_of(work);

	image_tree_prefetch(read->image, read->block, read->count);
	if (image_arrived(read))
		image_check_work(work);
}

/*
 * Start to read an edge into a page of its own.  If no page is free, the edge stays empty and
 * fails its check.  That leaves it to recheck.c, which has a page in reserve.
 */
static void image_read_edge(struct image_read *read, struct image_edge *edge, u64 block)
{
	edge->is_used = true;
	/*
	 * Zero the page: the reader gets its part before the check, and must not see the page's
	 * old contents if the device has written nothing.
	 */
	edge->page = alloc_page(GFP_NOWAIT | __GFP_NOWARN | __GFP_ZERO);
	if (!edge->page || read->is_bounced)
		return;

	image_init_bio(&edge->bio, &edge->vec, read->image->data_dev, block,
		       blake3_stored_block_len(&read->image->tree, block), edge->page);
	image_submit_part(read, &edge->bio);
}

/*
 * When device-mapper splits a polled bio, the later clones inherit device-mapper's private
 * flag, REQ_DRV.  The flag means something else to the driver below, and crashes that driver,
 * so clear it.  A stacked device below may split the bio too, so never poll such a device.  The
 * reader's own poll still ends when the read does.
 */
static void image_guard_polling(const struct image *image, struct bio *bio)
{
	bio->bi_opf &= ~REQ_DRV;
	if (!queue_is_mq(bdev_get_queue(image->data_dev->bdev)))
		bio_clear_polled(bio);
}

/* Submit the first edge, the whole blocks and the last edge, in an order that lets them merge. */
static void image_submit(struct image_read *read)
{
	struct bio *bio = read->bio;
	u64 first = image_whole_start(read), end = image_whole_end(read);

	if (first > read->block)
		image_read_edge(read, &read->first_edge, read->block);
	if (read->is_bounced) {
		image_bounce_submit(read);
	} else if (first < end) {
		bio->bi_iter = image_iter_at(read, first);
		bio->bi_iter.bi_size = (end - first) << IMAGE_BLOCK_SHIFT;
		bio->bi_end_io = image_data_done;
		image_guard_polling(read->image, bio);
		atomic_inc(&read->pending);
		dm_submit_bio_remap(bio, NULL);
	}
	if (first <= end && end < read->block + read->count)
		image_read_edge(read, &read->last_edge, end);
}

int image_map(struct dm_target *ti, struct bio *bio)
{
	struct image_read *read = dm_per_bio_data(bio, sizeof(*read));
	struct image *image = ti->private;
	bool small, cached;

	if (bio_op(bio) != REQ_OP_READ || !bio_sectors(bio))
		return DM_MAPIO_KILL;

	/* The target is alone in its table, so its sectors are the data device's. */
	bio_set_dev(bio, image->data_dev->bdev);
	read->image = image;
	read->bio = bio;
	read->end_io = bio->bi_end_io;
	read->cgroup = bio_blkcg_css(bio);
	if (read->cgroup)
		css_get(read->cgroup);
	read->iter = bio->bi_iter;
	read->block = bio->bi_iter.bi_sector / IMAGE_BLOCK_SECTORS;
	read->count = (bio_end_sector(bio) - 1) / IMAGE_BLOCK_SECTORS - read->block + 1;
	read->status = BLK_STS_OK;
	read->suspect = false;
	read->is_bounced = image_must_bounce(read);
	read->is_unread = false;
	read->bounce = NULL;
	read->first_edge.is_used = false;
	read->first_edge.page = NULL;
	read->last_edge.is_used = false;
	read->last_edge.page = NULL;
	/* This call counts as pending too, so that nothing ends the read before it is submitted. */
	atomic_set(&read->pending, 1);
	image_order_begin(read);

	/*
	 * A real-time kernel is better served by workers, whose priority can be set.  Only
	 * workers copy from bounce pages.
	 */
	small = read->count <= SMALL_MAX_BLOCKS && !IS_ENABLED(CONFIG_PREEMPT_RT) &&
		!read->is_bounced;
	cached = image_tree_peek(image, read->block, read->count, small ? read->cvs : NULL);
	read->has_cvs = small && cached;
	read->wq = cached ? image->wq : image->tree_wq;
	if (read->has_cvs)
		image_expect_soon(read);
	if (!cached) {
		atomic_inc(&read->pending);
		image_queue(read->wq, read, image_tree_work);
	}
	image_submit(read);
	image_part_done(read, BLK_STS_OK);
	return DM_MAPIO_SUBMITTED;
}
