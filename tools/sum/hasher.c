// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Bringing the bytes of files to a hasher */

#include <unistd.h>

#include "sum/hasher.h"

#define PIECE_SIZE	(256 * 1024)
#define WINDOW_SIZE	(256 * 1024 * 1024)

/* Pass on as much as can be mapped, which saves a copy, and go to the rest. */
static struct error *feed_mapped(struct hasher *hasher, int fd, consume_t *update)
{
	struct error *error = NULL;
	struct stat st;
	off_t at = 0;

	if (fstat(fd, &st) || st.st_size < PIECE_SIZE || lseek(fd, 0, SEEK_CUR))
		return NULL;
	if (hasher->size_limit && st.st_size > hasher->size_limit)
		return error_of(EFBIG);
	while (!error && at < st.st_size) {
		__autounmap struct mapping window = {};

		if (!try_to_map(&window, fd, at, min_t(off_t, st.st_size - at, WINDOW_SIZE)))
			break;
		error = read_mapping(&window, update, hasher);
		at += window.len;
	}
	/* A mapping shows no fault where a file has lost only a part of a page. */
	if (!fstat(fd, &st) && st.st_size < at) {
		free_error(error);
		return fail(EXIT_INVALID, "it shrank while it was read");
	}
	try(error);
	return lseek(fd, at, SEEK_SET) < 0 ? error_of(errno) : NULL;
}

struct error *feed_file(struct hasher *hasher, int fd, consume_t *update)
{
	ssize_t got;

	if (!hasher->no_mmap)
		try(feed_mapped(hasher, fd, update));
	if (!hasher->piece)
		hasher->piece = xmalloc_aligned(PIECE_SIZE);
	do {
		got = read_fully(fd, hasher->piece, PIECE_SIZE);
		if (got > 0)
			try(update(hasher, hasher->piece, got));
	} while (got == PIECE_SIZE);
	return got < 0 ? error_of(errno) : NULL;
}

struct error *hash_file(struct hasher *hasher, const char *name, int flags)
{
	__autoclose struct file file = NO_FILE;

	if (!strcmp(name, "-"))
		return hasher->hash(hasher, STDIN_FILENO);
	file.fd = open(name, O_RDONLY | O_CLOEXEC | O_NOCTTY | flags);
	return file.fd < 0 ? error_of(errno) : hasher->hash(hasher, file.fd);
}

void free_hasher(struct hasher *hasher)
{
	if (hasher->release)
		hasher->release(hasher);
	free(hasher->piece);
	free(hasher);
}

const char *backend_name(const char *driver)
{
	if (!strncmp(driver, "blake3-kdf-", 11))
		return driver + 11;
	return strncmp(driver, "blake3-", 7) ? driver : driver + 7;
}
