// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mapping.h"

static void on_bus_error(int number)
{
	static const char message[] = "blake3ctl: a file shrank or failed while it was in use\n";

	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(EXIT_INVALID);
}

u8 *try_to_map(int fd, u64 offset, u64 len, bool writable)
{
	static u8 nothing;
	void *bytes;

	if (!len)
		return &nothing;
	if (len > SIZE_MAX) {
		errno = EFBIG;
		return NULL;
	}
	signal(SIGBUS, on_bus_error);
	bytes = mmap(NULL, len, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, fd, offset);
	return bytes == MAP_FAILED ? NULL : bytes;
}

u8 *map_file(const struct file *file, u64 len, bool writable)
{
	u8 *bytes = try_to_map(file->fd, 0, len, writable);

	if (!bytes)
		err(EXIT_INVALID, "can't map %s", shown(file->name));
	return bytes;
}
