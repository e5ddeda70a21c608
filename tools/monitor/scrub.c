// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Reading all that lies under a mount
 *
 * Nothing is read through the mount or the target.  So no cache of theirs can hide damage,
 * and no policy on corruption is set off.
 */

#include <sys/syscall.h>
#include <unistd.h>

#include "device/block.h"
#include "device/loop.h"
#include "folder/folder.h"
#include "monitor/monitor.h"

/* From <linux/ioprio.h>, which older systems lack */
#define WHO_PROCESS	1
#define PRIORITY_IDLE	(3 << 13)

void scrub_go_idle(void)
{
	syscall(SYS_ioprio_set, WHO_PROCESS, 0, PRIORITY_IDLE);
}

/* A loop device without direct I/O reads its file's page cache, which may hide damage on the disk. */
static void drop_backing_cache(const struct file *device, dev_t number, const struct observer *observer)
{
	__autoclose struct file file = NO_FILE;

	__autofree char *path = NULL;
	char node[32], direct[4];

	if (!read_block_attribute(number, "loop/dio", direct, sizeof(direct)) || *direct == '1')
		return;
	snprintf(node, sizeof(node), "/proc/self/fd/%d", device->fd);
	path = file_behind_loop(node, false);
	if (path)
		file.fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	if (file.fd >= 0)
		drop_cache(&file);
	else
		observer->notice(fail(0, "%s has lost its name, so it may be read from the page cache",
				      device->name));
}

static struct error *scrub_image(const struct verified *item, const struct observer *observer)
{
	__cleanup(image_release) struct image image = NO_IMAGE;
	struct image_status status, again;
	char data[PATH_MAX], tree[PATH_MAX];
	struct error *error = image_get_status(item->device, &status);

	if (error)
		return error;
	/* Until they are open, the loop devices may go, and others may take their numbers. */
	error = open_by_number(&image.data, status.data) ?: open_by_number(&image.tree, status.tree) ?:
		image_get_status(item->device, &again);
	if (error)
		return error;
	if (again.data != status.data || again.tree != status.tree ||
	    strcmp(again.digest, status.digest))
		return fail(EXIT_INVALID, "%s has just been replaced", item->device);

	name_device(status.data, data, sizeof(data));
	name_device(status.tree, tree, sizeof(tree));
	image.data.name = data;
	image.tree.name = tree;
	image.observer = observer;
	image.is_device = true;
	image.tree_shift = status.tree_start - TREE_START;
	parse_hex(status.digest, strlen(status.digest), image.digest, sizeof(image.digest));
	blake3_stored_init(&image.shape, status.size);
	drop_backing_cache(&image.data, status.data, observer);
	drop_backing_cache(&image.tree, status.tree, observer);
	return image_scrub(&image);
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
		return scrub_image(item, observer);
	if (!scrub_can_reach(item))
		return fail(EXIT_INVALID, "%s is hidden by another mount", item->dir);
	return open_file(&point, item->dir, O_RDONLY, EXIT_INVALID) ?: files_scrub(&point, observer);
}
