// SPDX-License-Identifier: GPL-2.0-only
/* Files and folders, as the VFS sees them.  An inode's number is one more than its entry's. */

#include "blake3fs.h"

static int b3fs_open_file(struct inode *inode, struct file *filp)
{
	int err = generic_file_open(inode, filp);

	if (err)
		return err;
	filp->f_mode |= FMODE_CAN_ODIRECT;
	b3fs_count_open(B3FS_I(inode), 1);
	return 0;
}

static int b3fs_release_file(struct inode *inode, struct file *filp)
{
	b3fs_count_open(B3FS_I(inode), -1);
	return 0;
}

/* Not generic_file_read_iter(): a direct read must come from the checked cache too. */
static ssize_t b3fs_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	return filemap_read(iocb, to, 0);
}

static const struct file_operations b3fs_file_ops = {
	.open		= b3fs_open_file,
	.release	= b3fs_release_file,
	.llseek		= generic_file_llseek,
	.read_iter	= b3fs_read_iter,
	.splice_read	= filemap_splice_read,
	.unlocked_ioctl	= b3fs_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
	.mmap_prepare	= generic_file_readonly_mmap_prepare,
};

static int b3fs_readdir(struct file *filp, struct dir_context *ctx)
{
	const struct inode *inode = file_inode(filp);
	const struct b3fs *fs = b3fs_of(B3FS_I(inode));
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
	.unlocked_ioctl	= b3fs_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
};

/* No dentry leads to a file until its size is proved, so no call can show a false size. */
static struct dentry *b3fs_lookup(struct inode *folder, struct dentry *dentry, unsigned int flags)
{
	const struct b3fs *fs = b3fs_of(B3FS_I(folder));
	const struct qstr *name = &dentry->d_name;
	u32 number = b3fs_search(fs, folder->i_ino - 1, name->name, name->len);
	const struct blake3fs_entry *entry = number < fs->count ? fs->entries[number] : NULL;
	struct inode *inode;
	int err;

	if (name->len > NAME_MAX)
		return ERR_PTR(-ENAMETOOLONG);
	if (!entry || entry->parent != folder->i_ino - 1 || entry->name_len != name->len ||
	    memcmp(b3fs_name(entry), name->name, name->len))
		return d_splice_alias(NULL, dentry);

	inode = b3fs_get_inode(folder->i_sb, number);
	err = IS_ERR(inode) || !S_ISREG(entry->mode) ? 0 : b3fs_prove_size(B3FS_I(inode));
	if (err) {
		iput(inode);
		return ERR_PTR(err);
	}
	return d_splice_alias(inode, dentry);
}

static const struct inode_operations b3fs_folder_inode_ops = {
	.lookup		= b3fs_lookup,
};

static void b3fs_init_file(struct b3fs_inode *file)
{
	struct inode *inode = &file->vfs;

	inode->i_fop = &b3fs_file_ops;
	inode->i_mapping->a_ops = &b3fs_aops;
	mapping_set_folio_order_range(inode->i_mapping, 0, ilog2(PIECE_PAGES));
	/*
	 * A file is empty only if its digest is that of the empty input.  That proves a size of
	 * 0 without opening the backing file.
	 */
	blake3_stored_init(&file->tree, 0);
	file->is_proved = blake3_stored_block_is_true(&file->tree, 0, "", b3fs_digest(file));
}

struct inode *b3fs_get_inode(struct super_block *sb, u32 number)
{
	const struct blake3fs_entry *entry = ((struct b3fs *)sb->s_fs_info)->entries[number];
	struct inode *inode = iget_locked(sb, number + 1);

	if (!inode)
		return ERR_PTR(-ENOMEM);
	if (B3FS_I(inode)->entry)
		return inode;

	B3FS_I(inode)->entry = entry;
	inode->i_mode = entry->mode;
	i_uid_write(inode, entry->uid);
	i_gid_write(inode, entry->gid);
	if (S_ISREG(entry->mode)) {
		b3fs_init_file(B3FS_I(inode));
	} else {
		inode->i_op = &b3fs_folder_inode_ops;
		inode->i_fop = &b3fs_folder_ops;
	}
	unlock_new_inode(inode);
	return inode;
}
