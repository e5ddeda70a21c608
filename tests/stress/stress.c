// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: stress FILE DIGEST-FILE ACTION [ARG]
 *
 * Hash FILE, of more than 129 KiB, through AF_ALG under adverse conditions.  A
 * system call may fail, but a wrong digest ends the program with status 2.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/if_alg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Past this, a hash needs the pool. */
#define LONG		(129 * 1024)
/* More than the pool's reserve */
#define STREAMS		7

static const char *message, *digest, *argument;
static size_t length;

static const char *map(const char *name, size_t *size)
{
	int fd = open(name, O_RDONLY);
	void *p;

	*size = lseek(fd, 0, SEEK_END);
	p = mmap(NULL, *size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	if (p == MAP_FAILED)
		err(1, "%s", name);
	close(fd);
	return p;
}

/* A socket that could not be made is -1, on which each later call fails. */
static int new_tfm(void)
{
	struct sockaddr_alg addr = { AF_ALG, "hash", .salg_name = "blake3" };
	int tfm = socket(AF_ALG, SOCK_SEQPACKET, 0);

	if (!bind(tfm, (struct sockaddr *)&addr, sizeof(addr)))
		return tfm;
	close(tfm);
	return -1;
}

static bool send_all(int op, size_t from, size_t to)
{
	return send(op, message + from, to - from, MSG_MORE) == (ssize_t)(to - from);
}

static int start(int tfm)
{
	int op = accept(tfm, NULL, NULL);

	if (send_all(op, 0, LONG))
		return op;
	close(op);
	return -1;
}

/* Return whether there was a digest. */
static bool finish(int op)
{
	char got[32];
	bool done = send_all(op, LONG, length) && read(op, got, sizeof(got)) == sizeof(got);

	if (done && memcmp(got, digest, sizeof(got)))
		errx(2, "wrong digest");
	close(op);
	return done;
}

/* Reach each of the driver's allocations.  Return whether all went well. */
static bool hash_clones(void)
{
	int tfm = new_tfm(), ops[STREAMS];
	bool ok = true;

	for (int i = 0; i < STREAMS; i++)
		ops[i] = i ? accept(ops[0], NULL, NULL) : start(tfm);
	for (int i = 0; i < STREAMS; i++)
		ok &= finish(ops[i]);
	close(tfm);
	return ok;
}

static bool load_and_unload(void)
{
	int fd = open(argument, O_RDONLY);
	bool ok = !syscall(SYS_finit_module, fd, "", 0);

	close(fd);
	/* The crypto manager's threads may hold the module for a moment. */
	for (int tries = 0; ok && syscall(SYS_delete_module, "blake3", 0); tries++) {
		if (errno != EAGAIN || tries == 100)
			err(1, "rmmod");
		usleep(100000);
	}
	return ok;
}

/* Fail the first allocation, then the second, and so on until there are no more. */
static int fail_each(bool (*action)(void))
{
	int control = open("/proc/self/fail-nth", O_RDWR), errors = 0;
	char left[16] = "0";
	bool ok = false;
	int n;

	for (n = 0; left[0] == '0'; errors += !ok) {
		if (dprintf(control, "%d", ++n) < 0)
			err(1, "fail-nth");
		ok = action();
		if (pread(control, left, sizeof(left), 0) < 0 || write(control, "0", 1) < 0)
			err(1, "fail-nth");
	}
	printf("%d allocations failed in turn, and %d of them gave an error\n", n - 1, errors);
	return !ok || !errors;
}

/* Say that we are ready, and wait to be told to go on. */
static void rest(const char *report)
{
	puts(report);
	getchar();
}

/* On each of @tfms tfms, abandon as many clones as it will take. */
static int hoard(int tfms)
{
	while (tfms--) {
		int op = start(new_tfm()), clone = 0;

		for (int i = 0; i < 4200 && clone >= 0; i++) {
			clone = accept(op, NULL, NULL);
			close(clone);
		}
	}
	rest("hoarding");
	return 0;
}

/* Hashes that were in progress, and new ones, work after the rest. */
static int bystander(void)
{
	int tfm = new_tfm(), ops[STREAMS];
	bool ok = true;

	for (int i = 0; i < STREAMS; i++)
		ops[i] = start(tfm);
	rest("started");
	for (int i = 0; i < STREAMS; i++)
		ok &= finish(ops[i]);
	ok &= hash_clones();
	puts(ok ? "right" : "failed");
	return !ok;
}

int main(int argc, char **argv)
{
	size_t size;

	if (argc < 4)
		errx(1, "usage: stress FILE DIGEST-FILE ACTION [ARG]");
	message = map(argv[1], &length);
	digest = map(argv[2], &size);
	argument = argv[4];
	setlinebuf(stdout);

	if (!strcmp(argv[3], "once"))
		return !hash_clones();
	if (!strcmp(argv[3], "fail-hashing"))
		return fail_each(hash_clones);
	if (!strcmp(argv[3], "fail-loading"))
		return fail_each(load_and_unload);
	if (!strcmp(argv[3], "hoard"))
		return hoard(atoi(argument));
	if (!strcmp(argv[3], "bystander"))
		return bystander();
	if (strcmp(argv[3], "forever"))
		errx(1, "unknown action %s", argv[3]);
	for (;;)
		puts(hash_clones() ? "right" : "failed");
}
