/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A read-only file system that shows ordinary files of other file systems, and checks every
 * page against its file's BLAKE3 digest.  docs/files.md has the promises.
 *
 * The terms of this folder:
 *
 * Backing file	The untrusted file, on another file system, that holds a file's bytes.
 * Entry	What the mounter said of one file or folder; see <uapi/blake3fs.h>.
 * Block	4 KiB of a file or of its tree.
 * CV		Chaining value: the 32-byte hash of a block, or of a subtree of blocks.
 * Tree		The CVs, stored in an untrusted file, that link each block of a file to its
 *		digest.  Its shape is described in <crypto/blake3_stored.h>.
 * True		A block, CV or size is true if it has passed a check against the digest.
 * Small file	A file of up to 256 KiB.  It has no stored tree, and is hashed whole.
 * Piece	Up to 256 KiB of consecutive pages, which one worker reads and checks.
 *
 * Backing files are read only by workers on the mount's workqueue, never by the task that wants
 * the data.  So a reader that is killed leaves no read running into a page, and no lock of a
 * reader's is held while the backing file system takes its own locks.
 */
#ifndef _BLAKE3FS_H
#define _BLAKE3FS_H

#undef pr_fmt
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <blake3_compat_fs.h>
#include <crypto/blake3_stored.h>
#include <linux/bvec.h>
#include <linux/fs_context.h>
#include <linux/kobject.h>
#include <linux/ratelimit.h>
#include <uapi/blake3fs.h>

/* A block here is 4 KiB of a file or of its tree, not BLAKE3's own 64-byte block. */
#define B3FS_BLOCK_SHIFT	BLAKE3_STORED_BLOCK_SHIFT
#define B3FS_BLOCK_SIZE		BLAKE3_STORED_BLOCK_SIZE

/* A piece is what one worker reads and checks.  A small file fits in one piece. */
#define PIECE_SIZE		BLAKE3FS_SMALL_SIZE
#define PIECE_PAGES		(PIECE_SIZE / PAGE_SIZE)
#define PIECE_BLOCKS		(PIECE_SIZE / B3FS_BLOCK_SIZE)

/**
 * struct b3fs - one mounted file system
 * @digest: the digest that the mounter gave.  It is only a label, for /proc/mounts and uevents.
 * @is_single: in backing folder 0, a file's tree is PATH.b3tree, not .b3trees/DIGEST.b3tree
 * @batches: the memory that holds the entries: a struct b3fs_batch for each "entries" parameter
 * @entries: each entry, by its number
 * @last: the entry that was added last, or NULL
 * @file_count: how many of the entries are files
 * @count: the number of entries, both files and folders
 * @backing_count: the length of @backing
 * @tree_count: the length of @trees
 * @backing: a private mount of each backing folder
 * @trees: a private mount of each further folder that may have trees
 * @stack_depth: the greatest s_stack_depth of the file systems in @backing and @trees
 * @cred: the mounter's credentials
 * @wq: runs the workers.  Each mount has its own workqueue, because a worker may wait for
 *	the workers of another blake3fs mount that holds its backing file.
 * @corrupt: counts the blocks that failed their check on a second read too
 * @retried: counts the blocks that failed their check, and then passed on a second read
 * @log_limit: limits the rate of the mount's lines in the log
 * @event_limit: limits the rate of the mount's uevents
 * @kobj: the mount's folder in sysfs
 * @kobj_gone: completes when nothing uses @kobj any more
 */
struct b3fs {
	u8 digest[BLAKE3_DIGEST_SIZE];
	bool is_single;
	struct list_head batches;
	const struct blake3fs_entry **entries, *last;
	u32 file_count, count;
	unsigned int backing_count, tree_count;
	struct vfsmount **backing, *trees[BLAKE3FS_MAX_TREES];
	int stack_depth;
	const struct cred *cred;
	struct workqueue_struct *wq;
	atomic64_t corrupt, retried;
	struct ratelimit_state log_limit, event_limit;
	struct kobject kobj;
	struct completion kobj_gone;
};

enum b3fs_kind { B3FS_DATA, B3FS_TREE, B3FS_KINDS };

/**
 * struct b3fs_inode - a file or a folder that is in use
 * @entry: the entry that the mounter gave for this file or folder
 * @tree: a file's size, and the shape of its tree
 * @is_proved: the size in @tree has been checked against the digest.  Until then no dentry
 *	leads to this inode, and @tree may change.
 * @verdict: how the latest attempt to prove the size ended, or -EINPROGRESS
 * @proof_lock: held during an attempt to prove the size
 * @lock: protects @opens and @kept
 * @opens: how many times the file is open
 * @kept: the open backing file and the open file of the tree, by enum b3fs_kind; each may be
 *	NULL.  They are kept only while @opens is not 0.
 * @vfs: the VFS inode
 */
struct b3fs_inode {
	const struct blake3fs_entry *entry;
	struct blake3_stored tree;
	bool is_proved;
	int verdict;
	struct mutex proof_lock;	/* taken only by workers */
	spinlock_t lock;		/* taken only in tasks */
	unsigned int opens;
	struct file *kept[B3FS_KINDS];
	struct inode vfs;
};

static inline struct b3fs_inode *B3FS_I(const struct inode *inode)
{
	return container_of(inode, struct b3fs_inode, vfs);
}

static inline struct b3fs *b3fs_of(const struct b3fs_inode *file)
{
	return file->vfs.i_sb->s_fs_info;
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
struct inode *b3fs_get_inode(struct super_block *sb, u32 number);

/* read.c */
extern const struct address_space_operations b3fs_aops;
int b3fs_prove_size(struct b3fs_inode *file);

/* check.c */
u64 b3fs_check(struct b3fs_inode *file, const struct bio_vec *vecs, u64 block, unsigned int count,
	       struct blake3_cv *cvs);

/* tree.c */
int b3fs_copy_cvs(struct b3fs_inode *file, u64 block, unsigned int count, struct blake3_cv *cvs);

/* backing.c */
struct file *b3fs_open_data(const struct b3fs *fs, const struct blake3fs_entry *entry);
struct file *b3fs_open_tree(const struct b3fs *fs, const struct blake3fs_entry *entry,
			    unsigned int place);
struct file *b3fs_reopen(struct b3fs_inode *file, enum b3fs_kind kind, unsigned int place);
struct file *b3fs_get_kept(struct b3fs_inode *file, enum b3fs_kind kind);
void b3fs_count_open(struct b3fs_inode *file, int change);
loff_t b3fs_backing_size(struct file *backing);
ssize_t b3fs_read_backing(struct file *backing, loff_t pos, const struct bio_vec *vecs, size_t len,
			  u16 ioprio);

/* report.c */
__printf(2, 3) void b3fs_report(struct b3fs_inode *file, const char *format, ...);
void b3fs_corrupted(struct b3fs *fs, enum b3fs_kind kind, unsigned int blocks);
int b3fs_register(struct b3fs *fs, dev_t dev);
void b3fs_unregister(struct b3fs *fs);
int b3fs_report_init(void);
void b3fs_report_exit(void);

/* ioctl.c */
long b3fs_ioctl(struct file *filp, unsigned int command, unsigned long arg);

#endif /* _BLAKE3FS_H */
