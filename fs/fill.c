// SPDX-License-Identifier: GPL-2.0-only
/*
 * The one way from a backing file to a verdict
 *
 * A worker reads the backing file into the piece's pages (backing.c), gets their CVs from the
 * tree (tree.c), and checks the pages (check.c).  If any block fails, it opens the backing file
 * afresh, and reads and checks once more.  Whatever fails in the end is reported here or in tree.c.
 */

#include "blake3fs.h"

#include <linux/highmem.h>

#define CREATE_TRACE_POINTS
#include "trace.h"

/**
 * struct b3fs_attempt - what came of one read of a piece
 * @err: the backing file's error, -ENODATA if the backing file is too short, or 0
 * @arrived: how many blocks the backing file gave
 * @doubted: a bit for each block that arrived wrong, or never arrived
 */
struct b3fs_attempt {
	int err;
	unsigned int arrived;
	DECLARE_BITMAP(doubted, PIECE_BLOCKS);
};

static int b3fs_check_small(struct b3fs_piece *piece, unsigned int count)
{
	struct blake3_cv *cvs = kmalloc_array(count, sizeof(*cvs), GFP_KERNEL);

	if (!cvs)
		return -ENOMEM;
	b3fs_check(piece, 0, count, cvs);
	kfree(cvs);
	b3fs_end_phase(piece, B3FS_HASHING);
	return 0;
}

/* Check a large file's blocks, but for those whose CVs can't be had.  Mark those in @unknown. */
static void b3fs_check_large(struct b3fs_piece *piece, unsigned int count, unsigned long *unknown)
{
	u64 first = b3fs_piece_block(piece);
	unsigned int done, run;

	for (done = 0; done < count; done += run) {
		struct folio *folio = NULL;
		struct blake3_cv *cvs;

		run = blake3_stored_run(first + done, first + count);
		if (!test_bit(done, unknown))
			folio = b3fs_get_tree_block(piece, first + done);
		b3fs_end_phase(piece, B3FS_READING_TREE);
		if (!folio) {
			bitmap_set(unknown, done, run);
			continue;
		}
		cvs = kmap_local_folio(folio, 0);
		b3fs_check(piece, done, run, cvs + blake3_stored_slot(first + done, 0));
		kunmap_local(cvs);
		b3fs_end_phase(piece, B3FS_HASHING);
		cond_resched();
	}
}

/* Read the piece and check it.  @fresh is as for b3fs_read_backing(). */
static void b3fs_attempt(struct b3fs_piece *piece, struct file *fresh, unsigned long *unknown,
			 struct b3fs_attempt *attempt)
{
	size_t len = b3fs_piece_len(piece);
	unsigned int count = DIV_ROUND_UP(len, B3FS_BLOCK_SIZE), arrived = count;
	ssize_t got = b3fs_read_backing(piece, B3FS_DATA, fresh, b3fs_piece_pos(piece),
					piece->pages, len);
	int err = 0;

	b3fs_end_phase(piece, B3FS_READING_DATA);
	if (got != len) {
		err = got < 0 ? got : -ENODATA;
		arrived = got < 0 ? 0 : got >> B3FS_BLOCK_SHIFT;
	}
	bitmap_zero(piece->failed, PIECE_BLOCKS);
	if (b3fs_is_small(piece->tree)) {
		if (!err)
			err = b3fs_check_small(piece, count);
		if (err)
			arrived = 0;
	} else {
		b3fs_check_large(piece, arrived, unknown);
	}
	bitmap_set(piece->failed, arrived, count - arrived);

	attempt->err = err;
	attempt->arrived = arrived;
	bitmap_andnot(attempt->doubted, piece->failed, unknown, PIECE_BLOCKS);
	bitmap_or(piece->failed, piece->failed, unknown, PIECE_BLOCKS);
}

/* A small file passes or fails as a whole, so it counts as one block. */
static unsigned int b3fs_count_blocks(const struct b3fs_piece *piece, const unsigned long *blocks,
				      unsigned int limit)
{
	unsigned int count = bitmap_weight(blocks, limit);

	return b3fs_is_small(piece->tree) ? min(count, 1U) : count;
}

static void b3fs_report_second(struct b3fs_piece *piece, struct b3fs_attempt *first,
			       const struct b3fs_attempt *second)
{
	struct b3fs_inode *file = piece->file;
	u64 block = b3fs_piece_block(piece);
	unsigned int count;

	bitmap_andnot(first->doubted, first->doubted, piece->failed, PIECE_BLOCKS);
	count = b3fs_count_blocks(piece, first->doubted, first->arrived);
	if (count) {
		atomic64_add(count, &file->fs->retried);
		b3fs_report(file, "data block %llu passed on a second read",
			    block + find_first_bit(first->doubted, PIECE_BLOCKS));
	}

	count = b3fs_count_blocks(piece, second->doubted, PIECE_BLOCKS);
	if (!count)
		return;
	if (second->err && second->err != -ENODATA) {
		b3fs_unreadable(file, B3FS_DATA, second->err);
		return;
	}
	if (b3fs_is_small(piece->tree))
		b3fs_report(file, "its contents are corrupted");
	else
		b3fs_report(file, "data block %llu is corrupted",
			    block + find_first_bit(second->doubted, PIECE_BLOCKS));
	b3fs_corrupted(file->fs, B3FS_DATA, count);
}

/*
 * Fill the piece's pages, and zero what follows the file's end.  Return 0 if all blocks are true.
 * Otherwise return -EIO, and mark in @piece->failed the blocks that could not be read or verified.
 * In a reader's buffer nothing is tried twice: -EAGAIN asks for another try in other pages.
 */
int b3fs_fill(struct b3fs_piece *piece)
{
	DECLARE_BITMAP(unknown, PIECE_BLOCKS) = {};
	struct b3fs_inode *file = piece->file;
	size_t len = b3fs_piece_len(piece);
	struct b3fs_attempt first, second;
	unsigned int i;
	int err = 0;

	b3fs_prefetch_tree(piece);
	b3fs_end_phase(piece, B3FS_READING_TREE);
	b3fs_attempt(piece, NULL, unknown, &first);
	if (!bitmap_empty(first.doubted, PIECE_BLOCKS)) {
		if (piece->reader)
			return -EAGAIN;
		/* A cache below may have had a bad copy, or the backing file may be a new one. */
		b3fs_attempt(piece, b3fs_open_data(file->fs, file->entry), unknown, &second);
		b3fs_report_second(piece, &first, &second);
	}
	if (!bitmap_empty(piece->failed, PIECE_BLOCKS))
		err = -EIO;
	trace_blake3fs_piece(piece, err);

	for (i = 0; i < piece->count; i++) {
		size_t used = len - min_t(size_t, len, i * PAGE_SIZE);

		/* A mapping or a buffer shows what follows the end, which nothing checks. */
		if (used < PAGE_SIZE)
			memzero_page(piece->pages[i], used, PAGE_SIZE - used);
		flush_dcache_page(piece->pages[i]);
	}
	return err;
}
