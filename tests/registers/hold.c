// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: hold ymm|zmm DRIVER ADDRESS:NAME... <INPUT
 *
 * Hash INPUT through AF_ALG, with a pattern in every vector register across each
 * system call, and with zmm in every mask register too.  Fail if one changes.
 *
 * Print the digest, and then the NAME of each kernel function that ran for us, as
 * told by a hardware breakpoint: a driver that fell back on scalar code would give
 * the same digest and prove nothing.
 */
#include "../af_alg/tfm.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#define DEBUG_REGISTERS	4

struct registers {
	uint8_t vector[32][64];
	uint64_t mask[8];
};

/* In syscall.S: load @regs, make a system call, and store them again. */
typedef long syscall_t(long fd, void *buf, long len, long flags, long nr, struct registers *regs);
syscall_t syscall_with_ymm, syscall_with_zmm;

static bool zmm;

static long held_syscall(long nr, int fd, void *buf, long len, int flags)
{
	struct registers before, after;
	long ret;

	for (size_t i = 0; i < sizeof(before); i++)
		((uint8_t *)&before)[i] = random();
	after = before;
	ret = (zmm ? syscall_with_zmm : syscall_with_ymm)(fd, buf, len, flags, nr, &after);

	for (int i = 0; i < 32; i++) {
		if (memcmp(before.vector[i], after.vector[i], sizeof(before.vector[i])))
			errx(1, "vector register %d changed", i);
	}
	for (int i = 0; i < 8; i++) {
		if (before.mask[i] != after.mask[i])
			errx(1, "mask register %d changed", i);
	}
	return ret;
}

/* Return a counter of this process's calls to the kernel function at @address. */
static int count_calls(unsigned long address)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(attr),
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = address,
		.bp_len = sizeof(long),
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	if (fd < 0)
		err(1, "breakpoint at %lx", address);
	return fd;
}

int main(int argc, char **argv)
{
	static _Alignas(4096) uint8_t buf[65536];
	int counters[DEBUG_REGISTERS], functions = argc - 3, op;
	char *names[DEBUG_REGISTERS];
	size_t len;

	if (functions < 0 || functions > DEBUG_REGISTERS)
		errx(2, "usage: hold ymm|zmm DRIVER ADDRESS:NAME... <INPUT");
	zmm = !strcmp(argv[1], "zmm");
	op = accept(open_tfm(argv[2], NULL, 0), NULL, NULL);
	if (op < 0)
		errx(1, "can't open %s", argv[2]);
	for (int i = 0; i < functions; i++)
		counters[i] = count_calls(strtoul(argv[3 + i], &names[i], 16));

	/* Pieces of 1, 2, 4 and more KiB, to meet each width of the back end */
	for (int i = 0; (len = fread(buf, 1, 1024 << i % 7, stdin)); i++) {
		if (held_syscall(SYS_sendto, op, buf, len, MSG_MORE) != (long)len)
			errx(1, "send failed");
	}
	if (held_syscall(SYS_read, op, buf, 32, 0) != 32)
		errx(1, "read failed");

	for (int i = 0; i < 32; i++)
		printf("%02x", buf[i]);
	for (int i = 0; i < functions; i++) {
		uint64_t calls;

		if (read(counters[i], &calls, sizeof(calls)) != sizeof(calls))
			err(1, "counter");
		if (calls)
			printf(" %s", names[i] + 1);
	}
	printf("\n");
}
