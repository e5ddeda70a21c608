// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file's tree: an untrusted cache of CVs, checked from the digest down
 *
 * Each tree block is copied to a page of the file's own page cache, past the file's end,
 * where no reader can reach it.  The page becomes up to date only once it has passed its
 * check.  So these pages can be reclaimed like any others, and a tree block that is read
 * again is checked again.
 *
 * A block's path is the tree blocks, one in each level, between the block and the digest.
 */

#include "blake3fs.h"

#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/ioprio.h>

/* A tree's file starts with a header, which only blake3ctl reads. */
#define TREE_START	1

/* The page cache index of the tree's first block.  No large folio of data reaches that far. */
static pgoff_t tree_first_page(const struct b3fs_inode *file)
{
	return round_up(file->tree.size, PIECE_SIZE) >> PAGE_SHIFT;
}

static int tree_fill(struct file *unused, struct folio *folio);

/*
 * Copy @count true CVs of @level, starting at the CV on @block's path.  They must all be in one
 * tree block.  The level above the top has one CV, which is the file's digest.
 */
static int tree_copy(struct b3fs_inode *file, u64 block, unsigned int level, unsigned int count,
		     struct blake3_cv *cvs)
{
	const struct blake3_cv *all;
	struct folio *folio;
	pgoff_t index;

	if (level == file->tree.levels) {
		*cvs = *b3fs_digest(file);
		return 0;
	}
	index = tree_first_page(file) + file->tree.start[level] + blake3_stored_index(block, level);
	folio = read_cache_folio(file->vfs.i_mapping, index, tree_fill, NULL);
	if (IS_ERR(folio))
		return PTR_ERR(folio);
	all = kmap_local_page(folio_file_page(folio, index));
	memcpy(cvs, all + blake3_stored_slot(block, level), count * sizeof(*cvs));
	kunmap_local(all);
	folio_put(folio);
	return 0;
}

/*
 * Read a tree block from @backing, and check it against @cv.  This puts @backing, which may
 * also be NULL or an ERR_PTR().  Return -EBADMSG if the tree block is wrong or cut short.
 */
static int tree_try(struct b3fs_inode *file, struct file *backing, struct folio *folio,
		    unsigned int level, u64 index, const struct blake3_cv *cv)
{
	struct bio_vec vec = { .bv_page = &folio->page, .bv_len = PAGE_SIZE };
	loff_t pos = (TREE_START + file->tree.start[level] + index) << B3FS_BLOCK_SHIFT;
	const struct blake3_cv *all;
	bool is_true;
	ssize_t got;

	if (IS_ERR_OR_NULL(backing))
		return backing ? PTR_ERR(backing) : -ENOENT;
	got = b3fs_read_backing(backing, pos, &vec, B3FS_BLOCK_SIZE, IOPRIO_DEFAULT);
	fput(backing);
	if (got != B3FS_BLOCK_SIZE)
		return got < 0 ? got : -EBADMSG;
	all = kmap_local_folio(folio, 0);
	is_true = blake3_stored_cvs_are_true(&file->tree, level, index, all, cv);
	kunmap_local(all);
	return is_true ? 0 : -EBADMSG;
}

/*
 * Read a tree block into @folio.  Try the tree's file that was kept open, and then open the
 * tree afresh in each folder that may have it.  A wrong block is read twice before it is
 * reported.
 */
static int tree_fetch(struct b3fs_inode *file, struct folio *folio, unsigned int level, u64 index,
		      const struct blake3_cv *cv)
{
	int err = tree_try(file, b3fs_get_kept(file, B3FS_TREE), folio, level, index, cv);
	unsigned int places = 1 + b3fs_of(file)->tree_count, turn;
	u64 number = TREE_START + file->tree.start[level] + index;
	bool was_wrong = err == -EBADMSG;

	for (turn = 0; err && turn < (err == -EBADMSG ? 2 * places : places); turn++) {
		struct file *backing = b3fs_reopen(file, B3FS_TREE, turn % places);
		int next = tree_try(file, backing, folio, level, index, cv);

		if (!next && (turn >= places || was_wrong)) {
			atomic64_inc(&b3fs_of(file)->retried);
			b3fs_report(file, "tree block %llu passed on a second read", number);
		}
		/* Keep the most informative error: a wrong block says the most, and -ENOENT the least. */
		if (!next || next == -EBADMSG || err == -ENOENT)
			err = next;
	}
	if (err == -EBADMSG) {
		b3fs_report(file, "tree block %llu is corrupted, or the file's size is wrong", number);
		b3fs_corrupted(b3fs_of(file), B3FS_TREE, 1);
	} else if (err) {
		b3fs_report(file, "can't read its tree: %pe", ERR_PTR(err));
	}
	return err;
}

/*
 * Fill the page of one tree block.  With that page locked, this may lock the page of the level
 * above, but never a page of a level below, so the locks can't deadlock.
 */
static int tree_fill(struct file *unused, struct folio *folio)
{
	struct b3fs_inode *file = B3FS_I(folio->mapping->host);
	u64 index = folio->index - tree_first_page(file);
	unsigned int level = 0;
	struct blake3_cv cv;
	int err;

	while (index < file->tree.start[level])
		level++;
	index -= file->tree.start[level];
	err = tree_copy(file, index << ((level + 1) * BLAKE3_STORED_FANOUT_SHIFT), level + 1, 1, &cv);
	if (!err)
		err = tree_fetch(file, folio, level, index, &cv);
	folio_end_read(folio, !err);
	return err;
}

/*
 * Copy the true CVs of @count blocks from @block on, which must all be in one tree block.  Only
 * workers may call this, since it may read the tree's file.
 */
int b3fs_copy_cvs(struct b3fs_inode *file, u64 block, unsigned int count, struct blake3_cv *cvs)
{
	return tree_copy(file, block, 0, count, cvs);
}
