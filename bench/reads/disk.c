// SPDX-License-Identifier: GPL-2.0-only
/*
 * A disk that costs no CPU and leaves its data cold, as a real disk's DMA does, and a
 * timer for the targets above it
 *
 * The target "bench-disk DEVICE SHIFT" copies its device into a pool of shuffled pages,
 * from SHIFT bytes into the first.  The timer reads each block into the place in the pool
 * that already holds it, and the disk completes such a read untouched.  Any other read
 * goes to the device.
 *
 * Writing "SIZE DEPTH BYTES SHIFT PATH" to the parameter "job" reads BYTES through the device
 * at PATH, DEPTH reads of SIZE at a time.  Reading the parameter then gives the nanoseconds.
 */

#include <linux/device-mapper.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/semaphore.h>
#include <linux/vmalloc.h>

struct disk {
	struct dm_dev *dev;
	unsigned int shift;
	size_t size, page_count;
	struct page **pages;
	/* Where the next read starts.  All targets share it, so none finds its data cached. */
	size_t next;
};

/* The one whose blocks are whole pages, and the one whose blocks straddle two */
static struct disk *disks[2];
static struct semaphore slots;
static bool failed;
static u64 nanoseconds;

static struct bio *pool_bio(struct disk *disk, struct block_device *bdev, size_t at, size_t len)
{
	struct bio *bio = bio_kmalloc(len / PAGE_SIZE + 1, GFP_KERNEL | __GFP_NOFAIL);
	size_t step;

	bio_init_inline(bio, bdev, len / PAGE_SIZE + 1, REQ_OP_READ);
	bio->bi_iter.bi_sector = at >> SECTOR_SHIFT;
	for (at += disk->shift; len; at += step, len -= step) {
		step = min_t(size_t, len, PAGE_SIZE - offset_in_page(at));
		__bio_add_page(bio, disk->pages[at / PAGE_SIZE], step, offset_in_page(at));
	}
	return bio;
}

static void free_bio(struct bio *bio)
{
	failed |= bio->bi_status;
	bio_uninit(bio);
	kfree(bio);
}

static void disk_dtr(struct dm_target *ti)
{
	struct disk *disk = ti->private;

	disks[!!disk->shift] = NULL;
	while (disk->page_count)
		__free_page(disk->pages[--disk->page_count]);
	vfree(disk->pages);
	dm_put_device(ti, disk->dev);
	kfree(disk);
}

static int disk_ctr(struct dm_target *ti, unsigned int argc, char **argv)
{
	struct disk *disk = kzalloc(sizeof(*disk), GFP_KERNEL | __GFP_NOFAIL);
	size_t at;

	if (argc != 2 || kstrtouint(argv[1], 10, &disk->shift) ||
	    dm_get_device(ti, argv[0], BLK_OPEN_READ, &disk->dev)) {
		kfree(disk);
		return -EINVAL;
	}
	ti->private = disk;
	disk->size = ti->len << SECTOR_SHIFT;
	disk->pages = __vmalloc((disk->size / PAGE_SIZE + 1) * sizeof(*disk->pages),
				GFP_KERNEL | __GFP_NOFAIL);
	for (; disk->page_count <= disk->size / PAGE_SIZE; disk->page_count++) {
		at = get_random_u32_below(disk->page_count + 1);
		disk->pages[disk->page_count] = alloc_page(GFP_KERNEL | __GFP_NOFAIL);
		swap(disk->pages[disk->page_count], disk->pages[at]);
	}
	for (at = 0; at < disk->size; at += SZ_256K) {
		struct bio *bio = pool_bio(disk, disk->dev->bdev, at, SZ_256K);

		submit_bio_wait(bio);
		free_bio(bio);
	}
	disks[!!disk->shift] = disk;
	return 0;
}

static int disk_map(struct dm_target *ti, struct bio *bio)
{
	struct disk *disk = ti->private;
	size_t at = (bio->bi_iter.bi_sector << SECTOR_SHIFT) + disk->shift;

	if (bio_page(bio) == disk->pages[at / PAGE_SIZE]) {
		bio_endio(bio);
		return DM_MAPIO_SUBMITTED;
	}
	bio_set_dev(bio, disk->dev->bdev);
	return DM_MAPIO_REMAPPED;
}

static struct target_type disk_target = {
	.name = "bench-disk",
	.module = THIS_MODULE,
	.ctr = disk_ctr,
	.dtr = disk_dtr,
	.map = disk_map,
};

static void read_done(struct bio *bio)
{
	free_bio(bio);
	up(&slots);
}

static void time_reads(struct disk *disk, struct block_device *bdev, size_t size,
		       unsigned int depth, size_t bytes)
{
	u64 start = ktime_get_ns();
	struct blk_plug plug;

	sema_init(&slots, depth);
	blk_start_plug(&plug);
	for (disk->next = round_up(disk->next, size); bytes; bytes -= size) {
		struct bio *bio;

		down(&slots);
		disk->next %= disk->size;
		bio = pool_bio(disk, bdev, disk->next, size);
		bio->bi_end_io = read_done;
		submit_bio(bio);
		disk->next += size;
	}
	blk_finish_plug(&plug);
	while (depth--)
		down(&slots);
	nanoseconds = ktime_get_ns() - start;
}

static int job_set(const char *job, const struct kernel_param *param)
{
	unsigned int size, depth, bytes, shift;
	struct file *device;
	char path[64];

	if (sscanf(job, "%u %u %u %u %63s", &size, &depth, &bytes, &shift, path) != 5 ||
	    !is_power_of_2(size) || size > SZ_1M || !depth || bytes % size || !disks[!!shift])
		return -EINVAL;
	device = bdev_file_open_by_path(path, BLK_OPEN_READ, NULL, NULL);
	if (IS_ERR(device))
		return PTR_ERR(device);
	time_reads(disks[!!shift], file_bdev(device), size, depth, bytes);
	fput(device);
	return failed ? -EIO : 0;
}

static const struct kernel_param_ops job_ops = { .set = job_set, .get = param_get_ullong };
module_param_cb(job, &job_ops, &nanoseconds, 0600);
MODULE_PARM_DESC(job, "Write a job to run it, and read its time");

module_dm(disk);

MODULE_DESCRIPTION("A disk that leaves its data cold, for the benchmark");
MODULE_LICENSE("GPL");
