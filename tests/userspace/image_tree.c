// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: image_tree IMAGE >TREE
 *
 * Write an image's tree file, by the format in docs/images.md and the crate's C alone.
 */

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

#define SIZE	4096
#define FANOUT	(SIZE / sizeof(struct blake3_cv))

static struct twin plain;
static u8 header[SIZE] = "b3tree\0\0\1\0\0\0\0\x10";

/* Write the header, the levels above these CVs, and then theirs. */
static void write_levels(const struct blake3_cv *cvs, size_t count)
{
	size_t blocks = DIV_ROUND_UP(count, FANOUT), i;
	struct blake3_cv *above = calloc(DIV_ROUND_UP(blocks, FANOUT), SIZE);

	for (i = 0; i < blocks; i++)
		reference_merge(&plain, cvs + i * FANOUT, min(count - i * FANOUT, FANOUT),
				blocks == 1, blocks == 1 ? header + 24 : (u8 *)&above[i]);
	if (blocks == 1)
		fwrite(header, SIZE, 1, stdout);
	else
		write_levels(above, blocks);
	fwrite(cvs, SIZE, blocks, stdout);
}

int main(int argc, char **argv)
{
	int fd = open(argv[1], O_RDONLY);
	size_t size = lseek(fd, 0, SEEK_END), blocks = DIV_ROUND_UP(size, SIZE), i;
	const u8 *image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	struct blake3_cv *cvs = calloc(DIV_ROUND_UP(blocks, FANOUT), SIZE);

	assert(image != MAP_FAILED);
	blake3_hasher_init(&plain.reference);
	put_unaligned_le64(size, header + 16);
	for (i = 0; i < blocks; i++)
		reference_subtree(&plain, 4 * i, image + i * SIZE, min(size - i * SIZE, SIZE + 0UL),
				  blocks == 1, blocks == 1 ? header + 24 : (u8 *)&cvs[i], NULL);
	if (blocks == 1)
		fwrite(header, SIZE, 1, stdout);
	else
		write_levels(cvs, blocks);
	return fclose(stdout);
}
