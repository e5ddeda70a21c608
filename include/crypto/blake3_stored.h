/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A stored tree: the chaining values (CVs) that prove any 4 KiB of some data against
 * the data's plain BLAKE3 digest.  These calls give the tree's shape and make its
 * checks.  They do no I/O, and work in any context.
 *
 * A block is 4 KiB of the data; the last block may be shorter.  Level 0 of the tree has the CV
 * of each block.  A tree block holds 128 CVs of one level, and merging them gives one CV
 * of the next level.  The top level fits one tree block, which merges to the digest.
 * Levels are stored top first.  Data of one block, or of no bytes, has no tree.
 *
 *	digest
 *	  |
 *	[level 1]                      place 0
 *	  |    \
 *	[level 0] [level 0] ...        places 1, 2, ...
 *	  |    \
 *	block 0, block 1, ...
 *
 * The digest stands in for the CV above the top level, or for the CV of the only block.
 *
 * A tree block's place is its position in the stored tree, counted in tree blocks.  A block's
 * path is the tree blocks, one in each level, between the block and the digest.  A block or a
 * tree block is "true" if it matches the digest, by way of the tree blocks above it.
 */
#ifndef _CRYPTO_BLAKE3_STORED_H
#define _CRYPTO_BLAKE3_STORED_H

#include <crypto/blake3.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BLAKE3_STORED_BLOCK_SHIFT	12
#define BLAKE3_STORED_BLOCK_SIZE	4096U
#define BLAKE3_STORED_FANOUT_SHIFT	7
#define BLAKE3_STORED_FANOUT		128U
/* Enough for any size that a u64 can hold */
#define BLAKE3_STORED_MAX_LEVELS	8

/**
 * struct blake3_stored - the shape of a tree
 * @size: the data's length in bytes
 * @blocks: the data's length in blocks, which is 1 if the data is empty
 * @tree_blocks: the tree's length in tree blocks
 * @levels: how many levels the tree has
 * @start: the place, in tree blocks, where each level starts
 */
struct blake3_stored {
	u64 size;
	u64 blocks;
	u64 tree_blocks;
	unsigned int levels;
	u64 start[BLAKE3_STORED_MAX_LEVELS];
};

/**
 * blake3_stored_init() - lay out the tree for some data
 * @tree: receives the tree's shape
 * @size: the data's length in bytes
 */
void blake3_stored_init(struct blake3_stored *tree, u64 size);

/**
 * blake3_stored_block_len() - get the length of a block
 * @tree: the tree's shape, from blake3_stored_init()
 * @block: the block's number
 *
 * Return: the block's length in bytes
 */
static inline unsigned int blake3_stored_block_len(const struct blake3_stored *tree, u64 block)
{
	return block + 1 < tree->blocks ? BLAKE3_STORED_BLOCK_SIZE :
	       (unsigned int)(tree->size - (block << BLAKE3_STORED_BLOCK_SHIFT));
}

/**
 * blake3_stored_index() - find the tree block that is on a block's path to the digest
 * @block: the block's number
 * @level: the level to look in
 *
 * Return: the tree block's index in that level.  Add the level's start to get its place.
 */
static inline u64 blake3_stored_index(u64 block, unsigned int level)
{
	return block >> ((level + 1) * BLAKE3_STORED_FANOUT_SHIFT);
}

/**
 * blake3_stored_slot() - find the CV that is on a block's path to the digest
 * @block: the block's number
 * @level: the level to look in
 *
 * Return: the CV's index in the tree block that blake3_stored_index() gives
 */
static inline unsigned int blake3_stored_slot(u64 block, unsigned int level)
{
	return (block >> (level * BLAKE3_STORED_FANOUT_SHIFT)) & (BLAKE3_STORED_FANOUT - 1);
}

/**
 * blake3_stored_run() - count the blocks in a row that have their CVs in one tree block
 * @block: the first block
 * @end: the block to stop before, at the latest
 *
 * Return: the number of blocks, from @block on
 */
static inline unsigned int blake3_stored_run(u64 block, u64 end)
{
	unsigned int room = BLAKE3_STORED_FANOUT - blake3_stored_slot(block, 0);

	return end - block < room ? (unsigned int)(end - block) : room;
}

/**
 * blake3_stored_width() - count the tree blocks of a level
 * @tree: the tree's shape, from blake3_stored_init()
 * @level: the level
 *
 * Return: the number of tree blocks in @level
 */
static inline u64 blake3_stored_width(const struct blake3_stored *tree, unsigned int level)
{
	return blake3_stored_index(tree->blocks - 1, level) + 1;
}

/**
 * blake3_stored_count() - count the CVs in a tree block
 * @tree: the tree's shape, from blake3_stored_init()
 * @level: the tree block's level
 * @index: the tree block's index in @level
 *
 * Return: the number of CVs.  The rest of a level's last tree block is padding.
 */
static inline unsigned int blake3_stored_count(const struct blake3_stored *tree, unsigned int level,
					       u64 index)
{
	return index + 1 < blake3_stored_width(tree, level) ? BLAKE3_STORED_FANOUT :
	       blake3_stored_slot(tree->blocks - 1, level) + 1;
}

/**
 * blake3_stored_hash() - get the CV of a block
 * @tree: the tree's shape, from blake3_stored_init()
 * @block: the block's number
 * @data: the block's bytes
 * @cv: receives the block's CV
 */
void blake3_stored_hash(const struct blake3_stored *tree, u64 block, const u8 *data,
			struct blake3_cv *cv);

/**
 * blake3_stored_merge() - get the CV that a tree block has in the level above
 * @tree: the tree's shape, from blake3_stored_init()
 * @level: the tree block's level
 * @index: the tree block's index in @level
 * @cvs: the CVs in the tree block
 * @cv: receives the CV
 */
void blake3_stored_merge(const struct blake3_stored *tree, unsigned int level, u64 index,
			 const struct blake3_cv cvs[], struct blake3_cv *cv);

/**
 * blake3_stored_block_is_true() - check a block
 * @tree: the tree's shape, from blake3_stored_init()
 * @block: the block's number
 * @data: the block's bytes
 * @cv: the CV that the block must have, from a true tree block of level 0; or the digest,
 *	if this is the only block
 *
 * Only the last block proves the size: a tree's upper levels alone fit other sizes too.
 * So check the last block, and its path, before trusting @tree or any other block.
 *
 * Return: whether the block has that CV
 */
bool blake3_stored_block_is_true(const struct blake3_stored *tree, u64 block, const u8 *data,
				 const struct blake3_cv *cv);

/**
 * blake3_stored_cvs_are_true() - check a tree block
 * @tree: the tree's shape, from blake3_stored_init()
 * @level: the tree block's level
 * @index: the tree block's index in @level
 * @cvs: the CVs in the tree block.  The padding is not looked at.
 * @cv: the CV that the tree block must merge to, from a true tree block of the level above;
 *	or the digest, for the top level
 *
 * Return: whether the tree block merges to that CV
 */
bool blake3_stored_cvs_are_true(const struct blake3_stored *tree, unsigned int level, u64 index,
				const struct blake3_cv cvs[], const struct blake3_cv *cv);

/*
 * How many blocks to check in one call, to keep the SIMD lanes full, and how many further
 * blocks are worth prefetching into the CPU's cache meanwhile
 */
#define BLAKE3_STORED_BATCH		8U
#define BLAKE3_STORED_AHEAD		8U

/**
 * blake3_stored_can_batch() - say whether blake3_stored_check_batch() takes a block
 * @tree: the tree's shape, from blake3_stored_init()
 * @block: the block's number
 *
 * Return: true, unless the block is short or is the only one
 */
static inline bool blake3_stored_can_batch(const struct blake3_stored *tree, u64 block)
{
	return tree->levels && blake3_stored_block_len(tree, block) == BLAKE3_STORED_BLOCK_SIZE;
}

/**
 * blake3_stored_check_batch() - check several blocks side by side, which is far faster
 * @blocks: @count blocks to check, and then @ahead blocks that the next call will check.
 *	The blocks may belong to different files or images.
 * @cvs: the CVs that the first @count blocks must have
 * @count: the number of blocks to check, at most %BLAKE3_STORED_BATCH
 * @ahead: the number of blocks to prefetch meanwhile, as for blake3_subtree_ranges()
 *
 * Return: a mask with bit i set if @blocks[i] fails its check
 */
unsigned int blake3_stored_check_batch(const struct blake3_range blocks[],
				       const struct blake3_cv cvs[], unsigned int count,
				       unsigned int ahead);

#ifdef __cplusplus
}
#endif

#endif /* _CRYPTO_BLAKE3_STORED_H */
