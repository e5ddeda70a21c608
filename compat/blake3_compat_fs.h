/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* As blake3_compat.h, for the VFS and the page cache, from Linux 6.1 on */
#ifndef _BLAKE3_COMPAT_FS_H
#define _BLAKE3_COMPAT_FS_H

#include <blake3_compat.h>
#include <linux/fs.h>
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

/* Such a kernel can't bound a folio's size, so each stays one page. */
#ifdef NO_mapping_set_folio_order_range
#define mapping_set_folio_order_range(mapping, least, most) ((void)0)
#endif

#ifdef NO_generic_file_readonly_mmap_prepare
#define mmap_prepare mmap
#define generic_file_readonly_mmap_prepare generic_file_readonly_mmap
#endif

#endif /* _BLAKE3_COMPAT_FS_H */
