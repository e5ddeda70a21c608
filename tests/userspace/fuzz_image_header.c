// SPDX-License-Identifier: GPL-2.0-only
/*
 * A tree's header that is accepted must give a sound shape, and be the very one that
 * the tool would write.  The input is changes to a valid one, so that runs get far.
 */

#include "tree/header.h"

/* The format's own words, worked from the bottom level up */
static void check_shape(u64 size)
{
	u64 cvs = (size - 1) / 4096 + 1, end;
	struct blake3_stored shape;
	unsigned int level;

	blake3_stored_init(&shape, size);
	assert(shape.blocks == cvs);
	assert(blake3_stored_block_len(&shape, cvs - 1) == size - (cvs - 1) * 4096);
	for (level = 0, end = shape.tree_blocks; cvs > 1; level++) {
		u64 width = (cvs + 127) / 128;

		end -= width;
		assert(shape.start[level] == end && blake3_stored_width(&shape, level) == width);
		assert(blake3_stored_count(&shape, level, width - 1) == cvs - (width - 1) * 128);
		assert(width == 1 || blake3_stored_count(&shape, level, width - 2) == 128);
		cvs = width;
	}
	assert(shape.levels == level && !end && tree_file_size(&shape) <= INT64_MAX);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	u8 header[TREE_BLOCK_SIZE], again[TREE_BLOCK_SIZE], label[BLAKE3_DIGEST_SIZE] = {};
	u64 claimed;

	tree_make_header(header, 512, label);
	/* Two bytes make a change: where, and which bits.  Half of them go to the size. */
	for (; size >= 2; size -= 2, data += 2)
		header[*data < 128 ? 16 + *data % 8 : *data < 192 ? *data - 128 : 16 * *data] ^= data[1];
	if (tree_parse_header(header, &claimed, label))
		return 0;

	check_shape(claimed);
	/* The library takes sizes that no file has. */
	check_shape(~claimed);
	tree_make_header(again, claimed, label);
	assert(!memcmp(header, again, sizeof(header)));
	return 0;
}
