// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Files in memory, and the handler that turns their faults into errors */

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "io/mapping.h"

/* A mapping in read_mapping().  The handler may run in any thread, and can take no lock. */
static struct watch {
	atomic_bool taken, faulted;
	atomic_uintptr_t start;
	atomic_size_t len;
} watches[1024];

static void on_bus_error(int number, siginfo_t *info, void *context)
{
	for (struct watch *watch = watches; watch < watches + ARRAY_SIZE(watches); watch++) {
		uintptr_t start = watch->start;
		size_t len = watch->len;

		/* The second look at the start shows that the length belongs to it. */
		if (!start || (uintptr_t)info->si_addr - start >= len || watch->start != start)
			continue;
		watch->faulted = true;
		if (mmap((void *)start, len, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS,
			 -1, 0) != MAP_FAILED)
			return;
	}
	/* It is no mapping's fault, so let it take its course. */
	signal(SIGBUS, SIG_DFL);
	raise(SIGBUS);
}

bool try_to_map(struct mapping *mapping, int fd, u64 offset, u64 len)
{
	struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };
	static u8 nothing;
	void *bytes;

	if (len > SIZE_MAX) {
		errno = EFBIG;
		return false;
	}
	sigaction(SIGBUS, &action, NULL);
	bytes = len ? mmap(NULL, len, PROT_READ, MAP_SHARED, fd, offset) : &nothing;
	if (bytes == MAP_FAILED)
		return false;
	*mapping = (struct mapping){ bytes, len };
	return true;
}

void unmap(struct mapping *mapping)
{
	if (mapping->len)
		munmap(mapping->bytes, mapping->len);
	*mapping = (struct mapping){};
}

struct error *read_mapping(const struct mapping *mapping, consume_t *consume, void *arg)
{
	struct watch *watch = watches;
	struct error *error;

	/* There are more of them than threads, so this does not go round. */
	while (atomic_exchange(&watch->taken, true))
		watch = watches + (watch - watches + 1) % ARRAY_SIZE(watches);
	watch->faulted = false;
	watch->len = mapping->len;
	watch->start = (uintptr_t)mapping->bytes;

	error = consume(arg, mapping->bytes, mapping->len);
	if (watch->faulted) {
		free_error(error);
		error = fail(EXIT_INVALID, "it shrank or failed while it was read");
	}
	watch->start = 0;
	watch->taken = false;
	return error;
}
