// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: reads DEVICE IMAGE ROUNDS [shared]
 *
 * Make direct reads of random ranges, several at a time, into buffers of random
 * pieces, and compare them with IMAGE.  Exit with 1 for a failed read, and 2 for
 * wrong bytes.  With "shared", each read is of two blocks into one buffer.
 */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <err.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/loop.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define SECTOR	512
#define AT_ONCE	24
#define PIECES	3
/* A piece's most sectors: the three together can be cut by the target twice. */
#define LONGEST	400

static _Alignas(4096) char buffers[AT_ONCE][PIECES][(LONGEST + 8) * SECTOR];
static struct iovec pieces[AT_ONCE][PIECES];
static struct iocb reads[AT_ONCE];

/* Half of the reads are of whole blocks, and most are small. */
static void choose(int i, uint64_t sectors, int shared)
{
	unsigned int unit = shared || rand() % 2 ? 8 : 1, most = rand() % 4 ? 16 : LONGEST;
	uint64_t at = rand() % 4 ? rand() % sectors : sectors - 1 - rand() % most % sectors;
	int count = shared ? 2 : 1 + rand() % PIECES, n;

	at = shared ? 0 : at / unit * unit;
	reads[i].aio_offset = at * SECTOR;
	for (n = 0; n < count && at < sectors; n++) {
		uint64_t len = shared ? 8 : (rand() % most / unit + 1) * unit;

		len = len < sectors - at ? len : sectors - at;
		pieces[i][n].iov_base = shared ? buffers[i][0] :
					buffers[i][n] + (rand() % 4 ? 0 : rand() % 8 * SECTOR);
		pieces[i][n].iov_len = len * SECTOR;
		memset(pieces[i][n].iov_base, 0x5a, len * SECTOR);
		at += len;
	}
	reads[i].aio_lio_opcode = IOCB_CMD_PREADV;
	reads[i].aio_buf = (uintptr_t)pieces[i];
	reads[i].aio_nbytes = n;
	reads[i].aio_data = i;
}

static void compare(int i, long long result, int image, int shared)
{
	static char expected[LONGEST * SECTOR];
	off_t at = reads[i].aio_offset;

	for (unsigned int n = 0; n < reads[i].aio_nbytes; n++) {
		ssize_t len = pieces[i][n].iov_len;

		result -= len;
		if (result < 0)
			errx(1, "the read at %lld failed", (long long)at);
		if (!shared && (pread(image, expected, len, at) != len ||
				memcmp(pieces[i][n].iov_base, expected, len)))
			errx(2, "wrong bytes at %lld", (long long)at);
		at += len;
	}
}

int main(int argc, char **argv)
{
	int device = open(argv[1], O_RDONLY | O_DIRECT), image = open(argv[2], O_RDONLY);
	uint64_t sectors = lseek(image, 0, SEEK_END) / SECTOR;
	struct io_event events[AT_ONCE];
	struct iocb *list[AT_ONCE];
	aio_context_t context = 0;

	if (device < 0 || image < 0 || syscall(SYS_io_setup, AT_ONCE, &context))
		err(3, "can't start");
	if (!ioctl(device, LOOP_GET_STATUS64, &(struct loop_info64){}))
		errx(3, "an ioctl reached the loop device below");
	for (int rounds = atoi(argv[3]); rounds--;) {
		int count = 1 + rand() % AT_ONCE;

		for (int i = 0; i < count; i++) {
			choose(i, sectors, argc > 4);
			reads[i].aio_fildes = device;
			list[i] = &reads[i];
		}
		if (syscall(SYS_io_submit, context, count, list) != count ||
		    syscall(SYS_io_getevents, context, count, count, events, NULL) != count)
			err(1, "can't read");
		for (int i = 0; i < count; i++)
			compare(events[i].data, events[i].res, image, argc > 4);
	}
	return 0;
}
