// SPDX-License-Identifier: GPL-2.0-only
/*
 * How far to read ahead, and in what pieces
 *
 * A store that makes its reader wait, as a disk or a server does, gives its speed only to many
 * megabytes in flight.  So there a window may grow to the mount's read_ahead_kb, and its pieces
 * are large.  A store that only copies from memory is fastest while the data stays in the CPU's
 * cache, so there both stay small.
 *
 * The page cache grows a window by itself, up to the open file's ra_pages, while a reader goes on
 * in order.  But it reads a whole window around any page fault, so a fault first sets ra_pages.
 */

#include "blake3fs.h"

#include <linux/backing-dev.h>

#define MIN_PIECE_PAGES		FOLIO_MAX_PAGES
/* Enough pieces in a window for one reader to keep several CPUs busy */
#define WINDOW_PIECES		8
/* Past this many pieces from a store in memory, a direct read gains more from larger ones. */
#define DIRECT_PIECES		32
#define MEMORY_WINDOW_PAGES	(WINDOW_PIECES * MIN_PIECE_PAGES)

/* Two windows are in flight at once, and a file may have half of its reader's budget. */
void b3fs_open_window(struct file *filp)
{
	filp->private_data = (void *)(b3fs_current_budget() / 4);
}

/* Let the next window have up to @pages, if the store and the reader's cgroup allow as many. */
void b3fs_allow_window(struct file *filp, unsigned long pages)
{
	struct inode *inode = file_inode(filp);

	if (!READ_ONCE(B3FS_I(inode)->store_sleeps))
		pages = min(pages, MEMORY_WINDOW_PAGES);
	pages = min3(pages, (unsigned long)filp->private_data, READ_ONCE(inode->i_sb->s_bdi->ra_pages));
	/* Many threads may share the file, so don't dirty its cache line for nothing. */
	if (READ_ONCE(filp->f_ra.ra_pages) != pages)
		WRITE_ONCE(filp->f_ra.ra_pages, pages);
}

/* The size of the pieces of a window of @count pages: a power of two, so that no folio is cut */
unsigned int b3fs_window_piece_pages(const struct b3fs_inode *file, unsigned long count)
{
	unsigned long pages = rounddown_pow_of_two(max(count / WINDOW_PIECES, MIN_PIECE_PAGES));

	return READ_ONCE(file->store_sleeps) ? min(pages, PIECE_PAGES) : MIN_PIECE_PAGES;
}

/*
 * The same for a direct read of @count pages.  Each worker may need pages of its own for its piece,
 * and all of those must fit the budget.
 */
unsigned int b3fs_direct_piece_pages(const struct b3fs_inode *file, unsigned long count)
{
	unsigned long most = PIECE_PAGES / 2;

	if (!READ_ONCE(file->store_sleeps))
		most = clamp(count / DIRECT_PIECES, MIN_PIECE_PAGES, most);
	return rounddown_pow_of_two(clamp(b3fs_current_budget() / STORE_WORKERS, 1UL, most));
}

/* Whether a page is in the cache, or on its way there */
static bool b3fs_has_page(struct address_space *mapping, pgoff_t index)
{
	void *entry = xa_load(&mapping->i_pages, index);

	return entry && !xa_is_value(entry);
}

/* How many pages to read at a fault: more, the further back the pages before it are cached */
static unsigned long b3fs_fault_window(struct file *filp, pgoff_t index)
{
	unsigned long pages = MIN_PIECE_PAGES;

	/* The fault has reached the latest window of read-ahead. */
	if (ra_has_index(&filp->f_ra, index) && b3fs_has_page(filp->f_mapping, index))
		return ULONG_MAX;
	/* Several threads may each be going through a part of their own. */
	while (pages <= index && pages < WINDOW_MAX_PAGES &&
	       b3fs_has_page(filp->f_mapping, index - pages))
		pages *= 4;
	return pages;
}

static vm_fault_t b3fs_fault(struct vm_fault *vmf)
{
	struct file *filp = vmf->vma->vm_file;

	b3fs_allow_window(filp, b3fs_fault_window(filp, vmf->pgoff));
	return filemap_fault(vmf);
}

const struct vm_operations_struct b3fs_vm_ops = {
	.fault		= b3fs_fault,
	.map_pages	= filemap_map_pages,
};
