// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opening and reading backing files
 *
 * A backing file is opened by its path whenever it is needed, and is kept open only while the
 * file that it backs is open.  So a damaged backing file can be replaced by a rename, and a
 * stale handle is soon gone.  A path that is redirected to another file can only give bytes
 * that fail their check.  Nothing that is read here is trusted.
 */

#include "blake3fs.h"

#include <linux/cred.h>
#include <linux/delay.h>
#include <linux/fadvise.h>
#include <linux/file.h>
#include <linux/mount.h>

/*
 * If another program has a lease on a backing file, a non-blocking open starts to break the
 * lease, and fails.  Breaking takes up to 45 seconds by default, so retry for 60 seconds.
 */
#define LEASE_PAUSES	1200
#define LEASE_PAUSE_MS	50

/*
 * Get the credentials with which to open an entry's backing file, or NULL if out of memory.
 * Whoever can rename things in a backing folder could let the mounter see a public file, and
 * then put a private file in its place.  So the mounter names an unprivileged opener for such a
 * path, who has no more rights than the file's readers have.
 */
static const struct cred *b3fs_opener(const struct b3fs *fs, const struct blake3fs_entry *entry)
{
	const struct cred *old;
	struct group_info *none;
	struct cred *cred;

	if (!entry->opener_uid)
		return get_cred(fs->cred);
	none = groups_alloc(0);
	if (!none)
		return NULL;
	old = override_creds(fs->cred);
	cred = prepare_creds();
	revert_creds(old);
	if (cred) {
		cred->fsuid = make_kuid(&init_user_ns, entry->opener_uid);
		cred->fsgid = make_kgid(&init_user_ns, entry->opener_gid);
		cap_clear(cred->cap_effective);
		set_groups(cred, none);
	}
	put_group_info(none);
	return cred;
}

/* Open @path under @mnt, and free @path.  @path may be an ERR_PTR(), or NULL for -ENOMEM. */
static struct file *b3fs_open(struct vfsmount *mnt, char *path, const struct cred *cred)
{
	struct path root = { .mnt = mnt, .dentry = mnt->mnt_root };
	unsigned int pauses = 0;
	const struct cred *old;
	struct file *backing;

	if (IS_ERR_OR_NULL(path))
		return path ? ERR_CAST(path) : ERR_PTR(-ENOMEM);
	old = override_creds(cred);
	/* O_NONBLOCK, or opening a FIFO would wait for a writer.  @mnt allows no devices. */
	do {
		backing = file_open_root(&root, path, O_RDONLY | O_LARGEFILE | O_NONBLOCK, 0);
	} while (backing == ERR_PTR(-EWOULDBLOCK) && pauses++ < LEASE_PAUSES &&
		 !msleep_interruptible(LEASE_PAUSE_MS));
	revert_creds(old);
	kfree(path);
	if (IS_ERR(backing))
		return backing;
	if (!S_ISREG(file_inode(backing)->i_mode)) {
		fput(backing);
		return ERR_PTR(-EINVAL);
	}
	backing->f_flags &= ~O_NONBLOCK;
	return backing;
}

struct file *b3fs_open_data(const struct b3fs *fs, const struct blake3fs_entry *entry)
{
	const struct cred *cred = b3fs_opener(fs, entry);
	struct file *backing;
	char *path;

	if (!cred)
		return ERR_PTR(-ENOMEM);
	if (entry->path_len || entry->backing)
		path = kmemdup_nul(b3fs_name(entry) + entry->name_len, entry->path_len, GFP_KERNEL);
	else
		path = b3fs_path(fs, entry, "");
	backing = b3fs_open(fs->backing[entry->backing], path, cred);
	put_cred(cred);
	return backing;
}

/* Open a file's tree.  @place is where to look: 0 for backing folder 0, N for fs->trees[N - 1]. */
struct file *b3fs_open_tree(const struct b3fs *fs, const struct blake3fs_entry *entry,
			    unsigned int place)
{
	char *path;

	if (!place && fs->is_single)
		path = b3fs_path(fs, entry, ".b3tree");
	else
		path = kasprintf(GFP_KERNEL, "%s%32phN.b3tree", place ? "" : ".b3trees/", entry->text);
	return b3fs_open(place ? fs->trees[place - 1] : fs->backing[0], path, fs->cred);
}

/*
 * Open a file's backing file, or its tree in @place, for a worker to read and then fput().  If
 * the blake3fs file is open, the result also replaces the file that was kept for later reads.
 */
struct file *b3fs_reopen(struct b3fs_inode *file, enum b3fs_kind kind, unsigned int place)
{
	struct file *backing = kind == B3FS_DATA ? b3fs_open_data(b3fs_of(file), file->entry) :
			       b3fs_open_tree(b3fs_of(file), file->entry, place);
	struct file *unused;

	if (IS_ERR(backing))
		return backing;
	/* blake3fs does its own read-ahead, so turn off the backing file's. */
	vfs_fadvise(backing, 0, 0, POSIX_FADV_RANDOM);
	unused = get_file(backing);
	spin_lock(&file->lock);
	if (file->opens)
		swap(file->kept[kind], unused);
	spin_unlock(&file->lock);
	if (unused)
		fput(unused);
	return backing;
}

/* Get the backing file or the tree's file that was kept open, or NULL.  The caller puts it. */
struct file *b3fs_get_kept(struct b3fs_inode *file, enum b3fs_kind kind)
{
	struct file *backing;

	spin_lock(&file->lock);
	backing = file->kept[kind] ? get_file(file->kept[kind]) : NULL;
	spin_unlock(&file->lock);
	return backing;
}

/*
 * Count an open (@change is 1) or a close (-1), and put the kept files at the last close.  A
 * file server has room for few open files, so none is kept for an inode that is merely cached.
 */
void b3fs_count_open(struct b3fs_inode *file, int change)
{
	struct file *unused[B3FS_KINDS] = {};
	unsigned int kind;

	spin_lock(&file->lock);
	file->opens += change;
	for (kind = 0; kind < B3FS_KINDS && !file->opens; kind++)
		swap(unused[kind], file->kept[kind]);
	spin_unlock(&file->lock);
	for (kind = 0; kind < B3FS_KINDS; kind++) {
		if (unused[kind])
			fput(unused[kind]);
	}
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
 * Read @len bytes, from the start of a block, into whole pages.  The rest of the last block
 * may be overwritten too.  Return how many bytes arrived, or an error if none did.
 */
ssize_t b3fs_read_backing(struct file *backing, loff_t pos, const struct bio_vec *vecs, size_t len,
			  u16 ioprio)
{
	/*
	 * Use direct I/O, unless the backing file system has cached the data, as it has just
	 * after "blake3ctl files seal".  Such data need not come from the disk again.
	 */
	bool direct = backing->f_mode & FMODE_CAN_ODIRECT &&
		      !filemap_range_has_page(backing->f_mapping, pos, pos);
	const struct cred *old = override_creds(backing->f_cred);
	size_t room = round_up(len, B3FS_BLOCK_SIZE), done = 0;
	ssize_t got = 0;

	while (done < len) {
		struct iov_iter iter;
		struct kiocb iocb;

		init_sync_kiocb(&iocb, backing);
		iocb.ki_pos = pos + done;
		iocb.ki_ioprio = ioprio;
		iocb.ki_flags |= direct ? IOCB_DIRECT : 0;
		iov_iter_bvec(&iter, ITER_DEST, vecs, DIV_ROUND_UP(room, PAGE_SIZE), room);
		iov_iter_advance(&iter, done);
		got = vfs_iocb_iter_read(backing, &iocb, &iter);
		/* Direct I/O may be refused for this file, or for the rest of a short read. */
		if (got == -EINVAL && direct) {
			direct = false;
			continue;
		}
		if (got <= 0)
			break;
		done += got;
	}
	/*
	 * Drop the backing file's cached pages, so that a byte is cached only once, by
	 * blake3fs.  Even a direct read may have gone through the backing file's cache.
	 */
	if (!direct || backing->f_mapping->nrpages)
		vfs_fadvise(backing, pos, round_up(len, PAGE_SIZE), POSIX_FADV_DONTNEED);
	revert_creds(old);
	return done ? min(done, len) : got;
}
