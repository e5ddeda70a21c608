# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=sh
#
# Usage: sh probe.sh SYMVERS|in-tree COMPILER [FLAG...]
#
# Print a -D flag for each way in which a kernel is behind the newest, and then "done".
# Vendors backport, so a version number would not tell.
#
# The headers are preprocessed once, and each probe searches that text. So a probe
# can't fail by itself: if the compiler does, there is no answer at all.

set -eu
symvers=$1
shift

text=$("$@" -E -P -dD -x c - <<END
#include <linux/blk-cgroup.h>
#include <linux/blkdev.h>
#include <linux/device-mapper.h>
#include <linux/dm-bufio.h>
#include <linux/highmem.h>
#include <linux/hrtimer.h>
#include <linux/pagemap.h>
#include <linux/rbtree.h>
#include <linux/security.h>
#include <linux/string.h>
#include <linux/uio.h>
#include <linux/workqueue.h>
#include <crypto/internal/hash.h>
#if __has_include(<crypto/blake2b.h>)
#include <crypto/blake2b.h>
#endif
#if __has_include(<crypto/utils.h>)
crypto_utils_h
#endif
#if __has_include(<linux/filelock.h>)
linux_filelock_h
#endif
#if __has_include(<linux/hex.h>)
linux_hex_h
#endif
#if __has_include(<linux/unaligned.h>)
linux_unaligned_h
#endif
END
)

printf '%s\n' "$text" | awk '
BEGIN {
	split("BIO_MAX_VECS BLK_OPEN_READ REQ_POLLED STATUSTYPE_IMA bdev_nr_bytes " \
	      "bdev_nr_sectors bio_advance_iter_single bio_blkcg_css bio_clear_polled " \
	      "blake2b_ctx bvec_kmap_local crypto_utils_h dm_submit_bio_remap export_core " \
	      "filemap_splice_read folio_end_read generic_file_readonly_mmap_prepare " \
	      "inode_set_ctime_to_ts inode_set_mtime_to_ts invalid_mnt_idmap set_default_d_op " \
	      "generic_error_remove_folio iov_iter_extract_pages limits_dma_alignment " \
	      "hrtimer_setup kmap_local_page linux_filelock_h linux_hex_h linux_unaligned_h " \
	      "mapping_set_folio_order_range memcpy_from_bvec rb_add rb_find " \
	      "security_bdev_setintegrity system_bh_wq system_dfl_wq", names)
	# The arguments that these used to have
	old["bio_init"] = 3
	old["dm_bufio_client_create"] = 6
	old["d_revalidate"] = 2
	old["generic_fillattr"] = 3
	RS = ";"
}
{
	count = split($0, words, /[^A-Za-z0-9_]+/)
	for (i = 1; i <= count; i++)
		seen[words[i]] = 1
	# This member used to be in another struct.
	if (/[{}]/)
		in_limits = /struct queue_limits [{]/
	if (in_limits && /dma_alignment/)
		seen["limits_dma_alignment"] = 1
	for (name in old) {
		if (!(name in commas) && match($0, "[^A-Za-z0-9_]" name "[)]?[(]")) {
			rest = substr($0, RSTART)
			commas[name] = gsub(/,/, "", rest)
		}
	}
}
END {
	for (name in old) {
		if (commas[name] + 1 == old[name])
			print "-DOLD_" name
	}
	for (i = 1; i in names; i++) {
		if (!(names[i] in seen))
			print "-DNO_" names[i]
	}
}'

# A kernel that is only prepared lists no exports, so do without this one there too.
if [ "$symvers" != in-tree ] && ! grep -qsw int_active_memcg "$symvers"; then
	echo -DNO_int_active_memcg
fi
echo "done"
