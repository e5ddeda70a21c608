// SPDX-License-Identifier: GPL-2.0-only
/*
 * Disks in memory that are as slow as the parameters say: /dev/slow512 and /dev/slow4096, which
 * differ in their sector size
 *
 * A read completes at max(the last completion, now + latency) + length / bandwidth.  So only a
 * reader that keeps latency * bandwidth bytes in flight gets all of the bandwidth.
 */

#include <linux/blkdev.h>
#include <linux/highmem.h>
#include <linux/hrtimer.h>
#include <linux/module.h>

#define DISK_SIZE	SZ_1G

static unsigned int latency_us, mb_per_s;
module_param(latency_us, uint, 0600);
MODULE_PARM_DESC(latency_us, "The latency of a read");
module_param(mb_per_s, uint, 0600);
MODULE_PARM_DESC(mb_per_s, "The bandwidth, or 0 for no delay at all");
static unsigned long fetched;
module_param(fetched, ulong, 0600);
MODULE_PARM_DESC(fetched, "Counts the bytes that are read");

static DEFINE_SPINLOCK(lock);
static u64 last_completion;

struct delayed_read {
	struct hrtimer timer;
	struct bio *bio;
};

static enum hrtimer_restart end_read(struct hrtimer *timer)
{
	struct delayed_read *read = container_of(timer, struct delayed_read, timer);

	bio_endio(read->bio);
	kfree(read);
	return HRTIMER_NORESTART;
}

static void copy(struct page **pages, struct bio *bio)
{
	u64 at = bio->bi_iter.bi_sector << SECTOR_SHIFT;
	struct bvec_iter iter;
	struct bio_vec vec;

	bio_for_each_segment(vec, bio, iter) {
		for (size_t done = 0, step; done < vec.bv_len; done += step, at += step) {
			struct page **page = &pages[at / PAGE_SIZE];
			void *theirs = bvec_virt(&vec) + done, *ours;

			if (!*page)
				*page = alloc_page(GFP_NOIO | __GFP_ZERO | __GFP_NOFAIL);
			ours = page_address(*page) + offset_in_page(at);
			step = min_t(size_t, vec.bv_len - done, PAGE_SIZE - offset_in_page(at));
			if (bio_op(bio) == REQ_OP_READ)
				memcpy(theirs, ours, step);
			else
				memcpy(ours, theirs, step);
		}
	}
}

static void slow_submit(struct bio *bio)
{
	unsigned int len = bio_op(bio) == REQ_OP_READ ? bio->bi_iter.bi_size : 0;
	u64 earliest = ktime_get_ns() + (u64)latency_us * NSEC_PER_USEC, end;
	struct delayed_read *read;

	copy(bio->bi_bdev->bd_disk->private_data, bio);
	spin_lock(&lock);
	fetched += len;
	if (mb_per_s && len)
		last_completion = max(last_completion, earliest) + len * 1000ULL / mb_per_s;
	end = last_completion;
	spin_unlock(&lock);
	if (!mb_per_s || !len) {
		bio_endio(bio);
		return;
	}
	read = kmalloc(sizeof(*read), GFP_NOIO | __GFP_NOFAIL);
	read->bio = bio;
	hrtimer_setup(&read->timer, end_read, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
	hrtimer_start(&read->timer, end, HRTIMER_MODE_ABS);
}

static const struct block_device_operations slow_ops = {
	.owner = THIS_MODULE,
	.submit_bio = slow_submit,
};

static int __init add_slow_disk(unsigned int sector)
{
	struct queue_limits limits = { .logical_block_size = sector, .max_hw_sectors = 2048 };
	struct gendisk *disk = blk_alloc_disk(&limits, NUMA_NO_NODE);

	if (IS_ERR(disk))
		return PTR_ERR(disk);
	disk->fops = &slow_ops;
	disk->private_data = kvcalloc(DISK_SIZE / PAGE_SIZE, sizeof(struct page *),
				      GFP_KERNEL | __GFP_NOFAIL);
	snprintf(disk->disk_name, sizeof(disk->disk_name), "slow%u", sector);
	set_capacity(disk, DISK_SIZE >> SECTOR_SHIFT);
	return add_disk(disk);
}

/* It can't be unloaded. */
static int __init slow_init(void)
{
	return add_slow_disk(512) ?: add_slow_disk(4096);
}
module_init(slow_init);

MODULE_DESCRIPTION("Slow disks, for the benchmark");
MODULE_LICENSE("GPL");
