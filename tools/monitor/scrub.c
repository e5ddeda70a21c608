// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Reading all that lies under a mount
 *
 * Nothing is read through the mount or the target.  So no cache of theirs can hide damage,
 * and no policy on corruption is set off.
 */

#include <sys/syscall.h>
#include <unistd.h>

#include "folder/folder.h"
#include "monitor/monitor.h"

/* From <linux/ioprio.h>, which older systems lack */
#define WHO_PROCESS	1
#define PRIORITY_IDLE	(3 << 13)

void scrub_go_idle(void)
{
	syscall(SYS_ioprio_set, WHO_PROCESS, 0, PRIORITY_IDLE);
}

bool scrub_can_reach(const struct verified *item)
{
	struct stat st;

	return item->is_image || (!stat(item->dir, &st) && st.st_dev == item->number);
}

struct error *scrub(const struct verified *item, const struct observer *observer)
{
	__autoclose struct file point = NO_FILE;

	if (item->is_image)
		return image_scrub(item->device, observer);
	if (!scrub_can_reach(item))
		return fail(EXIT_INVALID, "%s is hidden by another mount", item->dir);
	try(open_file(&point, item->dir, O_RDONLY, EXIT_INVALID));
	return folder_scrub(&point, observer);
}
