// SPDX-License-Identifier: GPL-2.0-only
/* Mounting and unmounting.  <uapi/blake3fs.h> describes the parameters. */

#include "blake3fs.h"

#include <linux/backing-dev.h>
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fips.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/seq_file.h>
#include <linux/statfs.h>

/* Eight pieces, so that one reader can keep several CPUs busy */
#define READ_AHEAD_PAGES	(8 * PIECE_PAGES)

static struct kmem_cache *b3fs_inodes;

static struct inode *b3fs_alloc_inode(struct super_block *sb)
{
	struct b3fs_inode *file = alloc_inode_sb(sb, b3fs_inodes, GFP_KERNEL);

	if (!file)
		return NULL;
	/* This also sets the inode's timestamps, which are always 0. */
	memset(file, 0, sizeof(*file));
	inode_init_once(&file->vfs);
	mutex_init(&file->proof_lock);
	spin_lock_init(&file->lock);
	return &file->vfs;
}

static void b3fs_free_inode(struct inode *inode)
{
	kmem_cache_free(b3fs_inodes, B3FS_I(inode));
}

static int b3fs_statfs(struct dentry *dentry, struct kstatfs *stat)
{
	const struct b3fs *fs = dentry->d_sb->s_fs_info;
	int err = simple_statfs(dentry, stat);

	stat->f_files = fs->count;
	return err;
}

static int b3fs_show_options(struct seq_file *out, struct dentry *root)
{
	const struct b3fs *fs = root->d_sb->s_fs_info;

	seq_printf(out, ",digest=%32phN", fs->digest);
	return 0;
}

static const struct super_operations b3fs_super_ops = {
	.alloc_inode	= b3fs_alloc_inode,
	.free_inode	= b3fs_free_inode,
	.statfs		= b3fs_statfs,
	.show_options	= b3fs_show_options,
};

/*
 * Add a private mount of @folder to @list.  A private mount has no mounts below it, so it still
 * leads to the backing files when this file system is mounted over them.
 */
static int b3fs_add_folder(struct fs_context *fc, const struct file *folder, struct vfsmount **list,
			   unsigned int *count, unsigned int most)
{
	struct b3fs *fs = fc->s_fs_info;
	int depth = folder->f_path.mnt->mnt_sb->s_stack_depth;
	struct vfsmount *mnt;

	if (*count == most)
		return invalfc(fc, "there are too many backing folders");
	if (!d_is_dir(folder->f_path.dentry) && !d_is_reg(folder->f_path.dentry))
		return invalfc(fc, "a backing folder is neither a folder nor a regular file");
	if (depth >= FILESYSTEM_MAX_STACK_DEPTH)
		return invalfc(fc, "a backing folder is on too many stacked file systems");
	mnt = clone_private_mount(&folder->f_path);
	if (IS_ERR(mnt)) {
		errorfc(fc, "a backing folder is on a mount that can't be bound");
		return PTR_ERR(mnt);
	}
	mnt->mnt_flags |= MNT_NODEV | MNT_READONLY | MNT_NOATIME;
	list[(*count)++] = mnt;
	fs->stack_depth = max(fs->stack_depth, depth);
	return 0;
}

static bool b3fs_is(const struct fs_parameter *param, const char *key, enum fs_value_type type)
{
	return !strcmp(param->key, key) && param->type == type;
}

static int b3fs_parse_param(struct fs_context *fc, struct fs_parameter *param)
{
	struct b3fs *fs = fc->s_fs_info;

	if (b3fs_is(param, "digest", fs_value_is_string)) {
		/* mount(8) repeats the digest in a remount, where fs is NULL.  Ignore it then. */
		if (fs && (strlen(param->string) != 2 * sizeof(fs->digest) ||
			   hex2bin(fs->digest, param->string, sizeof(fs->digest))))
			return invalfc(fc, "the digest must be 64 hex digits");
		return 0;
	}
	if (!fs)
		return -ENOPARAM;
	if (b3fs_is(param, "entries", fs_value_is_blob))
		return b3fs_add_entries(fc, param->blob, param->size);
	if (b3fs_is(param, "folder", fs_value_is_file))
		return b3fs_add_folder(fc, param->file, fs->backing, &fs->backing_count,
				       BLAKE3FS_MAX_BACKING);
	if (b3fs_is(param, "trees", fs_value_is_file))
		return b3fs_add_folder(fc, param->file, fs->trees, &fs->tree_count,
				       BLAKE3FS_MAX_TREES);
	if (!b3fs_is(param, "single", fs_value_is_flag))
		return -ENOPARAM;
	fs->is_single = true;
	return 0;
}

static int b3fs_fill_super(struct super_block *sb, struct fs_context *fc)
{
	struct b3fs *fs = sb->s_fs_info;
	struct inode *root;
	int err;

	if (!fs->count)
		return invalfc(fc, "there are no entries; mount it with blake3ctl");
	err = b3fs_index_entries(fs);
	if (err)
		return err == -ENOTDIR ? invalfc(fc, "an entry lies in a file") : err;
	fs->wq = alloc_workqueue("blake3fs", WQ_UNBOUND, 0);
	if (!fs->wq)
		return -ENOMEM;
	err = b3fs_register(fs, sb->s_dev) ?: super_setup_bdi(sb);
	if (err)
		return err;
	sb->s_bdi->ra_pages = READ_AHEAD_PAGES;
	sb->s_bdi->io_pages = READ_AHEAD_PAGES;

	sb->s_flags |= SB_RDONLY | SB_NOATIME;
	sb->s_magic = BLAKE3FS_MAGIC;
	sb->s_blocksize = B3FS_BLOCK_SIZE;
	sb->s_blocksize_bits = B3FS_BLOCK_SHIFT;
	sb->s_maxbytes = MAX_LFS_FILESIZE;
	sb->s_stack_depth = fs->stack_depth + 1;
	sb->s_op = &b3fs_super_ops;
	root = b3fs_get_inode(sb, 0);
	if (IS_ERR(root))
		return PTR_ERR(root);
	sb->s_root = d_make_root(root);
	return sb->s_root ? 0 : -ENOMEM;
}

static int b3fs_get_tree(struct fs_context *fc)
{
	return get_tree_nodev(fc, b3fs_fill_super);
}

static int b3fs_reconfigure(struct fs_context *fc)
{
	fc->sb_flags |= SB_RDONLY;
	return 0;
}

static void b3fs_free(struct b3fs *fs)
{
	if (!fs)
		return;
	if (fs->wq)
		destroy_workqueue(fs->wq);
	/* A worker's fput() is delayed, and would keep the backing file system busy. */
	flush_delayed_fput();
	kern_unmount_array(fs->backing, fs->backing_count);
	kern_unmount_array(fs->trees, fs->tree_count);
	kvfree(fs->backing);
	b3fs_free_entries(fs);
	put_cred(fs->cred);
	kfree(fs);
}

static void b3fs_free_context(struct fs_context *fc)
{
	b3fs_free(fc->s_fs_info);
}

static const struct fs_context_operations b3fs_context_ops = {
	.parse_param	= b3fs_parse_param,
	.get_tree	= b3fs_get_tree,
	.reconfigure	= b3fs_reconfigure,
	.free		= b3fs_free_context,
};

static int b3fs_init_context(struct fs_context *fc)
{
	struct b3fs *fs;

	/* Any user can get this far, in a user namespace. */
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	fc->ops = &b3fs_context_ops;
	if (fc->purpose == FS_CONTEXT_FOR_RECONFIGURE)
		return 0;

	fs = kzalloc(sizeof(*fs), GFP_KERNEL_ACCOUNT);
	if (!fs)
		return -ENOMEM;
	fs->backing = kvcalloc(BLAKE3FS_MAX_BACKING, sizeof(*fs->backing), GFP_KERNEL_ACCOUNT);
	if (!fs->backing) {
		kfree(fs);
		return -ENOMEM;
	}
	INIT_LIST_HEAD(&fs->batches);
	fs->cred = get_current_cred();
	fc->s_fs_info = fs;
	return 0;
}

static void b3fs_kill_super(struct super_block *sb)
{
	struct b3fs *fs = sb->s_fs_info;

	/* A worker whose reader was killed may still hold an inode. */
	if (fs->wq)
		drain_workqueue(fs->wq);
	/* The sysfs folder is named after the device number, which kill_anon_super() frees. */
	b3fs_unregister(fs);
	kill_anon_super(sb);
	b3fs_free(fs);
}

static struct file_system_type b3fs_type = {
	.name		 = "blake3fs",
	.owner		 = THIS_MODULE,
	.init_fs_context = b3fs_init_context,
	.kill_sb	 = b3fs_kill_super,
};
MODULE_ALIAS_FS("blake3fs");

static int __init b3fs_mod_init(void)
{
	int err;

	/*
	 * BLAKE3 is not FIPS-approved.  A library that is built into the kernel is present even
	 * in FIPS mode, and even if it failed its self-test, so check for both here.
	 */
	if (fips_enabled || !blake3_backend_name(0))
		return -EPERM;
	b3fs_inodes = KMEM_CACHE(b3fs_inode, SLAB_RECLAIM_ACCOUNT | SLAB_ACCOUNT);
	if (!b3fs_inodes)
		return -ENOMEM;
	err = b3fs_report_init();
	if (err)
		goto destroy_cache;
	err = register_filesystem(&b3fs_type);
	if (!err)
		return 0;
	b3fs_report_exit();
destroy_cache:
	kmem_cache_destroy(b3fs_inodes);
	return err;
}

static void __exit b3fs_mod_exit(void)
{
	unregister_filesystem(&b3fs_type);
	b3fs_report_exit();
	/* Inodes are freed after a grace period. */
	rcu_barrier();
	kmem_cache_destroy(b3fs_inodes);
}

module_init(b3fs_mod_init);
module_exit(b3fs_mod_exit);

MODULE_DESCRIPTION("Ordinary files, verified against their BLAKE3 digests");
MODULE_LICENSE("GPL");
MODULE_VERSION(BLAKE3_RELEASE);
