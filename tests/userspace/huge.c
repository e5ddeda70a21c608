// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: huge LENGTH
 *
 * Print the keyed digest, from one call, of bytes i % 251.  The key is the first 32.
 */

#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

/* It does not divide 4 GiB, so a piece in the wrong place shows. */
#define PERIOD	(251 * 65536)

int main(int argc, char **argv)
{
	const struct blake3_backend *list[BLAKE3_MAX_BACKENDS];
	size_t len = strtoull(argv[1], NULL, 10), at;
	u8 *in = mmap(NULL, len + PERIOD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int fd = memfd_create("period", 0);
	u8 digest[BLAKE3_DIGEST_SIZE];

	if (in == MAP_FAILED || ftruncate(fd, PERIOD))
		abort();
	for (at = 0; at < len; at += PERIOD) {
		if (mmap(in + at, PERIOD, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) ==
		    MAP_FAILED)
			abort();
	}
	for (at = 0; at < PERIOD; at++)
		in[at] = at % 251;

	blake3_library_backend = list[blake3_get_backends(list) - 1];
	blake3_keyed(in, in, len, digest);
	for (at = 0; at < sizeof(digest); at++)
		printf("%02x", digest[at]);
	return 0;
}
