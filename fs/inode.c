// SPDX-License-Identifier: GPL-2.0-only
/* The inodes, as the VFS sees them.  An inode's number is one more than its entry's. */

#include "blake3fs.h"

#include <linux/namei.h>

/*
 * Whether the call comes from overlayfs or the like, which acts with its mounter's credentials.
 * access() may borrow credentials too, and marks them as non_rcu.
 */
static bool b3fs_caller_is_stacked(void)
{
	return current_cred() != current_real_cred() && !current_cred()->non_rcu;
}

/*
 * To copy a file up, overlayfs takes its size, opens it, and copies that many bytes.  If the file
 * were mended in between, the copy would be cut short.  So a stacked caller that was last shown an
 * unproved size fails its next open.  This records whether the current task @is_misled, and returns
 * 1 if it was so before, or else 0 or -ENOMEM.
 */
static int b3fs_set_misled(struct b3fs_inode *file, bool is_misled)
{
	void *old;

	if (!b3fs_caller_is_stacked() || (!is_misled && xa_empty(&file->misled)))
		return 0;
	old = xa_store(&file->misled, current->pid, is_misled ? xa_mk_value(1) : NULL,
		       GFP_KERNEL_ACCOUNT);
	return xa_err(old) ?: !!old;
}

static int b3fs_open_file(struct inode *inode, struct file *filp)
{
	bool was_misled = b3fs_set_misled(B3FS_I(inode), false);
	int err = generic_file_open(inode, filp);

	if (err)
		return err;
	/* First, so that the files that the proof opens are kept for the reads. */
	b3fs_count_open(B3FS_I(inode), 1);
	err = b3fs_prove_size(B3FS_I(inode), NULL);
	if (err || was_misled) {
		b3fs_count_open(B3FS_I(inode), -1);
		return err ?: -EIO;
	}
	filp->f_mode |= FMODE_CAN_ODIRECT | FMODE_NOWAIT;
	b3fs_open_window(filp);
	return 0;
}

static int b3fs_release_file(struct inode *inode, struct file *filp)
{
	b3fs_count_open(B3FS_I(inode), -1);
	return 0;
}

static ssize_t b3fs_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	ssize_t done = 0;

	if (iocb->ki_flags & IOCB_DIRECT) {
		done = b3fs_read_direct(iocb, to);
		if (done < 0 || !iov_iter_count(to))
			return done;
	}
	b3fs_allow_window(iocb->ki_filp, ULONG_MAX);
	return filemap_read(iocb, to, done);
}

static ssize_t b3fs_splice_read(struct file *filp, loff_t *pos, struct pipe_inode_info *pipe,
				size_t len, unsigned int flags)
{
	b3fs_allow_window(filp, ULONG_MAX);
	return filemap_splice_read(filp, pos, pipe, len, flags);
}

DEFINE_READONLY_MMAP(b3fs_mmap, b3fs_vm_ops)

static const struct file_operations b3fs_file_ops = {
	.open		= b3fs_open_file,
	.release	= b3fs_release_file,
	.llseek		= generic_file_llseek,
	.read_iter	= b3fs_read_iter,
	.splice_read	= b3fs_splice_read,
	.fsync		= noop_fsync,
	.setlease	= generic_setlease,
	.unlocked_ioctl	= b3fs_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
	.mmap_prepare	= b3fs_mmap,
};

/*
 * Programs take a failed stat() for an absent file, and look elsewhere.  So a file whose size
 * can't be proved shows the size that its backing file claims.  That is never 0, since tar and
 * rsync don't open an empty file, and it is the open that fails.
 */
static int b3fs_getattr(struct mnt_idmap *idmap, const struct path *path, struct kstat *stat,
			u32 request_mask, unsigned int flags)
{
	struct b3fs_inode *file = B3FS_I(d_inode(path->dentry));
	loff_t claimed = 0;
	int err = b3fs_prove_size(file, &claimed);

	if (err == -EINTR)
		return err;
	if (b3fs_set_misled(file, err) < 0)
		return -ENOMEM;
	generic_fillattr(idmap, request_mask, &file->vfs, stat);
	if (err)
		stat->size = max(claimed, 1LL);
	/* With fewer blocks than bytes, cp and tar would look for holes. */
	stat->blocks = DIV_ROUND_UP_ULL(stat->size, B3FS_BLOCK_SIZE) * (B3FS_BLOCK_SIZE / 512);
	stat->btime = file->fs->time;
	stat->result_mask |= STATX_ATIME | STATX_BTIME;
	if (request_mask & STATX_DIOALIGN && S_ISREG(stat->mode)) {
		stat->dio_mem_align = PAGE_SIZE;
		stat->dio_offset_align = PAGE_SIZE;
		stat->result_mask |= STATX_DIOALIGN;
	}
	return 0;
}

static const struct inode_operations b3fs_file_inode_ops = {
	.getattr	= b3fs_getattr,
};

static int b3fs_readdir(struct file *filp, struct dir_context *ctx)
{
	const struct inode *inode = file_inode(filp);
	const struct b3fs *fs = B3FS_I(inode)->fs;
	u32 folder = inode->i_ino - 1, first = b3fs_search(fs, folder, "", 0);

	if (!dir_emit_dots(filp, ctx))
		return 0;
	for (; ctx->pos - 2 < fs->count - first; ctx->pos++) {
		u32 number = first + ctx->pos - 2;
		const struct blake3fs_entry *entry = fs->entries[number];

		if (entry->parent != folder ||
		    !dir_emit(ctx, b3fs_name(entry), entry->name_len, number + 1, S_DT(entry->mode)))
			break;
	}
	return 0;
}

static const struct file_operations b3fs_folder_ops = {
	.llseek		= generic_file_llseek,
	.read		= generic_read_dir,
	.iterate_shared	= b3fs_readdir,
	.fsync		= noop_fsync,
	.unlocked_ioctl	= b3fs_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
};

/*
 * overlayfs copies i_size once, when it looks a name up.  So its lookup waits for an attempt to
 * prove the size, whatever comes of that.  No other lookup does, as it may hold its folder's lock.
 */
static int b3fs_settle(struct dentry *dentry, unsigned int flags)
{
	struct inode *inode = d_inode_rcu(dentry);

	/* Pairs with b3fs_prove(). */
	if (!inode || smp_load_acquire(&B3FS_I(inode)->is_tried) || !b3fs_caller_is_stacked())
		return 1;
	if (flags & LOOKUP_RCU)
		return -ECHILD;
	return b3fs_prove_size(B3FS_I(inode), NULL) == -EINTR ? -EINTR : 1;
}

DEFINE_D_REVALIDATE(b3fs_revalidate, b3fs_settle)

const struct dentry_operations b3fs_dentry_ops = {
	.d_revalidate	= b3fs_revalidate,
};

static struct dentry *b3fs_lookup(struct inode *folder, struct dentry *dentry, unsigned int flags)
{
	const struct b3fs *fs = B3FS_I(folder)->fs;
	const struct qstr *name = &dentry->d_name;
	u32 number = b3fs_search(fs, folder->i_ino - 1, name->name, name->len);
	const struct blake3fs_entry *entry = number < fs->count ? fs->entries[number] : NULL;
	struct dentry *alias;

	if (name->len > NAME_MAX)
		return ERR_PTR(-ENAMETOOLONG);
	if (!entry || entry->parent != folder->i_ino - 1 || entry->name_len != name->len ||
	    memcmp(b3fs_name(entry), name->name, name->len))
		return d_splice_alias(NULL, dentry);

	/* Add the dentry first: until then, other lookups of this name wait and can't be killed. */
	alias = d_splice_alias(b3fs_get_inode(folder->i_sb, number), dentry);
	if (!alias && b3fs_settle(dentry, 0) < 0)
		return ERR_PTR(-EINTR);
	return alias;
}

static const struct inode_operations b3fs_folder_inode_ops = {
	.lookup		= b3fs_lookup,
	.getattr	= b3fs_getattr,
};

static void b3fs_init_file(struct b3fs_inode *file)
{
	struct inode *inode = &file->vfs;

	inode->i_op = &b3fs_file_inode_ops;
	inode->i_fop = &b3fs_file_ops;
	inode->i_mapping->a_ops = &b3fs_aops;
	mapping_set_folio_order_range(inode->i_mapping, 0, ilog2(FOLIO_MAX_PAGES));
	/*
	 * A file is empty only if its digest is that of the empty input.  That proves a size of
	 * 0 without opening the backing file.
	 */
	blake3_stored_init(&file->tree, 0);
	file->is_proved = blake3_stored_block_is_true(&file->tree, 0, "", b3fs_digest(file));
	/* A copy that overlayfs takes before the proof must not cut a later read short. */
	if (!file->is_proved)
		inode->i_size = MAX_LFS_FILESIZE;
}

static void b3fs_init_folder(struct b3fs_inode *folder, u32 number)
{
	const struct b3fs *fs = folder->fs;
	unsigned int links = 2;
	u32 at;

	for (at = b3fs_search(fs, number, "", 0);
	     at < fs->count && fs->entries[at]->parent == number; at++)
		links += S_ISDIR(fs->entries[at]->mode);
	set_nlink(&folder->vfs, links);
	folder->vfs.i_op = &b3fs_folder_inode_ops;
	folder->vfs.i_fop = &b3fs_folder_ops;
	folder->vfs.i_size = B3FS_BLOCK_SIZE;
	folder->is_proved = true;
}

static const struct inode_operations b3fs_link_inode_ops = {
	.get_link	= simple_get_link,
	.getattr	= b3fs_getattr,
};

/* The entries outlast any path walk: b3fs_free() first waits for an RCU grace period. */
static void b3fs_init_link(struct b3fs_inode *link)
{
	const struct blake3fs_entry *entry = link->entry;

	link->vfs.i_op = &b3fs_link_inode_ops;
	link->vfs.i_link = (char *)b3fs_name(entry) + entry->name_len;
	link->vfs.i_size = entry->path_len;
	link->is_proved = true;
}

struct inode *b3fs_get_inode(struct super_block *sb, u32 number)
{
	const struct b3fs *fs = sb->s_fs_info;
	const struct blake3fs_entry *entry = fs->entries[number];
	struct timespec64 mtime = { entry->mtime, entry->mtime_nsec };
	struct inode *inode = iget_locked(sb, number + 1);
	struct b3fs_inode *file;

	if (!inode)
		return ERR_PTR(-ENOMEM);
	file = B3FS_I(inode);
	if (file->entry)
		return inode;

	file->entry = entry;
	inode->i_mode = entry->mode;
	i_uid_write(inode, entry->uid);
	i_gid_write(inode, entry->gid);
	/* A store that has no times says 0, which would make all versions of a file look alike. */
	inode_set_mtime_to_ts(inode, entry->mtime ? mtime : fs->time);
	inode_set_atime_to_ts(inode, fs->time);
	inode_set_ctime_to_ts(inode, fs->time);
	if (S_ISREG(entry->mode))
		b3fs_init_file(file);
	else if (S_ISLNK(entry->mode))
		b3fs_init_link(file);
	else
		b3fs_init_folder(file, number);
	file->is_tried = file->is_proved;
	unlock_new_inode(inode);
	return inode;
}
