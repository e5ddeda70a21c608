// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tree: an untrusted cache of CVs, checked from the digest down
 *
 * dm-bufio may drop a block and read it again, so that it was checked is a fact
 * about the buffer.  Only one buffer is held at a time, as two could deadlock.
 */

#include <linux/dm-bufio.h>

#include "image.h"

/* Level 0 is fetched in aligned runs of this many blocks, each run for 4 MiB of data. */
#define TREE_READ_AHEAD	8

static_assert(TREE_FANOUT * sizeof(struct blake3_cv) == IMAGE_BLOCK_SIZE);
static_assert(TREE_FANOUT % READ_MAX_BLOCKS == 0);

/* Which CV of @level covers an image's @block */
static u64 tree_cv_index(u64 block, unsigned int level)
{
	return block >> (level * TREE_FANOUT_SHIFT);
}

static u64 tree_cv_count(const struct image *image, unsigned int level)
{
	return tree_cv_index(image->blocks - 1, level) + 1;
}

/* The block of the tree device that has that CV */
static u64 tree_block_of(const struct image *image, u64 block, unsigned int level)
{
	return image->level_start[level] + tree_cv_index(block, level + 1);
}

static void tree_copy_cvs(const struct blake3_cv *all, u64 block, unsigned int level,
			  unsigned int count, struct blake3_cv *cvs)
{
	memcpy(cvs, all + (tree_cv_index(block, level) & (TREE_FANOUT - 1)), count * sizeof(*cvs));
}

static bool *tree_checked(struct dm_buffer *buffer)
{
	return dm_bufio_get_aux_data(buffer);
}

static void tree_new_buffer(struct dm_buffer *buffer)
{
	*tree_checked(buffer) = false;
}

int image_tree_init(struct dm_target *ti)
{
	struct image *image = ti->private;
	struct dm_bufio_client *bufio;
	u64 room = bdev_nr_bytes(image->tree_dev->bdev) >> IMAGE_BLOCK_SHIFT;
	unsigned int level;

	while (tree_cv_count(image, image->levels) > 1)
		image->levels++;
	image->tree_end = image->tree_start;
	for (level = image->levels; level--;) {
		image->level_start[level] = image->tree_end;
		image->tree_end += tree_cv_count(image, level + 1);
	}
	if (!image->levels)
		return 0;
	if (image->tree_start > room || image->tree_end > room) {
		ti->error = "Tree device is too small";
		return -E2BIG;
	}

	bufio = dm_bufio_client_create(image->tree_dev->bdev, IMAGE_BLOCK_SIZE, 1, sizeof(bool),
				       tree_new_buffer, NULL, 0);
	if (IS_ERR(bufio)) {
		ti->error = "Cannot initialize dm-bufio";
		return PTR_ERR(bufio);
	}
	image->bufio = bufio;
	return 0;
}

/* Copy the CVs of @count blocks, if they are cached and checked.  This waits for no read. */
bool image_tree_peek(struct image *image, u64 block, unsigned int count, struct blake3_cv *cvs)
{
	const struct blake3_cv *all;
	struct dm_buffer *buffer;
	bool checked;

	if (!image->levels) {
		memcpy(cvs, image->digest, sizeof(image->digest));
		return true;
	}

	all = dm_bufio_get(image->bufio, tree_block_of(image, block, 0), &buffer);
	if (IS_ERR_OR_NULL(all))
		return false;
	checked = READ_ONCE(*tree_checked(buffer));
	if (checked)
		tree_copy_cvs(all, block, 0, count, cvs);
	dm_bufio_release(buffer);
	return checked;
}

/* Start to read a block's whole path at once. */
void image_tree_prefetch(struct image *image, u64 block)
{
	u64 first = image->level_start[0] + round_down(tree_cv_index(block, 1), TREE_READ_AHEAD);
	unsigned int level;

	for (level = image->levels - 1; level; level--)
		dm_bufio_prefetch(image->bufio, tree_block_of(image, block, level), 1);
	dm_bufio_prefetch(image->bufio, first,
			  min_t(u64, image->tree_end - first, TREE_READ_AHEAD));
}

/* Whether the tree block at @level of @block's path merges to @cv */
static bool tree_block_is_true(const struct image *image, const struct blake3_cv *all, u64 block,
			       unsigned int level, const struct blake3_cv *cv)
{
	u64 first = round_down(tree_cv_index(block, level), TREE_FANOUT);
	unsigned int count = min_t(u64, tree_cv_count(image, level) - first, TREE_FANOUT);
	struct blake3_cv real;
	int err;

	if (level == image->levels - 1)
		err = blake3_merge_root(NULL, all, count, (u8 *)&real);
	else
		err = blake3_merge(NULL, all, count, &real);
	return !err && !memcmp(&real, cv, sizeof(real));
}

/* tree_descend() past the cache, which may not let go of a bad copy or a failed prefetch */
static int tree_descend_uncached(struct image *image, u64 block, unsigned int level,
				 unsigned int count, struct blake3_cv *cvs)
{
	struct page *page = mempool_alloc(&image->tree_pages, GFP_NOIO);
	u64 place = tree_block_of(image, block, level);
	int err = image_read_page(image->tree_dev, place, IMAGE_BLOCK_SIZE, page);

	if (!err && tree_block_is_true(image, page_address(page), block, level, cvs)) {
		tree_copy_cvs(page_address(page), block, level, count, cvs);
	} else if (!err) {
		image_corrupted(image, "metadata", place);
		err = -EBADMSG;
	}
	mempool_free(page, &image->tree_pages);
	return err;
}

/* Check one tree block of @block's path against @cvs[0], and replace that with its own. */
static int tree_descend(struct image *image, u64 block, unsigned int level, unsigned int count,
			struct blake3_cv *cvs)
{
	u64 place = tree_block_of(image, block, level);
	struct dm_buffer *buffer;
	const struct blake3_cv *all = dm_bufio_read(image->bufio, place, &buffer);

	if (!IS_ERR(all)) {
		bool checked = READ_ONCE(*tree_checked(buffer)) ||
			       tree_block_is_true(image, all, block, level, cvs);

		if (checked) {
			WRITE_ONCE(*tree_checked(buffer), true);
			tree_copy_cvs(all, block, level, count, cvs);
		}
		dm_bufio_release(buffer);
		if (checked)
			return 0;
	}
	dm_bufio_forget(image->bufio, place);
	return tree_descend_uncached(image, block, level, count, cvs);
}

/*
 * Get the true CVs of @count blocks, which one tree block must cover.  Return 0,
 * -EBADMSG if the tree is wrong, or the device's error.
 */
int image_tree_get(struct image *image, u64 block, unsigned int count, struct blake3_cv *cvs)
{
	unsigned int level = image->levels;
	int err = 0;

	memcpy(cvs, image->digest, sizeof(image->digest));
	while (level-- && !err)
		err = tree_descend(image, block, level, level ? 1 : count, cvs);
	return err;
}

/* While no read is in progress */
void image_tree_forget(struct image *image)
{
	if (image->bufio)
		dm_bufio_forget_buffers(image->bufio, image->tree_start,
					image->tree_end - image->tree_start);
}
