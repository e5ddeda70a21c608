// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading and writing */

#include <limits.h>
#include <unistd.h>

#include "base/signals.h"
#include "io/file.h"

struct error *open_file(struct file *file, const char *name, int flags, int status)
{
	*file = (struct file){ name, open(name, flags | O_CLOEXEC, 0666) };
	if (file->fd >= 0)
		return NULL;
	return fail_errno(errno == EBUSY && status == EXIT_DEVICE ? EXIT_BUSY : status, "%s", name);
}

struct error *reserve_standard_descriptors(void)
{
	/* Reads and writes fail on such a descriptor, as they would on a closed one. */
	for (int fd = 0; fd <= 2; fd++) {
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH) != fd)
			return fail_errno(EXIT_INVALID, "can't reserve descriptor %d", fd);
	}
	return NULL;
}

struct error *open_temporary(struct file *file)
{
	__autorelease sigset_t held = hold_signals();
	const char *given = getenv("TMPDIR"), *folder = given && *given ? given : P_tmpdir;
	char name[PATH_MAX + 32];

	snprintf(name, sizeof(name), "%.*s/blake3ctl-XXXXXX", PATH_MAX, folder);
	*file = (struct file){ "a temporary file", mkostemp(name, O_CLOEXEC) };
	if (file->fd < 0)
		return fail_errno(EXIT_INVALID, "can't make %s in %s", file->name, folder);
	unlink(name);
	return NULL;
}

void copy_access(const struct file *file, const struct stat *model, mode_t mask)
{
	/* What the model's group may do is not for another group. */
	if (fchown(file->fd, model->st_uid, model->st_gid) && fchown(file->fd, -1, model->st_gid))
		mask &= ~0070 | (model->st_mode & 0007) << 3;
	fchmod(file->fd, model->st_mode & mask);
}

void drop_cache(const struct file *file)
{
	posix_fadvise(file->fd, 0, 0, POSIX_FADV_DONTNEED);
}

void close_file(struct file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

struct error *file_size(const struct file *file, u64 *size, int status)
{
	struct stat st;

	if (fstat(file->fd, &st))
		return fail_errno(status, "%s", file->name);
	if (!S_ISREG(st.st_mode) && !S_ISBLK(st.st_mode))
		return fail(status, "%s is neither a regular file nor a block device", file->name);
	*size = S_ISREG(st.st_mode) ? st.st_size : lseek(file->fd, 0, SEEK_END);
	return NULL;
}

ssize_t read_fully(int fd, void *buf, size_t len)
{
	size_t done = 0;
	ssize_t got = 0;

	while (done < len && (got = read(fd, buf + done, len - done)) > 0)
		done += got;
	return got < 0 ? -1 : (ssize_t)done;
}

struct error *read_small_file(const char *name, char *text, size_t most, size_t *len)
{
	__autoclose struct file file = NO_FILE;
	ssize_t got;

	try(open_file(&file, name, O_RDONLY, EXIT_INVALID));
	got = read_fully(file.fd, text, most + 1);
	if (got < 0)
		return fail_errno(EXIT_INVALID, "%s", name);
	if ((size_t)got > most)
		return fail(EXIT_INVALID, "%s is longer than %zu bytes", name, most);
	text[got] = 0;
	*len = got;
	return NULL;
}

struct error *read_at(const struct file *file, void *buf, size_t len, u64 offset)
{
	for (ssize_t got; len; buf += got, offset += got, len -= got) {
		got = pread(file->fd, buf, len, offset);
		if (got < 0)
			return fail_errno(EXIT_INVALID, "can't read %s at byte %" PRIu64,
					  file->name, offset);
		if (!got)
			return fail(EXIT_INVALID, "%s is truncated: it ends before byte %" PRIu64,
				    file->name, offset + len);
	}
	return NULL;
}

struct error *write_at(const struct file *file, const void *buf, size_t len, u64 offset)
{
	for (ssize_t put; len; buf += put, offset += put, len -= put) {
		put = pwrite(file->fd, buf, len, offset);
		if (put < 0)
			return fail_errno(EXIT_INVALID, "can't write %s at byte %" PRIu64,
					  file->name, offset);
	}
	return NULL;
}

struct error *write_fully(const struct file *file, const void *buf, size_t len)
{
	for (ssize_t put; len; buf += put, len -= put) {
		put = write(file->fd, buf, len);
		if (put < 0)
			return fail_errno(EXIT_INVALID, "can't write %s", file->name);
	}
	return NULL;
}
