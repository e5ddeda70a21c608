// SPDX-License-Identifier: GPL-2.0-only
/*
 * The way of a read
 *
 * The data goes straight to the reader's buffer.  Its CVs are copied from the
 * cached tree, or else fetched by a worker while the data is on its way.  When
 * both have arrived, the blocks are hashed where they lie: a few in a softirq
 * (small.c), more in a worker.  Any that this leaves unchecked go through a
 * bounce page.
 */

#include <linux/highmem.h>

#include "image.h"

static void image_finish(struct image_read *read, blk_status_t status)
{
	struct bio *bio = read->bio;

	bio->bi_end_io = read->end_io;
	bio->bi_status = status;
	bio_endio(bio);
}

static void image_queue(struct image_read *read, work_func_t step)
{
	INIT_WORK(&read->work, step);
	queue_work(read->image->wq, &read->work);
}

/* Copy between @bytes and the part of the reader's buffer that @part covers. */
static void image_copy(struct bio *bio, struct bvec_iter part, u8 *bytes, bool to_reader)
{
	struct bvec_iter iter;
	struct bio_vec vec;

	__bio_for_each_segment(vec, bio, iter, part) {
		if (to_reader)
			memcpy_to_bvec(&vec, bytes);
		else
			memcpy_from_bvec(bytes, &vec);
		bytes += vec.bv_len;
	}
}

/*
 * Check a block that is short, is split across pages, or has failed.  A reader
 * may change or share its buffer during a direct read, so only a block that fails
 * in a page of our own is corrupt.
 */
static int image_bounce(struct image_read *read, unsigned int index, struct page *page)
{
	struct image *image = read->image;
	struct bvec_iter part = read->iter;
	u64 block = read->block + index;
	unsigned int len = image_block_len(image, block);
	u8 *bytes = page_address(page);
	int err;

	bio_advance_iter(read->bio, &part, index * IMAGE_BLOCK_SIZE);
	part.bi_size = len;
	image_copy(read->bio, part, bytes, false);
	if (image_block_is_true(image, block, bytes, &read->cvs[index]))
		return 0;

	err = image_read_page(image->data_dev, block, len, page);
	if (err)
		return err;
	if (!image_block_is_true(image, block, bytes, &read->cvs[index])) {
		image_corrupted(image, "data", block);
		return -EIO;
	}
	image_copy(read->bio, part, bytes, true);
	return 0;
}

static void image_bounce_work(struct work_struct *work)
{
	struct image_read *read = container_of(work, struct image_read, work);
	struct page *page = mempool_alloc(&read->image->data_pages, GFP_NOIO);
	int err = 0;

	for (; read->unchecked && !err; read->unchecked &= read->unchecked - 1)
		err = image_bounce(read, __ffs64(read->unchecked), page);
	mempool_free(page, &read->image->data_pages);
	image_finish(read, errno_to_blk_status(err));
}

/* Go on with a read whose blocks have all been through a batch. */
void image_end_quick_check(struct image_read *read)
{
	if (read->unchecked)
		image_queue(read, image_bounce_work);
	else
		image_finish(read, BLK_STS_OK);
}

static void image_check_work(struct work_struct *work)
{
	struct image_read *read = container_of(work, struct image_read, work);
	struct image_batch batch __uninitialized;

	batch.count = 0;
	image_batch_add(&batch, read);
	image_batch_flush(&batch);
	image_end_quick_check(read);
}

/* Note that the data or the CVs have arrived.  Return whether both are now here to check. */
static bool image_arrived(struct image_read *read)
{
	blk_status_t status;

	if (!atomic_dec_and_test(&read->pending))
		return false;

	/* A device's error, such as a refused read-ahead, is not corruption. */
	status = read->bio->bi_status ?: errno_to_blk_status(read->tree_error);
	if (status)
		image_finish(read, status);
	return !status;
}

static void image_data_done(struct bio *bio)
{
	struct image_read *read = dm_per_bio_data(bio, sizeof(*read));

	if (image_arrived(read) && !image_check_soon(read))
		image_queue(read, image_check_work);
}

static void image_tree_work(struct work_struct *work)
{
	struct image_read *read = container_of(work, struct image_read, work);

	image_tree_prefetch(read->image, read->block);
	read->tree_error = image_tree_get(read->image, read->block, read->count, read->cvs);
	if (image_arrived(read))
		image_check_work(work);
}

/* The reader wants only a part of a block, so read the whole into a page of our own. */
static int image_read_part(struct image_read *read, struct page *page)
{
	struct image *image = read->image;
	unsigned int len = image_block_len(image, read->block), tries = 2;
	bool has_cv = image_tree_peek(image, read->block, 1, read->cvs);
	u8 *bytes = page_address(page);
	int err;

	if (!has_cv)
		image_tree_prefetch(image, read->block);
	do {
		err = image_read_page(image->data_dev, read->block, len, page);
		if (!err && !has_cv)
			err = image_tree_get(image, read->block, 1, read->cvs);
		if (err)
			return err;
		has_cv = true;

		if (image_block_is_true(image, read->block, bytes, read->cvs)) {
			bytes += (read->iter.bi_sector & (IMAGE_BLOCK_SECTORS - 1)) << SECTOR_SHIFT;
			image_copy(read->bio, read->iter, bytes, true);
			return 0;
		}
	} while (--tries);

	image_corrupted(image, "data", read->block);
	return -EIO;
}

static void image_part_work(struct work_struct *work)
{
	struct image_read *read = container_of(work, struct image_read, work);
	struct page *page = mempool_alloc(&read->image->data_pages, GFP_NOIO);
	int err = image_read_part(read, page);

	mempool_free(page, &read->image->data_pages);
	image_finish(read, errno_to_blk_status(err));
}

/* Cut a bio down to whole blocks, or else to a part of one.  Return whether they are whole. */
static bool image_trim(struct dm_target *ti, struct bio *bio)
{
	unsigned int head = bio->bi_iter.bi_sector & (IMAGE_BLOCK_SECTORS - 1);
	unsigned int sectors = bio_sectors(bio);
	bool whole = !head;

	if (head)
		sectors = min(sectors, IMAGE_BLOCK_SECTORS - head);
	else if (bio_end_sector(bio) == ti->len)
		return true;
	else if (sectors >= IMAGE_BLOCK_SECTORS)
		sectors = round_down(sectors, IMAGE_BLOCK_SECTORS);
	else
		whole = false;

	if (sectors < bio_sectors(bio))
		dm_accept_partial_bio(bio, sectors);
	return whole;
}

/*
 * When device-mapper splits a polled bio, the later clones inherit its private mark,
 * REQ_DRV, which means something else to the driver below and crashes it.  So clear
 * that mark, and let no stacked device below, which may split the bio again, be polled.
 * The reader's own poll still ends when the read does.
 */
static void image_guard_polling(const struct image *image, struct bio *bio)
{
	bio->bi_opf &= ~REQ_DRV;
	if (!queue_is_mq(bdev_get_queue(image->data_dev->bdev)))
		bio_clear_polled(bio);
}

int image_map(struct dm_target *ti, struct bio *bio)
{
	struct image_read *read = dm_per_bio_data(bio, sizeof(*read));
	struct image *image = ti->private;
	bool whole, cached;

	if (bio_op(bio) != REQ_OP_READ || !bio_sectors(bio))
		return DM_MAPIO_KILL;

	/* The target is alone in its table, so its sectors are the data device's. */
	whole = image_trim(ti, bio);
	bio_set_dev(bio, image->data_dev->bdev);
	image_guard_polling(image, bio);
	read->image = image;
	read->bio = bio;
	read->end_io = bio->bi_end_io;
	read->iter = bio->bi_iter;
	read->block = bio->bi_iter.bi_sector >> (IMAGE_BLOCK_SHIFT - SECTOR_SHIFT);
	read->count = DIV_ROUND_UP(bio->bi_iter.bi_size, IMAGE_BLOCK_SIZE);
	if (WARN_ON_ONCE((read->block & (READ_MAX_BLOCKS - 1)) + read->count > READ_MAX_BLOCKS))
		return DM_MAPIO_KILL;

	if (!whole) {
		image_queue(read, image_part_work);
		return DM_MAPIO_SUBMITTED;
	}

	read->unchecked = GENMASK_ULL(read->count - 1, 0);
	read->tree_error = 0;
	cached = image_tree_peek(image, read->block, read->count, read->cvs);
	atomic_set(&read->pending, cached ? 1 : 2);
	bio->bi_end_io = image_data_done;
	if (cached)
		image_expect_soon(read);
	else
		image_queue(read, image_tree_work);
	return DM_MAPIO_REMAPPED;
}
