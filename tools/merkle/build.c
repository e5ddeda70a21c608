// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A whole Merkle tree, in one pass over the data
 *
 * The lowest level is made a batch at a time.  Each level above keeps one open block.
 */

#include "merkle/merkle.h"

/* A whole number of blocks of any size, and enough to keep every CPU busy */
#define BATCH_SIZE	(8 * MAX_BLOCK_SIZE)

/* For each level, @open has the block above it that its digests are filling. */
struct build {
	const struct salt *salt;
	const struct area *areas;
	u8 *open, *root;
};

/* Take the blocks of @level that start at its byte @at, and pass their digests upwards. */
static struct error *add_blocks(const struct build *build, unsigned int level, u64 at,
				const u8 *blocks, size_t len)
{
	const struct area *area = &build->areas[level];
	unsigned int size = area->block_size, fanout = size / DIGEST_SIZE;
	u8 *open = build->open + (size_t)level * size;
	u64 index = at / size, end = index + len / size;

	if (area->file)
		try(write_at(area->file, blocks, len, area->offset + at));
	if (area_blocks(area) == 1) {
		hash_blocks(build->salt, blocks, size, 1, (void *)build->root);
		return NULL;
	}
	while (index < end) {
		unsigned int slot = index % fanout, count = min_t(u64, fanout - slot, end - index);

		hash_blocks(build->salt, blocks, size, count, (void *)open + slot * DIGEST_SIZE);
		blocks += (size_t)count * size;
		index += count;
		if (index % fanout && index < area_blocks(area))
			continue;
		try(add_blocks(build, level + 1, (index - 1) / fanout * size, open, size));
		memset(open, 0, size);
	}
	return NULL;
}

struct error *merkle_build(const struct salt *salt, const struct area *areas,
			   const struct observer *observer, u8 root[DIGEST_SIZE])
{
	__autofree u8 *batch = NULL, *open = NULL;
	unsigned int top = 0;

	while (area_blocks(&areas[top]) > 1)
		top++;
	if (!top)
		return merkle_root(salt, areas, root);
	batch = xmalloc_aligned(min_t(u64, areas[1].size, BATCH_SIZE));
	open = xzalloc((top + 1) * areas[1].block_size);

	for (u64 at = 0; at < areas[1].size; at += BATCH_SIZE) {
		size_t len = min_t(u64, areas[1].size - at, BATCH_SIZE);

		try(merkle_hash(salt, areas, at / DIGEST_SIZE, len / DIGEST_SIZE, (void *)batch,
				observer));
		try(add_blocks(&(struct build){ salt, areas, open, root }, 1, at, batch, len));
	}
	return NULL;
}
