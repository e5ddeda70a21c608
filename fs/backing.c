// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opening and reading backing files
 *
 * A file is opened by its path each time that it is needed, so it may be mended by a rename,
 * and a stale handle is soon gone.  A path that is led astray can only give bytes that fail
 * their check.  Nothing here is trusted.
 */

#include "blake3fs.h"

#include <linux/cred.h>
#include <linux/fadvise.h>
#include <linux/file.h>
#include <linux/mount.h>

/*
 * Whoever can rename things in a backing folder could let the mounter see a public file,
 * and then put a private one in its place.  So such a path is opened with no more rights
 * than the file's readers have.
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

static void b3fs_keep(struct b3fs_inode *file, enum b3fs_kind kind, struct file *backing)
{
	get_file(backing);
	spin_lock(&file->lock);
	if (file->opens)
		swap(file->kept[kind], backing);
	spin_unlock(&file->lock);
	if (backing)
		fput(backing);
}

/* Open @path, and free it.  It may be an error, or NULL for lack of memory. */
static struct file *b3fs_open(struct b3fs_inode *file, enum b3fs_kind kind, struct vfsmount *mnt,
			      char *path, const struct cred *cred)
{
	struct path root = { .mnt = mnt, .dentry = mnt->mnt_root };
	const struct cred *old;
	struct file *backing;

	if (IS_ERR_OR_NULL(path))
		return path ? ERR_CAST(path) : ERR_PTR(-ENOMEM);
	old = override_creds(cred);
	/* A pipe would wait for its writer.  The mount allows no devices. */
	backing = file_open_root(&root, path, O_RDONLY | O_LARGEFILE | O_NONBLOCK, 0);
	revert_creds(old);
	kfree(path);
	if (IS_ERR(backing))
		return backing;
	if (!S_ISREG(file_inode(backing)->i_mode)) {
		fput(backing);
		return ERR_PTR(-EINVAL);
	}
	backing->f_flags &= ~O_NONBLOCK;
	/* The reading ahead is ours. */
	vfs_fadvise(backing, 0, 0, POSIX_FADV_RANDOM);
	b3fs_keep(file, kind, backing);
	return backing;
}

struct file *b3fs_open_data(struct b3fs_inode *file)
{
	const struct blake3fs_entry *entry = file->entry;
	const struct b3fs *fs = b3fs_of(file);
	const struct cred *cred = b3fs_opener(fs, entry);
	struct file *backing;
	char *path;

	if (!cred)
		return ERR_PTR(-ENOMEM);
	if (entry->path_len || entry->backing)
		path = kmemdup_nul(b3fs_name(entry) + entry->name_len, entry->path_len, GFP_KERNEL);
	else
		path = b3fs_path(fs, entry, "");
	backing = b3fs_open(file, B3FS_DATA, fs->backing[entry->backing], path, cred);
	put_cred(cred);
	return backing;
}

/* Place 0 is backing folder 0, and the further folders of trees follow. */
struct file *b3fs_open_tree(struct b3fs_inode *file, unsigned int place)
{
	const struct b3fs *fs = b3fs_of(file);
	char *path;

	if (!place && fs->is_single)
		path = b3fs_path(fs, file->entry, ".b3tree");
	else
		path = kasprintf(GFP_KERNEL, "%s%32phN.b3tree", place ? "" : ".b3trees/",
				 b3fs_digest(file));
	return b3fs_open(file, B3FS_TREE, place ? fs->trees[place - 1] : fs->backing[0], path,
			 fs->cred);
}

/* The file of that kind that was opened last, for the caller to put, or NULL */
struct file *b3fs_get_kept(struct b3fs_inode *file, enum b3fs_kind kind)
{
	struct file *backing;

	spin_lock(&file->lock);
	backing = file->kept[kind] ? get_file(file->kept[kind]) : NULL;
	spin_unlock(&file->lock);
	return backing;
}

/* A server has room for few open files, so none is kept for a file that is merely cached. */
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
	/* What is cached below, as just after sealing, need not come from the disk again. */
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
		/* A file system may refuse this file, or what is left after a short read. */
		if (got == -EINVAL && direct)
			direct = false;
		else if (got <= 0)
			break;
		else
			done += got;
	}
	/* A byte is cached once.  A direct read may have gone through the cache too. */
	if (!direct || backing->f_mapping->nrpages)
		vfs_fadvise(backing, pos, round_up(len, PAGE_SIZE), POSIX_FADV_DONTNEED);
	revert_creds(old);
	return done ? min(done, len) : got;
}

/* Log a line that starts with the mount's device number and the file's path. */
void b3fs_report(struct b3fs_inode *file, const char *format, ...)
{
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);
	dev_t dev = file->vfs.i_sb->s_dev;
	va_list args;
	struct va_format text = { format, &args };
	char *path;

	if (!__ratelimit(&limit))
		return;
	path = b3fs_path(b3fs_of(file), file->entry, "");
	va_start(args, format);
	if (IS_ERR(path))
		pr_err("%u:%u: inode %lu: %pV\n", MAJOR(dev), MINOR(dev),
		       (unsigned long)file->vfs.i_ino, &text);
	else
		pr_err("%u:%u: %*pE: %pV\n", MAJOR(dev), MINOR(dev), (int)strlen(path), path, &text);
	va_end(args);
	if (!IS_ERR(path))
		kfree(path);
}
