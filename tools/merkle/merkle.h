/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Merkle trees, hashed on every CPU in bounded memory */
#ifndef BLAKE3CTL_MERKLE_H
#define BLAKE3CTL_MERKLE_H

#include "base/observer.h"
#include "io/file.h"
#include "merkle/block_hash.h"

#define MAX_BLOCK_SIZE	(512 * 1024)

/* Blocks in a file.  If @size ends within one, the rest of it counts as zeroes. */
struct area {
	const struct file *file;
	u64 offset;
	u64 size;
	unsigned int block_size;
};

static inline u64 area_blocks(const struct area *area)
{
	return DIV_ROUND_UP(area->size, area->block_size);
}

/*
 * After the data in @areas, add each level upwards, and place them in @file from @offset on.
 * The level nearest the root comes first there.  Return its index, and move @offset to the end.
 */
static inline unsigned int merkle_lay_out(struct area *areas, const struct file *file,
					  unsigned int block_size, u64 *offset)
{
	unsigned int top = 0;

	for (; area_blocks(&areas[top]) > 1; top++) {
		u64 blocks = DIV_ROUND_UP(area_blocks(&areas[top]), block_size / DIGEST_SIZE);

		areas[top + 1] = (struct area){ file, 0, blocks * block_size, block_size };
	}
	for (unsigned int i = top; i; i--) {
		areas[i].offset = *offset;
		*offset += areas[i].size;
	}
	return top;
}

/*
 * Hash a whole tree.  @areas has the data and then each level upwards, and ends with
 * the first that is one block.  A level is written if it has a file, and is never read.
 * Unless it is NULL, @observer is advanced by the size of the data.
 */
struct error *merkle_build(const struct salt *salt, const struct area *areas,
			   const struct observer *observer, u8 root[DIGEST_SIZE]);

/* For that: put the digests of @below's blocks from @first on, and then zeroes, in @digests. */
struct error *merkle_hash(const struct salt *salt, const struct area *below, u64 first,
			  unsigned int count, u8 digests[][DIGEST_SIZE],
			  const struct observer *observer);

/*
 * Set @wrong to the first block of @below whose digest is not in @above, or to
 * UINT64_MAX.  A number past the last block means that the padding is not zero.
 */
struct error *merkle_check(const struct salt *salt, const struct area *below,
			   const struct area *above, const struct observer *observer, u64 *wrong);

/* The digest of an area of one block */
struct error *merkle_root(const struct salt *salt, const struct area *top, u8 root[DIGEST_SIZE]);

#endif /* BLAKE3CTL_MERKLE_H */
