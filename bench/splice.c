// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: splice FILE ROUNDS DRIVER...
 *
 * Hash a file through AF_ALG without copying it.  Each round prints a line for
 * each driver: its name, the nanoseconds taken and the digest.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <linux/if_alg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* A large pipe, as a system call is slow in User-Mode Linux */
#define PIPE_SIZE	(1 << 20)

static long check(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void pour(int file, const int ends[2], int sink)
{
	loff_t at = 0;
	long left;

	while ((left = check(splice(file, &at, ends[1], NULL, PIPE_SIZE, 0), "splice in")))
		while (left)
			left -= check(splice(ends[0], NULL, sink, NULL, left, SPLICE_F_MORE),
				      "splice out");
}

static void hash(int file, const int ends[2], const char *driver)
{
	struct sockaddr_alg address = { .salg_family = AF_ALG, .salg_type = "hash" };
	int tfm = check(socket(AF_ALG, SOCK_SEQPACKET, 0), "AF_ALG"), op, len;
	unsigned char digest[64];
	long long start;

	snprintf((char *)address.salg_name, sizeof(address.salg_name), "%s", driver);
	check(bind(tfm, (struct sockaddr *)&address, sizeof(address)), driver);
	op = check(accept(tfm, NULL, NULL), "accept");

	start = now_ns();
	pour(file, ends, op);
	len = check(read(op, digest, sizeof(digest)), "read");
	printf("%s %lld ", driver, now_ns() - start);
	for (int i = 0; i < len; i++)
		printf("%02x", digest[i]);
	puts("");

	close(op);
	close(tfm);
}

int main(int argc, char **argv)
{
	int file, ends[2];

	if (argc < 3)
		errx(2, "usage: splice FILE ROUNDS DRIVER...");
	file = check(open(argv[1], O_RDONLY), argv[1]);
	check(pipe(ends), "pipe");
	check(fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE), "pipe size");

	/* Into the page cache; hostfs keeps a file there only while it is open. */
	pour(file, ends, check(open("/dev/null", O_WRONLY), "/dev/null"));
	for (int round = atoi(argv[2]); round > 0; round--)
		for (int i = 3; i < argc; i++)
			hash(file, ends, argv[i]);
	return 0;
}
