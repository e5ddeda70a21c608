// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A stored tree's shape, and whether a block of it or of its data is true */

#include <blake3_backend.h>
#include <crypto/blake3_stored.h>

static_assert(BLAKE3_STORED_FANOUT * sizeof(struct blake3_cv) == BLAKE3_STORED_BLOCK_SIZE);

void blake3_stored_init(struct blake3_stored *tree, u64 size)
{
	u64 last = size ? (size - 1) >> BLAKE3_STORED_BLOCK_SHIFT : 0;
	unsigned int level = DIV_ROUND_UP(fls64(last), BLAKE3_STORED_FANOUT_SHIFT);

	*tree = (struct blake3_stored){ .size = size, .blocks = last + 1, .levels = level };
	while (level--) {
		tree->start[level] = tree->tree_blocks;
		tree->tree_blocks += blake3_stored_width(tree, level);
	}
}
EXPORT_SYMBOL_GPL(blake3_stored_init);

void blake3_stored_hash(const struct blake3_stored *tree, u64 block, const u8 *data,
			struct blake3_cv *cv)
{
	unsigned int len = blake3_stored_block_len(tree, block);
	u64 offset = block << BLAKE3_STORED_BLOCK_SHIFT;

	if (tree->levels)
		blake3_subtree_many(NULL, &data, &offset, len, cv, 1);
	else
		blake3(data, len, (u8 *)cv);
}
EXPORT_SYMBOL_GPL(blake3_stored_hash);

void blake3_stored_merge(const struct blake3_stored *tree, unsigned int level, u64 index,
			 const struct blake3_cv cvs[], struct blake3_cv *cv)
{
	unsigned int count = blake3_stored_count(tree, level, index);

	if (level == tree->levels - 1)
		blake3_merge_root(NULL, cvs, count, (u8 *)cv);
	else
		blake3_merge(NULL, cvs, count, cv);
}
EXPORT_SYMBOL_GPL(blake3_stored_merge);

bool blake3_stored_block_is_true(const struct blake3_stored *tree, u64 block, const u8 *data,
				 const struct blake3_cv *cv)
{
	struct blake3_cv real;

	if (block >= tree->blocks)
		return false;
	blake3_stored_hash(tree, block, data, &real);
	return !memcmp(&real, cv, sizeof(real));
}
EXPORT_SYMBOL_GPL(blake3_stored_block_is_true);

bool blake3_stored_cvs_are_true(const struct blake3_stored *tree, unsigned int level, u64 index,
				const struct blake3_cv cvs[], const struct blake3_cv *cv)
{
	struct blake3_cv merged;

	if (level >= tree->levels || index >= blake3_stored_width(tree, level))
		return false;
	blake3_stored_merge(tree, level, index, cvs, &merged);
	return !memcmp(&merged, cv, sizeof(merged));
}
EXPORT_SYMBOL_GPL(blake3_stored_cvs_are_true);

unsigned int blake3_stored_check_batch(const struct blake3_range blocks[],
				       const struct blake3_cv cvs[], unsigned int count,
				       unsigned int ahead)
{
	struct blake3_cv real[BLAKE3_STORED_BATCH] __uninitialized;
	unsigned int wrong = 0, i;

	if (count > BLAKE3_STORED_BATCH ||
	    blake3_subtree_ranges(NULL, blocks, BLAKE3_STORED_BLOCK_SIZE, real, count, ahead))
		return ~0U;
	for (i = 0; i < count; i++)
		wrong |= !!memcmp(&real[i], &cvs[i], sizeof(real[i])) << i;
	return wrong;
}
EXPORT_SYMBOL_GPL(blake3_stored_check_batch);
