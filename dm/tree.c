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

/* That CV, among those of its tree block */
static const struct blake3_cv *tree_find_cv(const struct blake3_cv *all, u64 block,
					    unsigned int level)
{
	return all + (tree_cv_index(block, level) & (TREE_FANOUT - 1));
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

/* Hold the CV of @block, if it is cached and checked.  This waits for no read. */
static bool tree_get_cached(struct image *image, u64 block, struct image_cvs *held)
{
	const struct blake3_cv *all;

	*held = (struct image_cvs){ &image->digest_cv };
	if (!image->levels)
		return true;

	all = dm_bufio_get(image->bufio, tree_block_of(image, block, 0), &held->buffer);
	if (IS_ERR_OR_NULL(all))
		return false;
	held->cvs = tree_find_cv(all, block, 0);
	if (READ_ONCE(*tree_checked(held->buffer)))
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
		count = image_run_len(block, end);
		if (cvs) {
			memcpy(cvs, held.cvs, count * sizeof(*cvs));
			cvs += count;
		}
		image_tree_put(image, &held);
	}
	return true;
}

/* Start to read the whole paths of @count blocks at once. */
void image_tree_prefetch(struct image *image, u64 block, unsigned int count)
{
	unsigned int level = image->levels;

	while (level--) {
		u64 first = tree_cv_index(block, level + 1);
		u64 last = tree_cv_index(block + count - 1, level + 1);

		if (!level) {
			first = round_down(first, TREE_READ_AHEAD);
			last = min(last | (TREE_READ_AHEAD - 1), tree_cv_count(image, 1) - 1);
		}
		dm_bufio_prefetch(image->bufio, image->level_start[level] + first,
				  last - first + 1);
	}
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
				 const struct blake3_cv *cv, struct image_cvs *held)
{
	struct page *page = mempool_alloc(&image->tree_pages, GFP_NOIO);
	u64 place = tree_block_of(image, block, level);
	int err = image_read_page(image->tree_dev, place, IMAGE_BLOCK_SIZE, page);

	if (!err && !tree_block_is_true(image, page_address(page), block, level, cv)) {
		image_corrupted(image, "metadata", place);
		err = -EBADMSG;
	}
	*held = (struct image_cvs){ tree_find_cv(page_address(page), block, level), .page = page };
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

	if (!IS_ERR(all)) {
		if (READ_ONCE(*tree_checked(buffer)) ||
		    tree_block_is_true(image, all, block, level, cv)) {
			WRITE_ONCE(*tree_checked(buffer), true);
			*held = (struct image_cvs){ tree_find_cv(all, block, level), buffer };
			return 0;
		}
		dm_bufio_release(buffer);
	}
	dm_bufio_forget(image->bufio, place);
	return tree_descend_uncached(image, block, level, cv, held);
}

/*
 * Hold the true CVs from that of @block to the end of its tree block.  Return 0,
 * -EBADMSG if the tree is wrong, or the device's error.  The caller must not wait
 * for anything before image_tree_put().
 */
int image_tree_get(struct image *image, u64 block, struct image_cvs *held)
{
	struct blake3_cv cv = image->digest_cv;
	unsigned int level = image->levels;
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

/* As image_tree_get(), for one CV */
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

/* While no read is in progress */
void image_tree_forget(struct image *image)
{
	if (image->bufio)
		dm_bufio_forget_buffers(image->bufio, image->tree_start,
					image->tree_end - image->tree_start);
}
