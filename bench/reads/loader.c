// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: loader METHOD FILE
 *
 * Read a file of 256 MiB as a model loader would.  Print the microseconds, from before its open.
 */

#include <assert.h>
#include <fcntl.h>
#include <liburing.h>
#include <linux/aio_abi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MIB	(1L << 20)
#define SIZE	(256 * MIB)
/* How many reads are in flight, and the size of an asynchronous one */
#define DEPTH	16
#define REQUEST	(8 * MIB)

static char *buffer;
static int fd;

static void read_by(long size)
{
	for (long at = 0; at < SIZE; at += size)
		assert(read(fd, buffer, size) == size);
}

static void by_read(void)
{
	read_by(MIB);
}

static void by_long_reads(void)
{
	read_by(64 * MIB);
}

/* User-Mode Linux takes one of the host's 65,530 mappings for each page, so unmap on the way. */
static void touch(long step, long first)
{
	char *bytes = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, fd, 0);

	for (long at = first; at < SIZE; at += step) {
		*buffer += bytes[at];
		if (at && at % (SIZE / 2) == 0)
			munmap(bytes, at);
	}
}

static void by_mmap(void)
{
	touch(4096, 0);
}

static void by_faults(void)
{
	touch(SIZE / 16, SIZE / 32);
}

static void *take_turns(void *to)
{
	static atomic_long next;

	for (long at; (at = atomic_fetch_add(&next, 2 * MIB)) < SIZE; )
		assert(pread(fd, to, 2 * MIB, at) == 2 * MIB);
	return NULL;
}

static void by_threads(void)
{
	pthread_t threads[DEPTH];

	for (int i = 0; i < DEPTH; i++)
		assert(!pthread_create(&threads[i], NULL, take_turns, buffer + i * 2 * MIB));
	for (int i = 0; i < DEPTH; i++)
		pthread_join(threads[i], NULL);
}

/* Each of these keeps DEPTH reads in flight.  A read that ends leaves its buffer to the next. */
static void by_aio(void)
{
	aio_context_t context = 0;

	assert(!syscall(SYS_io_setup, DEPTH, &context));
	for (long i = 0; i < SIZE / REQUEST + DEPTH; i++) {
		struct io_event event = { .data = (uintptr_t)buffer + i * REQUEST };
		struct iocb request = { .aio_fildes = fd, .aio_nbytes = REQUEST };

		if (i >= DEPTH)
			assert(syscall(SYS_io_getevents, context, 1, 1, &event, NULL) == 1 &&
			       event.res == REQUEST);
		request.aio_buf = event.data;
		request.aio_data = event.data;
		request.aio_offset = i * REQUEST;
		if (i < SIZE / REQUEST)
			assert(syscall(SYS_io_submit, context, 1, &(struct iocb *){ &request }) == 1);
	}
}

static void by_uring(void)
{
	struct io_uring ring;

	assert(!io_uring_queue_init(DEPTH, &ring, 0));
	for (long i = 0; i < SIZE / REQUEST + DEPTH; i++) {
		void *to = buffer + i * REQUEST;
		struct io_uring_sqe *request;
		struct io_uring_cqe *event;

		if (i >= DEPTH) {
			assert(!io_uring_wait_cqe(&ring, &event) && event->res == REQUEST);
			to = io_uring_cqe_get_data(event);
			io_uring_cqe_seen(&ring, event);
		}
		if (i >= SIZE / REQUEST)
			continue;
		request = io_uring_get_sqe(&ring);
		io_uring_prep_read(request, fd, to, REQUEST, i * REQUEST);
		io_uring_sqe_set_data(request, to);
		assert(io_uring_submit(&ring) == 1);
	}
}

static const struct method {
	const char *name;
	void (*run)(void);
	long memory;
	int flags;
} methods[] = {
	{ "read", by_read, MIB },
	{ "mmap", by_mmap, MIB },
	{ "faults", by_faults, MIB },
	{ "threads", by_threads, DEPTH * 2 * MIB },
	{ "direct", by_long_reads, 64 * MIB, O_DIRECT },
	{ "aio", by_aio, DEPTH * REQUEST, O_DIRECT },
	{ "uring", by_uring, DEPTH * REQUEST, O_DIRECT },
	{}
};

static long microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int main(int argc, char **argv)
{
	const struct method *method = methods;
	long start;

	assert(argc == 3);
	while (strcmp(method->name, argv[1]))
		method++;
	/* A loader has its buffers, and its own code, before it reads. */
	buffer = mmap(NULL, method->memory, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert(!mlockall(MCL_CURRENT));
	memset(buffer, 1, method->memory);

	start = microseconds();
	fd = open(argv[2], O_RDONLY | method->flags);
	assert(fd >= 0);
	method->run();
	printf("%ld\n", microseconds() - start);
	return 0;
}
