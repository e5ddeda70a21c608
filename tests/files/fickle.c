// SPDX-License-Identifier: GPL-2.0-only
/*
 * A store that changes between two reads, for LD_PRELOAD
 *
 * The first read of each block of the file $FICKLE gives its own bytes.  Any later read, and any
 * mapping, gives those of the file $LATER.
 */

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BLOCK	4096

static bool was_read[1 << 16];
static struct stat fickle;
static int later;

static void __attribute__((constructor)) start(void)
{
	later = open(getenv("LATER"), O_RDONLY);
	if (later < 0 || stat(getenv("FICKLE"), &fickle))
		abort();
}

static bool is_fickle(int fd)
{
	struct stat st;

	return !fstat(fd, &st) && st.st_dev == fickle.st_dev && st.st_ino == fickle.st_ino;
}

ssize_t pread64(int fd, void *to, size_t len, off64_t offset)
{
	bool is_again = false;

	if (is_fickle(fd)) {
		for (off64_t at = offset; at < offset + len && at < fickle.st_size; at += BLOCK)
			is_again |= __atomic_exchange_n(&was_read[at / BLOCK], 1, __ATOMIC_RELAXED);
	}
	return syscall(SYS_pread64, is_again ? later : fd, to, len, offset);
}

ssize_t read(int fd, void *to, size_t len)
{
	ssize_t got;

	if (!is_fickle(fd))
		return syscall(SYS_read, fd, to, len);
	got = pread64(fd, to, len, lseek(fd, 0, SEEK_CUR));
	if (got > 0)
		lseek(fd, got, SEEK_CUR);
	return got;
}

void *mmap64(void *address, size_t len, int rights, int flags, int fd, off64_t offset)
{
	fd = is_fickle(fd) ? later : fd;
	return (void *)syscall(SYS_mmap, address, len, rights, flags, fd, offset);
}
