// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading backing files and trees.  Nothing that is read here is trusted.
 *
 * Only workers call this file.  They close files with __fput_sync(), because fput() would leave
 * every worker's last close to one work item, where a slow store would delay all others.
 */

#include "blake3fs.h"

#include <linux/bvec.h>
#include <linux/cred.h>
#include <linux/fadvise.h>
#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/magic.h>

/*
 * Whether a file system is known to let go of the pages that it reads into, by the time that the
 * read returns.  A FUSE server need not: with io_uring it can keep them, and write to them after
 * their check.  overlayfs may pass a read on to FUSE.
 */
static bool b3fs_lets_go(const struct file *backing)
{
	switch (file_inode(backing)->i_sb->s_magic) {
	case BLAKE3FS_MAGIC:
	case BTRFS_SUPER_MAGIC:
	case EROFS_SUPER_MAGIC_V1:
	case EXT4_SUPER_MAGIC:
	case F2FS_SUPER_MAGIC:
	case NFS_SUPER_MAGIC:
	case RAMFS_MAGIC:
	case SQUASHFS_MAGIC:
	case TMPFS_MAGIC:
	case XFS_SUPER_MAGIC:
		return true;
	default:
		return false;
	}
}

/* The page cache that has a backing file's data.  On overlayfs, that is the layer's. */
static struct address_space *b3fs_cache_of(const struct file *backing)
{
	return d_real_inode(backing->f_path.dentry)->i_mapping;
}

loff_t b3fs_backing_size(struct file *backing)
{
	const struct cred *old = override_creds(backing->f_cred);
	struct kstat stat;
	int err = vfs_getattr(&backing->f_path, &stat, STATX_SIZE, AT_STATX_FORCE_SYNC);

	revert_creds(old);
	return err ?: max(stat.size, 0LL);
}

/*
 * Get the file from which to read at @pos: @backing itself, or another open of it, or an error.
 * This takes over @backing.  It may be changed only if it @is_fresh, and so has no other user.
 *
 * Direct I/O is used unless the store has cached the data, as it has just after "blake3ctl files
 * seal".  It is chosen by the file's O_DIRECT, since Lustre panics if a read's own flag differs.
 */
static struct file *b3fs_prepare(struct b3fs_inode *file, enum b3fs_kind kind, struct file *backing,
				 bool is_fresh, loff_t pos)
{
	bool direct = backing->f_mode & FMODE_CAN_ODIRECT && !READ_ONCE(file->refuses_direct[kind]) &&
		      !filemap_range_has_page(b3fs_cache_of(backing), pos, pos);

	if (!is_fresh) {
		struct file *kept = backing;

		if (direct == !!(kept->f_flags & O_DIRECT))
			return kept;
		backing = b3fs_open_again(kept);
		__fput_sync(kept);
		if (IS_ERR(backing))
			return backing;
	}
	if (direct) {
		backing->f_flags |= O_DIRECT;
		backing->f_iocb_flags = iocb_flags(backing);
	}
	/* blake3fs does its own read-ahead, so turn off the backing file's. */
	vfs_fadvise(backing, 0, 0, POSIX_FADV_RANDOM);
	b3fs_keep(file, kind, backing);
	return backing;
}

/* Read @len bytes or more into @iter.  Return how many of those arrived, or an error. */
static ssize_t b3fs_read_iter(struct file *backing, loff_t pos, const struct iov_iter *iter,
			      size_t len, u16 ioprio)
{
	const struct cred *old = override_creds(backing->f_cred);
	size_t done = 0;
	ssize_t got;

	do {
		struct iov_iter rest = *iter;
		struct kiocb iocb;

		init_sync_kiocb(&iocb, backing);
		iocb.ki_pos = pos + done;
		iocb.ki_ioprio = ioprio;
		iov_iter_advance(&rest, done);
		got = vfs_iocb_iter_read(backing, &iocb, &rest);
		done += max_t(ssize_t, got, 0);
	} while (got > 0 && done < len);
	revert_creds(old);
	/* A direct read that ended at the file's end can't go on from within a block. */
	if (got == -EINVAL && done % B3FS_BLOCK_SIZE)
		got = 0;
	return got < 0 ? got : min(done, len);
}

/* Describe @pages in @vecs, with one bio_vec for each folio.  Return how many that took. */
static unsigned int b3fs_map_pages(struct bio_vec *vecs, struct page **pages, unsigned int count)
{
	unsigned int used = 0, i;

	for (i = 0; i < count; i++) {
		if (i && page_folio(pages[i]) == page_folio(pages[i - 1]) &&
		    page_to_pfn(pages[i]) == page_to_pfn(pages[i - 1]) + 1)
			vecs[used - 1].bv_len += PAGE_SIZE;
		else
			vecs[used++] = (struct bio_vec){ .bv_page = pages[i], .bv_len = PAGE_SIZE };
	}
	return used;
}

/* Fill @vecs with bounce pages, zeroed since the store can see them.  Return how many there are. */
static unsigned int b3fs_alloc_bounce(struct bio_vec *vecs, unsigned int count)
{
	unsigned int i;

	for (i = 0; i < count; i++) {
		vecs[i] = (struct bio_vec){
			.bv_page = alloc_page(GFP_HIGHUSER | __GFP_ZERO), .bv_len = PAGE_SIZE
		};
		if (!vecs[i].bv_page)
			break;
	}
	return i;
}

/* Read into @pages.  A store that may keep the pages gets others, which are then copied. */
static ssize_t b3fs_read_pages(struct file *backing, loff_t pos, struct page **pages, size_t len,
			       u16 ioprio)
{
	unsigned int count = DIV_ROUND_UP(len, PAGE_SIZE), used, i;
	struct bio_vec one, *vecs = &one;
	bool bounces = !b3fs_lets_go(backing);
	ssize_t got = -ENOMEM;
	struct iov_iter iter;

	if (count > 1)
		vecs = kmalloc_array(count, sizeof(*vecs), GFP_KERNEL);
	if (!vecs)
		return -ENOMEM;
	used = bounces ? b3fs_alloc_bounce(vecs, count) : b3fs_map_pages(vecs, pages, count);
	if (!bounces || used == count) {
		iov_iter_bvec(&iter, ITER_DEST, vecs, used, round_up(len, B3FS_BLOCK_SIZE));
		got = b3fs_read_iter(backing, pos, &iter, len, ioprio);
	}
	for (i = 0; bounces && i < used; i++) {
		if (got > 0)
			copy_highpage(pages[i], vecs[i].bv_page);
		put_page(vecs[i].bv_page);
	}
	if (vecs != &one)
		kfree(vecs);
	return got;
}

/*
 * Drop the store's cached copy of a range, so that a byte is cached only once, by blake3fs.  A
 * large folio goes with the range that has its end.  Return whether the cache still has some.
 */
static bool b3fs_drop_range(struct file *backing, loff_t pos, size_t len)
{
	struct address_space *cache = b3fs_cache_of(backing);
	loff_t end = pos + round_up(len, PAGE_SIZE);
	const struct cred *old;
	struct folio *folio;

	if (!READ_ONCE(cache->nrpages))
		return false;
	folio = filemap_get_folio(cache, pos >> PAGE_SHIFT);
	if (!IS_ERR_OR_NULL(folio)) {
		pos = folio_pos(folio);
		folio_put(folio);
	}
	old = override_creds(backing->f_cred);
	vfs_fadvise(backing, pos, end < i_size_read(cache->host) ? end - pos : 0,
		    POSIX_FADV_DONTNEED);
	revert_creds(old);
	return filemap_range_has_page(cache, pos, end - 1);
}

/*
 * Once the readers have their data, drop what the store's cache would not let go of at first.
 * Pages that were just written can go only when they are on the disk.
 */
void b3fs_drop_backing_cache(struct b3fs_piece *piece)
{
	struct file *backing = piece->still_cached;
	size_t len = piece->count * PAGE_SIZE;
	loff_t pos = b3fs_piece_pos(piece);
	struct address_space *cache;
	struct folio *folio;

	if (!backing)
		return;
	cache = b3fs_cache_of(backing);
	/* Several workers may wait for one large folio, and only the last to wake can drop it. */
	folio = filemap_get_folio(cache, piece->index + piece->count - 1);
	if (!IS_ERR_OR_NULL(folio)) {
		if (folio_test_writeback(folio))
			len = folio_pos(folio) + folio_size(folio) - pos;
		folio_put(folio);
	}
	filemap_fdatawait_range_keep_errors(cache, pos, pos + len - 1);
	b3fs_drop_range(backing, pos, len);
	__fput_sync(backing);
}

/* Have a store start to read a range into its cache, where b3fs_read_backing() will find it. */
void b3fs_will_need(struct file *backing, loff_t pos, size_t len)
{
	const struct cred *old = override_creds(backing->f_cred);

	vfs_fadvise(backing, pos, len, POSIX_FADV_WILLNEED);
	revert_creds(old);
}

/* Read into @pages, and note whether the store had to wait for data. */
static ssize_t b3fs_read_for(struct b3fs_piece *piece, enum b3fs_kind kind, struct file *backing,
			     loff_t pos, struct page **pages, size_t len)
{
	unsigned long sleeps = current->nvcsw;
	ssize_t got;

	/* A reader sees its buffer before the check, and the backing path may lead anywhere by now. */
	if (kind == B3FS_DATA && piece->reader &&
	    !(b3fs_lets_go(backing) && b3fs_may_read(backing, piece->reader)))
		return -EACCES;
	got = b3fs_read_pages(backing, pos, pages, len, piece->ioprio);
	if (kind == B3FS_DATA)
		WRITE_ONCE(piece->file->store_sleeps, current->nvcsw != sleeps);
	return got;
}

/*
 * Read @len bytes of a backing file or of a tree, from the start of a block, into whole pages.
 * The rest of the last page may be overwritten too.  Return how many bytes arrived, or an error.
 *
 * @fresh is a file that was just opened, which this takes over, or an ERR_PTR().  With NULL, read
 * the file that was kept open.  If none was kept, the backing file is opened, but a tree is not.
 */
ssize_t b3fs_read_backing(struct b3fs_piece *piece, enum b3fs_kind kind, struct file *fresh,
			  loff_t pos, struct page **pages, size_t len)
{
	struct b3fs_inode *file = piece->file;
	struct file *backing = fresh ?: b3fs_get_kept(file, kind);
	bool is_fresh = fresh || !backing, was_refused = false;
	ssize_t got;

	if (!backing)
		backing = kind == B3FS_DATA ? b3fs_open_data(file->fs, file->entry) : ERR_PTR(-ENOENT);
	for (;; is_fresh = false) {
		if (!IS_ERR(backing))
			backing = b3fs_prepare(file, kind, backing, is_fresh, pos);
		if (IS_ERR(backing))
			return PTR_ERR(backing);
		got = b3fs_read_for(piece, kind, backing, pos, pages, len);
		/* A store may refuse direct I/O for one file, as NTFS does if it is compressed. */
		if (was_refused || !(backing->f_flags & O_DIRECT) ||
		    (got != -EINVAL && got != -EOPNOTSUPP))
			break;
		was_refused = true;
		WRITE_ONCE(file->refuses_direct[kind], true);
	}
	/* Even a direct read may have gone through the store's cache. */
	if (got != -EACCES && b3fs_drop_range(backing, pos, len) && kind == B3FS_DATA)
		swap(piece->still_cached, backing);
	if (backing)
		__fput_sync(backing);
	return got;
}
