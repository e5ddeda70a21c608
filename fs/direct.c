// SPDX-License-Identifier: GPL-2.0-only
/*
 * A direct read, from its request to its end.  blake3fs.h defines the terms.
 *
 * The reader's buffer is pinned, and cut into pieces.  A worker fills each piece's pages and
 * checks them there (fill.c), and the last worker completes the read.  So unchecked bytes pass
 * through the buffer, but none is left once the read has completed.
 *
 * The reader can change its buffer meanwhile, or give one page twice.  So a failure in the buffer
 * proves nothing, and the piece is then read into pages of the worker's own, and copied.
 */

#include "blake3fs.h"

#include <linux/cred.h>
#include <linux/highmem.h>

/**
 * struct b3fs_direct - one direct read
 * @refs: one for all pieces together, and one for a task that waits, until it is killed
 * @pending: how many pieces have not ended
 * @iocb: what to complete if the read is asynchronous, or else NULL
 * @done: completes for a synchronous read
 * @reader: the reader's credentials, or NULL if the buffer may be anybody's
 * @result: how many bytes are read, or an error
 * @is_user: the pages are a process's, and are pinned
 * @is_abandoned: the reader has been killed
 */
struct b3fs_direct {
	refcount_t refs;
	atomic_t pending;
	struct kiocb *iocb;
	struct completion done;
	const struct cred *reader;
	ssize_t result;
	bool is_user, is_abandoned;
};

static void b3fs_put_direct(struct b3fs_direct *read)
{
	if (!refcount_dec_and_test(&read->refs))
		return;
	put_cred(read->reader);
	kfree(read);
}

/* Fill pages of the worker's own, and copy them to the reader's if all have passed. */
static int b3fs_read_and_copy(struct b3fs_piece *piece)
{
	struct page **buffer = kmemdup(piece->pages, piece->count * sizeof(*buffer), GFP_KERNEL);
	unsigned int i;
	int err;

	if (!buffer) {
		b3fs_unreadable(piece->file, B3FS_DATA, -ENOMEM);
		return -ENOMEM;
	}
	memset(piece->pages, 0, piece->count * sizeof(*buffer));
	err = b3fs_read_piece(piece);
	for (i = 0; i < piece->count; i++) {
		if (!err)
			memcpy_page(buffer[i], 0, piece->pages[i], 0, PAGE_SIZE);
		if (piece->pages[i])
			put_page(piece->pages[i]);
		piece->pages[i] = buffer[i];
	}
	kfree(buffer);
	return err;
}

static int b3fs_fill_buffer(struct b3fs_piece *piece, const struct cred *reader)
{
	int err = -EAGAIN;
	unsigned int i;

	if (reader) {
		piece->reader = reader;
		err = b3fs_fill(piece);
		piece->reader = NULL;
	}
	if (err == -EAGAIN)
		err = b3fs_read_and_copy(piece);
	for (i = 0; err && i < piece->count; i++)
		memzero_page(piece->pages[i], 0, PAGE_SIZE);
	return err;
}

static void b3fs_direct_step(struct b3fs_piece *piece)
{
	struct b3fs_direct *read = piece->context;
	bool is_wanted = !READ_ONCE(read->is_abandoned);
	int err = is_wanted ? b3fs_fill_buffer(piece, read->reader) : 0;

	/* A short result would be taken for the file's end, so one failure fails the whole read. */
	if (err)
		WRITE_ONCE(read->result, err);
	if (read->is_user)
		unpin_extracted_pages(piece->pages, piece->count, is_wanted);
	if (!atomic_dec_and_test(&read->pending))
		return;
	if (read->iocb) {
		read->iocb->ki_pos += max_t(ssize_t, read->result, 0);
		read->iocb->ki_complete(read->iocb, read->result);
	} else {
		complete(&read->done);
	}
	b3fs_put_direct(read);
}

/* Give @piece the next pages of @to, as many as it has room for.  Count only those that it got. */
static int b3fs_take_pages(struct b3fs_piece *piece, struct iov_iter *to)
{
	unsigned int room = piece->count;

	for (piece->count = 0; piece->count < room; ) {
		struct page **pages = piece->pages + piece->count;
		unsigned int left = room - piece->count;
		size_t offset;
		ssize_t got = iov_iter_extract_pages(to, &pages, left * PAGE_SIZE, left, 0, &offset);

		if (got <= 0)
			return got ?: -EFAULT;
		piece->count += got / PAGE_SIZE;
	}
	return 0;
}

/* Cut @count pages of @to into @pieces, which are linked by their waiting_node. */
static int b3fs_cut_buffer(struct kiocb *iocb, struct iov_iter *to, unsigned int count,
			   struct list_head *pieces, gfp_t gfp)
{
	struct b3fs_inode *file = B3FS_I(file_inode(iocb->ki_filp));
	unsigned int most = b3fs_direct_piece_pages(file);
	pgoff_t index = iocb->ki_pos >> PAGE_SHIFT;

	while (count) {
		unsigned int now = min_t(pgoff_t, count, most - index % most);
		struct b3fs_piece *piece = b3fs_new_piece(file, now, B3FS_DEMANDED, gfp);
		int err;

		if (!piece)
			return -ENOMEM;
		list_add_tail(&piece->waiting_node, pieces);
		piece->index = index;
		err = b3fs_take_pages(piece, to);
		if (err)
			return err;
		index += now;
		count -= now;
	}
	return 0;
}

/* Undo b3fs_cut_buffer(). */
static void b3fs_return_buffer(struct iov_iter *to, struct list_head *pieces)
{
	struct b3fs_piece *piece, *next;

	list_for_each_entry_safe(piece, next, pieces, waiting_node) {
		if (user_backed_iter(to))
			unpin_extracted_pages(piece->pages, piece->count, false);
		iov_iter_revert(to, piece->count * PAGE_SIZE);
		b3fs_free_piece(piece);
	}
}

/*
 * Whether a read with O_DIRECT can go past the page cache.  A small file can only be checked
 * whole.  The kernel's own pages can't be pinned, so a caller that might be killed while it waits
 * for a read could free them too early.
 */
static bool b3fs_can_go_direct(struct kiocb *iocb, struct iov_iter *to)
{
	const struct b3fs_inode *file = B3FS_I(file_inode(iocb->ki_filp));

	return !b3fs_is_small(&file->tree) && iocb->ki_pos < file->tree.size && iov_iter_count(to) &&
	       (user_backed_iter(to) || (iov_iter_is_bvec(to) && !is_sync_kiocb(iocb))) &&
	       PAGE_ALIGNED((unsigned long)iocb->ki_pos | iov_iter_alignment(to));
}

/* Return what ->read_iter() does, or -ENOTBLK if the read must come from the page cache. */
ssize_t b3fs_read_direct(struct kiocb *iocb, struct iov_iter *to)
{
	gfp_t gfp = iocb->ki_flags & IOCB_NOWAIT ? GFP_NOWAIT | __GFP_NOWARN : GFP_KERNEL;
	loff_t size = B3FS_I(file_inode(iocb->ki_filp))->tree.size;
	bool is_sync = is_sync_kiocb(iocb);
	struct b3fs_piece *piece, *next;
	struct b3fs_direct *read;
	LIST_HEAD(pieces);
	ssize_t result;
	int err;

	if (!b3fs_can_go_direct(iocb, to))
		return -ENOTBLK;
	if (is_sync && iocb->ki_flags & IOCB_NOWAIT)
		return -EAGAIN;

	/* No piece starts before all are made, so that a read never ends short. */
	result = min_t(loff_t, iov_iter_count(to), size - iocb->ki_pos);
	gfp |= __GFP_ACCOUNT;
	read = kzalloc(sizeof(*read), gfp);
	err = read ? b3fs_cut_buffer(iocb, to, DIV_ROUND_UP(result, PAGE_SIZE), &pieces, gfp) : -ENOMEM;
	if (err) {
		b3fs_return_buffer(to, &pieces);
		kfree(read);
		return err == -ENOMEM && iocb->ki_flags & IOCB_NOWAIT ? -EAGAIN : -ENOTBLK;
	}
	iov_iter_revert(to, PAGE_ALIGN(result) - result);

	refcount_set(&read->refs, 1 + is_sync);
	init_completion(&read->done);
	read->iocb = is_sync ? NULL : iocb;
	read->result = result;
	read->is_user = user_backed_iter(to);
	/* overlayfs lends a task other credentials, and a loop device reads for other tasks. */
	if (!(current->flags & PF_KTHREAD))
		read->reader = get_cred(current_real_cred());
	list_for_each_entry(piece, &pieces, waiting_node) {
		piece->context = read;
		atomic_inc(&read->pending);
	}
	list_for_each_entry_safe(piece, next, &pieces, waiting_node)
		b3fs_start(piece, b3fs_direct_step);
	if (!is_sync)
		return -EIOCBQUEUED;

	if (wait_for_completion_killable(&read->done)) {
		WRITE_ONCE(read->is_abandoned, true);
		result = -EINTR;
	} else {
		result = read->result;
	}
	iocb->ki_pos += max_t(ssize_t, result, 0);
	b3fs_put_direct(read);
	return result;
}
