/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A read-only image, checked against its BLAKE3 digest.  docs/images.md has the
 * table, the tree's format and the promises.
 */
#ifndef _DM_BLAKE3_IMAGE_H
#define _DM_BLAKE3_IMAGE_H

#include <blake3_compat_block.h>
#include <crypto/blake3_stored.h>
#include <linux/blk-cgroup.h>
#include <linux/cgroup.h>
#include <linux/device-mapper.h>
#include <linux/llist.h>
#include <linux/mempool.h>

#define DM_MSG_PREFIX		"blake3"

/* A block here is 4 KiB of the image or of its tree, not one of BLAKE3's own. */
#define IMAGE_BLOCK_SHIFT	BLAKE3_STORED_BLOCK_SHIFT
#define IMAGE_BLOCK_SIZE	BLAKE3_STORED_BLOCK_SIZE
#define IMAGE_BLOCK_SECTORS	(IMAGE_BLOCK_SIZE / SECTOR_SIZE)

/* A read of up to this many blocks is checked where it completes, or in a softirq. */
#define SMALL_MAX_BLOCKS	4

/* A longer read is shared among up to this many CPUs, if each gets this many blocks. */
#define READ_MAX_SHARES		8U
#define SHARE_MIN_BLOCKS	64U

/*
 * Blocks are hashed this many at a time, while the next few are fetched into the CPU's cache.
 * Where pages need mapping, the slots are few, and there is no SIMD to gain from more.
 */
#define BATCH_BLOCKS		(IS_ENABLED(CONFIG_KMAP_LOCAL) ? 1U : BLAKE3_STORED_BATCH)
#define BATCH_WINDOW		(IS_ENABLED(CONFIG_KMAP_LOCAL) ? 1U : BATCH_BLOCKS + BLAKE3_STORED_AHEAD)

enum image_policy { IMAGE_FAIL, IMAGE_RESTART, IMAGE_PANIC };
enum image_kind { IMAGE_DATA, IMAGE_TREE };

/**
 * struct image - one target
 * @table: the table that has the target
 * @data_dev: holds the image, from its start
 * @tree_dev: holds the tree
 * @bufio: caches the tree
 * @wq: fetches the tree, and checks long reads
 * @recheck_wq: reads blocks again.  A workqueue of its own, because a cgroup may
 *	throttle those reads, which must not hold up other readers.
 * @data_pages: bounce pages for the image's blocks
 * @tree_pages: bounce pages for tree blocks.  A pool of its own, because a read may
 *	need one while it holds a data page.
 * @order_lock: protects @leaders
 * @leaders: the reads that a later read may have to wait for; see order.c
 * @tree: the image's size, and the shape of its tree
 * @tree_start: the block of @tree_dev where the tree begins
 * @digest: the image's
 * @digest_cv: the same, where it stands in for the CV above the top level
 * @key_desc: names the key that held its signature, or is NULL
 * @signature: a copy of the signature, if security modules are to hear of it
 * @signature_len: its length, or 0
 * @policy: what corruption leads to
 * @loaded: the table has loaded, so a failed check is corruption and not a wrong table
 * @corrupt: counts the times that a block failed its second read too
 * @retried: counts the times that a block failed, and then passed a second read
 * @latest: twice the number of the latest corrupt block, plus its kind
 * @announced: what @corrupt was at the latest uevent
 * @event_work: tells userspace of corruption
 */
struct image {
	struct dm_table *table;
	struct dm_dev *data_dev, *tree_dev;
	struct dm_bufio_client *bufio;
	struct workqueue_struct *wq, *recheck_wq;
	mempool_t data_pages, tree_pages;
	spinlock_t order_lock;	/* taken in any context */
	struct list_head leaders;
	struct blake3_stored tree;
	u64 tree_start;
	union {
		u8 digest[BLAKE3_DIGEST_SIZE];
		struct blake3_cv digest_cv;
	};
	char *key_desc;
	void *signature;
	size_t signature_len;
	enum image_policy policy;
	bool loaded;
	atomic64_t corrupt, retried, latest;
	u64 announced;
	struct work_struct event_work;
};

/**
 * struct image_edge - the first or last block of a read, if the reader wants only a part
 * @page: receives the whole block, or is NULL if there was no memory
 * @vec: @page, for @bio
 * @bio: reads it
 * @is_used: the read has such a block at this end
 */
struct image_edge {
	struct page *page;
	struct bio_vec vec;
	struct bio bio;
	bool is_used;
};

/**
 * struct image_share - one worker's part of a read
 * @work: runs it
 * @read: the read
 */
struct image_share {
	struct work_struct work;
	struct image_read *read;
};

/**
 * struct image_read - a bio's own data
 * @image: its target
 * @bio: the bio
 * @end_io: what device-mapper had put in the bio
 * @cgroup: the reader's, or NULL.  The bio forgets it when its data has arrived.
 * @iter: where the bytes go, as it was before anything advanced it
 * @block: the first block
 * @count: the number of blocks, with those that are wanted only in part
 * @pending: counts what has yet to arrive, and later the shares that are not done
 * @status: a device's error
 * @has_cvs: @cvs is filled in
 * @suspect: a block has not passed, so the read must be checked again
 * @share_count: how many of @shares check the blocks
 * @node: in a list of small reads
 * @leader_node: in the image's list of leaders
 * @task: who submitted a leader, and otherwise NULL.  It is only compared.
 * @follower: the read that waits for this one to end, or NULL
 * @cvs: what the blocks of a small read must hash to
 * @shares: work items.  The first also runs the steps before and after the check.
 * @first_edge: for the first block
 * @last_edge: for the last block
 */
struct image_read {
	struct image *image;
	struct bio *bio;
	bio_end_io_t *end_io;
	struct cgroup_subsys_state *cgroup;
	struct bvec_iter iter;
	u64 block;
	unsigned int count;
	atomic_t pending;
	blk_status_t status;
	bool has_cvs, suspect;
	unsigned int share_count;
	struct llist_node node;
	struct list_head leader_node;
	const struct task_struct *task;
	struct image_read *follower;
	struct blake3_cv cvs[SMALL_MAX_BLOCKS];
	struct image_share shares[READ_MAX_SHARES];
	struct image_edge first_edge, last_edge;
};

/**
 * struct image_batch - blocks that wait to be hashed together
 * @count: how many
 * @reads: whose each is
 * @ranges: where it is in its image, and where it is mapped
 * @cvs: what it must hash to
 */
struct image_batch {
	unsigned int count;
	struct image_read *reads[BATCH_WINDOW];
	struct blake3_range ranges[BATCH_WINDOW];
	struct blake3_cv cvs[BATCH_WINDOW];
};

/**
 * struct image_cvs - a checked tree block, which stays in memory until it is put
 * @cvs: its CVs, from the one that was asked for
 * @buffer: holds it in the cache, or is NULL
 * @page: holds it otherwise, or is NULL
 */
struct image_cvs {
	const struct blake3_cv *cvs;
	struct dm_buffer *buffer;
	struct page *page;
};

/* The edge that has a block of a read, or NULL if the reader's buffer has the whole block */
static inline struct image_edge *image_edge_of(struct image_read *read, u64 block)
{
	if (block == read->block && read->first_edge.is_used)
		return &read->first_edge;
	if (block == read->block + read->count - 1 && read->last_edge.is_used)
		return &read->last_edge;
	return NULL;
}

static inline struct image_read *image_read_of(struct work_struct *work)
{
	return container_of(work, struct image_share, work)->read;
}

static inline struct work_struct *image_work(struct image_read *read, unsigned int share,
					     work_func_t step)
{
	read->shares[share].read = read;
	INIT_WORK(&read->shares[share].work, step);
	return &read->shares[share].work;
}

static inline void image_queue(struct workqueue_struct *wq, struct image_read *read,
			       work_func_t step)
{
	queue_work(wq, image_work(read, 0, step));
}

/* read.c */
int image_map(struct dm_target *ti, struct bio *bio);
void image_copy_edges(struct image_read *read);
void image_end_check(struct image_read *read);
void image_finish(struct image_read *read, blk_status_t status);

/* small.c */
void image_expect_soon(struct image_read *read);
void image_check_soon(struct image_read *read);
void image_small_init(void);
void image_small_exit(void);

/* recheck.c */
void image_recheck_work(struct work_struct *work);

/* order.c */
void image_order_begin(struct image_read *read);
struct image_read *image_order_end(struct image_read *read);

/* block.c */
void image_batch_add(struct image_batch *batch, struct image_read *read, struct bvec_iter *iter,
		     u64 block, unsigned int count, const struct blake3_cv *cvs);
void image_batch_flush(struct image_batch *batch);
struct bvec_iter image_iter_at(const struct image_read *read, u64 block);
void image_copy(struct image_read *read, struct bvec_iter *iter, u8 *bytes, bool to_reader);
void image_init_bio(struct bio *bio, struct bio_vec *vec, struct dm_dev *dev, u64 block,
		    unsigned int len, struct page *page);
void image_submit_for(struct image_read *read, struct bio *bio);
int image_read_page(struct dm_dev *dev, u64 block, unsigned int len, struct page *page);

/* report.c */
void image_corrupted(struct image *image, enum image_kind kind, u64 block);
void image_retried(struct image *image, enum image_kind kind, u64 block);
void image_event_work(struct work_struct *work);

/* tree.c */
int image_tree_init(struct dm_target *ti);
bool image_tree_peek(struct image *image, u64 block, unsigned int count, struct blake3_cv *cvs);
void image_tree_prefetch(struct image *image, u64 block, unsigned int count);
int image_tree_get(struct image *image, u64 block, struct image_cvs *held);
void image_tree_put(struct image *image, struct image_cvs *held);
int image_tree_copy_cv(struct image *image, u64 block, struct blake3_cv *cv);
void image_tree_forget(struct image *image);

/* signature.c */
int image_check_signature(struct dm_target *ti);
int image_tell_security(struct dm_target *ti);

#endif /* _DM_BLAKE3_IMAGE_H */
