// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opening backing files and trees
 *
 * A backing file is opened by its path whenever it is needed, and is kept open only while the
 * file that it backs is open.  So a damaged backing file can be replaced by a rename, and a
 * stale handle is soon gone.  A path that is redirected to another file can only give bytes
 * that fail their check.
 */

#include "blake3fs.h"

#include <linux/cred.h>
#include <linux/delay.h>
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

/* Whether @reader could open @backing now, by its path from the top of its file system */
bool b3fs_may_read(struct file *backing, const struct cred *reader)
{
	const struct cred *old = override_creds(reader);
	struct mnt_idmap *idmap = file_mnt_idmap(backing);
	struct dentry *at = dget(backing->f_path.dentry);
	int err = inode_permission(idmap, d_inode(at), MAY_READ);

	while (!err && !IS_ROOT(at)) {
		struct dentry *parent = dget_parent(at);

		dput(at);
		at = parent;
		err = inode_permission(idmap, d_inode(at), MAY_EXEC);
	}
	dput(at);
	revert_creds(old);
	return !err;
}

/* Open the same file once more, for buffered reads. */
struct file *b3fs_open_again(struct file *backing)
{
	const struct cred *old = override_creds(backing->f_cred);
	struct file *again = dentry_open(&backing->f_path, O_RDONLY | O_LARGEFILE, backing->f_cred);

	revert_creds(old);
	return again;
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
 * If the blake3fs file is open, keep @backing for later reads, in place of the file that was kept.
 * Only workers call this.
 */
void b3fs_keep(struct b3fs_inode *file, enum b3fs_kind kind, struct file *backing)
{
	struct file *unused = get_file(backing);

	spin_lock(&file->lock);
	if (file->opens)
		swap(file->kept[kind], unused);
	spin_unlock(&file->lock);
	if (unused)
		__fput_sync(unused);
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
