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
static void open_tree(const struct scrub *scrub, struct image *image)
{
	__autoclose struct file first = NO_FILE;

	for (u32 place = 0; place <= BLAKE3FS_MAX_TREES; place++) {
		struct blake3_cv last;
		struct error *stale;

		image->tree.fd = open_backing(scrub, BLAKE3FS_OPEN_TREE + place);
		if (image->tree.fd < 0)
			continue;
		stale = image_check_tree(image, &last);
		if (!stale)
			return;
		free_error(stale);
		if (first.fd < 0)
			first.fd = image->tree.fd;
		else
			close_file(&image->tree);
	}
	image->tree.fd = first.fd;
	first = NO_FILE;
}

static struct error *scrub_small(struct scrub *scrub, const struct image *image)
{
	u8 real[BLAKE3_DIGEST_SIZE];
	struct error *error;

	drop_cache(&image->data);
	error = files_hash_small(&image->data, scrub->buffer, real);
	drop_cache(&image->data);
	if (!error && memcmp(real, image->digest, sizeof(real)))
		return image_blame_data(image, false);
	return error;
}

static struct error *scrub_file(struct scrub *scrub)
{
	__cleanup(image_release) struct image image = NO_IMAGE;
	__autofree char *tree_name = format_text("the tree of %s", scrub->file.path);
	u8 empty[BLAKE3_DIGEST_SIZE];
	struct error *error;
	u64 size;

	if (!tree_name)
		return error_of(ENOMEM);
	image.observer = scrub->observer;
	image.is_file = true;
	memcpy(image.digest, scrub->file.digest, sizeof(image.digest));
	/* The kernel never opens a file whose digest is that of no bytes. */
	blake3("", 0, empty);
	if (!memcmp(empty, image.digest, sizeof(empty)))
		return NULL;
	image.data = (struct file){ scrub->file.path, open_backing(scrub, BLAKE3FS_OPEN_DATA) };
	if (image.data.fd < 0)
		return fail_errno(errno == ENOENT ? EXIT_CORRUPT : EXIT_INVALID,
				  "%s: can't open the backing file", image.data.name);
	error = file_size(&image.data, &size, EXIT_INVALID);
	if (error || size <= BLAKE3FS_SMALL_SIZE)
		return error ?: scrub_small(scrub, &image);

	blake3_stored_init(&image.shape, size);
	image.tree.name = tree_name;
	open_tree(scrub, &image);
	error = image_scrub(&image);
	/* A large file has had a bar of its own. */
	scrub->observer->start("Scrubbing", scrub->entries);
	scrub->observer->advance(scrub->file.number);
	return error;
}

struct error *files_scrub(const struct file *point, const struct observer *observer)
{
	__autofree struct scrub *scrub = calloc(1, sizeof(*scrub));
	int status = EXIT_INVALID, number;
	size_t count = 0, failed = 0;
	struct statfs fs;

	if (!scrub)
		return no_memory(sizeof(*scrub));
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
