// SPDX-License-Identifier: GPL-2.0-only
/* What follows when a block is wrong: the counts, the log, the events and the policy */

#include <linux/dm-ioctl.h>
#include <linux/reboot.h>

#include "image.h"

/*
 * udev probes a device at each uevent, and so may read the corrupt block again, which causes
 * another uevent.  To end that loop, once the count of corrupt blocks is past this number, a
 * uevent is sent only each time that the count has doubled.
 */
#define EAGER_UEVENTS	64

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

/* A work item of its own, because a uevent may wait for memory, and a read must not. */
void image_event_work(struct work_struct *work)
{
	struct image *image = container_of(work, struct image, event_work);
	u64 count = atomic64_read(&image->corrupt), latest = atomic64_read(&image->latest);
	char *what = latest & IMAGE_TREE ? "BLAKE3_CORRUPTED=tree" : "BLAKE3_CORRUPTED=data";
	char block[40], digest[16 + 2 * BLAKE3_DIGEST_SIZE];

	dm_table_event(image->table);
	if (image->announced > EAGER_UEVENTS && count < 2 * image->announced)
		return;
	image->announced = count;
	snprintf(block, sizeof(block), "BLAKE3_BLOCK=%llu", latest >> 1);
	snprintf(digest, sizeof(digest), "BLAKE3_DIGEST=%32phN", image->digest);
	kobject_uevent_env(&disk_to_dev(image_disk(image))->kobj, KOBJ_CHANGE,
			   (char *[]){ what, block, digest, NULL });
}

void image_corrupted(struct image *image, enum image_kind kind, u64 block)
{
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);

	/* Devices that are shutting down may return anything. */
	if (!image->loaded || system_state == SYSTEM_HALT || system_state == SYSTEM_POWER_OFF ||
	    system_state == SYSTEM_RESTART)
		return;

	atomic64_set(&image->latest, block << 1 | kind);
	atomic64_inc(&image->corrupt);
	if (__ratelimit(&limit))
		image_log(image, kind, block, "is corrupted");
	if (image->policy == IMAGE_RESTART)
		kernel_restart("dm-blake3 device corrupted");
	if (image->policy == IMAGE_PANIC)
		panic("dm-blake3 device corrupted");
	schedule_work(&image->event_work);
}

void image_retried(struct image *image, enum image_kind kind, u64 block)
{
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);

	atomic64_inc(&image->retried);
	if (__ratelimit(&limit))
		image_log(image, kind, block, "passed on a second read");
}
