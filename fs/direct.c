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
 * struct b3fs_direct - one direct read, or one part of a long synchronous read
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
		if (!err) {
			memcpy_page(buffer[i], 0, piece->pages[i], 0, PAGE_SIZE);
			flush_dcache_page(buffer[i]);
		}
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
		ssize_t got;

		got = iov_iter_extract_pages(to, &pages, left * PAGE_SIZE, left, 0, &offset);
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
	unsigned int most = b3fs_direct_piece_pages(file, count);
	pgoff_t index = iocb->ki_pos >> PAGE_SHIFT;

	while (count) {
		unsigned int now = min_t(pgoff_t, count, most - index % most);
		struct b3fs_piece *piece = b3fs_new_piece(file, now, B3FS_DEMANDED, gfp);
		int err;

		if (!piece)
			return -ENOMEM;
		list_add_tail(&piece->waiting_node, pieces);
		piece->index = index;
		piece->ioprio = iocb->ki_ioprio;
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
 * Get the credentials of whoever can watch the buffer, or NULL if that is not known.  They are the
 * task's own, and not those that overlayfs lends it.  A kernel thread reads for other tasks, and an
 * io_uring thread keeps the credentials that its process had when the thread was made.
 */
static const struct cred *b3fs_get_reader(void)
{
	if (current->flags & PF_KTHREAD)
		return NULL;
	if (current->flags & PF_IO_WORKER && current_cred() != current_real_cred())
		return NULL;
	return get_cred(current_real_cred());
}

/* Read @len bytes, all within the file.  Return @len, an error, or 0 if the buffer can't be had. */
static ssize_t b3fs_read_part(struct kiocb *iocb, struct iov_iter *to, size_t len)
{
	bool may_wait = !(iocb->ki_flags & IOCB_NOWAIT), is_sync = is_sync_kiocb(iocb);
	gfp_t gfp = __GFP_ACCOUNT | (may_wait ? GFP_KERNEL : GFP_NOWAIT | __GFP_NOWARN);
	struct b3fs_direct *read = kzalloc(sizeof(*read), gfp);
	struct b3fs_piece *piece, *next;
	ssize_t result = -ENOMEM;
	LIST_HEAD(pieces);

	/* No piece starts before all are made, so that an asynchronous read never ends short. */
	if (read)
		result = b3fs_cut_buffer(iocb, to, DIV_ROUND_UP(len, PAGE_SIZE), &pieces, gfp);
	if (result) {
		b3fs_return_buffer(to, &pieces);
		kfree(read);
		return result == -ENOMEM && !may_wait ? -EAGAIN : 0;
	}
	iov_iter_revert(to, PAGE_ALIGN(len) - len);

	refcount_set(&read->refs, 1 + is_sync);
	init_completion(&read->done);
	read->iocb = is_sync ? NULL : iocb;
	read->reader = b3fs_get_reader();
	read->result = len;
	read->is_user = user_backed_iter(to);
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

/* Whether a read with O_DIRECT can go past the page cache */
static bool b3fs_can_go_direct(struct kiocb *iocb, struct iov_iter *to)
{
	bool is_sync = is_sync_kiocb(iocb);

	/* A small file can only be checked whole. */
	if (b3fs_is_small(&B3FS_I(file_inode(iocb->ki_filp))->tree))
		return false;
	/* Only the cache can answer at once. */
	if (is_sync && iocb->ki_flags & IOCB_NOWAIT)
		return false;
	/* The kernel's own pages can't be pinned, and a killed caller would free them early. */
	if (!user_backed_iter(to) && (is_sync || !iov_iter_is_bvec(to)))
		return false;
	return iov_iter_count(to) &&
	       PAGE_ALIGNED((unsigned long)iocb->ki_pos | iov_iter_alignment(to));
}

/*
 * Read what can go past the page cache, and leave the rest of @to for the caller to read from
 * there.  Return how many bytes were read, or an error, or -EIOCBQUEUED.
 */
ssize_t b3fs_read_direct(struct kiocb *iocb, struct iov_iter *to)
{
	loff_t size = B3FS_I(file_inode(iocb->ki_filp))->tree.size;
	size_t most = MAX_RW_COUNT, done = 0;

	if (!b3fs_can_go_direct(iocb, to))
		return 0;
	/* A buffer that is swapped, or is a mapped file, may be larger than the reader's memory. */
	if (is_sync_kiocb(iocb))
		most = max(b3fs_current_budget(), FOLIO_MAX_PAGES) * PAGE_SIZE;
	while (iov_iter_count(to) && iocb->ki_pos < size) {
		size_t len = min_t(loff_t, min(iov_iter_count(to), most), size - iocb->ki_pos);
		ssize_t got = b3fs_read_part(iocb, to, len);

		if (got < 0)
			return got;
		if (!got)
			break;
		done += got;
	}
	return done;
}
