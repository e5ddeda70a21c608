// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: reads DEVICE IMAGE MODE NUMBER
 *
 * Make direct reads of DEVICE, and compare them with IMAGE.  The modes are:
 *
 *	random ROUNDS	random ranges, several at a time, into buffers of random pieces
 *	shared ROUNDS	the same into pieces that overlap, after some fixed cases of that
 *	around BLOCK	each kind of read that needs that block
 *	burst COUNT	that many reads of 16 KiB at once
 *	blank BLOCK	a part of that block, which must fail and leave only zeroes or the old bytes
 *	event BLOCK	that block, and print the first of the target's uevents that follows
 *
 * Print which of "right", "failed" (with EIO) and "wrong" any read was.  Exit with 2 if
 * one was wrong, and otherwise with 1 if one failed.
 */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/loop.h>
#include <linux/netlink.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define SECTOR		512
#define BLOCK		4096
#define MAX_READS	1024
#define AT_ONCE		24
/* The most sectors in a random piece.  Three together are enough for two CPUs. */
#define LONGEST		400
#define ROOM		((LONGEST + 8) * SECTOR)

/* Reads go to @buffer.  Doing each in order with pread() on the image gives @model. */
static _Alignas(BLOCK) char buffer[16 << 20], model[sizeof(buffer)];
static struct iovec pieces[2 * MAX_READS];
static struct iocb reads[MAX_READS];
static int device, image, read_count, piece_count;
static int64_t size, next;
static aio_context_t context;
static bool right, failed, wrong;

static void begin(int64_t offset)
{
	reads[read_count] = (struct iocb){
		.aio_data = read_count, .aio_lio_opcode = IOCB_CMD_PREADV, .aio_fildes = device,
		.aio_buf = (uintptr_t)&pieces[piece_count], .aio_offset = offset,
	};
	read_count++;
	next = offset;
}

/* Let the latest read go on into @len bytes at @place in the buffer, or up to the image's end. */
static void add(size_t place, int64_t len)
{
	len = MIN(len, size - next);
	if (!len)
		return;
	if (pread(image, model + place, len, next) != len)
		err(3, "can't read the image");
	memset(buffer + place, 0x5a, len);
	pieces[piece_count++] = (struct iovec){ buffer + place, len };
	reads[read_count - 1].aio_nbytes++;
	next += len;
}

static void judge(const struct iocb *read, long long result)
{
	const struct iovec *piece = (void *)(uintptr_t)read->aio_buf;
	bool same = true;

	if (result == -EIO) {
		failed = true;
		return;
	}
	for (unsigned int n = 0; n < read->aio_nbytes; n++, piece++) {
		char *bytes = piece->iov_base;

		result -= piece->iov_len;
		same &= !memcmp(bytes, model + (bytes - buffer), piece->iov_len);
	}
	if (result)
		errx(3, "the read at %lld was short, or had another error", read->aio_offset);
	if (!same && !wrong)
		warnx("wrong bytes in the read at %lld", read->aio_offset);
	right |= same;
	wrong |= !same;
}

static void run(void)
{
	static struct io_event events[MAX_READS];
	static struct iocb *list[MAX_READS];

	for (int i = 0; i < read_count; i++)
		list[i] = &reads[i];
	if (syscall(SYS_io_submit, context, read_count, list) != read_count ||
	    syscall(SYS_io_getevents, context, read_count, read_count, events, NULL) != read_count)
		err(3, "can't read");
	for (int i = 0; i < read_count; i++)
		judge(&reads[events[i].data], events[i].res);
	read_count = 0;
	piece_count = 0;
}

/* Half of the reads are of whole blocks, and most are small. */
static void random_round(bool shared)
{
	int64_t sectors = size / SECTOR;

	for (int i = rand() % AT_ONCE; i >= 0; i--) {
		unsigned int unit = rand() % 2 ? 8 : 1, most = rand() % 4 ? 16 : LONGEST;
		int64_t at = rand() % 4 ? rand() % sectors : sectors - 1 - rand() % most % sectors;

		begin(at / unit * unit * SECTOR);
		for (int n = shared ? 2 : rand() % 3; n >= 0; n--) {
			size_t place = (3 * i + (shared ? 0 : n)) * ROOM;

			add(place + (rand() % 4 ? 0 : rand() % 8 * SECTOR),
			    (rand() % most / unit + 1) * unit * SECTOR);
		}
	}
	run();
}

static void buffers_given_twice(void)
{
	static const int blocks[][2] = { { 1, 1 }, { 2, 16 }, { 2, 250 }, { 128, 128 }, { 250, 2 } };

	for (size_t i = 0; i < sizeof(blocks) / sizeof(*blocks); i++) {
		begin(0);
		add(0, blocks[i][0] * BLOCK);
		add(0, blocks[i][1] * BLOCK);
		run();
	}
	/*
	 * 256 pieces that are apart fill a bio, so the last piece is in a second bio. Pages that
	 * are neighbours in physical memory merge, so also use sectors, which never do.
	 */
	memset(buffer, 0, 512 * BLOCK);
	for (size_t piece = SECTOR; piece <= BLOCK; piece *= 8) {
		begin(0);
		for (int i = 0; i < 256; i++)
			add(2 * i * piece, piece);
		add(0, BLOCK);
		run();
	}
}

static void around(int64_t block)
{
	/* Where a read starts from the block, its length, and its place in a page, in sectors */
	static const int ways[][3] = {
		{ 0, 8, 0 }, { 0, 8, 1 }, { 0, 8, 4 }, { 0, 1, 0 }, { 2, 1, 0 }, { 2, 22, 0 },
		{ -7, 8, 0 }, { -8, 32, 0 }, { -64, 128, 0 }, { -68, 128, 0 }, { -64, 128, 3 },
		{ -1024, 2048, 0 },
	};

	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++) {
		begin(MAX(block * BLOCK + ways[i][0] * SECTOR, 0));
		add(ways[i][2] * SECTOR, ways[i][1] * SECTOR);
		run();
	}
	/* And in pieces that are apart */
	begin(block * BLOCK);
	for (int i = 0; i < BLOCK / SECTOR; i++)
		add(2 * i * SECTOR, SECTOR);
	run();
}

static void burst(int count)
{
	for (int i = 0; i < count; i++) {
		begin(i % (size / (4 * BLOCK)) * 4 * BLOCK);
		add(i * 4 * BLOCK, 4 * BLOCK);
	}
	run();
}

/* The kernel's free pages have held the image, so one that was not cleared shows. */
static void blank(int64_t block)
{
	for (int i = 0; i < 16; i++) {
		begin(SECTOR);
		add(0, SECTOR);
		run();
		begin(block * BLOCK + SECTOR);
		add(0, SECTOR);
		run();
		for (int at = 0; at < SECTOR; at++)
			wrong |= buffer[at] && buffer[at] != 0x5a;
	}
	right = false;
}

static void event(int64_t block)
{
	struct sockaddr_nl kernel = { .nl_family = AF_NETLINK, .nl_groups = 1 };
	int events = socket(AF_NETLINK, SOCK_DGRAM, NETLINK_KOBJECT_UEVENT);
	char text[1024];
	ssize_t len;

	if (bind(events, (struct sockaddr *)&kernel, sizeof(kernel)))
		err(3, "can't listen");
	begin(block * BLOCK);
	add(0, BLOCK);
	run();
	alarm(10);
	do {
		len = read(events, text, sizeof(text));
	} while (len > 0 && !memmem(text, len, "BLAKE3_", 7));
	for (int i = 0; i < len; i++)
		putchar(text[i] ?: ' ');
	failed = false;
}

int main(int argc, char **argv)
{
	int number;

	if (argc != 5)
		errx(3, "usage: reads DEVICE IMAGE MODE NUMBER");
	device = open(argv[1], O_RDONLY | O_DIRECT);
	image = open(argv[2], O_RDONLY);
	size = lseek(image, 0, SEEK_END);
	number = atoi(argv[4]);
	if (device < 0 || image < 0 || syscall(SYS_io_setup, MAX_READS, &context))
		err(3, "can't start");
	if (!ioctl(device, LOOP_GET_STATUS64, &(struct loop_info64){}))
		errx(3, "an ioctl reached the loop device below");

	if (!strcmp(argv[3], "around")) {
		around(number);
	} else if (!strcmp(argv[3], "burst")) {
		burst(number);
	} else if (!strcmp(argv[3], "blank")) {
		blank(number);
	} else if (!strcmp(argv[3], "event")) {
		event(number);
	} else {
		bool shared = !strcmp(argv[3], "shared");

		if (shared)
			buffers_given_twice();
		while (number--)
			random_round(shared);
	}
	printf("%s%s%s\n", right ? "right " : "", failed ? "failed " : "", wrong ? "wrong " : "");
	return wrong ? 2 : failed;
}
