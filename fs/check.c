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

static const u8 *b3fs_map_block(const struct b3fs_piece *piece, unsigned int i)
{
	size_t at = (size_t)i << B3FS_BLOCK_SHIFT;

	return kmap_local_page(piece->pages[at / PAGE_SIZE]) + offset_in_page(at);
}

/*
 * Check @count of a piece's blocks, from its block @start on, and mark those that fail.  For a
 * large file, @cvs has the CVs that the blocks must hash to.  A small file has no stored tree, so
 * it is checked whole, and @cvs is scratch space for its blocks' CVs.
 */
void b3fs_check(struct b3fs_piece *piece, unsigned int start, unsigned int count,
		struct blake3_cv *cvs)
{
	struct blake3_range ranges[CHECK_BATCH + CHECK_AHEAD] __uninitialized;
	const struct blake3_cv *digest = b3fs_digest(piece->file);
	const struct blake3_stored *tree = piece->tree;
	u64 block = b3fs_piece_block(piece) + start;
	unsigned int whole = count - !blake3_stored_can_batch(tree, block + count - 1);
	bool is_small = b3fs_is_small(tree);
	unsigned int done, now, known, i;

	for (done = 0; done < whole; done += now) {
		unsigned long wrong = 0;

		now = min(whole - done, CHECK_BATCH);
		known = min(whole - done, CHECK_BATCH + CHECK_AHEAD);
		for (i = 0; i < known; i++)
			ranges[i] = (struct blake3_range){
				(block + done + i) << B3FS_BLOCK_SHIFT,
				b3fs_map_block(piece, start + done + i)
			};
		if (is_small)
			blake3_subtree_ranges(NULL, ranges, B3FS_BLOCK_SIZE, cvs + done, now,
					      known - now);
		else
			wrong = blake3_stored_check_batch(ranges, cvs + done, now, known - now);
		while (i--)
			kunmap_local(ranges[i].data);
		for_each_set_bit(i, &wrong, CHECK_BATCH)
			__set_bit(start + done + i, piece->failed);
	}

	if (whole < count) {
		const u8 *last = b3fs_map_block(piece, start + whole);

		if (is_small && tree->levels)
			blake3_stored_hash(tree, whole, last, &cvs[whole]);
		else if (!blake3_stored_block_is_true(tree, block + whole, last,
						      is_small ? digest : &cvs[whole]))
			__set_bit(start + whole, piece->failed);
		kunmap_local(last);
	}

	if (is_small && tree->levels && !blake3_stored_cvs_are_true(tree, 0, 0, cvs, digest))
		bitmap_set(piece->failed, 0, count);
}
