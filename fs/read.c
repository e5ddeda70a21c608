// SPDX-License-Identifier: GPL-2.0-only
/*
 * A read through the page cache, from its request to its end.  blake3fs.h defines the terms.
 *
 * The page cache hands over locked folios, which are gathered into pieces.  A worker takes each
 * piece (queue.c), so a long read-ahead uses several CPUs.  The worker fills the piece's pages and
 * checks them (fill.c).  A folio becomes up to date in b3fs_end_piece() or b3fs_cache_page(), and
 * only if its blocks have passed.
 *
 * A small file has no stored tree, and can only be checked whole.  So its piece covers the whole
 * file, and the worker adds pages of its own around the locked folios.
 */

#include "blake3fs.h"

#include <linux/sched/mm.h>

#define BLOCKS_PER_PAGE	(PAGE_SIZE / B3FS_BLOCK_SIZE)

/*
 * Keep the inode from being evicted until b3fs_release_cache(), and return whether it is still
 * there.  Reclaim evicts inodes, so meanwhile the caller may allocate only with GFP_NOFS.
 */
static bool b3fs_hold_cache(struct b3fs_inode *file)
{
	down_read(&file->evict_lock);
	return !file->is_evicted;
}

static void b3fs_release_cache(struct b3fs_inode *file)
{
	up_read(&file->evict_lock);
}

/*
 * Let an inode be evicted without waiting for its workers.  Each locked folio is unlocked, and
 * its piece gets a reference to it, since the store may still write there.
 */
void b3fs_abandon_pieces(struct b3fs_inode *file)
{
	struct b3fs_piece *piece;
	struct folio *folio;
	unsigned int i;

	/* No reader is left to add to the list, and no worker can take from it now. */
	down_write(&file->evict_lock);
	WRITE_ONCE(file->is_evicted, true);
	list_for_each_entry(piece, &file->pieces, file_node) {
		for (i = piece->locked_start; i < piece->locked_end; i += folio_nr_pages(folio)) {
			folio = page_folio(piece->pages[i]);
			folio_get(folio);
			folio_unlock(folio);
		}
	}
	up_write(&file->evict_lock);
}

/* Offer the page cache a checked page of a worker's own.  It may be refused, which does no harm. */
void b3fs_cache_page(struct b3fs_inode *file, struct page *page, pgoff_t index)
{
	if (b3fs_hold_cache(file) &&
	    !filemap_add_folio(file->vfs.i_mapping, page_folio(page), index,
			       GFP_NOFS | __GFP_NORETRY | __GFP_NOWARN))
		folio_end_read(page_folio(page), true);
	b3fs_release_cache(file);
}

/* Give the piece a page of its own wherever it has none, and fill it.  See b3fs_fill(). */
int b3fs_read_piece(struct b3fs_piece *piece)
{
	unsigned int i;

	for (i = 0; i < piece->count; i++) {
		if (!piece->pages[i])
			piece->pages[i] = alloc_page(GFP_HIGHUSER_MOVABLE);
		if (!piece->pages[i]) {
			b3fs_unreadable(piece->file, B3FS_DATA, -ENOMEM);
			bitmap_fill(piece->failed, PIECE_BLOCKS);
			return -ENOMEM;
		}
	}
	return b3fs_fill(piece);
}

/* Whether all blocks have passed in @count pages, from the piece's page @start on */
static bool b3fs_has_passed(const struct b3fs_piece *piece, unsigned int start, unsigned int count)
{
	unsigned int end = (start + count) * BLOCKS_PER_PAGE;

	return find_next_bit(piece->failed, end, start * BLOCKS_PER_PAGE) >= end;
}

/* Let go of the piece's pages.  @err is what b3fs_read_piece() returned. */
void b3fs_end_piece(struct b3fs_piece *piece, int err)
{
	struct b3fs_inode *file = piece->file;
	unsigned int i, pages;
	bool is_there;

	for (i = 0; i < piece->count; i++) {
		if (!piece->pages[i] || (i >= piece->locked_start && i < piece->locked_end))
			continue;
		if (!err)
			b3fs_cache_page(file, piece->pages[i], piece->index + i);
		put_page(piece->pages[i]);
	}
	if (!piece->locked_end)
		return;

	is_there = b3fs_hold_cache(file);
	spin_lock(&file->lock);
	list_del(&piece->file_node);
	spin_unlock(&file->lock);
	for (i = piece->locked_start; i < piece->locked_end; i += pages) {
		struct folio *folio = page_folio(piece->pages[i]);

		pages = folio_nr_pages(folio);
		if (is_there)
			folio_end_read(folio, b3fs_has_passed(piece, i, pages));
		else
			folio_put(folio);
	}
	b3fs_release_cache(file);
}

static void b3fs_read_step(struct b3fs_piece *piece)
{
	int err = -ESHUTDOWN;

	if (!READ_ONCE(piece->file->is_evicted))
		err = b3fs_read_piece(piece);
	b3fs_end_piece(piece, err);
}

/* Make the piece for the locked folios in @count pages from @index on, or return NULL. */
static struct b3fs_piece *b3fs_piece_for(struct b3fs_inode *file, pgoff_t index, unsigned int count,
					 enum b3fs_need need)
{
	gfp_t gfp = need == B3FS_DEMANDED ? GFP_NOFS : GFP_NOFS | __GFP_NORETRY | __GFP_NOWARN;
	struct b3fs_piece *piece;
	pgoff_t first = index;

	if (b3fs_is_small(&file->tree)) {
		first = 0;
		count = max_t(size_t, index + count, DIV_ROUND_UP((size_t)file->tree.size, PAGE_SIZE));
	}
	piece = b3fs_new_piece(file, count, need, gfp);
	if (piece) {
		piece->index = first;
		piece->locked_start = index - first;
		piece->locked_end = index - first;
	}
	return piece;
}

static void b3fs_add_folio(struct b3fs_piece *piece, struct folio *folio)
{
	long i;

	for (i = 0; i < folio_nr_pages(folio); i++)
		piece->pages[piece->locked_end++] = folio_page(folio, i);
}

static void b3fs_start_read(struct b3fs_piece *piece)
{
	spin_lock(&piece->file->lock);
	list_add(&piece->file_node, &piece->file->pieces);
	spin_unlock(&piece->file->lock);
	b3fs_start(piece, b3fs_read_step);
}

static int b3fs_read_folio(struct file *unused, struct folio *folio)
{
	struct b3fs_inode *file = B3FS_I(folio->mapping->host);
	struct b3fs_piece *piece;

	/* The tree's pages lie past the file's end, and must never be filled as data. */
	if (folio_pos(folio) >= file->tree.size || folio_nr_pages(folio) > FOLIO_MAX_PAGES) {
		folio_unlock(folio);
		return -EIO;
	}
	piece = b3fs_piece_for(file, folio->index, folio_nr_pages(folio), B3FS_DEMANDED);
	if (!piece) {
		unsigned int flags = memalloc_nofs_save();

		folio_unlock(folio);
		b3fs_unreadable(file, B3FS_DATA, -ENOMEM);
		memalloc_nofs_restore(flags);
		return -ENOMEM;
	}
	b3fs_add_folio(piece, folio);
	b3fs_start_read(piece);
	return 0;
}

/*
 * Take the rest of a window out of the cache.  The caller of Linux 6.12 would leave some of those
 * folios there, empty, and a reader would then fetch them one at a time.
 */
static void b3fs_drop_window(struct readahead_control *window)
{
	struct folio *folio;

	while ((folio = readahead_folio(window))) {
		folio_get(folio);
		generic_error_remove_folio(window->mapping, folio);
		folio_unlock(folio);
		folio_put(folio);
	}
}

/*
 * Pieces end at multiples of their size, so no folio lies in two.  If a dropped folio is wanted,
 * it comes back through b3fs_read_folio().
 */
static void b3fs_readahead(struct readahead_control *window)
{
	struct b3fs_inode *file = B3FS_I(window->mapping->host);
	pgoff_t index = readahead_index(window), end = index + readahead_count(window);
	unsigned int most = b3fs_window_piece_pages(file, end - index);
	enum b3fs_need need = B3FS_LIKELY;

	while (index < end && (loff_t)index << PAGE_SHIFT < file->tree.size) {
		pgoff_t stop = min_t(pgoff_t, round_up(index + 1, most), end);
		struct b3fs_piece *piece = b3fs_piece_for(file, index, stop - index, need);

		if (!piece)
			break;
		while (piece->index + piece->locked_end < stop)
			b3fs_add_folio(piece, readahead_folio(window));
		b3fs_start_read(piece);
		index = stop;
		need = B3FS_AHEAD;
	}
	b3fs_drop_window(window);
}

const struct address_space_operations b3fs_aops = {
	.read_folio	= b3fs_read_folio,
	.readahead	= b3fs_readahead,
	.migrate_folio	= filemap_migrate_folio,
};
