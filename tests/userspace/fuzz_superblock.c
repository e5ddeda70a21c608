// SPDX-License-Identifier: GPL-2.0-only
/*
 * A superblock that is accepted must give a sound layout, and survive being
 * written again.  The input is changes to a valid one, so that runs get far.
 */

#include "verity/verity.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct verity v = { .algorithm = "blake3", .format = 1, .data_block_size = 4096,
			    .hash_block_size = 4096, .data_blocks = 1000 }, again = {};
	u8 sector[VERITY_SUPERBLOCK_SIZE];
	u64 end;

	verity_make_superblock(&v, sector);
	/* Three bytes make a change: where, and which bits. */
	for (; size >= 3; size -= 3, data += 3)
		sector[data[0] & 0x80 ? 256 * (data[0] & 1) + data[1] : data[1] % 88] ^= data[2];
	if (verity_parse_superblock(&v, sector))
		return 0;

	assert(v.salt.size <= MAX_SALT_SIZE && strlen(v.algorithm) < sizeof(v.algorithm));
	assert(v.top <= VERITY_MAX_LEVELS && area_blocks(&v.areas[v.top]) == 1);
	assert(area_blocks(&v.areas[0]) == v.data_blocks && v.areas[0].size <= INT64_MAX);
	end = v.tree_start;
	assert(end >= sizeof(sector));
	for (unsigned int i = v.top; i; i--) {
		assert(v.areas[i].offset == end);
		assert(v.areas[i].size / DIGEST_SIZE >= area_blocks(&v.areas[i - 1]));
		end += v.areas[i].size;
	}
	assert(end == v.tree_end && end <= INT64_MAX);

	verity_make_superblock(&v, sector);
	assert(!verity_parse_superblock(&again, sector));
	assert(again.tree_end == end && again.salt.size == v.salt.size);
	assert(!memcmp(again.salt.bytes, v.salt.bytes, v.salt.size));
	return 0;
}
