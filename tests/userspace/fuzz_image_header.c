// SPDX-License-Identifier: GPL-2.0-only
/*
 * A tree's header that is accepted must give a sound layout, and be the very one that
 * the tool would write.  The input is changes to a valid one, so that runs get far.
 */

#include "image/layout.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	u8 header[IMAGE_BLOCK_SIZE], again[IMAGE_BLOCK_SIZE], label[BLAKE3_DIGEST_SIZE] = {};
	struct image_layout layout = { .size = 512 };
	u64 end = TREE_START;

	tree_make_header(header, &layout, label);
	/* Two bytes make a change: where, and which bits.  Half of them go to the size. */
	for (; size >= 2; size -= 2, data += 2)
		header[*data < 128 ? 16 + *data % 8 : *data < 192 ? *data - 128 : 16 * *data] ^= data[1];
	if (tree_parse_header(header, &layout, label))
		return 0;

	assert(layout.size && layout.size % 512 == 0 && layout.size <= INT64_MAX);
	assert(layout.levels <= TREE_MAX_LEVELS && layout.cvs[layout.levels] == 1);
	assert(layout.cvs[0] == (layout.size - 1) / IMAGE_BLOCK_SIZE + 1);
	for (unsigned int level = layout.levels; level--; ) {
		u64 last = layout.cvs[level + 1] - 1;
		unsigned int rest = tree_block_cvs(&layout, level, last);

		assert(layout.start[level] == end && layout.cvs[level] > 1);
		assert(rest && last * TREE_FANOUT + rest == layout.cvs[level]);
		end += last + 1;
	}
	assert(layout.tree_size == end * IMAGE_BLOCK_SIZE && layout.tree_size <= INT64_MAX);

	tree_make_header(again, &layout, label);
	assert(!memcmp(header, again, sizeof(header)));
	return 0;
}
