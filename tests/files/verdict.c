// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: verdict WAYS FOLDER ORIGINALS NAME...
 *
 * Read each named file of FOLDER, and compare it with the one in ORIGINALS.  Each way starts with
 * nothing cached, and goes on past a failure.  Print which of "right", "failed" (with EIO or
 * SIGBUS) and "wrong" any read was.  A wrong size is wrong too, and so is an unchecked byte that a
 * direct read leaves anywhere in its buffer.  WAYS is a list, with commas, of:
 *
 *	read, mmap, splice, sendfile, uring	through the page cache
 *	direct, aio, uring-direct		with O_DIRECT
 *	fixed		the last, into a registered buffer
 *	twice		direct, with one page of the buffer given twice
 *	all		all of those
 *	pages		read only the last 4 MiB, and print the first and last blocks that fail
 *	racing		read random ranges, and drop the cache now and then, until ./enough exists
 *	racing-aio	the same by AIO, with O_DIRECT
 *	demoted		uring-direct as nobody, in a thread that io_uring made for root
 *
 * These words in the list change how each way reads:
 *
 *	long		up to 4 MiB in one call
 *	changed		another process keeps changing the first byte, which is not judged
 *	watched		another process prints "exposed" if it finds SECRET in the buffer
 *	nowait		AIO and io_uring set RWF_NOWAIT, and print "queued" once submitted
 */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#if __has_include(<liburing.h>) && defined(__x86_64__)
#include <liburing.h>
#endif

#define BLOCK	4096
/* A pipe holds this much. */
#define STEP	65536
#define LONG	(4 << 20)
/* What the buffer has before a direct read */
#define FILLER	0x5a
#define NOBODY	65534

static char *got, wanted[LONG];
static bool right, failed, wrong, is_long, is_changed, is_nowait;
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

/* The second block must replace the first.  Then put both where the caller expects them. */
static ssize_t by_twice(int fd, size_t len, off_t at)
{
	struct iovec parts[] = {
		{ got + BLOCK, BLOCK }, { got + BLOCK, BLOCK }, { got + 2 * BLOCK, len - 2 * BLOCK }
	};
	ssize_t count;

	/* A damaged block and the file's end are left to a plain read. */
	if (size - at < 2 * BLOCK || at % STEP)
		return by_read(fd, len, at);
	count = preadv(fd, parts, 3, at);
	if (count < 0) {
		memset(got + BLOCK, FILLER, BLOCK);
		return count;
	}
	return pread(fd, got, BLOCK, at) < 0 ? -1 : count;
}

static void submitted(void)
{
	if (is_nowait)
		dprintf(STDOUT_FILENO, "queued ");
}

static ssize_t with_errno(long result)
{
	errno = -result;
	return result < 0 ? -1 : result;
}

static ssize_t by_aio(int fd, size_t len, off_t at)
{
	struct iocb request = {
		.aio_lio_opcode = IOCB_CMD_PREAD, .aio_fildes = fd, .aio_buf = (size_t)got,
		.aio_nbytes = len, .aio_offset = at, .aio_rw_flags = is_nowait ? RWF_NOWAIT : 0,
	}, *requests = &request;
	static aio_context_t context;
	struct io_event done;

	if (!context && syscall(SYS_io_setup, 1L, &context))
		err(3, "io_setup");
	if (syscall(SYS_io_submit, context, 1L, &requests) != 1)
		err(3, "io_submit");
	submitted();
	if (syscall(SYS_io_getevents, context, 1L, 1L, &done, NULL) != 1)
		err(3, "io_getevents");
	return with_errno(done.res);
}

#ifdef LIB_URING_H
static ssize_t in_ring(int fd, size_t len, off_t at, bool is_fixed, unsigned int flags)
{
	static struct io_uring ring;
	static bool is_registered;
	struct io_uring_sqe *request;
	struct io_uring_cqe *done;
	int result;

	if (!ring.ring_fd && io_uring_queue_init(1, &ring, 0))
		errx(3, "there is no io_uring");
	if (is_fixed && !is_registered &&
	    io_uring_register_buffers(&ring, &(struct iovec){ got, LONG }, 1))
		errx(3, "the buffer can't be registered");
	is_registered |= is_fixed;
	request = io_uring_get_sqe(&ring);
	if (is_fixed)
		io_uring_prep_read_fixed(request, fd, got, len, at, 0);
	else
		io_uring_prep_read(request, fd, got, len, at);
	request->flags = flags;
	request->rw_flags = is_nowait ? RWF_NOWAIT : 0;
	if (io_uring_submit(&ring) != 1)
		errx(3, "io_uring failed");
	submitted();
	if (io_uring_wait_cqe(&ring, &done))
		errx(3, "io_uring failed");
	result = done->res;
	io_uring_cqe_seen(&ring, done);
	return with_errno(result);
}

static ssize_t by_uring(int fd, size_t len, off_t at)
{
	return in_ring(fd, len, at, false, 0);
}

static ssize_t by_fixed(int fd, size_t len, off_t at)
{
	return in_ring(fd, len, at, true, 0);
}

static ssize_t by_demoted(int fd, size_t len, off_t at)
{
	/* A read past the end makes the thread, which the next read finds idle. */
	if (!geteuid()) {
		in_ring(fd, BLOCK, size + LONG, false, IOSQE_ASYNC);
		usleep(200000);
		if (seteuid(NOBODY))
			err(3, "seteuid");
	}
	return in_ring(fd, len, at, false, IOSQE_ASYNC);
}
#endif

enum kind { USUAL, PAGES, RACING, RARE };

static const struct way {
	const char *name;
	ssize_t (*read)(int fd, size_t len, off_t at);
	int flags;
	enum kind kind;
} ways[] = {
	{ "read", by_read }, { "mmap", by_mmap }, { "splice", by_splice },
	{ "sendfile", by_sendfile }, { "direct", by_read, O_DIRECT }, { "aio", by_aio, O_DIRECT },
	{ "twice", by_twice, O_DIRECT },
#ifdef LIB_URING_H
	{ "uring", by_uring }, { "uring-direct", by_uring, O_DIRECT },
	{ "fixed", by_fixed, O_DIRECT }, { "demoted", by_demoted, O_DIRECT, RARE },
#endif
	{ "pages", by_read, 0, PAGES }, { "racing", by_read, 0, RACING },
	{ "racing-aio", by_aio, O_DIRECT, RACING },
};

/* Whether the buffer has a byte, from @start on, that is neither true, nor zero, nor as it was */
static bool has_unchecked(size_t start, size_t len, off_t at)
{
	static const char zeroes[BLOCK];
	static char untouched[BLOCK];

	memset(untouched, FILLER, BLOCK);
	memset(wanted, 0, len);
	if (pread(original, wanted, len, at) < 0)
		err(3, "the original");
	for (size_t step; start < len; start += step) {
		step = BLOCK - start % BLOCK;
		if (memcmp(got + start, wanted + start, step) &&
		    memcmp(got + start, zeroes, step) && memcmp(got + start, untouched, step))
			return true;
	}
	return false;
}

/* Return how many bytes to go on by. */
static size_t judge(const struct way *way, int fd, size_t len, off_t at)
{
	size_t skip = is_changed;
	ssize_t count;

	if (way->flags & O_DIRECT)
		memset(got, FILLER, len);
	count = way->read(fd, len, at);
	if (count < 0 && errno != EIO)
		err(3, "%s at %lld", way->name, (long long)at);
	if (way->flags & O_DIRECT && count != len)
		wrong |= has_unchecked(count > 0 ? count : skip, len, at);
	if (count < 0) {
		failed = true;
		last_failed = at / BLOCK;
		first_failed = first_failed < 0 ? last_failed : first_failed;
		return way->flags & O_DIRECT ? len : BLOCK;
	}
	if (count && pread(original, wanted, count, at) == count &&
	    !memcmp(got + skip, wanted + skip, count - skip))
		right = true;
	else
		wrong = true;
	/* A loader would take a short direct read for the file's end. */
	wrong |= is_long && count != MIN(size - at, (off_t)len);
	return count ?: BLOCK;
}

static void read_file(const struct way *way, int fd)
{
	off_t at = way->kind == PAGES ? MAX(size - LONG, 0) / BLOCK * BLOCK : 0;
	size_t len = way->kind == PAGES ? BLOCK : is_long ? LONG : STEP;

	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	if (way->kind != RACING) {
		while (at < size)
			at += judge(way, fd, len, at);
		right |= !size;
		wrong |= pread(fd, got, STEP, roundup(size, BLOCK));
		return;
	}
	srand(getpid());
	while (access("enough", F_OK)) {
		if (way->flags & O_DIRECT)
			judge(way, fd, (1 + rand() % 200) * BLOCK, rand() % size / BLOCK * BLOCK);
		else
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

/* Start the process that changes or watches the buffer. */
static pid_t start_meddler(void)
{
	pid_t child = fork();

	if (child < 0)
		err(3, "fork");
	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (; is_changed; usleep(20))
		__atomic_add_fetch(got, 1, __ATOMIC_RELAXED);
	while (!memmem(got, STEP, "SECRET", 6))
		usleep(1000);
	dprintf(STDOUT_FILENO, "exposed ");
	_exit(0);
}

static bool has_word(const char *list, const char *word)
{
	size_t len = strlen(word);

	for (const char *at = list; (at = strstr(at, word)); at++) {
		if ((at == list || at[-1] == ',') && (!at[len] || at[len] == ','))
			return true;
	}
	return false;
}

int main(int argc, char **argv)
{
	int folder = argc < 5 ? -1 : open(argv[2], O_PATH);
	int originals = argc < 5 ? -1 : open(argv[3], O_PATH);
	pid_t meddler = 0;
	bool is_shared;

	if (folder < 0 || originals < 0 || pipe(pipe_ends))
		errx(3, "usage: verdict WAYS FOLDER ORIGINALS NAME...");
	is_long = has_word(argv[1], "long");
	is_changed = has_word(argv[1], "changed");
	is_nowait = has_word(argv[1], "nowait");
	is_shared = is_changed || has_word(argv[1], "watched");
	got = mmap(NULL, LONG, PROT_READ | PROT_WRITE,
		   MAP_ANONYMOUS | (is_shared ? MAP_SHARED : MAP_PRIVATE), -1, 0);
	if (got == MAP_FAILED)
		err(3, "mmap");
	/* Where the kernel has them, one large folio then lies in several pieces. */
	madvise(got, LONG, MADV_HUGEPAGE);
	if (is_shared)
		meddler = start_meddler();
	signal(SIGBUS, fault);
	for (const struct way *way = ways; way < ways + sizeof(ways) / sizeof(*ways); way++) {
		bool is_wanted = has_word(argv[1], way->name) ||
				 (way->kind == USUAL && has_word(argv[1], "all"));

		for (int i = 4; is_wanted && i < argc; i++)
			check(way, folder, originals, argv[i]);
	}
	if (meddler && (kill(meddler, SIGKILL) || wait(NULL) < 0))
		err(3, "the other process");
	printf("%s%s%s", right ? "right " : "", failed ? "failed " : "", wrong ? "wrong " : "");
	if (has_word(argv[1], "pages") && first_failed >= 0)
		printf("%lld-%lld ", first_failed, last_failed);
	puts(".");
	return 0;
}
