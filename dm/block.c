// SPDX-License-Identifier: GPL-2.0-only
/* Reading a block, hashing it alone or in a batch, and what follows if it is wrong */

#include <linux/highmem.h>
#include <linux/reboot.h>

#include "image.h"

/* Hash the blocks in a batch, and note in each read which have passed. */
void image_batch_flush(struct image_batch *batch)
{
	struct blake3_cv cvs[BATCH_MAX_BLOCKS] __uninitialized;
	int err = blake3_subtree_many(NULL, batch->data, batch->offsets, IMAGE_BLOCK_SIZE, cvs,
				      batch->count);

	/* Backwards, as kunmap_local() wants. */
	while (batch->count) {
		unsigned int i = --batch->count;
		struct image_read *read = batch->reads[i];
		unsigned int index = (batch->offsets[i] >> IMAGE_BLOCK_SHIFT) - read->block;

		kunmap_local(batch->data[i]);
		if (!err && !memcmp(&cvs[i], &read->cvs[index], sizeof(cvs[i])))
			read->unchecked &= ~BIT_ULL(index);
	}
}

/* Add each block of a read that can be hashed where it lies. */
void image_batch_add(struct image_batch *batch, struct image_read *read)
{
	struct bvec_iter iter = read->iter;
	u64 offset = read->block << IMAGE_BLOCK_SHIFT;

	/* The only block of an image is no subtree. */
	if (!read->image->levels)
		return;

	for (; iter.bi_size >= IMAGE_BLOCK_SIZE; offset += IMAGE_BLOCK_SIZE) {
		struct bio_vec vec = bio_iter_iovec(read->bio, iter);

		if (vec.bv_len < IMAGE_BLOCK_SIZE) {
			bio_advance_iter(read->bio, &iter, IMAGE_BLOCK_SIZE);
			continue;
		}
		bio_advance_iter_single(read->bio, &iter, IMAGE_BLOCK_SIZE);
		batch->reads[batch->count] = read;
		batch->data[batch->count] = bvec_kmap_local(&vec);
		batch->offsets[batch->count] = offset;
		if (++batch->count == BATCH_MAX_BLOCKS)
			image_batch_flush(batch);
	}
}

/* Whether a block has this CV or, if it is the image's only one, this digest */
bool image_block_is_true(const struct image *image, u64 block, const u8 *data,
			 const struct blake3_cv *cv)
{
	unsigned int len = image_block_len(image, block);
	u64 offset = block << IMAGE_BLOCK_SHIFT;
	struct blake3_cv real;

	if (!image->levels)
		blake3(data, len, (u8 *)&real);
	else if (blake3_subtree_many(NULL, &data, &offset, len, &real, 1))
		return false;
	return !memcmp(&real, cv, sizeof(real));
}

/* Read from the start of a block, and wait.  This must not be called from ->map(). */
int image_read_page(struct dm_dev *dev, u64 block, unsigned int len, struct page *page)
{
	struct bio_vec vec;
	struct bio bio;
	int err;

	bio_init(&bio, dev->bdev, &vec, 1, REQ_OP_READ);
	bio.bi_iter.bi_sector = block * IMAGE_BLOCK_SECTORS;
	__bio_add_page(&bio, page, len, 0);
	err = submit_bio_wait(&bio);
	bio_uninit(&bio);
	return err;
}

void image_corrupted(struct image *image, const char *kind, u64 block)
{
	/* Devices that are shutting down may return anything. */
	if (!image->loaded || system_state == SYSTEM_HALT || system_state == SYSTEM_POWER_OFF ||
	    system_state == SYSTEM_RESTART)
		return;

	WRITE_ONCE(image->corrupted, true);
	DMERR_LIMIT("%s: %s block %llu is corrupted", image->data_dev->name, kind, block);
	if (image->policy == IMAGE_RESTART)
		kernel_restart("dm-blake3 device corrupted");
	if (image->policy == IMAGE_PANIC)
		panic("dm-blake3 device corrupted");
}
