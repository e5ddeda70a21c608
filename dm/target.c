// SPDX-License-Identifier: GPL-2.0-only
/*
 * The device-mapper target "blake3": loading its table, and giving its status
 *
 *	0 SECTORS blake3 1 DATA_DEV TREE_DEV TREE_START DIGEST [COUNT OPTION...]
 */

#include <linux/dm-bufio.h>
#include <linux/fips.h>
#include <linux/major.h>
#include <linux/module.h>

#include "image.h"

#define OPTION_KEY	"root_hash_sig_key_desc"
#define OPTION_COPY	"copy_before_check"
#define OPTION_SECTOR	"sector_size"

static const char *const image_policy_names[] = {
	[IMAGE_RESTART] = "restart_on_corruption",
	[IMAGE_PANIC] = "panic_on_corruption",
};

static const char *const image_copies_names[] = {
	[0] = "none",
	[BIT(IMAGE_DATA)] = "data",
	[BIT(IMAGE_TREE)] = "tree",
	[BIT(IMAGE_DATA) | BIT(IMAGE_TREE)] = "both",
};

static int image_refuse(struct dm_target *ti, char *reason, int err)
{
	ti->error = reason;
	return err;
}

static int image_parse_copies(struct dm_target *ti, struct dm_arg_set *args)
{
	struct image *image = ti->private;
	int copies = -EINVAL;

	if (args->argc && !image->names_copies)
		copies = match_string(image_copies_names, ARRAY_SIZE(image_copies_names),
				      dm_shift_arg(args));
	if (copies < 0)
		return image_refuse(ti, "Expected one of none, data, tree and both", -EINVAL);
	image->copies = copies;
	image->names_copies = true;
	return 0;
}

static int image_parse_sector_size(struct dm_target *ti, struct dm_arg_set *args)
{
	struct image *image = ti->private;
	unsigned int size;

	if (!args->argc || image->sector_size || kstrtouint(dm_shift_arg(args), 10, &size))
		return image_refuse(ti, "Expected one sector size", -EINVAL);
	if (!is_power_of_2(size) || size < SECTOR_SIZE || size > IMAGE_BLOCK_SIZE)
		return image_refuse(ti, "Sector size must be 512, 1024, 2048 or 4096", -EINVAL);
	if (!IS_ALIGNED(ti->len, size >> SECTOR_SHIFT))
		return image_refuse(ti, "Sector size is too large for this size", -EINVAL);
	image->sector_size = size;
	return 0;
}

static int image_parse_options(struct dm_target *ti, struct dm_arg_set *args)
{
	static const struct dm_arg range = { 0, 8, "Invalid number of options" };
	struct image *image = ti->private;
	unsigned int count;
	int err;

	if (!args->argc)
		return 0;
	err = dm_read_arg_group(&range, args, &count, &ti->error);
	if (err || count != args->argc)
		return image_refuse(ti, range.error, -EINVAL);

	while (args->argc) {
		const char *option = dm_shift_arg(args);
		enum image_policy policy = IMAGE_PANIC;

		if (!strcasecmp(option, OPTION_COPY)) {
			err = image_parse_copies(ti, args);
			if (err)
				return err;
			continue;
		}
		if (!strcasecmp(option, OPTION_SECTOR)) {
			err = image_parse_sector_size(ti, args);
			if (err)
				return err;
			continue;
		}
		if (!strcasecmp(option, OPTION_KEY)) {
			if (!args->argc || image->key_desc)
				return image_refuse(ti, "Expected one key description", -EINVAL);
			image->key_desc = kstrdup(dm_shift_arg(args), GFP_KERNEL);
			if (!image->key_desc)
				return image_refuse(ti, "Out of memory", -ENOMEM);
			continue;
		}
		while (policy != IMAGE_FAIL && strcasecmp(option, image_policy_names[policy]))
			policy--;
		if (policy == IMAGE_FAIL)
			return image_refuse(ti, "Unrecognized option", -EINVAL);
		if (image->policy != IMAGE_FAIL)
			return image_refuse(ti, "Conflicting error handling options", -EINVAL);
		image->policy = policy;
	}
	return 0;
}

static int image_parse(struct dm_target *ti, unsigned int argc, char **argv)
{
	struct image *image = ti->private;
	struct dm_arg_set options;

	if (argc < 5)
		return image_refuse(ti, "Not enough arguments", -EINVAL);
	if (strcmp(argv[0], "1"))
		return image_refuse(ti, "Invalid version", -EINVAL);
	if (kstrtou64(argv[3], 10, &image->tree_start))
		return image_refuse(ti, "Invalid tree start", -EINVAL);
	if (strlen(argv[4]) != 2 * sizeof(image->digest) ||
	    hex2bin(image->digest, argv[4], sizeof(image->digest)))
		return image_refuse(ti, "Invalid digest: expected 64 hex digits", -EINVAL);

	options.argc = argc - 5;
	options.argv = argv + 5;
	return image_parse_options(ti, &options);
}

static bool image_is_loop(const struct dm_dev *dev)
{
	return dev->bdev->bd_disk->major == LOOP_MAJOR;
}

static int image_open_devices(struct dm_target *ti, const char *data, const char *tree)
{
	struct image *image = ti->private;
	unsigned int sector;
	int err;

	if (dm_table_get_mode(ti->table) & ~BLK_OPEN_READ)
		return image_refuse(ti, "Device must be readonly", -EINVAL);
	err = dm_get_device(ti, data, BLK_OPEN_READ, &image->data_dev);
	if (err)
		return image_refuse(ti, "Data device lookup failed", err);
	err = dm_get_device(ti, tree, BLK_OPEN_READ, &image->tree_dev);
	if (err)
		return image_refuse(ti, "Tree device lookup failed", err);

	/* Only userspace can tell what file system a loop device reads from. */
	if (!image->names_copies && image_is_loop(image->data_dev))
		image->copies |= BIT(IMAGE_DATA);
	if (!image->names_copies && image_is_loop(image->tree_dev))
		image->copies |= BIT(IMAGE_TREE);

	if (ti->len > bdev_nr_sectors(image->data_dev->bdev))
		return image_refuse(ti, "Data device is too small", -EINVAL);
	blake3_stored_init(&image->tree, ti->len << SECTOR_SHIFT);

	sector = bdev_logical_block_size(image->data_dev->bdev);
	if (max(sector, bdev_logical_block_size(image->tree_dev->bdev)) > IMAGE_BLOCK_SIZE)
		return image_refuse(ti, "A device's sectors are larger than 4096 bytes", -EINVAL);
	if (image->tree.size & (sector - 1))
		return image_refuse(ti, "Data device's sectors are too large for this size",
				    -EINVAL);
	return 0;
}

/*
 * Set up the workqueues and the pools of pages.  One reserved page in each pool is enough for
 * reads to go on, in turn, when there is no free memory.
 */
static int image_reserve(struct dm_target *ti)
{
	struct image *image = ti->private;
	unsigned int flags = WQ_MEM_RECLAIM | WQ_UNBOUND;

	image->wq = alloc_workqueue("dm-blake3", flags | WQ_HIGHPRI, 0);
	image->tree_wq = alloc_workqueue("dm-blake3-tree", flags | WQ_HIGHPRI, 0);
	image->recheck_wq = alloc_workqueue("dm-blake3-recheck", flags, 0);
	if (!image->wq || !image->tree_wq || !image->recheck_wq ||
	    mempool_init_page_pool(&image->data_pages, 1, 0) ||
	    mempool_init_page_pool(&image->tree_pages, 1, 0) ||
	    mempool_init_page_pool(&image->bounce_pages, 1, 0))
		return image_refuse(ti, "Out of memory", -ENOMEM);

	spin_lock_init(&image->recheck_lock);
	INIT_LIST_HEAD(&image->rechecks);
	spin_lock_init(&image->order_lock);
	INIT_LIST_HEAD(&image->leaders);
	ti->per_io_data_size = sizeof(struct image_read);
	ti->accounts_remapped_io = true;
	return 0;
}

/*
 * Check the table's digest and size.  Only the last block proves the size: a tree's upper
 * levels alone fit other sizes too.
 */
static int image_check_last_block(struct dm_target *ti)
{
	struct image *image = ti->private;
	u64 block = image->tree.blocks - 1;
	struct blake3_cv cv;
	struct page *page;
	int err;

	err = image_tree_copy_cv(image, block, &cv);
	if (err == -EBADMSG)
		return image_refuse(ti, "Wrong digest or size, or the tree is damaged", err);
	if (err)
		return image_refuse(ti, "Cannot read the tree", err);

	page = mempool_alloc(&image->data_pages, GFP_NOIO);
	err = image_read_page(image, IMAGE_DATA, block, page, NULL);
	if (err)
		ti->error = "Cannot read the last block";
	else if (!blake3_stored_block_is_true(&image->tree, block, page_address(page), &cv))
		err = image_refuse(ti, "Wrong digest or size, or the last block is damaged",
				   -EBADMSG);
	mempool_free(page, &image->data_pages);
	return err;
}

static void image_dtr(struct dm_target *ti)
{
	struct image *image = ti->private;

	if (image->recheck_wq)
		destroy_workqueue(image->recheck_wq);
	if (image->tree_wq)
		destroy_workqueue(image->tree_wq);
	if (image->wq)
		destroy_workqueue(image->wq);
	flush_work(&image->event_work);
	if (image->bufio)
		dm_bufio_client_destroy(image->bufio);
	mempool_exit(&image->bounce_pages);
	mempool_exit(&image->tree_pages);
	mempool_exit(&image->data_pages);
	if (image->tree_dev)
		dm_put_device(ti, image->tree_dev);
	if (image->data_dev)
		dm_put_device(ti, image->data_dev);
	kfree(image->signature);
	kfree(image->key_desc);
	kfree(image);
}

static int image_ctr(struct dm_target *ti, unsigned int argc, char **argv)
{
	struct image *image = kzalloc(sizeof(*image), GFP_KERNEL);
	int err;

	if (!image)
		return image_refuse(ti, "Out of memory", -ENOMEM);
	ti->private = image;
	image->table = ti->table;
	INIT_WORK(&image->event_work, image_event_work);

	err = image_parse(ti, argc, argv) ?:
	      image_check_signature(ti) ?:
	      image_open_devices(ti, argv[1], argv[2]) ?:
	      image_reserve(ti) ?:
	      image_tree_init(ti) ?:
	      image_check_last_block(ti);
	if (err)
		image_dtr(ti);
	else
		image->loaded = true;
	return err;
}

/* Drop the cached tree: the devices' contents may be changed while the target is suspended. */
static void image_postsuspend(struct dm_target *ti)
{
	image_tree_forget(ti->private);
	image_withdraw_trust(ti);
}

static void image_status(struct dm_target *ti, status_type_t type, unsigned int status_flags,
			 char *result, unsigned int maxlen)
{
	const struct image *image = ti->private;
	const char *policy = image_policy_names[image->policy];
	unsigned int words = !!policy + 2 * !!image->key_desc + 2 * image->names_copies +
			     2 * !!image->sector_size;
	char letter = atomic64_read(&image->corrupt.count) ? 'C' : 'V';
	unsigned int sz = 0;

	if (type == STATUSTYPE_INFO) {
		DMEMIT("%c", letter);
	} else if (type == STATUSTYPE_TABLE) {
		DMEMIT("1 %s %s %llu %32phN", image->data_dev->name, image->tree_dev->name,
		       image->tree_start, image->digest);
		if (words)
			DMEMIT(" %u", words);
		if (policy)
			DMEMIT(" %s", policy);
		if (image->key_desc)
			DMEMIT(" " OPTION_KEY " %s", image->key_desc);
		if (image->names_copies)
			DMEMIT(" " OPTION_COPY " %s", image_copies_names[image->copies]);
		if (image->sector_size)
			DMEMIT(" " OPTION_SECTOR " %u", image->sector_size);
	} else if (type == STATUSTYPE_IMA) {
		DMEMIT_TARGET_NAME_VERSION(ti->type);
		DMEMIT(",hash_failed=%c,blake3_version=1", letter);
		DMEMIT(",data_device_name=%s,tree_device_name=%s", image->data_dev->name,
		       image->tree_dev->name);
		DMEMIT(",root_digest=%32phN", image->digest);
		if (image->key_desc)
			DMEMIT("," OPTION_KEY "=%s", image->key_desc);
		if (policy)
			DMEMIT(",verity_mode=%s", policy);
		DMEMIT(";");
	}
}

/* The status line is only a letter, so the message "counts" gives the counts of bad blocks. */
static int image_message(struct dm_target *ti, unsigned int argc, char **argv, char *result,
			 unsigned int maxlen)
{
	const struct image *image = ti->private;
	unsigned int sz = 0;

	if (argc != 1 || strcasecmp(argv[0], "counts"))
		return -EINVAL;
	DMEMIT("corrupt=%lld retried=%lld unreadable=%lld\n", atomic64_read(&image->corrupt.count),
	       atomic64_read(&image->retried), atomic64_read(&image->unreadable.count));
	return 1;
}

static int image_iterate_devices(struct dm_target *ti, iterate_devices_callout_fn fn, void *data)
{
	const struct image *image = ti->private;

	return fn(ti, image->data_dev, 0, ti->len, data);
}

/*
 * The logical block size is the table's or the data device's, and not that of our blocks, so that
 * any file system mounts.  The data device is only ever asked for whole blocks.
 */
static void image_io_hints(struct dm_target *ti, struct queue_limits *limits)
{
	const struct image *image = ti->private;

	if (image->sector_size) {
		/* A buffer that does not fit the data device's larger sectors is bounced. */
		if (image->sector_size < limits->logical_block_size)
			limits->dma_alignment = SECTOR_SIZE - 1;
		limits->logical_block_size = image->sector_size;
	}
	limits->physical_block_size = max(limits->physical_block_size, IMAGE_BLOCK_SIZE);
	limits->io_min = max(limits->io_min, IMAGE_BLOCK_SIZE);
}

/*
 * The version's minor number is that of the module's interface, which blake3ctl checks.
 * With no prepare_ioctl(), no ioctl reaches the data device.
 */
static struct target_type image_target = {
	.name		 = "blake3",
	.version	 = { 1, 2, 0 },
	.features	 = DM_TARGET_SINGLETON | DM_TARGET_IMMUTABLE,
	.module		 = THIS_MODULE,
	.ctr		 = image_ctr,
	.dtr		 = image_dtr,
	.map		 = image_map,
	.postsuspend	 = image_postsuspend,
	.preresume	 = image_tell_security,
	.status		 = image_status,
	.message	 = image_message,
	.iterate_devices = image_iterate_devices,
	.io_hints	 = image_io_hints,
};

static int __init image_mod_init(void)
{
	/*
	 * BLAKE3 is not FIPS-approved.  A library that is built into the kernel is present even
	 * in FIPS mode, and even if it failed its self-test, so check for both here.
	 */
	if (fips_enabled || !blake3_backend_name(0))
		return -EPERM;
	image_small_init();
	return dm_register_target(&image_target);
}

static void __exit image_mod_exit(void)
{
	dm_unregister_target(&image_target);
	image_small_exit();
}

module_init(image_mod_init);
module_exit(image_mod_exit);

MODULE_DESCRIPTION(DM_NAME " target for images that are verified against their BLAKE3 digest");
MODULE_LICENSE("GPL");
MODULE_VERSION(BLAKE3_RELEASE);
