/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A read-only file system that shows ordinary files of other file systems, and checks every
 * page against its file's BLAKE3 digest.  docs/files.md has the promises.
 *
 * The terms of this folder:
 *
 * Backing file	The untrusted file, on another file system, that holds a file's bytes.
 * Entry	What the mounter said of one file, folder or link; see <uapi/blake3fs.h>.
 * Block	4 KiB of a file or of its tree.
 * CV		Chaining value: the 32-byte hash of a block, or of a subtree of blocks.
 * Tree		The CVs, stored in an untrusted file, that link each block of a file to its
 *		digest.  Its shape is described in <crypto/blake3_stored.h>.
 * True		A block, CV or size is true if it has passed a check against the digest.
 * Small file	A file of up to 256 KiB.  It has no stored tree, and is hashed whole.
 * Piece	Consecutive pages of a file, which one worker reads and checks.
 * Window	The pages that one request for read-ahead covers.
 * Store	The file system of one backing folder.
 *
 * Backing files are read only by workers on the mount's workqueue, never by the task that wants
 * the data.  So a reader that is killed leaves no read running into a page, and no lock of a
 * reader's is held while the backing file system takes its own locks.
 *
 * A worker may wait for its store for ever.  So it holds no lock while it waits, and neither an
 * inode's eviction nor an unmount depends on it.
 */
#ifndef _BLAKE3FS_H
#define _BLAKE3FS_H

#undef pr_fmt
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <blake3_compat_fs.h>
#include <crypto/blake3_stored.h>
#include <linux/fs_context.h>
#include <linux/kobject.h>
#include <linux/ratelimit.h>
#include <uapi/blake3fs.h>

/* A block here is 4 KiB of a file or of its tree, not BLAKE3's own 64-byte block. */
#define B3FS_BLOCK_SHIFT	BLAKE3_STORED_BLOCK_SHIFT
#define B3FS_BLOCK_SIZE		BLAKE3_STORED_BLOCK_SIZE

/* The size of the largest folio, which passes or fails as a whole.  A small file fits in one. */
#define FOLIO_MAX_SIZE		BLAKE3FS_SMALL_SIZE
#define FOLIO_MAX_PAGES		(FOLIO_MAX_SIZE / PAGE_SIZE)

/* The size of the largest piece */
#define PIECE_SIZE		SZ_2M
#define PIECE_PAGES		(PIECE_SIZE / PAGE_SIZE)
#define PIECE_BLOCKS		(PIECE_SIZE / B3FS_BLOCK_SIZE)

/* The largest window, unless the operator sets the mount's read_ahead_kb */
#define WINDOW_MAX_PAGES	(SZ_32M / PAGE_SIZE)

/* The most workers in a mount, which is the most that a workqueue can have on every kernel */
#define MOUNT_WORKERS		512
/* The most that one cgroup has on one store; see queue.c */
#define STORE_WORKERS		128

/**
 * struct b3fs - one mounted file system
 * @digest: the digest that the mounter gave.  It is only a label, for /proc/mounts and uevents.
 * @size: the bytes of all backing files, as the mounter gave it.  It is only for statfs().
 * @time: when the mount was made
 * @has_interface: the mounter has named this module's interface
 * @is_single: in backing folder 0, a file's tree is PATH.b3tree, not .b3trees/DIGEST.b3tree
 * @batches: the memory that holds the entries: a struct b3fs_batch for each "entries" parameter
 * @entries: each entry, by its number
 * @last: the entry that was added last, or NULL
 * @file_count: how many of the entries are files or links
 * @count: the number of entries of all kinds
 * @backing_count: the length of @backing
 * @tree_count: the length of @trees
 * @backing: a private mount of each backing folder
 * @trees: a private mount of each further folder that may have trees
 * @stack_depth: the greatest s_stack_depth of the file systems in @backing and @trees
 * @cred: the mounter's credentials
 * @wq: runs the workers.  Each mount has its own workqueue, because a worker may wait for
 *	the workers of another blake3fs mount that holds its backing file.
 * @workers: how many pieces have a worker
 * @node_workers: how many of those are on each NUMA node
 * @progress: is woken each time that a worker is done
 * @close_work: at the unmount, waits until the files beneath stacked ones are closed
 * @free_work: frees the mount, if its workers outlast the unmount
 * @corrupt: counts the blocks that failed their check on a second read too
 * @retried: counts the blocks that arrived wrong, and then passed on a second read
 * @unreadable: counts the reads that failed for another cause than corruption
 * @dev: the mount's device number, which names it in the log
 * @log_limit: limits the rate of the mount's lines in the log
 * @event_limit: limits the rate of the mount's uevents
 * @kobj_lock: keeps @kobj in sysfs while a uevent is sent
 * @kobj: the mount's folder in sysfs
 * @kobj_gone: completes when nothing uses @kobj any more
 */
struct b3fs {
	u8 digest[BLAKE3_DIGEST_SIZE];
	u64 size;
	struct timespec64 time;
	bool has_interface, is_single;
	struct list_head batches;
	const struct blake3fs_entry **entries, *last;
	u32 file_count, count;
	unsigned int backing_count, tree_count;
	struct vfsmount **backing, *trees[BLAKE3FS_MAX_TREES];
	int stack_depth;
	const struct cred *cred;
	struct workqueue_struct *wq;
	unsigned int workers, *node_workers;
	wait_queue_head_t progress;
	struct work_struct close_work, free_work;
	atomic64_t corrupt, retried, unreadable;
	dev_t dev;
	struct ratelimit_state log_limit, event_limit;
	struct mutex kobj_lock;		/* uevents allocate under it */
	struct kobject kobj;
	struct completion kobj_gone;
};

enum b3fs_kind { B3FS_DATA, B3FS_TREE, B3FS_KINDS };

/**
 * struct b3fs_inode - a file or a folder that is in use
 * @fs: the mount, which workers can reach even when its superblock has gone
 * @entry: the entry that the mounter gave for this file or folder
 * @refs: keeps this structure's memory.  The VFS has one reference, and each piece has one.
 * @tree: a file's true size, and the shape of its tree, once @is_proved
 * @is_proved: the size has been checked against the digest.  Until then the file can't be opened.
 * @is_tried: an attempt to prove the size has ended
 * @misled: the IDs of some tasks that were shown an unproved size; see b3fs_set_misled()
 * @is_evicted: the VFS has let go of the inode, so its page cache must not be touched
 * @evict_lock: keeps @is_evicted as it is; see b3fs_hold_cache()
 * @lock: protects @pieces, @opens and @kept, and the setting of @tree
 * @pieces: the pieces that have locked folios of this file
 * @opens: how many times the file is open
 * @kept: the open backing file and the open file of the tree, by enum b3fs_kind; each may be
 *	NULL.  They are kept only while @opens is not 0.
 * @refuses_direct: for each kind of file, whether it has refused direct I/O
 * @store_sleeps: the latest read of the backing file had to wait; see window.c
 * @vfs: the VFS inode
 */
struct b3fs_inode {
	struct b3fs *fs;
	const struct blake3fs_entry *entry;
	refcount_t refs;
	struct blake3_stored tree;
	bool is_proved, is_tried, is_evicted;
	struct xarray misled;
	struct rw_semaphore evict_lock;
	spinlock_t lock;		/* taken only in tasks */
	struct list_head pieces;
	unsigned int opens;
	struct file *kept[B3FS_KINDS];
	bool refuses_direct[B3FS_KINDS], store_sleeps;
	struct inode vfs;
};

/**
 * enum b3fs_need - how much a piece is needed
 * @B3FS_DEMANDED: a reader waits for it.  It is never dropped.
 * @B3FS_LIKELY: it starts a window of read-ahead, so a reader probably waits for it
 * @B3FS_AHEAD: it is further read-ahead
 */
enum b3fs_need { B3FS_DEMANDED, B3FS_LIKELY, B3FS_AHEAD };

/* What a piece spends its time on, in the order in which the tracepoint prints them */
enum b3fs_phase { B3FS_QUEUED, B3FS_READING_DATA, B3FS_READING_TREE, B3FS_HASHING, B3FS_PHASES };

/**
 * struct b3fs_path - the true tree blocks between the digest and the latest block that was checked
 * @blocks: the tree block of each level, or NULL
 * @indexes: the index of each in its level
 */
struct b3fs_path {
	struct folio *blocks[BLAKE3_STORED_MAX_LEVELS];
	u64 indexes[BLAKE3_STORED_MAX_LEVELS];
};

/**
 * struct b3fs_piece - consecutive pages of a file, which one worker fills
 * @work: the work item that runs @step
 * @step: what the worker does with the piece
 * @context: whatever else @step needs
 * @file: the file that the pages belong to
 * @tree: the size and the tree's shape to check against: @file's, or those of a claimed size
 * @need: how much the piece is needed
 * @by_file: the account of the reader's cgroup for this file; see queue.c
 * @by_store: its account for this file's store
 * @by_memory: the account of the cgroup that limits the reader's memory
 * @ahead: the pages of read-ahead that those accounts have counted for this piece
 * @has_worker: those accounts have counted a worker for this piece
 * @cpu: the CPU near which that worker should run
 * @waiting_node: links the piece into @by_file while it waits for a worker
 * @file_node: links the piece into @file while it has locked folios
 * @io_cgroup: the reader's I/O cgroup, which is charged for reading the backing files
 * @memcg: the reader's memory cgroup, which is charged for the pages that the worker caches
 * @ioprio: the reader's I/O priority
 * @reader: if @pages are a reader's buffer, that reader's credentials; or else NULL
 * @stamp: when the latest phase ended, or 0 if the piece is not traced
 * @times: the nanoseconds of each phase so far
 * @path: the tree blocks that the worker holds
 * @still_cached: the backing file, if its cache still has some of the piece's data; or NULL
 * @failed: receives a bit for each block that could not be read or verified
 * @index: the index of the piece's first page in the file
 * @count: the number of pages
 * @locked_start: the first of @pages that is in a locked folio of the page cache
 * @locked_end: the first after those
 * @pages: the pages
 */
struct b3fs_piece {
	struct work_struct work;
	void (*step)(struct b3fs_piece *piece);
	void *context;
	struct b3fs_inode *file;
	const struct blake3_stored *tree;
	enum b3fs_need need;
	struct b3fs_account *by_file, *by_store, *by_memory;
	unsigned int ahead;
	bool has_worker;
	unsigned int cpu;
	struct list_head waiting_node, file_node;
	struct cgroup_subsys_state *io_cgroup;
	struct mem_cgroup *memcg;
	u16 ioprio;
	const struct cred *reader;
	u64 stamp, times[B3FS_PHASES];
	struct b3fs_path path;
	struct file *still_cached;
	DECLARE_BITMAP(failed, PIECE_BLOCKS);
	pgoff_t index;
	unsigned int count, locked_start, locked_end;
	struct page *pages[];
};

static inline struct b3fs_inode *B3FS_I(const struct inode *inode)
{
	return container_of(inode, struct b3fs_inode, vfs);
}

static inline bool b3fs_is_proved(const struct b3fs_inode *file)
{
	/* Pairs with b3fs_accept_size(), so that the caller sees the size. */
	return smp_load_acquire(&file->is_proved);
}

static inline bool b3fs_is_small(const struct blake3_stored *tree)
{
	return tree->size <= BLAKE3FS_SMALL_SIZE;
}

static inline loff_t b3fs_piece_pos(const struct b3fs_piece *piece)
{
	return (loff_t)piece->index << PAGE_SHIFT;
}

/* The number of the piece's first block in the file */
static inline u64 b3fs_piece_block(const struct b3fs_piece *piece)
{
	return b3fs_piece_pos(piece) >> B3FS_BLOCK_SHIFT;
}

/* How many of the file's bytes the piece has */
static inline size_t b3fs_piece_len(const struct b3fs_piece *piece)
{
	return min_t(u64, piece->count * PAGE_SIZE, piece->tree->size - b3fs_piece_pos(piece));
}

/* Count the time since the latest phase ended for @phase. */
static inline void b3fs_end_phase(struct b3fs_piece *piece, enum b3fs_phase phase)
{
	u64 before = piece->stamp;

	if (before) {
		piece->stamp = ktime_get_ns();
		piece->times[phase] += piece->stamp - before;
	}
}

/* A file's digest as a CV, against which the top level of the file's tree is checked */
static inline const struct blake3_cv *b3fs_digest(const struct b3fs_inode *file)
{
	return (const struct blake3_cv *)file->entry->text;
}

static inline const char *b3fs_name(const struct blake3fs_entry *entry)
{
	return (const char *)entry->text + (S_ISREG(entry->mode) ? BLAKE3_DIGEST_SIZE : 0);
}

/* entries.c */
int b3fs_add_entries(struct fs_context *fc, const void *bytes, size_t len);
int b3fs_index_entries(struct b3fs *fs);
void b3fs_free_entries(struct b3fs *fs);
u32 b3fs_search(const struct b3fs *fs, u32 parent, const char *name, size_t len);
char *b3fs_path(const struct b3fs *fs, const struct blake3fs_entry *entry, const char *suffix);

/* inode.c */
extern const struct dentry_operations b3fs_dentry_ops;
struct inode *b3fs_get_inode(struct super_block *sb, u32 number);

/* super.c */
void b3fs_put_memory(struct b3fs_inode *file);

/* size.c */
int b3fs_prove_size(struct b3fs_inode *file, loff_t *claimed);

/* read.c */
extern const struct address_space_operations b3fs_aops;
int b3fs_read_piece(struct b3fs_piece *piece);
void b3fs_end_piece(struct b3fs_piece *piece, int err);
void b3fs_cache_page(struct b3fs_inode *file, struct page *page, pgoff_t index);
void b3fs_abandon_pieces(struct b3fs_inode *file);

/* direct.c */
ssize_t b3fs_read_direct(struct kiocb *iocb, struct iov_iter *to);

/* window.c */
extern const struct vm_operations_struct b3fs_vm_ops;
void b3fs_open_window(struct file *filp);
void b3fs_allow_window(struct file *filp, unsigned long pages);
unsigned int b3fs_window_piece_pages(const struct b3fs_inode *file, unsigned long count);
unsigned int b3fs_direct_piece_pages(const struct b3fs_inode *file, unsigned long count);

/* queue.c */
unsigned long b3fs_current_budget(void);
struct b3fs_piece *b3fs_new_piece(struct b3fs_inode *file, unsigned int count, enum b3fs_need need,
				  gfp_t gfp);
void b3fs_free_piece(struct b3fs_piece *piece);
void b3fs_charge_io(const struct b3fs_piece *piece);
void b3fs_start(struct b3fs_piece *piece, void (*step)(struct b3fs_piece *piece));

/* fill.c */
int b3fs_fill(struct b3fs_piece *piece);

/* check.c */
void b3fs_check(struct b3fs_piece *piece, unsigned int start, unsigned int count,
		struct blake3_cv *cvs);

/* tree.c */
struct folio *b3fs_get_tree_block(struct b3fs_piece *piece, u64 block);
void b3fs_prefetch_tree(struct b3fs_piece *piece);
void b3fs_cache_path(struct b3fs_piece *piece);
void b3fs_put_path(struct b3fs_piece *piece);

/* open.c */
struct file *b3fs_open_data(const struct b3fs *fs, const struct blake3fs_entry *entry);
struct file *b3fs_open_tree(const struct b3fs *fs, const struct blake3fs_entry *entry,
			    unsigned int place);
bool b3fs_may_read(struct file *backing, const struct cred *reader);
struct file *b3fs_open_again(struct file *backing);
void b3fs_keep(struct b3fs_inode *file, enum b3fs_kind kind, struct file *backing);
struct file *b3fs_get_kept(struct b3fs_inode *file, enum b3fs_kind kind);
void b3fs_count_open(struct b3fs_inode *file, int change);

/* backing.c */
loff_t b3fs_backing_size(struct file *backing);
ssize_t b3fs_read_backing(struct b3fs_piece *piece, enum b3fs_kind kind, struct file *fresh,
			  loff_t pos, struct page **pages, size_t len);
void b3fs_will_need(struct file *backing, loff_t pos, size_t len);
void b3fs_drop_backing_cache(struct b3fs_piece *piece);

/* report.c */
__printf(2, 3) void b3fs_report(struct b3fs_inode *file, const char *format, ...);
void b3fs_flag_tree(const struct b3fs_inode *file);
void b3fs_corrupted(struct b3fs *fs, enum b3fs_kind kind, unsigned int blocks);
void b3fs_unreadable(struct b3fs_inode *file, enum b3fs_kind kind, int err);
int b3fs_register(struct b3fs *fs, dev_t dev);
void b3fs_unregister(struct b3fs *fs);
int b3fs_report_init(void);
void b3fs_report_exit(void);

/* ioctl.c */
long b3fs_ioctl(struct file *filp, unsigned int command, unsigned long arg);

#endif /* _BLAKE3FS_H */
