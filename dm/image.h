/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A read-only image, checked against its BLAKE3 digest.  docs/images.md has the
 * table, the tree's format and the promises.
 */
#ifndef _DM_BLAKE3_IMAGE_H
#define _DM_BLAKE3_IMAGE_H

#include <blake3_compat.h>
#include <crypto/blake3.h>
#include <linux/device-mapper.h>
#include <linux/llist.h>
#include <linux/mempool.h>

#define DM_MSG_PREFIX		"blake3"

/* A block here is 4 KiB of the image or of its tree, not one of BLAKE3's own. */
#define IMAGE_BLOCK_SHIFT	12
#define IMAGE_BLOCK_SIZE	4096U
#define IMAGE_BLOCK_SECTORS	(IMAGE_BLOCK_SIZE / SECTOR_SIZE)

/* A tree block holds 2^7 CVs, and an image has fewer than 2^52 blocks. */
#define TREE_FANOUT_SHIFT	7
#define TREE_FANOUT		128U
#define TREE_MAX_LEVELS		8

/*
 * A read is cut at each multiple of this many blocks.  So one tree block has all
 * of a piece's CVs, and the pieces of a long read can be checked on several CPUs.
 */
#define READ_MAX_BLOCKS		64

/* Where pages need mapping, the slots are few, and there is no SIMD to gain from more. */
#define BATCH_MAX_BLOCKS	(IS_ENABLED(CONFIG_KMAP_LOCAL) ? 1 : 16)

enum image_policy { IMAGE_FAIL, IMAGE_RESTART, IMAGE_PANIC };

/**
 * struct image - one target
 * @data_dev: holds the image, from its start
 * @tree_dev: holds the tree
 * @bufio: caches the tree
 * @wq: for whatever may sleep or takes long
 * @data_pages: bounce pages for the image's blocks
 * @tree_pages: and for the tree's, which may be needed while one of those is held
 * @size: the image's length in bytes
 * @blocks: and in blocks, of which the last may be short
 * @tree_start: the block of @tree_dev where the top level begins
 * @tree_end: the one after level 0
 * @levels: how many the tree has, which is 0 for an image of one block
 * @level_start: where each begins
 * @digest: the image's
 * @key_desc: names the key that held its signature, or is NULL
 * @policy: what corruption leads to
 * @loaded: the table has loaded, so a failed check is corruption and not a wrong table
 * @corrupted: there has been corruption
 */
struct image {
	struct dm_dev *data_dev, *tree_dev;
	struct dm_bufio_client *bufio;
	struct workqueue_struct *wq;
	mempool_t data_pages, tree_pages;
	u64 size, blocks;
	u64 tree_start, tree_end;
	unsigned int levels;
	u64 level_start[TREE_MAX_LEVELS];
	u8 digest[BLAKE3_DIGEST_SIZE];
	char *key_desc;
	enum image_policy policy;
	bool loaded, corrupted;
};

/**
 * struct image_read - a bio's own data
 * @image: its target
 * @bio: the bio
 * @end_io: what device-mapper had put in the bio
 * @iter: where the bytes go, as it was before the data device advanced it
 * @block: the first block
 * @count: the number of blocks
 * @pending: counts what has yet to arrive: the data, and perhaps @cvs
 * @tree_error: why @cvs did not
 * @unchecked: a bit for each block that has not passed
 * @work: runs the steps that are for the workqueue, one at a time
 * @node: in a list of small reads
 * @cvs: what the blocks must hash to
 */
struct image_read {
	struct image *image;
	struct bio *bio;
	bio_end_io_t *end_io;
	struct bvec_iter iter;
	u64 block;
	unsigned int count;
	atomic_t pending;
	int tree_error;
	u64 unchecked;
	struct work_struct work;
	struct llist_node node;
	struct blake3_cv cvs[READ_MAX_BLOCKS];
};

/**
 * struct image_batch - blocks that wait to be hashed together
 * @count: how many
 * @reads: whose each is
 * @data: where it is mapped
 * @offsets: where it is in its image
 */
struct image_batch {
	unsigned int count;
	struct image_read *reads[BATCH_MAX_BLOCKS];
	const u8 *data[BATCH_MAX_BLOCKS];
	u64 offsets[BATCH_MAX_BLOCKS];
};

static inline unsigned int image_block_len(const struct image *image, u64 block)
{
	return min_t(u64, image->size - (block << IMAGE_BLOCK_SHIFT), IMAGE_BLOCK_SIZE);
}

/* read.c */
int image_map(struct dm_target *ti, struct bio *bio);
void image_end_quick_check(struct image_read *read);

/* small.c */
void image_expect_soon(struct image_read *read);
bool image_check_soon(struct image_read *read);
void image_small_init(void);
void image_small_exit(void);

/* block.c */
void image_batch_add(struct image_batch *batch, struct image_read *read);
void image_batch_flush(struct image_batch *batch);
bool image_block_is_true(const struct image *image, u64 block, const u8 *data,
			 const struct blake3_cv *cv);
int image_read_page(struct dm_dev *dev, u64 block, unsigned int len, struct page *page);
void image_corrupted(struct image *image, const char *kind, u64 block);

/* tree.c */
int image_tree_init(struct dm_target *ti);
bool image_tree_peek(struct image *image, u64 block, unsigned int count, struct blake3_cv *cvs);
void image_tree_prefetch(struct image *image, u64 block);
int image_tree_get(struct image *image, u64 block, unsigned int count, struct blake3_cv *cvs);
void image_tree_forget(struct image *image);

/* signature.c */
int image_check_signature(struct dm_target *ti);

#endif /* _DM_BLAKE3_IMAGE_H */
