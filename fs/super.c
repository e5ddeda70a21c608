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

/* The most that one long read asks for at once, before its window has grown */
#define REQUEST_MAX_PAGES	(SZ_8M / PAGE_SIZE)

/* An unmount takes its stores for stalled when no worker has been done for this long. */
#define STALL_TIME		(2 * HZ)

static struct kmem_cache *b3fs_inodes;
/* Frees the mounts whose workers have outlasted the unmount */
static struct workqueue_struct *b3fs_free_wq;

static struct inode *b3fs_alloc_inode(struct super_block *sb)
{
	struct b3fs_inode *file = alloc_inode_sb(sb, b3fs_inodes, GFP_KERNEL);

	if (!file)
		return NULL;
	memset(file, 0, sizeof(*file));
	inode_init_once(&file->vfs);
	file->fs = sb->s_fs_info;
	refcount_set(&file->refs, 1);
	xa_init_flags(&file->misled, XA_FLAGS_ACCOUNT);
	init_rwsem(&file->evict_lock);
	spin_lock_init(&file->lock);
	INIT_LIST_HEAD(&file->pieces);
	return &file->vfs;
}

static void b3fs_evict_inode(struct inode *inode)
{
	b3fs_abandon_pieces(B3FS_I(inode));
	truncate_inode_pages_final(&inode->i_data);
	clear_inode(inode);
	xa_destroy(&B3FS_I(inode)->misled);
}

void b3fs_put_memory(struct b3fs_inode *file)
{
	if (refcount_dec_and_test(&file->refs))
		kmem_cache_free(b3fs_inodes, file);
}

static void b3fs_free_inode(struct inode *inode)
{
	b3fs_put_memory(B3FS_I(inode));
}

static int b3fs_statfs(struct dentry *dentry, struct kstatfs *stat)
{
	const struct b3fs *fs = dentry->d_sb->s_fs_info;
	int err = simple_statfs(dentry, stat);

	stat->f_bsize = B3FS_BLOCK_SIZE;
	stat->f_blocks = DIV_ROUND_UP_ULL(fs->size, B3FS_BLOCK_SIZE);
	stat->f_files = fs->count;
	stat->f_fsid = u64_to_fsid(huge_encode_dev(fs->dev));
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
	.evict_inode	= b3fs_evict_inode,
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

static int b3fs_parse_digest(struct fs_context *fc, const char *hex)
{
	u8 digest[BLAKE3_DIGEST_SIZE];
	struct b3fs *fs;

	if (strlen(hex) != 2 * sizeof(digest) || hex2bin(digest, hex, sizeof(digest)))
		return invalfc(fc, "the digest must be 64 hex digits");
	if (fc->purpose != FS_CONTEXT_FOR_RECONFIGURE) {
		fs = fc->s_fs_info;
		memcpy(fs->digest, digest, sizeof(digest));
		return 0;
	}
	/* mount(8) repeats the digest in a remount. */
	fs = fc->root->d_sb->s_fs_info;
	if (memcmp(fs->digest, digest, sizeof(digest)))
		return invalfc(fc, "a remount can't change the digest");
	return 0;
}

static int b3fs_parse_param(struct fs_context *fc, struct fs_parameter *param)
{
	struct b3fs *fs = fc->s_fs_info;

	if (b3fs_is(param, "digest", fs_value_is_string))
		return b3fs_parse_digest(fc, param->string);
	/* A remount has no @fs. */
	if (!fs)
		return -ENOPARAM;
	if (b3fs_is(param, "interface", fs_value_is_string)) {
		if (strcmp(param->string, __stringify(BLAKE3FS_INTERFACE)))
			return invalfc(fc, "this module has interface %d", BLAKE3FS_INTERFACE);
		fs->has_interface = true;
		return 0;
	}
	if (b3fs_is(param, "size", fs_value_is_string))
		return kstrtou64(param->string, 10, &fs->size);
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
		return err == -ENOTDIR ? invalfc(fc, "an entry lies in a file or a link") : err;
	fs->wq = alloc_workqueue("blake3fs", WQ_UNBOUND, MOUNT_WORKERS);
	fs->node_workers = kcalloc(nr_node_ids, sizeof(*fs->node_workers), GFP_KERNEL_ACCOUNT);
	if (!fs->wq || !fs->node_workers)
		return -ENOMEM;
	err = b3fs_register(fs, sb->s_dev);
	if (err)
		return err;
	err = super_setup_bdi_name(sb, "%u:%u", MAJOR(sb->s_dev), MINOR(sb->s_dev));
	if (err)
		return err;
	sb->s_bdi->ra_pages = WINDOW_MAX_PAGES;
	sb->s_bdi->io_pages = REQUEST_MAX_PAGES;

	sb->s_flags |= SB_RDONLY | SB_NOATIME;
	sb->s_magic = BLAKE3FS_MAGIC;
	sb->s_blocksize = B3FS_BLOCK_SIZE;
	sb->s_blocksize_bits = B3FS_BLOCK_SHIFT;
	sb->s_maxbytes = MAX_LFS_FILESIZE;
	sb->s_stack_depth = fs->stack_depth + 1;
	sb->s_time_gran = 1;
	sb->s_op = &b3fs_super_ops;
	set_default_d_op(sb, &b3fs_dentry_ops);
	ktime_get_real_ts64(&fs->time);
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
	/* This also waits for a grace period, so that no path walk still reads a link's target. */
	kern_unmount_array(fs->backing, fs->backing_count);
	kern_unmount_array(fs->trees, fs->tree_count);
	kvfree(fs->backing);
	kfree(fs->node_workers);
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
	init_waitqueue_head(&fs->progress);
	fs->cred = get_current_cred();
	fc->s_fs_info = fs;
	return 0;
}

static void b3fs_free_later(struct work_struct *work)
{
	struct b3fs *fs = container_of(work, struct b3fs, free_work);

	wait_event_idle(fs->progress, !READ_ONCE(fs->workers));
	b3fs_free(fs);
	module_put(THIS_MODULE);
}

/* Wait for as long as workers keep ending.  Return whether all have ended. */
static bool b3fs_wait_for_workers(struct b3fs *fs)
{
	unsigned int before;

	while ((before = READ_ONCE(fs->workers))) {
		if (wait_event_killable_timeout(fs->progress, READ_ONCE(fs->workers) < before,
						STALL_TIME) <= 0)
			return false;
	}
	return true;
}

static void b3fs_finish_closes(struct work_struct *work)
{
	struct b3fs *fs = container_of(work, struct b3fs, close_work);

	flush_delayed_fput();
	WRITE_ONCE(fs->workers, 0);
	wake_up(&fs->progress);
}

/*
 * When a worker closes a stacked file, the file beneath is closed only after a delay.  Any store
 * may stall those closes, so one last worker waits for them.  Return whether it has ended.
 */
static bool b3fs_wait_for_closes(struct b3fs *fs)
{
	if (!fs->stack_depth || !fs->wq)
		return true;
	WRITE_ONCE(fs->workers, 1);
	INIT_WORK(&fs->close_work, b3fs_finish_closes);
	queue_work(fs->wq, &fs->close_work);
	return b3fs_wait_for_workers(fs);
}

static void b3fs_kill_super(struct super_block *sb)
{
	struct b3fs *fs = sb->s_fs_info;

	/* The sysfs folder is named after the device number, which kill_anon_super() frees. */
	b3fs_unregister(fs);
	/* This waits for no worker, and releases s_umount. */
	kill_anon_super(sb);
	if (b3fs_wait_for_workers(fs) && b3fs_wait_for_closes(fs)) {
		b3fs_free(fs);
		return;
	}
	__module_get(THIS_MODULE);
	INIT_WORK(&fs->free_work, b3fs_free_later);
	queue_work(b3fs_free_wq, &fs->free_work);
}

static struct file_system_type b3fs_type = {
	.name		 = "blake3fs",
	.owner		 = THIS_MODULE,
	.init_fs_context = b3fs_init_context,
	.kill_sb	 = b3fs_kill_super,
	.fs_flags	 = FS_ALLOW_IDMAP,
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
	err = -ENOMEM;
	b3fs_free_wq = alloc_workqueue("blake3fs-free", WQ_UNBOUND, 0);
	if (!b3fs_free_wq)
		goto destroy_cache;
	err = b3fs_report_init();
	if (err)
		goto destroy_wq;
	err = register_filesystem(&b3fs_type);
	if (!err)
		return 0;
	b3fs_report_exit();
destroy_wq:
	destroy_workqueue(b3fs_free_wq);
destroy_cache:
	kmem_cache_destroy(b3fs_inodes);
	return err;
}

static void __exit b3fs_mod_exit(void)
{
	unregister_filesystem(&b3fs_type);
	destroy_workqueue(b3fs_free_wq);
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
