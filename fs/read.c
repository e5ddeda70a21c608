// SPDX-License-Identifier: GPL-2.0-only
/*
 * The course of a read, from the page cache's request to its end.  blake3fs.h defines the
 * terms.
 *
 * The page cache hands over locked folios, which are gathered into pieces of up to 256 KiB.  A
 * worker takes each piece, so a long read-ahead uses several CPUs.  The worker gets the piece's
 * CVs from the tree, reads the backing file straight into the folios, and checks them there.
 * If any block fails, the worker opens the backing file afresh, and reads and checks once more.
 * A folio of data becomes up to date in one place, b3fs_end_piece(), and only if its blocks
 * have passed.
 *
 * A small file has no stored tree, and can only be checked whole.  So its piece is "widened":
 * new pages are added to the piece until it holds the whole file.
 *
 * The inode lasts while any of its folios is locked, so a worker that fills folios needs no
 * reference to the inode.
 */

#include "blake3fs.h"

#include <linux/cgroup.h>
#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/ioprio.h>
#include <linux/kthread.h>
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/wait_bit.h>

static_assert(PIECE_BLOCKS <= BITS_PER_LONG_LONG);

/**
 * struct b3fs_piece - consecutive pages of a file, which one worker fills
 * @work: the work item that runs @step
 * @step: what the worker does with the piece: read it, or prove the file's size
 * @file: the file that the pages belong to
 * @io_cgroup: the reader's I/O cgroup, which is charged for reading the backing files
 * @memcg: the reader's memory cgroup, which is charged for the tree's pages
 * @ioprio: the reader's I/O priority
 * @index: the index of the piece's first page in the file
 * @count: the number of pages
 * @vecs: the pages, one in each bio_vec.  A page with no mapping was added to widen the piece.
 * @cvs: the CV of each block of the piece
 */
struct b3fs_piece {
	struct work_struct work;
	void (*step)(struct b3fs_piece *piece);
	struct b3fs_inode *file;
	struct cgroup_subsys_state *io_cgroup;
	struct mem_cgroup *memcg;
	u16 ioprio;
	pgoff_t index;
	unsigned int count;
	struct bio_vec vecs[PIECE_PAGES];
	struct blake3_cv cvs[PIECE_BLOCKS];
};

/* A mask of @count bits, from bit @first on */
static u64 b3fs_bits(unsigned int first, unsigned int count)
{
	return count ? GENMASK_ULL(first + count - 1, first) : 0;
}

static loff_t b3fs_piece_pos(const struct b3fs_piece *piece)
{
	return (loff_t)piece->index << PAGE_SHIFT;
}

/* How many of the file's bytes the piece has */
static size_t b3fs_piece_len(const struct b3fs_piece *piece)
{
	return min_t(u64, piece->count * PAGE_SIZE, piece->file->tree.size - b3fs_piece_pos(piece));
}

static void b3fs_add_folio(struct b3fs_piece *piece, struct folio *folio)
{
	long i;

	if (!piece->count)
		piece->index = folio->index;
	for (i = 0; i < folio_nr_pages(folio); i++)
		piece->vecs[piece->count++] = (struct bio_vec){
			.bv_page = folio_page(folio, i), .bv_len = PAGE_SIZE
		};
}

/*
 * Add new pages before and after a small file's piece, so that it covers the whole file.  On
 * failure, the piece stays as it was.
 */
static int b3fs_widen(struct b3fs_piece *piece)
{
	unsigned int pages = DIV_ROUND_UP((size_t)piece->file->tree.size, PAGE_SIZE);
	unsigned int first = piece->index, end = first + piece->count, i;
	gfp_t gfp = mapping_gfp_mask(piece->file->vfs.i_mapping);

	memmove(piece->vecs + first, piece->vecs, piece->count * sizeof(*piece->vecs));
	for (i = 0; i < pages; i++) {
		struct folio *folio;

		if (i >= first && i < end)
			continue;
		folio = folio_alloc(gfp, 0);
		if (!folio)
			goto undo;
		piece->vecs[i] = (struct bio_vec){ .bv_page = &folio->page, .bv_len = PAGE_SIZE };
	}
	piece->index = 0;
	piece->count = max(pages, end);
	return 0;

undo:
	while (i--) {
		if (i < first || i >= end)
			put_page(piece->vecs[i].bv_page);
	}
	memmove(piece->vecs, piece->vecs + first, piece->count * sizeof(*piece->vecs));
	return -ENOMEM;
}

/* Get the CVs of a large file's piece.  Return a mask of the blocks whose CVs can't be had. */
static u64 b3fs_get_cvs(struct b3fs_piece *piece, u64 first, unsigned int count)
{
	unsigned int done, run;
	u64 unknown = 0;

	for (done = 0; done < count; done += run) {
		run = blake3_stored_run(first + done, first + count);
		if (b3fs_copy_cvs(piece->file, first + done, run, piece->cvs + done)) {
			memset(piece->cvs + done, 0, run * sizeof(*piece->cvs));
			unknown |= b3fs_bits(done, run);
		}
	}
	return unknown;
}

/*
 * Read the piece from @backing, and check it.  This puts @backing, which may be an ERR_PTR().
 * Return a mask of the blocks that failed or never arrived.  @err receives the backing file's
 * error, -ENODATA if the backing file is too short, or 0.
 */
static u64 b3fs_attempt(struct b3fs_piece *piece, struct file *backing, int *err)
{
	size_t len = b3fs_piece_len(piece);
	unsigned int count = DIV_ROUND_UP(len, B3FS_BLOCK_SIZE), arrived;
	loff_t pos = b3fs_piece_pos(piece);
	ssize_t got = PTR_ERR_OR_ZERO(backing);

	if (!got) {
		got = b3fs_read_backing(backing, pos, piece->vecs, len, piece->ioprio);
		fput(backing);
	}
	*err = got < 0 ? got : (size_t)got < len ? -ENODATA : 0;
	arrived = *err ? max_t(ssize_t, got, 0) >> B3FS_BLOCK_SHIFT : count;
	if (!arrived || (*err && piece->file->tree.size <= BLAKE3FS_SMALL_SIZE))
		return b3fs_bits(0, count);
	return b3fs_check(piece->file, piece->vecs, pos >> B3FS_BLOCK_SHIFT, arrived, piece->cvs) |
	       b3fs_bits(arrived, count - arrived);
}

/* Fill the piece's pages, and return a mask of the blocks that could not be read or verified. */
static u64 b3fs_fill(struct b3fs_piece *piece)
{
	struct b3fs_inode *file = piece->file;
	bool is_small = file->tree.size <= BLAKE3FS_SMALL_SIZE;
	u64 first = b3fs_piece_pos(piece) >> B3FS_BLOCK_SHIFT, unknown = 0, doubted, wrong;
	unsigned int count = DIV_ROUND_UP(b3fs_piece_len(piece), B3FS_BLOCK_SIZE);
	struct file *backing;
	int err;

	if (is_small && b3fs_widen(piece))
		return ~0ULL;
	if (!is_small)
		unknown = b3fs_get_cvs(piece, first, count);
	if (unknown == b3fs_bits(0, count))
		return unknown;

	backing = b3fs_get_kept(file, B3FS_DATA) ?: b3fs_reopen(file, B3FS_DATA, 0);
	doubted = b3fs_attempt(piece, backing, &err) & ~unknown;
	if (!doubted)
		return unknown;

	/* Try again: a cache below may have had a bad copy, or the backing file may be replaced. */
	wrong = b3fs_attempt(piece, b3fs_reopen(file, B3FS_DATA, 0), &err) & ~unknown;
	atomic64_add(hweight64(doubted & ~wrong), &b3fs_of(file)->retried);
	if (!wrong)
		b3fs_report(file, "data block %llu passed on a second read",
			    (is_small ? 0 : first) + __ffs64(doubted));
	else if (err && err != -ENODATA)
		b3fs_report(file, "can't read its backing file: %pe", ERR_PTR(err));
	else if (is_small)
		b3fs_report(file, "its contents are corrupted");
	else
		b3fs_report(file, "data block %llu is corrupted", first + __ffs64(wrong));
	if (wrong && (!err || err == -ENODATA))
		b3fs_corrupted(b3fs_of(file), B3FS_DATA, is_small ? 1 : hweight64(wrong));
	return wrong | unknown;
}

/*
 * End the read of each folio.  @wrong is a mask of the blocks that failed.  The inode may be
 * gone once the last folio is unlocked.
 */
static void b3fs_end_piece(struct b3fs_piece *piece, u64 wrong)
{
	struct address_space *mapping = piece->file->vfs.i_mapping;
	const unsigned int per_page = PAGE_SIZE / B3FS_BLOCK_SIZE;
	size_t len = b3fs_piece_len(piece);
	unsigned int i, pages;

	for (i = 0; i < piece->count; i++) {
		struct page *page = piece->vecs[i].bv_page;
		struct folio *folio = page_folio(page);
		size_t used = len - min_t(size_t, len, i * PAGE_SIZE);

		/* mmap shows what follows the file's end, which the digest does not cover. */
		if (used < PAGE_SIZE)
			memzero_page(page, used, PAGE_SIZE - used);
		flush_dcache_page(page);
		if (folio->mapping)
			continue;
		/* Cache a page that widened the piece, unless its index is already taken. */
		if (!wrong && !filemap_add_folio(mapping, folio, i, mapping_gfp_mask(mapping)))
			folio_end_read(folio, true);
		folio_put(folio);
		piece->vecs[i].bv_page = NULL;
	}

	for (i = 0; i < piece->count; i += pages) {
		struct page *page = piece->vecs[i].bv_page;

		pages = page ? folio_nr_pages(page_folio(page)) : 1;
		if (page)
			folio_end_read(page_folio(page),
				       !(wrong & b3fs_bits(i * per_page, pages * per_page)));
	}
}

static void b3fs_read_piece(struct b3fs_piece *piece)
{
	b3fs_end_piece(piece, b3fs_fill(piece));
}

static void b3fs_work(struct work_struct *work)
{
	struct b3fs_piece *piece = container_of(work, struct b3fs_piece, work);
	struct mem_cgroup *old = set_active_memcg(piece->memcg);

#ifdef CONFIG_BLK_CGROUP
	kthread_associate_blkcg(piece->io_cgroup);
	css_put(piece->io_cgroup);
	piece->step(piece);
	kthread_associate_blkcg(NULL);
#else
	piece->step(piece);
#endif
	set_active_memcg(old);
	mem_cgroup_put(piece->memcg);
	kfree(piece);
}

static struct b3fs_piece *b3fs_new_piece(struct b3fs_inode *file, gfp_t gfp)
{
	struct b3fs_piece *piece = kmalloc(sizeof(*piece), gfp);

	if (piece) {
		piece->file = file;
		piece->count = 0;
	}
	return piece;
}

/* Have a worker run @step on the current task's behalf, and then free the piece. */
static void b3fs_start(struct b3fs_piece *piece, void (*step)(struct b3fs_piece *piece))
{
#ifdef CONFIG_BLK_CGROUP
	piece->io_cgroup = task_get_css(current, io_cgrp_id);
#endif
	piece->memcg = get_mem_cgroup_from_mm(NULL);
	piece->ioprio = get_current_ioprio();
	piece->step = step;
	INIT_WORK(&piece->work, b3fs_work);
	queue_work(b3fs_of(piece->file)->wq, &piece->work);
}

/* The tree's pages lie past the file's end, and must never be filled as data. */
static bool b3fs_is_data(const struct b3fs_inode *file, struct folio *folio)
{
	return folio_pos(folio) < file->tree.size && folio_nr_pages(folio) <= PIECE_PAGES;
}

static int b3fs_read_folio(struct file *unused, struct folio *folio)
{
	struct b3fs_inode *file = B3FS_I(folio->mapping->host);
	struct b3fs_piece *piece = b3fs_is_data(file, folio) ? b3fs_new_piece(file, GFP_NOFS) :
							       ERR_PTR(-EIO);

	if (IS_ERR_OR_NULL(piece)) {
		folio_unlock(folio);
		return piece ? PTR_ERR(piece) : -ENOMEM;
	}
	b3fs_add_folio(piece, folio);
	b3fs_start(piece, b3fs_read_piece);
	return 0;
}

/* A folio that is left unread here comes back through b3fs_read_folio(), if it is wanted. */
static void b3fs_readahead(struct readahead_control *window)
{
	struct b3fs_inode *file = B3FS_I(window->mapping->host);
	struct b3fs_piece *piece = NULL;
	struct folio *folio;

	while ((folio = readahead_folio(window))) {
		if (piece && piece->count + folio_nr_pages(folio) > PIECE_PAGES) {
			b3fs_start(piece, b3fs_read_piece);
			piece = NULL;
		}
		piece = piece ?: b3fs_new_piece(file, GFP_NOFS | __GFP_NOWARN);
		if (!piece || !b3fs_is_data(file, folio)) {
			folio_unlock(folio);
			break;
		}
		b3fs_add_folio(piece, folio);
	}
	if (piece && piece->count)
		b3fs_start(piece, b3fs_read_piece);
	else
		kfree(piece);
}

const struct address_space_operations b3fs_aops = {
	.read_folio	= b3fs_read_folio,
	.readahead	= b3fs_readahead,
	.migrate_folio	= filemap_migrate_folio,
};

/*
 * Take the backing file's size as a claim, and prove it by reading and checking the last page.
 * The last block passes its check only if the size is the true one.
 */
static int b3fs_try_size(struct b3fs_piece *piece)
{
	struct b3fs_inode *file = piece->file;
	struct address_space *mapping = file->vfs.i_mapping;
	struct file *backing = b3fs_reopen(file, B3FS_DATA, 0);
	loff_t size = PTR_ERR_OR_ZERO(backing);
	struct folio *folio;
	int err;

	if (!size) {
		size = b3fs_backing_size(backing);
		fput(backing);
	}
	/* The tree's pages need room after the data's. */
	if (size > MAX_LFS_FILESIZE / 2)
		size = -EFBIG;
	if (!size) {
		b3fs_report(file, "its contents are corrupted: it is empty");
		b3fs_corrupted(b3fs_of(file), B3FS_DATA, 1);
		return -EIO;
	}
	if (size < 0) {
		b3fs_report(file, "can't read its backing file: %pe", ERR_PTR(size));
		return size == -ENOMEM ? -ENOMEM : -EIO;
	}

	/* Drop any pages from an earlier attempt, which may have assumed another size. */
	truncate_inode_pages(mapping, 0);
	blake3_stored_init(&file->tree, size);
	folio = __filemap_get_folio(mapping, (size - 1) >> PAGE_SHIFT, FGP_LOCK | FGP_CREAT,
				    mapping_gfp_mask(mapping));
	if (IS_ERR_OR_NULL(folio))
		return -ENOMEM;
	b3fs_add_folio(piece, folio);
	b3fs_read_piece(piece);
	err = folio_test_uptodate(folio) ? 0 : -EIO;
	folio_put(folio);
	return err;
}

static void b3fs_prove(struct b3fs_piece *piece)
{
	struct b3fs_inode *file = piece->file;
	int err = 0;

	mutex_lock(&file->proof_lock);
	if (!file->is_proved)
		err = b3fs_try_size(piece);
	if (!err) {
		i_size_write(&file->vfs, file->tree.size);
		file->vfs.i_blocks = (file->tree.size + 511) >> 9;
		/* Pairs with b3fs_prove_size(), which then sees the size. */
		smp_store_release(&file->is_proved, true);
	}
	/* Pairs with b3fs_has_verdict(). */
	smp_store_release(&file->verdict, err);
	/* wake_up_var() needs the store to come first. */
	smp_mb();
	wake_up_var(&file->verdict);
	mutex_unlock(&file->proof_lock);
	iput(&file->vfs);
}

static bool b3fs_has_verdict(struct b3fs_inode *file, int *err)
{
	/* Pairs with b3fs_prove(). */
	*err = smp_load_acquire(&file->verdict);
	return *err != -EINPROGRESS;
}

/*
 * Have a worker prove the file's size, and wait.  Return 0 once the inode has its true size.  A
 * failure is not remembered, so the next lookup tries again.
 */
int b3fs_prove_size(struct b3fs_inode *file)
{
	struct b3fs_piece *piece;
	int err;

	/* Pairs with b3fs_prove(). */
	if (smp_load_acquire(&file->is_proved))
		return 0;
	piece = b3fs_new_piece(file, GFP_KERNEL);
	if (!piece)
		return -ENOMEM;
	WRITE_ONCE(file->verdict, -EINPROGRESS);
	/* The worker needs its own reference, since this task may be killed while it waits. */
	ihold(&file->vfs);
	b3fs_start(piece, b3fs_prove);
	if (wait_var_event_killable(&file->verdict, b3fs_has_verdict(file, &err)))
		return -EINTR;
	return err;
}
