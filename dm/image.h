/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A read-only image, checked against its BLAKE3 digest.  docs/images.md has the
 * table, the tree's format and the promises.
 *
 * The terms of this folder:
 *
 * Block	4 KiB of the image or of its tree.
 * CV		Chaining value: the 32-byte hash of a block, or of a subtree of blocks.
 * Tree		The CVs, stored on a device, that link each block to the digest.  Its shape
 *		is described in <crypto/blake3_stored.h>.
 * Path		The tree blocks, one in each level, between a block and the digest.
 * True		A block or a CV is true if it has been checked against the digest, and passed.
 * Read		One bio that the target is given.  The reader is whoever submitted it.
 * Small read	A read of at most SMALL_MAX_BLOCKS blocks; see small.c.
 * Edge		The first or last block of a read, if the reader wants only a part of it.
 * Bounce page	A page that a device reads into, and whose contents are checked only in a copy.
 * Share	The part of a read that one worker checks.
 * Batch	Blocks, of one read or of several, that are hashed side by side with SIMD.
 * Leader	A read that a later read, its follower, may have to wait for; see order.c.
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

/* A block here is 4 KiB of the image or of its tree, not BLAKE3's own 64-byte block. */
#define IMAGE_BLOCK_SHIFT	BLAKE3_STORED_BLOCK_SHIFT
#define IMAGE_BLOCK_SIZE	BLAKE3_STORED_BLOCK_SIZE
#define IMAGE_BLOCK_SECTORS	(IMAGE_BLOCK_SIZE / SECTOR_SIZE)

/*
 * A read of up to this many blocks is checked where it completes, or in a softirq, if its CVs
 * are cached and the kernel is not PREEMPT_RT.  Workers check every other read.
 */
#define SMALL_MAX_BLOCKS	4

/* A read is shared among up to READ_MAX_SHARES CPUs, if each gets SHARE_MIN_BLOCKS blocks. */
#define READ_MAX_SHARES		8U
#define SHARE_MIN_BLOCKS	64U

/*
 * Blocks are hashed BATCH_BLOCKS at a time, while the next few are prefetched into the CPU's
 * cache; BATCH_WINDOW counts both.  A kernel with CONFIG_KMAP_LOCAL takes one block at a time:
 * it has few kmap slots, and has no SIMD code that would gain from more blocks.
 */
#define BATCH_BLOCKS		(IS_ENABLED(CONFIG_KMAP_LOCAL) ? 1U : BLAKE3_STORED_BATCH)
#define BATCH_WINDOW		(IS_ENABLED(CONFIG_KMAP_LOCAL) ? 1U : BATCH_BLOCKS + BLAKE3_STORED_AHEAD)

enum image_policy { IMAGE_FAIL, IMAGE_RESTART, IMAGE_PANIC };
enum image_kind { IMAGE_DATA, IMAGE_TREE };

/**
 * struct image_faults - the faults of one sort that a target has met
 * @count: how many there have been
 * @latest: the block of the latest: its number shifted left by one, plus its enum image_kind
 * @announced: what @count was at the latest uevent
 */
struct image_faults {
	atomic64_t count, latest;
	u64 announced;
};

/**
 * struct image - one target
 * @table: the device-mapper table that has the target
 * @data_dev: holds the image, from its start
 * @tree_dev: holds the tree
 * @bufio: caches the tree
 * @wq: checks the reads whose CVs are cached, unless they are checked in a softirq or where
 *	they complete
 * @tree_wq: fetches the tree for the other reads, and checks them.  A workqueue of its own,
 *	because its workers wait for the tree's device, which may stall.
 * @recheck_wq: reads blocks again.  A workqueue of its own, because a cgroup may
 *	throttle those reads, which must not hold up other readers.
 * @data_pages: pages in which the image's blocks are checked.  No device is given one.
 * @tree_pages: the same for tree blocks.  A pool of its own, because a read may
 *	need one while it holds a data page.
 * @bounce_pages: pages that a device reads into, to fill one of @data_pages or @tree_pages
 * @copies: has the bit of each enum image_kind whose device may keep the pages that it is
 *	given; see bounce.c
 * @names_copies: the table gave @copies
 * @sector_size: of the mapped device, if the table gave it.  With 0 it is @data_dev's.
 * @tree_copy_lock: held while a cached tree block is copied and checked
 * @recheck_lock: protects @rechecks, and the reads that wait behind those
 * @rechecks: the reads that have a worker of @recheck_wq, or are queued for one
 * @order_lock: protects @leaders
 * @leaders: the reads that a later read may have to wait for; see order.c
 * @tree: the image's size, and the shape of its tree
 * @tree_start: the block of @tree_dev where the tree begins
 * @digest: the image's BLAKE3 digest, from the table
 * @digest_cv: @digest as a CV, against which the tree's top level is checked
 * @key_desc: the description of the key that held the digest's signature, or NULL
 * @signature: a copy of the signature, to pass to security modules, or NULL
 * @signature_len: the length of @signature, or 0
 * @policy: whether corruption only fails the read, restarts the machine, or panics
 * @loaded: the table has loaded, so a failed check is corruption and not a wrong table
 * @corrupt: the times that a block failed its second read too
 * @unreadable: the times that a device's error failed a read
 * @retried: counts the times that a block failed its check, and then passed a second read
 * @event_work: tells userspace of @corrupt and @unreadable
 */
struct image {
	struct dm_table *table;
	struct dm_dev *data_dev, *tree_dev;
	struct dm_bufio_client *bufio;
	struct workqueue_struct *wq, *tree_wq, *recheck_wq;
	mempool_t data_pages, tree_pages, bounce_pages;
	unsigned int copies;
	bool names_copies;
	unsigned int sector_size;
	struct mutex tree_copy_lock;	/* never held while waiting for a device */
	spinlock_t recheck_lock;	/* taken in any context */
	struct list_head rechecks;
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
	struct image_faults corrupt, unreadable;
	atomic64_t retried;
	struct work_struct event_work;
};

/**
 * struct image_edge - the first or last block of a read, if the reader wants only a part
 * @page: receives the whole block, or is NULL if there was no memory
 * @vec: the only bio_vec of @bio, which points at @page
 * @bio: reads the block into @page
 * @is_used: the reader wants only a part of the block at this end of the read
 */
struct image_edge {
	struct page *page;
	struct bio_vec vec;
	struct bio bio;
	bool is_used;
};

/**
 * struct image_share - one worker's part of a read
 * @work: the work item that checks this part
 * @read: the read that this is a part of
 */
struct image_share {
	struct work_struct work;
	struct image_read *read;
};

/**
 * struct image_read - the state of one read, kept in device-mapper's per-bio data
 * @image: the target that is being read
 * @bio: the bio that device-mapper gave to the target
 * @end_io: the bi_end_io that device-mapper had put in @bio, to restore when the read ends
 * @cgroup: the reader's I/O cgroup, or NULL.  It is kept here because @bio drops its own
 *	reference when its data has arrived.
 * @wq: the image's workqueue that checks this read
 * @bounce: the first run of the read's bounce pages, or NULL
 * @iter: a copy of @bio's iterator, from before anything advanced it
 * @block: the number of the read's first block
 * @count: the number of blocks in the read, including its edges
 * @pending: counts what the read still waits for: its bios, the tree's prefetch and its
 *	leader.  During the check, it counts the unfinished shares instead.
 * @status: the error of a device, or of a tree block that failed its check
 * @has_cvs: @cvs is filled in
 * @suspect: a block has not passed, so the read must be checked again
 * @is_bounced: the device reads into bounce pages, and not into the reader's buffer
 * @is_unread: there was no memory for bounce pages, so no block has been read
 * @share_count: how many of @shares check the blocks
 * @node: links the read into a list of small reads that wait to be checked
 * @recheck_node: links the read into the image's rechecks, or into another read's @waiting
 * @waiting: reads of the same cgroup that are to be checked again after this one
 * @leader_node: links the read into the image's list of leaders
 * @task: the task that submitted the read if the read is a leader, or else NULL.  The
 *	pointer is only compared, never dereferenced.
 * @follower: the read that waits for this one to end, or NULL
 * @cvs: what the blocks of a small read must hash to
 * @shares: the work items that check the blocks.  The first also runs the steps before and
 *	after the check.
 * @first_edge: holds the read's first block, if that block is an edge
 * @last_edge: holds the read's last block, if that block is an edge and is not in @first_edge
 */
struct image_read {
	struct image *image;
	struct bio *bio;
	bio_end_io_t *end_io;
	struct cgroup_subsys_state *cgroup;
	struct workqueue_struct *wq;
	struct image_bounce *bounce;
	struct bvec_iter iter;
	u64 block;
	unsigned int count;
	atomic_t pending;
	blk_status_t status;
	bool has_cvs, suspect, is_bounced, is_unread;
	unsigned int share_count;
	struct llist_node node;
	struct list_head recheck_node, waiting, leader_node;
	const struct task_struct *task;
	struct image_read *follower;
	struct blake3_cv cvs[SMALL_MAX_BLOCKS];
	struct image_share shares[READ_MAX_SHARES];
	struct image_edge first_edge, last_edge;
};

/**
 * struct image_batch - blocks that wait to be hashed together
 * @count: the number of blocks that are waiting
 * @reads: the read that each block belongs to
 * @ranges: each block's offset in its image, and the address where it is mapped
 * @cvs: the CV that each block must hash to.  They are in another frame: one has no room for all.
 */
struct image_batch {
	unsigned int count;
	struct image_read *reads[BATCH_WINDOW];
	struct blake3_range ranges[BATCH_WINDOW];
	struct blake3_cv *cvs;
};

/**
 * struct image_cvs - a checked tree block, which stays in memory until image_tree_put()
 * @cvs: points into the tree block, at the CV that was asked for
 * @buffer: the dm-bufio buffer that holds the tree block, or NULL
 * @page: the page that holds the tree block if it was read past dm-bufio, or NULL
 */
struct image_cvs {
	const struct blake3_cv *cvs;
	struct dm_buffer *buffer;
	struct page *page;
};

/* The edge that holds @block of @read, or NULL if the reader's buffer has that whole block */
static inline struct image_edge *image_edge_of(struct image_read *read, u64 block)
{
	if (block == read->block && read->first_edge.is_used)
		return &read->first_edge;
	if (block == read->block + read->count - 1 && read->last_edge.is_used)
		return &read->last_edge;
	return NULL;
}

static inline bool image_copies(const struct image *image, enum image_kind kind)
{
	return image->copies & BIT(kind);
}

/* The first block that @read wants all of, if it wants all of any */
static inline u64 image_whole_start(const struct image_read *read)
{
	return (read->iter.bi_sector + IMAGE_BLOCK_SECTORS - 1) / IMAGE_BLOCK_SECTORS;
}

/* The block after the last such block */
static inline u64 image_whole_end(const struct image_read *read)
{
	return bvec_iter_end_sector(read->iter) / IMAGE_BLOCK_SECTORS;
}

static inline struct gendisk *image_disk(const struct image *image)
{
	return dm_disk(dm_table_get_md(image->table));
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
void image_submit_part(struct image_read *read, struct bio *bio);
void image_copy_edges(struct image_read *read);
void image_end_check(struct image_read *read);
void image_finish(struct image_read *read, blk_status_t status);

/* small.c */
void image_expect_soon(struct image_read *read);
void image_check_soon(struct image_read *read);
void image_small_init(void);
void image_small_exit(void);

/* recheck.c */
void image_recheck_soon(struct image_read *read);

/* bounce.c */
bool image_must_bounce(const struct image_read *read);
void image_bounce_submit(struct image_read *read);
void image_bounce_copy(struct image_read *read);
void image_bounce_free(struct image_read *read);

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
int image_read_page(struct image *image, enum image_kind kind, u64 block, struct page *page,
		    struct image_read *read);

/* report.c */
void image_corrupted(struct image *image, enum image_kind kind, u64 block);
void image_unreadable(struct image *image, enum image_kind kind, u64 block, int err);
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
void image_withdraw_trust(struct dm_target *ti);

#endif /* _DM_BLAKE3_IMAGE_H */
