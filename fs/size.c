// SPDX-License-Identifier: GPL-2.0-only
/*
 * Proving a file's size
 *
 * The backing file's size is only a claim.  The last block passes its check only if that claim is
 * true, so a worker reads and checks the last page, or a small file whole.  Until then it keeps
 * everything in pages of its own, so several attempts can run at once, each with its own claim.
 */

#include "blake3fs.h"

#include <linux/file.h>

/**
 * struct b3fs_proof - one attempt
 * @refs: one for the worker, and one for the task that waits, until it is killed
 * @done: completes when @err is set
 * @err: 0 if the size is proved
 * @claimed: the backing file's size, or 0, and the shape of tree that this size would have
 */
struct b3fs_proof {
	refcount_t refs;
	struct completion done;
	int err;
	struct blake3_stored claimed;
};

static void b3fs_put_proof(struct b3fs_proof *proof)
{
	if (refcount_dec_and_test(&proof->refs))
		kfree(proof);
}

static void b3fs_accept_size(struct b3fs_inode *file, const struct blake3_stored *tree)
{
	spin_lock(&file->lock);
	if (!file->is_proved) {
		file->tree = *tree;
		i_size_write(&file->vfs, tree->size);
		/* Pairs with b3fs_is_proved(). */
		smp_store_release(&file->is_proved, true);
	}
	spin_unlock(&file->lock);
}

static int b3fs_try_size(struct b3fs_piece *piece, struct blake3_stored *claimed)
{
	struct b3fs_inode *file = piece->file;
	struct file *backing = b3fs_open_data(file->fs, file->entry);
	loff_t size = PTR_ERR_OR_ZERO(backing);
	pgoff_t end;
	int err;

	if (!size) {
		size = b3fs_backing_size(backing);
		__fput_sync(backing);
	}
	/* The tree's pages need room after the data's. */
	if (size > MAX_LFS_FILESIZE / 2)
		size = -EFBIG;
	if (size < 0) {
		b3fs_unreadable(file, B3FS_DATA, size);
		return size;
	}
	if (!size) {
		b3fs_report(file, "its contents are corrupted: it is empty");
		b3fs_corrupted(file->fs, B3FS_DATA, 1);
		return -EIO;
	}

	blake3_stored_init(claimed, size);
	end = (size + PAGE_SIZE - 1) >> PAGE_SHIFT;
	piece->tree = claimed;
	piece->index = b3fs_is_small(claimed) ? 0 : end - 1;
	piece->count = end - piece->index;
	err = b3fs_read_piece(piece);
	if (!err) {
		b3fs_accept_size(file, claimed);
		b3fs_cache_path(piece);
	}
	b3fs_end_piece(piece, err);
	/* The claim goes with the proof, before the piece does. */
	piece->tree = NULL;
	return err;
}

static void b3fs_prove(struct b3fs_piece *piece)
{
	struct b3fs_proof *proof = piece->context;
	struct b3fs_inode *file = piece->file;

	/* Skip the attempt if the task that wanted it was killed while it waited for a worker. */
	if (refcount_read(&proof->refs) > 1) {
		if (!b3fs_is_proved(file))
			proof->err = b3fs_try_size(piece, &proof->claimed);
		/* Pairs with b3fs_settle(), whose caller then sees the size. */
		smp_store_release(&file->is_tried, true);
	}
	complete(&proof->done);
	b3fs_put_proof(proof);
}

/*
 * Have a worker prove the file's size, and wait.  Return 0 once the inode has its true size, or
 * -EIO, -ENOMEM or -EINTR.  @claimed, unless NULL, receives the backing file's size if that was
 * tried.  A failure is not remembered, so the next call tries again.
 */
int b3fs_prove_size(struct b3fs_inode *file, loff_t *claimed)
{
	struct b3fs_piece *piece = NULL;
	struct b3fs_proof *proof;
	int err = -EINTR;

	if (b3fs_is_proved(file))
		return 0;
	proof = kzalloc(sizeof(*proof), GFP_KERNEL_ACCOUNT);
	if (proof)
		piece = b3fs_new_piece(file, FOLIO_MAX_PAGES, B3FS_DEMANDED, GFP_KERNEL_ACCOUNT);
	if (!piece) {
		kfree(proof);
		b3fs_unreadable(file, B3FS_DATA, -ENOMEM);
		return -ENOMEM;
	}
	refcount_set(&proof->refs, 2);
	init_completion(&proof->done);
	piece->context = proof;
	b3fs_start(piece, b3fs_prove);
	if (!wait_for_completion_killable(&proof->done)) {
		err = !proof->err || proof->err == -ENOMEM ? proof->err : -EIO;
		if (claimed)
			*claimed = proof->claimed.size;
	}
	b3fs_put_proof(proof);
	return err;
}
