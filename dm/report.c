// SPDX-License-Identifier: GPL-2.0-only
/* What follows when a block is wrong or unreadable: the counts, log, events and policy */

#include <linux/dm-ioctl.h>
#include <linux/module.h>
#include <linux/reboot.h>

#include "image.h"

/*
 * udev probes a device at each uevent, and so may read the bad block again, which causes
 * another uevent.  To end that loop, once a count of faults is past this number, a uevent
 * is sent only each time that the count has doubled.
 */
#define EAGER_UEVENTS	64

/* blake3ctl checks all of such a tree before it uses it again, even once the device has gone. */
static bool bad_trees[256];
module_param_array(bad_trees, bool, NULL, 0400);
MODULE_PARM_DESC(bad_trees, "For each first byte of a digest, whether its tree has failed a read");

static noinline_for_stack void image_log(const struct image *image, enum image_kind kind, u64 block,
					 const char *fate)
{
	char name[DM_NAME_LEN] = "";

	/* A device that is being removed has no name any more. */
	dm_copy_name_and_uuid(dm_table_get_md(image->table), name, NULL);
	DMERR("%s: %s block %llu %s, in %*pE (%s)", image->data_dev->name,
	      kind == IMAGE_DATA ? "data" : "metadata", block, fate, (int)strlen(name), name,
	      image_disk(image)->disk_name);
}

/* Send a uevent with the variable @name, if there is news of @faults. */
static void image_announce(struct image *image, struct image_faults *faults, const char *name)
{
	u64 count = atomic64_read_acquire(&faults->count), latest = atomic64_read(&faults->latest);
	char what[32], block[40], digest[16 + 2 * BLAKE3_DIGEST_SIZE];

	if (count == faults->announced ||
	    (faults->announced > EAGER_UEVENTS && count < 2 * faults->announced))
		return;
	faults->announced = count;
	snprintf(what, sizeof(what), "%s=%s", name, latest & IMAGE_TREE ? "tree" : "data");
	snprintf(block, sizeof(block), "BLAKE3_BLOCK=%llu", latest >> 1);
	snprintf(digest, sizeof(digest), "BLAKE3_DIGEST=%32phN", image->digest);
	kobject_uevent_env(&disk_to_dev(image_disk(image))->kobj, KOBJ_CHANGE,
			   (char *[]){ what, block, digest, NULL });
}

/* A work item of its own, because a uevent may wait for memory, and a read must not. */
void image_event_work(struct work_struct *work)
{
	struct image *image = container_of(work, struct image, event_work);

	dm_table_event(image->table);
	image_announce(image, &image->corrupt, "BLAKE3_CORRUPTED");
	image_announce(image, &image->unreadable, "BLAKE3_UNREADABLE");
}

/* A load reports its own errors, and devices that are shutting down may return anything. */
static bool image_is_in_service(const struct image *image)
{
	return image->loaded && system_state != SYSTEM_HALT && system_state != SYSTEM_POWER_OFF &&
	       system_state != SYSTEM_RESTART;
}

static void image_count(const struct image *image, struct image_faults *faults,
			enum image_kind kind, u64 block)
{
	if (kind == IMAGE_TREE)
		WRITE_ONCE(bad_trees[image->digest[0]], true);
	atomic64_set(&faults->latest, block << 1 | kind);
	/* Whoever sees the new count, in image_announce(), sees the block too. */
	atomic64_inc_return_release(&faults->count);
}

void image_corrupted(struct image *image, enum image_kind kind, u64 block)
{
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);

	if (!image_is_in_service(image))
		return;
	image_count(image, &image->corrupt, kind, block);
	if (__ratelimit(&limit))
		image_log(image, kind, block, "is corrupted");
	if (image->policy == IMAGE_RESTART)
		kernel_restart("dm-blake3 device corrupted");
	if (image->policy == IMAGE_PANIC)
		panic("dm-blake3 device corrupted");
	schedule_work(&image->event_work);
}

/* A device has failed a read that begins at @block.  That is not corruption. */
void image_unreadable(struct image *image, enum image_kind kind, u64 block, int err)
{
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);
	char fate[48];

	if (!image_is_in_service(image))
		return;
	image_count(image, &image->unreadable, kind, block);
	snprintf(fate, sizeof(fate), "begins an unreadable range (error %d)", err);
	if (__ratelimit(&limit))
		image_log(image, kind, block, fate);
	schedule_work(&image->event_work);
}

void image_retried(struct image *image, enum image_kind kind, u64 block)
{
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);

	atomic64_inc(&image->retried);
	if (__ratelimit(&limit))
		image_log(image, kind, block, "passed on a second read");
}
