// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tree: an untrusted cache of CVs, checked from the digest down.  image.h defines the
 * terms.
 *
 * dm-bufio may drop a tree block and read it again, so the flag that says that a block has been
 * checked is kept with the buffer, and a new buffer starts unchecked.  A task holds only one
 * buffer at a time, because holding two could deadlock.
 *
 * If the tree's device may keep the pages that it is given, a buffer's data is only a bounce
 * page.  The block is then checked and used in a copy, which is kept beside the flag.
 */

#include <linux/dm-bufio.h>

#include "image.h"

/* Level 0 is fetched in aligned runs of this many tree blocks.  A run covers 4 MiB of data. */
#define TREE_RUN	8
#define TREE_RUN_BLOCKS	(TREE_RUN * IMAGE_BLOCK_SIZE / sizeof(struct blake3_cv))

/* A read that has the first block of a run's data fetches this many further runs. */
#define TREE_RUNS_AHEAD	4

/* Where on the tree device the tree block at @level of @block's path is */
static u64 tree_block_of(const struct image *image, u64 block, unsigned int level)
{
	return image->tree_start + image->tree.start[level] + blake3_stored_index(block, level);
}

/**
 * struct tree_aux - what is kept with each of dm-bufio's buffers
 * @checked: the tree block is true
 * @copy: the tree block, if the image copies its tree
 */
struct tree_aux {
	bool checked;
	struct blake3_cv copy[];
};

static struct tree_aux *tree_aux(struct dm_buffer *buffer)
{
	return dm_bufio_get_aux_data(buffer);
}

static bool tree_is_checked(struct dm_buffer *buffer)
{
	/* This pairs with the release in tree_check_buffer(), so that the copy is seen too. */
	return smp_load_acquire(&tree_aux(buffer)->checked);
}

static const struct blake3_cv *tree_cvs(const struct image *image, struct dm_buffer *buffer)
{
	if (image_copies(image, IMAGE_TREE))
		return tree_aux(buffer)->copy;
	return dm_bufio_get_block_data(buffer);
}

static void tree_new_buffer(struct dm_buffer *buffer)
{
	tree_aux(buffer)->checked = false;
}

int image_tree_init(struct dm_target *ti)
{
	struct image *image = ti->private;
	struct dm_bufio_client *bufio;
	u64 room = bdev_nr_bytes(image->tree_dev->bdev) >> IMAGE_BLOCK_SHIFT;
	unsigned int aux_size = sizeof(struct tree_aux);

	if (!image->tree.levels)
		return 0;
	if (image->tree_start > room || image->tree.tree_blocks > room - image->tree_start) {
		ti->error = "Tree device is too small";
		return -E2BIG;
	}

	if (image_copies(image, IMAGE_TREE))
		aux_size += IMAGE_BLOCK_SIZE;
	mutex_init(&image->tree_copy_lock);
	bufio = dm_bufio_client_create(image->tree_dev->bdev, IMAGE_BLOCK_SIZE, 1, aux_size,
				       tree_new_buffer, NULL, 0);
	if (IS_ERR(bufio)) {
		ti->error = "Cannot initialize dm-bufio";
		return PTR_ERR(bufio);
	}
	image->bufio = bufio;
	return 0;
}

/* Hold the CV of @block, if it is cached and checked.  This waits for no read. */
static bool tree_get_cached(struct image *image, u64 block, struct image_cvs *held)
{
	void *data;

	*held = (struct image_cvs){ &image->digest_cv };
	if (!image->tree.levels)
		return true;

	data = dm_bufio_get(image->bufio, tree_block_of(image, block, 0), &held->buffer);
	if (IS_ERR_OR_NULL(data))
		return false;
	held->cvs = tree_cvs(image, held->buffer) + blake3_stored_slot(block, 0);
	if (tree_is_checked(held->buffer))
		return true;
	dm_bufio_release(held->buffer);
	return false;
}

void image_tree_put(struct image *image, struct image_cvs *held)
{
	if (held->buffer)
		dm_bufio_release(held->buffer);
	if (held->page)
		mempool_free(held->page, &image->tree_pages);
}

/* Whether the CVs of @count blocks are cached and checked.  Copy them to @cvs, unless NULL. */
bool image_tree_peek(struct image *image, u64 block, unsigned int count, struct blake3_cv *cvs)
{
	u64 end = block + count;
	struct image_cvs held;

	for (; block < end; block += count) {
		if (!tree_get_cached(image, block, &held))
			return false;
		count = blake3_stored_run(block, end);
		if (cvs) {
			memcpy(cvs, held.cvs, count * sizeof(*cvs));
			cvs += count;
		}
		image_tree_put(image, &held);
	}
	return true;
}

/*
 * Start to read every tree block on the paths of @count blocks from @block on, without waiting.
 *
 * A tree block that is asked for along with its data may queue behind all the data that is in
 * flight, so fetch ahead of a reader that goes on in order.  Such a reader passes the start of
 * every run, and a short read at random seldom does.  That tells them apart with no state, however
 * many readers there are.
 */
void image_tree_prefetch(struct image *image, u64 block, unsigned int count)
{
	unsigned int level = image->tree.levels;
	u64 end = block + count;

	if (round_up(block, TREE_RUN_BLOCKS) < end)
		end = min(end + TREE_RUNS_AHEAD * TREE_RUN_BLOCKS, image->tree.blocks);
	while (level--) {
		u64 first = blake3_stored_index(block, level);
		u64 last = blake3_stored_index(end - 1, level);

		if (!level) {
			first = round_down(first, TREE_RUN);
			last = min(last | (TREE_RUN - 1), blake3_stored_width(&image->tree, 0) - 1);
		}
		dm_bufio_prefetch(image->bufio, tree_block_of(image, 0, level) + first,
				  last - first + 1);
	}
}

/* Whether the tree block at @level of @block's path merges to @cv */
static bool tree_block_is_true(const struct image *image, const struct blake3_cv *all, u64 block,
			       unsigned int level, const struct blake3_cv *cv)
{
	return blake3_stored_cvs_are_true(&image->tree, level, blake3_stored_index(block, level),
					  all, cv);
}

/* As tree_block_is_true(), for the block in @buffer.  A true block is marked as checked. */
static bool tree_check_buffer(struct image *image, struct dm_buffer *buffer, u64 block,
			      unsigned int level, const struct blake3_cv *cv)
{
	struct tree_aux *aux = tree_aux(buffer);
	bool copies = image_copies(image, IMAGE_TREE), is_true;

	/* The lock keeps a second task from overwriting a copy that is being checked, or is true. */
	if (copies) {
		mutex_lock(&image->tree_copy_lock);
		if (!aux->checked)
			memcpy(aux->copy, dm_bufio_get_block_data(buffer), IMAGE_BLOCK_SIZE);
	}
	is_true = tree_block_is_true(image, tree_cvs(image, buffer), block, level, cv);
	if (is_true) {
		/* This pairs with the acquire in tree_is_checked(). */
		smp_store_release(&aux->checked, true);
	}
	if (copies)
		mutex_unlock(&image->tree_copy_lock);
	return is_true;
}

/*
 * As tree_descend(), but read into a page of our own, past dm-bufio.  dm-bufio can't be relied
 * on to drop a bad copy or a failed prefetch, and so to read the device again.
 */
static int tree_descend_uncached(struct image *image, u64 block, unsigned int level,
				 const struct blake3_cv *cv, struct image_cvs *held)
{
	struct page *page = mempool_alloc(&image->tree_pages, GFP_NOIO);
	u64 place = tree_block_of(image, block, level);
	int err = image_read_page(image, IMAGE_TREE, place, page, NULL);
	const struct blake3_cv *all = page_address(page);

	if (!err && !tree_block_is_true(image, all, block, level, cv)) {
		image_corrupted(image, IMAGE_TREE, place);
		err = -EBADMSG;
	}
	*held = (struct image_cvs){ all + blake3_stored_slot(block, level), .page = page };
	if (err)
		image_tree_put(image, held);
	return err;
}

/* Check the tree block at @level of @block's path against @cv, and hold it. */
static int tree_descend(struct image *image, u64 block, unsigned int level,
			const struct blake3_cv *cv, struct image_cvs *held)
{
	u64 place = tree_block_of(image, block, level);
	struct dm_buffer *buffer;
	const struct blake3_cv *all = dm_bufio_read(image->bufio, place, &buffer);
	int err;

	if (!IS_ERR(all)) {
		if (tree_is_checked(buffer) || tree_check_buffer(image, buffer, block, level, cv)) {
			all = tree_cvs(image, buffer);
			*held = (struct image_cvs){ all + blake3_stored_slot(block, level), buffer };
			return 0;
		}
		dm_bufio_release(buffer);
	}
	dm_bufio_forget(image->bufio, place);
	err = tree_descend_uncached(image, block, level, cv, held);
	if (!err && !IS_ERR(all))
		image_retried(image, IMAGE_TREE, place);
	return err;
}

/*
 * Hold the true CVs from that of @block to the end of its tree block.  Return 0,
 * -EBADMSG if the tree is wrong, or the device's error.  The caller must not wait
 * for anything before image_tree_put().
 */
int image_tree_get(struct image *image, u64 block, struct image_cvs *held)
{
	struct blake3_cv cv = image->digest_cv;
	unsigned int level = image->tree.levels;
	int err;

	if (tree_get_cached(image, block, held))
		return 0;
	for (;;) {
		err = tree_descend(image, block, --level, &cv, held);
		if (err || !level)
			return err;
		cv = *held->cvs;
		image_tree_put(image, held);
	}
}

/* Copy the true CV of @block to @cv.  The errors are those of image_tree_get(). */
int image_tree_copy_cv(struct image *image, u64 block, struct blake3_cv *cv)
{
	struct image_cvs held;
	int err = image_tree_get(image, block, &held);

	if (err)
		return err;
	*cv = *held.cvs;
	image_tree_put(image, &held);
	return 0;
}

/* Drop every cached tree block.  Call this only while no read is in progress. */
void image_tree_forget(struct image *image)
{
	if (image->bufio)
		dm_bufio_forget_buffers(image->bufio, image->tree_start, image->tree.tree_blocks);
}
