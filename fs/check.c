// SPDX-License-Identifier: GPL-2.0-only
/* Checking the blocks of a piece, in the pages that they were read into */

#include "blake3fs.h"

#include <linux/highmem.h>

/*
 * Hash CHECK_BATCH blocks at a time, while the CPU prefetches the next CHECK_AHEAD.  A kernel
 * with CONFIG_KMAP_LOCAL takes one block at a time: it has few kmap slots, and has no SIMD code
 * that would gain from more blocks.
 */
#define CHECK_BATCH	(IS_ENABLED(CONFIG_KMAP_LOCAL) ? 1U : BLAKE3_STORED_BATCH)
#define CHECK_AHEAD	(IS_ENABLED(CONFIG_KMAP_LOCAL) ? 0U : BLAKE3_STORED_AHEAD)

static const u8 *b3fs_map_block(const struct bio_vec *vecs, unsigned int i)
{
	size_t at = (size_t)i << B3FS_BLOCK_SHIFT;

	return kmap_local_page(vecs[at / PAGE_SIZE].bv_page) + offset_in_page(at);
}

/*
 * Check @count blocks, from @block on, which lie in the pages of @vecs.  Return a mask with bit
 * i set if the i-th of these blocks fails.  For a large file, @cvs has the CVs that the blocks
 * must hash to.  A small file has no stored tree, so it is checked whole, and @cvs is scratch
 * space for its blocks' CVs.
 */
u64 b3fs_check(struct b3fs_inode *file, const struct bio_vec *vecs, u64 block, unsigned int count,
	       struct blake3_cv *cvs)
{
	struct blake3_range ranges[CHECK_BATCH + CHECK_AHEAD] __uninitialized;
	const struct blake3_stored *tree = &file->tree;
	bool is_small = tree->size <= BLAKE3FS_SMALL_SIZE;
	unsigned int whole = count - !blake3_stored_can_batch(tree, block + count - 1);
	unsigned int done, now, known, i;
	u64 wrong = 0;

	for (done = 0; done < whole; done += now) {
		now = min(whole - done, CHECK_BATCH);
		known = min(whole - done, CHECK_BATCH + CHECK_AHEAD);
		for (i = 0; i < known; i++)
			ranges[i] = (struct blake3_range){
				(block + done + i) << B3FS_BLOCK_SHIFT, b3fs_map_block(vecs, done + i)
			};
		if (is_small)
			blake3_subtree_ranges(NULL, ranges, B3FS_BLOCK_SIZE, cvs + done, now,
					      known - now);
		else
			wrong |= (u64)blake3_stored_check_batch(ranges, cvs + done, now,
								known - now) << done;
		while (i--)
			kunmap_local(ranges[i].data);
	}

	if (whole < count) {
		const u8 *last = b3fs_map_block(vecs, whole);

		if (is_small && tree->levels)
			blake3_stored_hash(tree, whole, last, &cvs[whole]);
		else if (!blake3_stored_block_is_true(tree, block + whole, last,
						      is_small ? b3fs_digest(file) : &cvs[whole]))
			wrong |= BIT_ULL(whole);
		kunmap_local(last);
	}

	if (is_small && tree->levels &&
	    !blake3_stored_cvs_are_true(tree, 0, 0, cvs, b3fs_digest(file)))
		return GENMASK_ULL(count - 1, 0);
	return wrong;
}
