// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Checking what lies under a mount, through the descriptors that blake3fs hands out */

#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <uapi/blake3fs.h>

#include "folder/folder.h"

/**
 * struct scrub - a scrub in progress
 * @point: a file or a folder of the mount
 * @observer: hears of progress, and of each file that fails
 * @entries: how many files and folders the mount has
 * @file: the file whose turn it is
 * @buffer: holds a small file
 */
struct scrub {
	const struct file *point;
	const struct observer *observer;
	u64 entries;
	struct blake3fs_file file;
	u8 buffer[BLAKE3FS_SMALL_SIZE + 1];
};

static int open_backing(const struct scrub *scrub, u32 what)
{
	return ioctl(scrub->point->fd, BLAKE3FS_IOC_OPEN,
		     &(struct blake3fs_open){ scrub->file.number, what });
}

/* Open the first tree that would pass a mount, or else the first that there is. */
static void open_tree(const struct scrub *scrub, struct tree *tree)
{
	__autoclose struct file first = NO_FILE;

	for (u32 place = 0; place <= BLAKE3FS_MAX_TREES; place++) {
		struct blake3_cv last;

		tree->file.fd = open_backing(scrub, BLAKE3FS_OPEN_TREE + place);
		if (tree->file.fd < 0)
			continue;
		if (succeeds(tree_check(tree, &last)))
			return;
		if (first.fd < 0)
			first.fd = tree->file.fd;
		else
			close_file(&tree->file);
	}
	tree->file.fd = first.fd;
	first = NO_FILE;
}

static struct error *scrub_small(struct scrub *scrub, const struct tree *tree)
{
	u8 real[BLAKE3_DIGEST_SIZE];
	struct error *error;

	drop_cache(&tree->data);
	error = hash_small_file(tree, scrub->buffer, real);
	drop_cache(&tree->data);
	if (error && error->number != EIO)
		return error;
	/* A bad sector is damage. */
	if (error)
		scrub->observer->notice(error);
	return error || memcmp(real, tree->digest, sizeof(real)) ? tree_blame_data(tree, false) : NULL;
}

static struct error *scrub_file(struct scrub *scrub)
{
	__cleanup(close_tree) struct tree tree = new_tree(scrub->observer, &file_words);
	u8 empty[BLAKE3_DIGEST_SIZE];
	struct error *error;
	u64 size;

	memcpy(tree.digest, scrub->file.digest, sizeof(tree.digest));
	/* The kernel never opens a file whose digest is that of no bytes. */
	blake3("", 0, empty);
	if (!memcmp(empty, tree.digest, sizeof(empty)))
		return NULL;
	tree.data = (struct file){ scrub->file.path, open_backing(scrub, BLAKE3FS_OPEN_DATA) };
	if (tree.data.fd < 0)
		return fail_errno(errno == ENOENT || errno == EIO ? EXIT_CORRUPT : EXIT_INVALID,
				  "%s: can't open the backing file", tree.data.name);
	try(file_size(&tree.data, &size, EXIT_INVALID));
	if (size <= BLAKE3FS_SMALL_SIZE)
		return scrub_small(scrub, &tree);

	blake3_stored_init(&tree.shape, size);
	tree.name = xasprintf("the tree of %s", scrub->file.path);
	tree.file.name = tree.name;
	open_tree(scrub, &tree);
	error = tree_scrub(&tree);
	if (tree.is_damaged)
		store_mark_bad(tree.digest);
	/* A large file has had a bar of its own. */
	scrub->observer->start("Scrubbing", scrub->entries);
	scrub->observer->advance(scrub->file.number);
	return error;
}

struct error *folder_scrub(const struct file *point, const struct observer *observer)
{
	__autofree struct scrub *scrub = xzalloc(sizeof(*scrub));
	int status = EXIT_INVALID, number;
	size_t count = 0, failed = 0;
	struct statfs fs;

	scrub->point = point;
	scrub->observer = observer;
	scrub->entries = fstatfs(point->fd, &fs) ? 0 : fs.f_files;
	observer->start("Scrubbing", scrub->entries);
	for (; !ioctl(point->fd, BLAKE3FS_IOC_NEXT_FILE, &scrub->file); scrub->file.number++) {
		struct error *error = scrub_file(scrub);

		observer->advance(1);
		count++;
		if (!error)
			continue;
		if (error->status == EXIT_CORRUPT)
			status = EXIT_CORRUPT;
		observer->notice(error);
		failed++;
	}
	number = errno;
	observer->stop();
	if (number != ENOENT)
		return fail(EXIT_INVALID, "can't scrub %s: %s", point->name,
			    number == EPERM ? "this needs root" : strerror(number));
	return failed ? fail(status, "%s: %zu of %zu files did not pass", point->name, failed, count) :
			NULL;
}
