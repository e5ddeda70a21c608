// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: uring DEVICE IMAGE polled|plain
 *
 * Make direct reads by io_uring across each kind of boundary in an image, and compare
 * them with IMAGE.  Exit with 1 for a failed read, and 2 for wrong bytes.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <liburing.h>
#include <string.h>
#include <unistd.h>

#define KIB	1024
#define LONGEST	(600 * KIB)
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* How far a read starts before the boundary, or ends after it */
static const int reaches[] = { 0, 512, 4096, 4608, 20 * KIB, LONGEST / 2 };
static _Alignas(4096) char buffers[COUNT(reaches)][LONGEST], expected[LONGEST];

int main(int argc, char **argv)
{
	int device = open(argv[1], O_RDONLY | O_DIRECT), image = open(argv[2], O_RDONLY);
	off_t size = lseek(image, 0, SEEK_END);
	/* A block, a CPU's share of a read, a tree block, the short last block, and the end */
	const off_t boundaries[] = { 4 * KIB, 256 * KIB, 512 * KIB, size & -4096, size };
	struct io_uring_cqe *done;
	struct io_uring ring;

	if (argc != 4 || device < 0 || image < 0 ||
	    io_uring_queue_init(8, &ring, strcmp(argv[3], "polled") ? 0 : IORING_SETUP_IOPOLL))
		err(3, "can't start");
	for (size_t i = 0; i < COUNT(boundaries) * COUNT(reaches); i++) {
		off_t boundary = boundaries[i / COUNT(reaches)];
		off_t start = boundary - reaches[i % COUNT(reaches)];
		int lens[COUNT(reaches)], count = 0;

		for (size_t j = 0; j < COUNT(reaches); j++) {
			struct io_uring_sqe *read;

			lens[j] = boundary + reaches[j] - start;
			if (start < 0 || !lens[j] || start + lens[j] > size)
				continue;
			memset(buffers[j], 0x5a, lens[j]);
			read = io_uring_get_sqe(&ring);
			io_uring_prep_read(read, device, buffers[j], lens[j], start);
			read->user_data = j;
			count++;
		}
		if (io_uring_submit(&ring) != count)
			errx(3, "can't submit");
		for (; count--; io_uring_cqe_seen(&ring, done)) {
			int len;

			if (io_uring_wait_cqe(&ring, &done))
				errx(3, "can't wait");
			len = lens[done->user_data];
			if (done->res != len)
				errx(1, "%d bytes at %ld: got %d", len, start, done->res);
			if (pread(image, expected, len, start) != len ||
			    memcmp(buffers[done->user_data], expected, len))
				errx(2, "%d bytes at %ld: wrong bytes", len, start);
		}
	}
	return 0;
}
