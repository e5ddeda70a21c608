// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Bringing the bytes of files to a hasher */

#include <sys/stat.h>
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
	return error ?: lseek(fd, at, SEEK_SET) < 0 ? error_of(errno) : NULL;
}

struct error *feed_file(struct hasher *hasher, int fd, consume_t *update)
{
	struct error *error = hasher->no_mmap ? NULL : feed_mapped(hasher, fd, update);
	ssize_t got = PIECE_SIZE;

	hasher->piece = hasher->piece ?: allocate(PIECE_SIZE);
	if (!hasher->piece)
		return error ?: no_memory(PIECE_SIZE);
	while (!error && got == PIECE_SIZE) {
		got = read_fully(fd, hasher->piece, PIECE_SIZE);
		error = got < 0 ? error_of(errno) : got ? update(hasher, hasher->piece, got) : NULL;
	}
	return error;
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
