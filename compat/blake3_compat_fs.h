/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* As blake3_compat.h, for the VFS and the page cache, from Linux 6.1 on */
#ifndef _BLAKE3_COMPAT_FS_H
#define _BLAKE3_COMPAT_FS_H

#include <blake3_compat.h>
#ifndef NO_linux_filelock_h
#include <linux/filelock.h>
#endif
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/uio.h>

#ifndef ITER_DEST
#define ITER_DEST READ
#endif

#ifdef NO_filemap_splice_read
#define filemap_splice_read generic_file_splice_read
#endif

#ifdef NO_folio_end_read
static inline void folio_end_read(struct folio *folio, bool success)
{
	if (success)
		folio_mark_uptodate(folio);
	folio_unlock(folio);
}
#endif

#ifdef NO_generic_error_remove_folio
#define generic_error_remove_folio(mapping, folio) \
	generic_error_remove_page(mapping, folio_page(folio, 0))
#endif

/* Such a kernel can't bound a folio's size, so each stays one page. */
#ifdef NO_mapping_set_folio_order_range
#define mapping_set_folio_order_range(mapping, least, most) ((void)0)
#endif

/* Define @name, a ->mmap_prepare() for read-only mappings with the operations @ops. */
#ifdef NO_generic_file_readonly_mmap_prepare
#define mmap_prepare mmap
#define DEFINE_READONLY_MMAP(name, ops)						\
static int name(struct file *filp, struct vm_area_struct *vma)			\
{										\
	int err = generic_file_readonly_mmap(filp, vma);			\
										\
	if (!err)								\
		vma->vm_ops = &(ops);						\
	return err;								\
}
#else
#define DEFINE_READONLY_MMAP(name, ops)						\
static int name(struct vm_area_desc *desc)					\
{										\
	int err = generic_file_readonly_mmap_prepare(desc);			\
										\
	if (!err)								\
		desc->vm_ops = &(ops);						\
	return err;								\
}
#endif

/* An older kernel takes references to a process's pages, where a newer one pins them. */
#ifdef NO_iov_iter_extract_pages
static inline ssize_t iov_iter_extract_pages(struct iov_iter *iter, struct page ***pages,
					     size_t size, unsigned int count, unsigned int flags,
					     size_t *offset)
{
	ssize_t got = iov_iter_get_pages2(iter, *pages, size, count, offset), at;

	for (at = 0; !user_backed_iter(iter) && at < got; at += PAGE_SIZE)
		put_page((*pages)[at / PAGE_SIZE]);
	return got;
}

static inline void unpin_extracted_pages(struct page **pages, unsigned int count, bool dirty)
{
	while (count--) {
		if (dirty)
			set_page_dirty_lock(pages[count]);
		put_page(pages[count]);
	}
}
#else
#define unpin_extracted_pages unpin_user_pages_dirty_lock
#endif

#ifdef NO_invalid_mnt_idmap
#define mnt_idmap user_namespace
#define file_mnt_idmap file_mnt_user_ns
#endif

#ifdef OLD_generic_fillattr
#define generic_fillattr(idmap, mask, inode, stat) generic_fillattr(idmap, inode, stat)
#endif

#ifdef NO_inode_set_ctime_to_ts
#define inode_set_ctime_to_ts(inode, time) ((inode)->i_ctime = (time))
#endif

#ifdef NO_inode_set_mtime_to_ts
#define inode_set_atime_to_ts(inode, time) ((inode)->i_atime = (time))
#define inode_set_mtime_to_ts(inode, time) ((inode)->i_mtime = (time))
#endif

#ifdef NO_set_default_d_op
#define set_default_d_op(sb, ops) ((sb)->s_d_op = (ops))
#endif

/* Define @name, a ->d_revalidate() that calls @check with the dentry and the flags. */
#ifdef OLD_d_revalidate
#define DEFINE_D_REVALIDATE(name, check)					\
static int name(struct dentry *dentry, unsigned int flags)			\
{										\
	return check(dentry, flags);						\
}
#else
#define DEFINE_D_REVALIDATE(name, check)					\
static int name(struct inode *dir, const struct qstr *last,			\
		struct dentry *dentry, unsigned int flags)			\
{										\
	return check(dentry, flags);						\
}
#endif

#endif /* _BLAKE3_COMPAT_FS_H */
