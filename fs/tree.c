// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file's tree: an untrusted cache of CVs, checked from the digest down
 *
 * A worker reads a tree block into a page of its own, and checks it there.  Then it offers the
 * page to the file's page cache, at an index past the file's end, where no reader can reach it.
 * So these pages can be reclaimed like any others, and a tree block that is read again is checked
 * again.  No worker waits for another's tree block, or fails because the page cache is full.
 *
 * Readers of different data share tree blocks in the store's cache.  So that I/O is charged to no
 * cgroup, or one that is throttled would make the others wait.
 *
 * A block's path is the tree blocks, one in each level, between the block and the digest.
 */

#include "blake3fs.h"

#include <linux/file.h>
#include <linux/highmem.h>

/* A tree's file starts with a header, which only blake3ctl reads. */
#define TREE_START	1

/**
 * struct tree_wanted - a tree block that is being read
 * @level: its level
 * @index: its index in that level
 * @cv: the true CV that it must merge to
 * @page: receives it
 */
struct tree_wanted {
	unsigned int level;
	u64 index;
	struct blake3_cv cv;
	struct page *page;
};

/* The page cache index of a tree block.  No large folio of data reaches that far. */
static pgoff_t tree_cache_index(const struct blake3_stored *tree, unsigned int level, u64 index)
{
	return (round_up(tree->size, FOLIO_MAX_SIZE) >> PAGE_SHIFT) + tree->start[level] + index;
}

/*
 * Read a tree block and check it.  @fresh is as for b3fs_read_backing().  Return -EBADMSG if the
 * block is wrong, and -ENODATA if it is cut short.
 */
static int tree_try(struct b3fs_piece *piece, struct file *fresh, struct tree_wanted *wanted)
{
	u64 number = TREE_START + piece->tree->start[wanted->level] + wanted->index;
	ssize_t got = b3fs_read_backing(piece, B3FS_TREE, fresh, number << B3FS_BLOCK_SHIFT,
					&wanted->page, B3FS_BLOCK_SIZE);
	const struct blake3_cv *all;
	bool is_true;

	if (got != B3FS_BLOCK_SIZE)
		return got < 0 ? got : -ENODATA;
	all = kmap_local_page(wanted->page);
	is_true = blake3_stored_cvs_are_true(piece->tree, wanted->level, wanted->index, all,
					     &wanted->cv);
	kunmap_local(all);
	return is_true ? 0 : -EBADMSG;
}

static bool tree_is_damage(int err)
{
	return err == -EBADMSG || err == -ENODATA;
}

/*
 * Try the tree's file that was kept open, and then open the tree afresh in each folder that may
 * have it.  A block that fails is read twice before it is reported.
 */
static int tree_fetch(struct b3fs_piece *piece, struct tree_wanted *wanted)
{
	u64 number = TREE_START + piece->tree->start[wanted->level] + wanted->index;
	struct b3fs_inode *file = piece->file;
	unsigned int places = 1 + file->fs->tree_count, turn;
	int err = tree_try(piece, NULL, wanted);
	bool kept_was_wrong = err == -EBADMSG;

	for (turn = 0; err && turn < (err == -ENOENT ? places : 2 * places); turn++) {
		int next = tree_try(piece, b3fs_open_tree(file->fs, file->entry, turn % places),
				    wanted);

		if (!next && (kept_was_wrong || (turn >= places && err == -EBADMSG))) {
			atomic64_inc(&file->fs->retried);
			b3fs_report(file, "tree block %llu passed on a second read", number);
		}
		/* Keep the most informative error: damage says the most, and -ENOENT the least. */
		if (!next || tree_is_damage(next) || err == -ENOENT)
			err = next;
	}
	if (err)
		b3fs_flag_tree(file);
	if (tree_is_damage(err)) {
		b3fs_report(file, "tree block %llu is corrupted, or the file's size is wrong", number);
		b3fs_corrupted(file->fs, B3FS_TREE, 1);
	} else if (err) {
		b3fs_unreadable(file, B3FS_TREE, err);
	}
	return err;
}

static struct folio *tree_get(struct b3fs_piece *piece, u64 block, unsigned int level);

/* Read and check the tree block at @level of @block's path.  Return NULL if that fails. */
static struct folio *tree_read(struct b3fs_piece *piece, u64 block, unsigned int level)
{
	struct tree_wanted wanted = {
		level, blake3_stored_index(block, level), *b3fs_digest(piece->file)
	};
	int err;

	if (level + 1 < piece->tree->levels) {
		struct folio *above = tree_get(piece, block, level + 1);

		if (!above)
			return NULL;
		memcpy_from_page((char *)&wanted.cv, &above->page,
				 blake3_stored_slot(block, level + 1) * sizeof(wanted.cv),
				 sizeof(wanted.cv));
	}
	wanted.page = alloc_page(GFP_HIGHUSER_MOVABLE);
	if (!wanted.page) {
		b3fs_unreadable(piece->file, B3FS_TREE, -ENOMEM);
		return NULL;
	}
	b3fs_charge_io(NULL);
	err = tree_fetch(piece, &wanted);
	b3fs_charge_io(piece);
	if (!err)
		return page_folio(wanted.page);
	put_page(wanted.page);
	return NULL;
}

static struct folio *tree_find_cached(struct b3fs_inode *file, pgoff_t index)
{
	struct folio *folio = __filemap_get_folio(file->vfs.i_mapping, index, FGP_ACCESSED, 0);

	if (IS_ERR_OR_NULL(folio))
		return NULL;
	/* khugepaged may have merged tree pages into a huge folio. */
	if (folio_test_uptodate(folio) && !folio_test_large(folio))
		return folio;
	folio_put(folio);
	return NULL;
}

/* Put the true tree block at @level of @block's path in @piece->path, and return it or NULL. */
static struct folio *tree_get(struct b3fs_piece *piece, u64 block, unsigned int level)
{
	u64 index = blake3_stored_index(block, level);
	pgoff_t cache_index = tree_cache_index(piece->tree, level, index);
	/* A tree's upper levels fit other sizes too, so a size that is only claimed has no cache. */
	bool has_cache = piece->tree == &piece->file->tree;
	struct b3fs_path *path = &piece->path;
	struct folio *folio = NULL;

	if (path->blocks[level] && path->indexes[level] == index)
		return path->blocks[level];
	if (has_cache)
		folio = tree_find_cached(piece->file, cache_index);
	if (!folio) {
		folio = tree_read(piece, block, level);
		if (folio && has_cache)
			b3fs_cache_page(piece->file, &folio->page, cache_index);
	}
	if (path->blocks[level])
		folio_put(path->blocks[level]);
	path->blocks[level] = folio;
	path->indexes[level] = index;
	return folio;
}

/*
 * Get the true tree block that has @block's CV, or NULL if that fails, which is reported.  The
 * piece holds it until the next call.  Only workers may call this.
 */
struct folio *b3fs_get_tree_block(struct b3fs_piece *piece, u64 block)
{
	return tree_get(piece, block, 0);
}

/* The tree's file that was kept open, or else the first that there is, or NULL */
static struct file *tree_open_any(struct b3fs_inode *file)
{
	struct file *tree = b3fs_get_kept(file, B3FS_TREE);
	unsigned int place;

	for (place = 0; IS_ERR_OR_NULL(tree) && place <= file->fs->tree_count; place++)
		tree = b3fs_open_tree(file->fs, file->entry, place);
	return IS_ERR(tree) ? NULL : tree;
}

static bool tree_is_cached(struct b3fs_piece *piece, unsigned int level, u64 index)
{
	struct folio *folio = tree_find_cached(piece->file, tree_cache_index(piece->tree, level, index));

	if (folio)
		folio_put(folio);
	return folio;
}

/*
 * Start to fetch the tree blocks that a piece lacks, on all levels at once.  They then arrive
 * beside its data, and cost no round trip of their own.  Nothing is known yet of the store of a
 * size that is only claimed.
 */
void b3fs_prefetch_tree(struct b3fs_piece *piece)
{
	u64 start = b3fs_piece_block(piece), last = start + (b3fs_piece_len(piece) - 1) / B3FS_BLOCK_SIZE;
	const struct blake3_stored *tree = piece->tree;
	bool is_claimed = tree != &piece->file->tree;
	struct file *file = NULL;
	unsigned int level;

	if (b3fs_is_small(tree) || !(is_claimed || READ_ONCE(piece->file->store_sleeps)))
		return;
	for (level = 0; level < tree->levels; level++) {
		u64 index = blake3_stored_index(start, level), end = blake3_stored_index(last, level) + 1;

		while (!is_claimed && index < end && tree_is_cached(piece, level, index))
			index++;
		if (index == end)
			break;
		file = file ?: tree_open_any(piece->file);
		if (!file)
			return;
		b3fs_charge_io(NULL);
		b3fs_will_need(file, (TREE_START + tree->start[level] + index) << B3FS_BLOCK_SHIFT,
			       (end - index) << B3FS_BLOCK_SHIFT);
		b3fs_charge_io(piece);
	}
	if (file)
		__fput_sync(file);
}

/* Cache the tree blocks that have just proved a size. */
void b3fs_cache_path(struct b3fs_piece *piece)
{
	const struct b3fs_path *path = &piece->path;
	unsigned int level;

	for (level = 0; level < piece->tree->levels && path->blocks[level]; level++)
		b3fs_cache_page(piece->file, &path->blocks[level]->page,
				tree_cache_index(piece->tree, level, path->indexes[level]));
}

void b3fs_put_path(struct b3fs_piece *piece)
{
	unsigned int level;

	for (level = 0; level < BLAKE3_STORED_MAX_LEVELS; level++) {
		if (piece->path.blocks[level])
			folio_put(piece->path.blocks[level]);
	}
}
