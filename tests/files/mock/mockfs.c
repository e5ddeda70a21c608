// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file system with the habits of stores that no guest here can run.  Its one file, "big", shows
 * the file that the parameter "path" names.
 *
 * Like Lustre, it objects if a read's IOCB_DIRECT differs from its file's O_DIRECT.  Like a FUSE
 * server with zero copy, it keeps the pages that the kernel gives it, and overwrites them when
 * "scribble" is set.  The other habits have parameters.
 */

#include <linux/fs_context.h>
#include <linux/highmem.h>
#include <linux/module.h>
#include <linux/uio.h>
#include <linux/xarray.h>

static char *path;
module_param(path, charp, 0444);
static bool refuse;
module_param(refuse, bool, 0644);
MODULE_PARM_DESC(refuse, "fail direct reads with EOPNOTSUPP, as NTFS does if a file is compressed");
static int stale;
module_param(stale, int, 0644);
MODULE_PARM_DESC(stale, "fail this many reads with ESTALE");
static int garble;
module_param(garble, int, 0644);
MODULE_PARM_DESC(garble, "give a wrong first byte in this many reads");
static int direct_reads;
module_param(direct_reads, int, 0644);

static struct file *real;
static DEFINE_XARRAY(kept);

static int scribble(const char *unused, const struct kernel_param *param)
{
	unsigned long pfn;
	struct page *page;

	xa_for_each(&kept, pfn, page) {
		memzero_page(page, 0, 64);
		put_page(xa_erase(&kept, pfn));
	}
	return 0;
}
module_param_call(scribble, scribble, NULL, NULL, 0200);

static ssize_t mock_read_iter(struct kiocb *iocb, struct iov_iter *to)
{
	bool direct = iocb->ki_flags & IOCB_DIRECT;
	struct page *page = iov_iter_is_bvec(to) ? to->bvec->bv_page : NULL;
	ssize_t got;

	WARN_ON(direct != !!(iocb->ki_filp->f_flags & O_DIRECT));
	direct_reads += direct;
	if (direct && refuse)
		return -EOPNOTSUPP;
	if (stale > 0 && stale--)
		return -ESTALE;
	if (page && !xa_insert(&kept, page_to_pfn(page), page, GFP_KERNEL))
		get_page(page);
	got = vfs_iter_read(real, to, &iocb->ki_pos, 0);
	if (page && garble > 0 && garble--)
		memzero_page(page, 0, 64);
	return got;
}

static int mock_open(struct inode *inode, struct file *file)
{
	file->f_mode |= FMODE_CAN_ODIRECT;
	return 0;
}

static const struct file_operations mock_ops = {
	.open = mock_open, .read_iter = mock_read_iter, .llseek = generic_file_llseek,
};

static int mock_fill_super(struct super_block *sb, struct fs_context *fc)
{
	static const struct tree_descr files[] = { [2] = { "big", &mock_ops, 0444 }, { "" } };
	int err = simple_fill_super(sb, 0x6d6f636b, files);
	struct inode *inode;

	sb->s_flags |= SB_RDONLY;
	list_for_each_entry(inode, &sb->s_inodes, i_sb_list)
		inode->i_size = i_size_read(file_inode(real));
	return err;
}

static int mock_get_tree(struct fs_context *fc)
{
	return get_tree_nodev(fc, mock_fill_super);
}

static int mock_init_context(struct fs_context *fc)
{
	static const struct fs_context_operations ops = { .get_tree = mock_get_tree };

	fc->ops = &ops;
	return 0;
}

static struct file_system_type mock_type = {
	.name = "mockfs", .init_fs_context = mock_init_context, .kill_sb = kill_anon_super,
};

/* It has no exit, and is never unmounted. */
static int __init mock_init(void)
{
	real = filp_open(path, O_RDONLY, 0);
	return IS_ERR(real) ? PTR_ERR(real) : register_filesystem(&mock_type);
}
module_init(mock_init);

MODULE_DESCRIPTION("A store with odd habits, for the tests of blake3fs");
MODULE_LICENSE("GPL");
