// SPDX-License-Identifier: GPL-2.0-only
/*
 * A device that keeps the pages of its reads, as a FUSE server with zero copy can
 *
 *	0 SECTORS keeper DEVICE
 *
 * Any message makes it change every sector that it has read since the last message.
 */

#include <linux/device-mapper.h>
#include <linux/highmem.h>
#include <linux/module.h>

static struct bio_vec kept[8192];
static atomic_t kept_count;

static int keeper_map(struct dm_target *ti, struct bio *bio)
{
	struct dm_dev *dev = ti->private;
	struct bvec_iter iter;
	struct bio_vec vec;

	bio_for_each_segment(vec, bio, iter) {
		int slot = atomic_fetch_add_unless(&kept_count, 1, ARRAY_SIZE(kept));

		if (slot == ARRAY_SIZE(kept))
			return DM_MAPIO_KILL;
		get_page(vec.bv_page);
		kept[slot] = vec;
	}
	bio_set_dev(bio, dev->bdev);
	return DM_MAPIO_REMAPPED;
}

static int keeper_message(struct dm_target *ti, unsigned int argc, char **argv, char *result,
			  unsigned int maxlen)
{
	int count = atomic_xchg(&kept_count, 0);

	for (struct bio_vec *vec = kept; vec < kept + count; vec++) {
		memzero_bvec(vec);
		put_page(vec->bv_page);
	}
	return 0;
}

static int keeper_ctr(struct dm_target *ti, unsigned int argc, char **argv)
{
	if (argc != 1)
		return -EINVAL;
	return dm_get_device(ti, argv[0], BLK_OPEN_READ, (struct dm_dev **)&ti->private);
}

static void keeper_dtr(struct dm_target *ti)
{
	dm_put_device(ti, ti->private);
}

static struct target_type keeper_target = {
	.name	 = "keeper",
	.module	 = THIS_MODULE,
	.ctr	 = keeper_ctr,
	.dtr	 = keeper_dtr,
	.map	 = keeper_map,
	.message = keeper_message,
};
module_dm(keeper);

MODULE_DESCRIPTION("A device that writes to pages after their reads have ended");
MODULE_LICENSE("GPL");
