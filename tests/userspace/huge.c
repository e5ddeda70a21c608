// SPDX-License-Identifier: GPL-2.0-only
/* The keyed digest from one call, around the ends of pieces and of 32 bits.  Prints TAP. */

#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

#define PIECE	(1ULL << 27)
#define WORD	(1ULL << 32)
/* The input repeats.  This does not divide a piece, so one in the wrong place shows. */
#define PERIOD	(251 * 65536)

int main(void)
{
	static const u64 lengths[] = {
		PIECE, PIECE + 1, 7 * PIECE + 1, WORD - 1, WORD, WORD + 1, 2 * WORD, 3 * WORD + 1025,
	};
	u8 *in = mmap(NULL, 4 * WORD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	u8 ours[BLAKE3_DIGEST_SIZE], theirs[BLAKE3_DIGEST_SIZE];
	const struct blake3_backend *list[BLAKE3_MAX_BACKENDS];
	int fd = memfd_create("period", 0);
	blake3_hasher hasher;

	assert(in != MAP_FAILED && !ftruncate(fd, PERIOD));
	for (u8 *at = in; at < in + lengths[countof(lengths) - 1]; at += PERIOD)
		assert(mmap(at, PERIOD, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) == at);
	fill(in, PERIOD);

	blake3_library_backend = list[blake3_get_backends(list) - 1];
	blake3_hasher_init_keyed(&hasher, in);
	printf("1..%zu\n", countof(lengths));
	for (size_t i = 0, done = 0; i < countof(lengths); done = lengths[i++]) {
		blake3_hasher_update(&hasher, in + done, lengths[i] - done);
		blake3_hasher_finalize(&hasher, theirs, sizeof(theirs));
		blake3_keyed(in, in, lengths[i], ours);
		printf("%s %zu - %zu bytes in one call\n",
		       memcmp(ours, theirs, sizeof(ours)) ? "not ok" : "ok", i + 1, (size_t)lengths[i]);
	}
	return 0;
}
