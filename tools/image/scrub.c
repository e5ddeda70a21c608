// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Checking the devices that lie under an open image */

#include <limits.h>

#include "device/block.h"
#include "device/loop.h"
#include "image/target.h"

/* A loop device without direct I/O reads its file's page cache, which may hide damage on the disk. */
static void drop_backing_cache(const struct file *device, dev_t number, const struct observer *observer)
{
	__autoclose struct file file = NO_FILE;

	__autofree char *path = NULL;
	char node[DESCRIPTOR_PATH_SIZE], direct[4];

	if (!read_block_attribute(number, "loop/dio", direct, sizeof(direct)) || *direct == '1')
		return;
	path_of_descriptor(node, device->fd);
	path = file_behind_loop(node, false);
	if (path)
		file.fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	if (file.fd >= 0)
		drop_cache(&file);
	else
		observer->notice(fail(0, "%s has lost its name, so it may be read from the page cache",
				      device->name));
}

struct error *image_scrub(const char *name, const struct observer *observer)
{
	__cleanup(close_tree) struct tree tree = new_tree(observer, &image_words);
	char data_name[PATH_MAX], tree_name[PATH_MAX];
	struct image_status status, again;
	struct error *error;

	try(image_get_status(name, &status));
	/* Until they are open, the loop devices may go, and others may take their numbers. */
	try(open_by_number(&tree.data, status.data));
	try(open_by_number(&tree.file, status.tree));
	try(image_get_status(name, &again));
	if (again.data != status.data || again.tree != status.tree ||
	    strcmp(again.digest, status.digest))
		return fail(EXIT_INVALID, "%s has just been replaced", name);

	name_device(status.data, data_name, sizeof(data_name));
	name_device(status.tree, tree_name, sizeof(tree_name));
	tree.data.name = data_name;
	tree.file.name = tree_name;
	tree.is_device = true;
	tree.shift = status.tree_start - TREE_START;
	parse_hex(status.digest, strlen(status.digest), tree.digest, sizeof(tree.digest));
	blake3_stored_init(&tree.shape, status.size);
	drop_backing_cache(&tree.data, status.data, observer);
	drop_backing_cache(&tree.file, status.tree, observer);
	error = tree_scrub(&tree);
	if (tree.is_damaged)
		store_mark_bad(tree.digest);
	return error;
}
