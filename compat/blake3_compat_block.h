/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* As blake3_compat.h, for the block layer and device-mapper */
#ifndef _BLAKE3_COMPAT_BLOCK_H
#define _BLAKE3_COMPAT_BLOCK_H

#include <blake3_compat.h>

#ifdef NO_BIO_MAX_VECS
#define BIO_MAX_VECS BIO_MAX_PAGES
#endif

#ifdef NO_REQ_POLLED
#define REQ_POLLED REQ_HIPRI
#endif

#ifdef NO_BLK_OPEN_READ
#define BLK_OPEN_READ FMODE_READ
#endif

/* IPE came with Linux 6.12. */
#ifdef NO_security_bdev_setintegrity
struct dm_verity_digest {
	const char *alg;
	const u8 *digest;
	size_t digest_len;
};

#define security_bdev_setintegrity(bdev, type, value, size) ((void)(bdev), (void)(value), 0)
#endif

#ifdef NO_bdev_nr_bytes
#define bdev_nr_bytes(bdev) i_size_read((bdev)->bd_inode)
#endif

#ifdef NO_bdev_nr_sectors
#define bdev_nr_sectors(bdev) ((sector_t)(bdev_nr_bytes(bdev) >> SECTOR_SHIFT))
#endif

#ifdef NO_bio_advance_iter_single
#define bio_advance_iter_single bio_advance_iter
#endif

/* A mapped device did not inherit this limit then.  This member does nothing without discards. */
#ifdef NO_limits_dma_alignment
#include <linux/blkdev.h>

#define dma_alignment discard_alignment
#endif

/* Device-mapper could not be polled then. */
#ifdef NO_bio_clear_polled
#define bio_clear_polled(bio) ((void)(bio))
#endif

#ifdef NO_bvec_kmap_local
#define bvec_kmap_local(vec) (kmap_local_page((vec)->bv_page) + (vec)->bv_offset)
#endif

#ifdef NO_memcpy_from_bvec
#include <linux/bvec.h>
#include <linux/highmem.h>

static inline void memcpy_from_bvec(char *to, struct bio_vec *vec)
{
	char *mapped = bvec_kmap_local(vec);

	memcpy(to, mapped, vec->bv_len);
	kunmap_local(mapped);
}

static inline void memcpy_to_bvec(struct bio_vec *vec, const char *from)
{
	char *mapped = bvec_kmap_local(vec);

	memcpy(mapped, from, vec->bv_len);
	flush_dcache_page(vec->bv_page);
	kunmap_local(mapped);
}
#endif

#ifdef OLD_bio_init
#include <linux/blkdev.h>

static inline void bio_init_on(struct bio *bio, struct block_device *bdev, struct bio_vec *vecs,
			       unsigned short count, unsigned int op)
{
	bio_init(bio, vecs, count);
	bio_set_dev(bio, bdev);
	bio->bi_opf = op;
}

#define bio_init bio_init_on
#endif

#ifdef OLD_dm_bufio_client_create
#include <linux/dm-bufio.h>

#define dm_bufio_client_create(bdev, size, reserved, aux, on_alloc, on_write, flags) \
	dm_bufio_client_create(bdev, size, reserved, aux, on_alloc, on_write)
#endif

#ifdef NO_bio_blkcg_css
#ifdef CONFIG_BLK_CGROUP
#define bio_blkcg_css(bio) (bio_blkcg(bio) ? &bio_blkcg(bio)->css : NULL)
#else
#define bio_blkcg_css(bio) NULL
#endif
#endif

#ifdef NO_dm_submit_bio_remap
#define dm_submit_bio_remap(clone, own) submit_bio_noacct((struct bio *)(own) ?: (clone))

/* It accounts for every bio by itself.  This member does nothing in a target with no flushes. */
#define accounts_remapped_io flush_supported
#endif

/* Work that runs in a softirq */
#ifdef NO_system_bh_wq
#include <linux/interrupt.h>

#define bh_work			tasklet_struct
#define INIT_BH_WORK		tasklet_setup
#define queue_bh_work		tasklet_schedule
#define flush_bh_work		tasklet_kill
#else
#define bh_work			work_struct
#define INIT_BH_WORK		INIT_WORK
#define queue_bh_work(work)	queue_work(system_bh_wq, work)
#define flush_bh_work		flush_work
#endif

/* The kernel never asks for this status. */
#ifdef NO_STATUSTYPE_IMA
#define STATUSTYPE_IMA (STATUSTYPE_TABLE + 1)
#define DMEMIT_TARGET_NAME_VERSION(type) ((void)0)
#endif

#endif /* _BLAKE3_COMPAT_BLOCK_H */
