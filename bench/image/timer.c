// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: timer SIZE DEPTH DEVICE...
 *
 * Time direct reads of SIZE bytes at random places, DEPTH at a time.  The devices
 * take turns.  Print each with the nanoseconds of one read in its median round:
 * one time is subtracted from another, and the best rounds are too far apart for that.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS		300
#define MAX_DEPTH	32

static _Alignas(4096) char buffer[1 << 20];
static long size, depth, places;
static aio_context_t context;

static void read_some(int fd)
{
	struct iocb reads[MAX_DEPTH], *list[MAX_DEPTH];
	struct io_event events[MAX_DEPTH];

	for (int i = 0; i < depth; i++) {
		reads[i] = (struct iocb){ .aio_fildes = fd, .aio_buf = (uintptr_t)buffer + i * size,
					  .aio_nbytes = size, .aio_offset = rand() % places * size };
		list[i] = &reads[i];
	}
	if (depth == 1)
		events[0].res = pread(fd, buffer, size, reads[0].aio_offset);
	else if (syscall(SYS_io_submit, context, depth, list) != depth ||
		 syscall(SYS_io_getevents, context, depth, depth, events, NULL) != depth)
		err(1, "can't read");
	for (int i = 0; i < depth; i++)
		if (events[i].res != size)
			errx(1, "a read failed");
}

static long time_round(int fd)
{
	long repeat = size * depth < sizeof(buffer) ? 32 : 4;
	struct timespec start, end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (int i = 0; i < repeat; i++)
		read_some(fd);
	clock_gettime(CLOCK_MONOTONIC, &end);
	return ((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec) /
	       (repeat * depth);
}

static int compare(const void *a, const void *b)
{
	return *(const long *)a - *(const long *)b;
}

int main(int argc, char **argv)
{
	long ns[argc][ROUNDS];
	int fds[argc];

	size = atol(argv[1]);
	depth = atol(argv[2]);
	if (syscall(SYS_io_setup, MAX_DEPTH, &context))
		err(1, "io_setup");
	for (int i = 3; i < argc; i++) {
		fds[i] = open(argv[i], O_RDONLY | O_DIRECT);
		places = lseek(fds[i], 0, SEEK_END) / size;
	}
	for (int round = 0; round < ROUNDS; round++)
		for (int i = 3; i < argc; i++)
			ns[i][round] = time_round(fds[i]);
	for (int i = 3; i < argc; i++) {
		qsort(ns[i], ROUNDS, sizeof(long), compare);
		printf("%s %ld\n", strrchr(argv[i], '/') + 1, ns[i][ROUNDS / 2]);
	}
	return 0;
}
