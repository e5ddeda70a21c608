// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: verdict WAYS FOLDER ORIGINALS NAME...
 *
 * Read each named file of FOLDER, and compare it with the one in ORIGINALS.  WAYS is a list of
 * read, direct, mmap, splice, sendfile and uring, or "all".  Each way starts with nothing cached,
 * and goes on past a failure.  Print which of "right", "failed" (with EIO or SIGBUS) and "wrong"
 * any read was.  A wrong size is wrong too.  The other WAYS are:
 *
 *	pages	print the first and the last block that fail too, and read only the last 4 MiB
 *	racing	read random ranges for some seconds, and drop the cache now and then
 */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#if __has_include(<liburing.h>) && defined(__x86_64__)
#include <liburing.h>
#endif

#define BLOCK	4096
/* A pipe holds this much. */
#define STEP	65536

static _Alignas(BLOCK) char got[STEP], wanted[STEP];
static bool right, failed, wrong;
static long long first_failed = -1, last_failed;
static int original, pipe_ends[2];
static sigjmp_buf on_fault;
static off_t size;

static ssize_t by_read(int fd, size_t len, off_t at)
{
	return pread(fd, got, len, at);
}

static void fault(int number)
{
	siglongjmp(on_fault, 1);
}

/* It shows the rest of the last page too, which must be zeroes. */
static ssize_t by_mmap(int fd, size_t len, off_t at)
{
	char *map = mmap(NULL, len, PROT_READ, MAP_SHARED, fd, at);
	size_t there = MIN(size - at, (off_t)len);

	if (map == MAP_FAILED)
		err(3, "mmap");
	if (sigsetjmp(on_fault, 1)) {
		munmap(map, len);
		errno = EIO;
		return -1;
	}
	memcpy(got, map, there);
	for (size_t i = there; i % BLOCK; i++)
		wrong |= map[i];
	munmap(map, len);
	return there;
}

static ssize_t drain(ssize_t len)
{
	return len > 0 ? read(pipe_ends[0], got, len) : len;
}

static ssize_t by_splice(int fd, size_t len, off_t at)
{
	return drain(splice(fd, &at, pipe_ends[1], NULL, len, 0));
}

static ssize_t by_sendfile(int fd, size_t len, off_t at)
{
	return drain(sendfile(pipe_ends[1], fd, &at, len));
}

#ifdef LIB_URING_H
static ssize_t by_uring(int fd, size_t len, off_t at)
{
	static struct io_uring ring;
	struct io_uring_cqe *done;
	int result;

	if (!ring.ring_fd && io_uring_queue_init(1, &ring, 0))
		errx(3, "there is no io_uring");
	io_uring_prep_read(io_uring_get_sqe(&ring), fd, got, len, at);
	if (io_uring_submit(&ring) != 1 || io_uring_wait_cqe(&ring, &done))
		errx(3, "io_uring failed");
	result = done->res;
	io_uring_cqe_seen(&ring, done);
	errno = -result;
	return result < 0 ? -1 : result;
}
#endif

static const struct way {
	const char *name;
	ssize_t (*read)(int fd, size_t len, off_t at);
	int flags;
} ways[] = {
	{ "read", by_read }, { "direct", by_read, O_DIRECT }, { "mmap", by_mmap },
	{ "splice", by_splice }, { "sendfile", by_sendfile },
#ifdef LIB_URING_H
	{ "uring", by_uring },
#endif
	{ "pages", by_read }, { "racing", by_read },
};

/* Return how many bytes to go on by. */
static size_t judge(const struct way *way, int fd, size_t len, off_t at)
{
	ssize_t count = way->read(fd, len, at);

	if (count < 0 && errno != EIO)
		err(3, "%s at %lld", way->name, (long long)at);
	if (count < 0) {
		failed = true;
		last_failed = at / BLOCK;
		first_failed = first_failed < 0 ? last_failed : first_failed;
		return BLOCK;
	}
	if (count && pread(original, wanted, count, at) == count && !memcmp(got, wanted, count))
		right = true;
	else
		wrong = true;
	return count ?: BLOCK;
}

static void read_file(const struct way *way, int fd)
{
	bool by_pages = !strcmp(way->name, "pages");
	off_t at = by_pages ? MAX(size - (4 << 20), 0) / BLOCK * BLOCK : 0;

	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	if (strcmp(way->name, "racing")) {
		while (at < size)
			at += judge(way, fd, by_pages ? BLOCK : STEP, at);
		right |= !size;
		wrong |= pread(fd, got, STEP, (size + BLOCK - 1) / BLOCK * BLOCK);
		return;
	}
	srand(getpid());
	for (time_t end = time(NULL) + 4; time(NULL) < end; ) {
		judge(way, fd, 1 + rand() % STEP, rand() % size);
		if (rand() % 4 == 0)
			posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	}
}

static void check(const struct way *way, int folder, int originals, const char *name)
{
	int fd = openat(folder, name, O_RDONLY | way->flags);
	struct stat st;

	if (fd < 0 && errno != EIO)
		err(3, "%s", name);
	failed |= fd < 0;
	if (fd < 0)
		return;
	original = openat(originals, name, O_RDONLY);
	size = lseek(original, 0, SEEK_END);
	wrong |= fstat(fd, &st) || st.st_size != size;
	read_file(way, fd);
	close(original);
	close(fd);
}

int main(int argc, char **argv)
{
	int folder = argc < 5 ? -1 : open(argv[2], O_PATH);
	int originals = argc < 5 ? -1 : open(argv[3], O_PATH);

	if (folder < 0 || originals < 0 || pipe(pipe_ends))
		errx(3, "usage: verdict WAYS FOLDER ORIGINALS NAME...");
	signal(SIGBUS, fault);
	for (const struct way *way = ways; way < ways + sizeof(ways) / sizeof(*ways); way++) {
		bool is_usual = strcmp(way->name, "pages") && strcmp(way->name, "racing");

		for (int i = 4; i < argc; i++) {
			if (strstr(argv[1], way->name) || (is_usual && !strcmp(argv[1], "all")))
				check(way, folder, originals, argv[i]);
		}
	}
	printf("%s%s%s", right ? "right " : "", failed ? "failed " : "", wrong ? "wrong " : "");
	if (!strcmp(argv[1], "pages") && first_failed >= 0)
		printf("%lld-%lld ", first_failed, last_failed);
	puts(".");
	return 0;
}
