// SPDX-License-Identifier: GPL-2.0-only
/* Reading and writing */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"

struct file open_file(const char *name, int flags, int status)
{
	struct file file = { name, open(name, flags | O_CLOEXEC, 0666) };

	if (file.fd < 0)
		err(errno == EBUSY && status == EXIT_DEVICE ? EXIT_BUSY : status, "%s",
		    shown(name));
	return file;
}

u64 file_size(const struct file *file, int status)
{
	struct stat st;

	if (fstat(file->fd, &st))
		err(status, "%s", shown(file->name));
	if (!S_ISREG(st.st_mode) && !S_ISBLK(st.st_mode))
		errx(status, "%s is neither a regular file nor a block device", shown(file->name));
	return S_ISREG(st.st_mode) ? st.st_size : lseek(file->fd, 0, SEEK_END);
}

ssize_t read_fully(int fd, void *buf, size_t len)
{
	size_t done = 0;
	ssize_t got = 0;

	while (done < len && (got = read(fd, buf + done, len - done)) > 0)
		done += got;
	return got < 0 ? -1 : (ssize_t)done;
}

char *read_small_file(const char *name, size_t most, size_t *len)
{
	struct file file = open_file(name, O_RDONLY, EXIT_INVALID);
	char *text = allocate(most + 1);
	ssize_t got = read_fully(file.fd, text, most + 1);

	if (got < 0)
		err(EXIT_INVALID, "%s", shown(name));
	if ((size_t)got > most)
		errx(EXIT_INVALID, "%s is longer than %zu bytes", shown(name), most);
	close(file.fd);
	text[got] = 0;
	*len = got;
	return text;
}

void read_at(const struct file *file, void *buf, size_t len, u64 offset)
{
	for (ssize_t got; len; buf += got, offset += got, len -= got) {
		got = pread(file->fd, buf, len, offset);
		if (got < 0)
			err(EXIT_INVALID, "can't read %s at byte %" PRIu64, shown(file->name),
			    offset);
		if (!got)
			errx(EXIT_INVALID, "%s is truncated: it ends before byte %" PRIu64,
			     shown(file->name), offset + len);
	}
}

void write_at(const struct file *file, const void *buf, size_t len, u64 offset)
{
	for (ssize_t put; len; buf += put, offset += put, len -= put) {
		put = pwrite(file->fd, buf, len, offset);
		if (put < 0)
			err(EXIT_INVALID, "can't write %s at byte %" PRIu64, shown(file->name),
			    offset);
	}
}
