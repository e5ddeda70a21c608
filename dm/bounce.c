// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading from a device that can't be given the reader's buffer
 *
 * A loop device hands a bio's pages to the file system below it.  FUSE may hand them on to its
 * server, which can still write to them after it has answered.  So such a device is given only
 * bounce pages.  Their contents are copied to the reader's buffer and to the edges, and are
 * checked there.  Nothing is ever checked in a bounce page.
 *
 * A read also goes this way if its buffer does not fit the device's sectors.  That can happen
 * only if the mapped device shows smaller sectors than the data device has.
 */

#include "image.h"

/* The most pages in one bio.  This keeps a struct image_bounce smaller than a page. */
#define BOUNCE_PAGES	128U
#define BOUNCE_BLOCKS	(BOUNCE_PAGES << (PAGE_SHIFT - IMAGE_BLOCK_SHIFT))

/* The reader's cgroup pays for the memory, and goes without it rather than run out. */
#define BOUNCE_GFP	(GFP_NOIO | __GFP_ACCOUNT | __GFP_NORETRY | __GFP_NOWARN)

/**
 * struct image_bounce - the bounce pages for a run of a read's blocks
 * @next: the following run, or NULL
 * @count: the number of blocks in this run
 * @bio: reads the run
 * @vecs: the pages, which are @bio's
 */
struct image_bounce {
	struct image_bounce *next;
	unsigned int count;
	struct bio bio;
	struct bio_vec vecs[];
};

/* Whether the buffer for a read's whole blocks is in pieces that are aligned to @size bytes */
static bool bounce_is_aligned(const struct image_read *read, unsigned int size)
{
	u64 first = image_whole_start(read), end = image_whole_end(read);
	struct bvec_iter whole, iter;
	struct bio_vec vec;

	if (first >= end)
		return true;
	whole = image_iter_at(read, first);
	whole.bi_size = (end - first) << IMAGE_BLOCK_SHIFT;
	__bio_for_each_bvec(vec, read->bio, iter, whole) {
		if (!IS_ALIGNED(vec.bv_offset | vec.bv_len, size))
			return false;
	}
	return true;
}

bool image_must_bounce(const struct image_read *read)
{
	const struct image *image = read->image;
	unsigned int below = bdev_logical_block_size(image->data_dev->bdev);

	if (image_copies(image, IMAGE_DATA))
		return true;
	return image->sector_size && image->sector_size < below && !bounce_is_aligned(read, below);
}

void image_bounce_free(struct image_read *read)
{
	while (read->bounce) {
		struct image_bounce *bounce = read->bounce;
		unsigned int i;

		read->bounce = bounce->next;
		for (i = 0; i < bounce->bio.bi_vcnt; i++)
			__free_page(bounce->vecs[i].bv_page);
		bio_uninit(&bounce->bio);
		kfree(bounce);
	}
}

/* Put a run of @count blocks from @block on at *@link.  Return false if memory was short. */
static bool bounce_alloc(struct image *image, u64 block, unsigned int count,
			 struct image_bounce **link)
{
	unsigned int left = min_t(u64, count << IMAGE_BLOCK_SHIFT,
				  image->tree.size - (block << IMAGE_BLOCK_SHIFT));
	unsigned int pages = DIV_ROUND_UP(left, PAGE_SIZE), len;
	struct image_bounce *bounce = kmalloc(struct_size(bounce, vecs, pages), BOUNCE_GFP);

	if (!bounce)
		return false;
	*link = bounce;
	bounce->next = NULL;
	bounce->count = count;
	bio_init(&bounce->bio, image->data_dev->bdev, bounce->vecs, pages, REQ_OP_READ);
	bounce->bio.bi_iter.bi_sector = block * IMAGE_BLOCK_SECTORS;
	for (; left; left -= len) {
		/* Zeroed, because the reader gets a copy even if the device writes nothing. */
		struct page *page = alloc_page(BOUNCE_GFP | __GFP_ZERO);

		if (!page)
			return false;
		len = min_t(unsigned int, left, PAGE_SIZE);
		__bio_add_page(&bounce->bio, page, len, 0);
	}
	return true;
}

/*
 * Start to read all of a read's blocks into bounce pages.  If memory is short, read nothing.
 * That leaves the read to recheck.c, which has pages in reserve.
 */
void image_bounce_submit(struct image_read *read)
{
	struct image_bounce **link = &read->bounce, *bounce;
	unsigned int done, count;

	for (done = 0; done < read->count; done += count) {
		count = min(read->count - done, BOUNCE_BLOCKS);
		if (!bounce_alloc(read->image, read->block + done, count, link)) {
			image_bounce_free(read);
			read->is_unread = true;
			return;
		}
		link = &(*link)->next;
	}
	for (bounce = read->bounce; bounce; bounce = bounce->next)
		image_submit_part(read, &bounce->bio);
}

/* Copy what has arrived to where it will be checked, and let go of the bounce pages. */
void image_bounce_copy(struct image_read *read)
{
	struct image_bounce *bounce;
	u64 block = read->block;
	unsigned int i;

	for (bounce = read->bounce; bounce; bounce = bounce->next) {
		struct bvec_iter iter = image_iter_at(read, block);

		for (i = 0; i < bounce->count; i++, block++) {
			unsigned int offset = i << IMAGE_BLOCK_SHIFT;
			u8 *bytes = page_address(bounce->vecs[offset >> PAGE_SHIFT].bv_page);
			struct image_edge *edge = image_edge_of(read, block);

			/* image_copy_edges() overwrites an edge's part with the bytes to check. */
			bytes += offset_in_page(offset);
			image_copy(read, &iter, bytes, true);
			if (edge && edge->page)
				memcpy(page_address(edge->page), bytes, IMAGE_BLOCK_SIZE);
		}
		cond_resched();
	}
	image_bounce_free(read);
}
