// SPDX-License-Identifier: GPL-2.0-only
/*
 * Making sure that an AF_ALG program sees its hash fail
 *
 * When finup() fails in a send that has already hashed something, AF_ALG drops both the hash
 * and the error, and reports a short write.  The program sends the rest of its message, which
 * starts a new hash, and would read the digest of only that rest.  So a failed finup() "marks"
 * its descriptor, and a marked descriptor is refused a new hash.  The refusal comes before any
 * byte is taken, so it does reach the program as an error.
 *
 * A marked descriptor is refused twice, because splice() and io_uring resume a short write
 * themselves, and turn the first refusal into a short write of their own.
 *
 * The mark can't be stored in the descriptor, which the crypto API may wipe, so the tfm keeps a
 * table of the marked descriptors' addresses.  The tfm can't tell when a socket is closed, so
 * the next socket whose descriptor gets a marked address is refused in the closed socket's
 * place.
 *
 * Calls on one descriptor don't overlap, so only claiming room in the table needs atomics.
 */

#include <linux/sched/task_stack.h>

#include "marks.h"

#define REFUSALS_MASK	3UL

static_assert(BLAKE3_MARK_REFUSALS <= REFUSALS_MASK);
static_assert(__alignof__(struct shash_desc) > REFUSALS_MASK);

/*
 * Only AF_ALG hides errors, and it calls from a task, with a descriptor that is not on the
 * stack.  Any other caller gets its errors directly, and needs no mark.
 */
static bool blake3_may_be_a_socket(const struct shash_desc *desc)
{
	return in_task() && !object_is_on_stack(desc);
}

static unsigned long *blake3_find_mark(struct blake3_marks *marks, const struct shash_desc *desc)
{
	struct blake3_mark_block *block;
	unsigned int i;

	for (block = &marks->first; block; block = READ_ONCE(block->next)) {
		for (i = 0; i < BLAKE3_BLOCK_MARKS; i++) {
			if ((READ_ONCE(block->marks[i]) & ~REFUSALS_MASK) == (unsigned long)desc)
				return &block->marks[i];
		}
	}
	return NULL;
}

static struct blake3_mark_block *blake3_next_block(struct blake3_mark_block *block,
						   struct blake3_pool *pool)
{
	if (!READ_ONCE(block->next)) {
		struct blake3_mark_block *next = blake3_pool_alloc(pool, sizeof(*next), true);

		if (next && cmpxchg(&block->next, NULL, next))
			blake3_pool_free(pool, next, sizeof(*next));
	}
	return READ_ONCE(block->next);
}

static bool blake3_add_mark(struct blake3_marks *marks, struct blake3_pool *pool,
			    unsigned long mark)
{
	struct blake3_mark_block *block = &marks->first;
	unsigned int blocks = 0, i;

	do {
		for (i = 0; i < BLAKE3_BLOCK_MARKS; i++) {
			if (!READ_ONCE(block->marks[i]) && !cmpxchg(&block->marks[i], 0, mark))
				return true;
		}
		block = ++blocks < BLAKE3_MARK_BLOCKS ? blake3_next_block(block, pool) : NULL;
	} while (block);
	return false;
}

void blake3_mark(struct blake3_marks *marks, struct blake3_pool *pool,
		 const struct shash_desc *desc)
{
	unsigned long mark = (unsigned long)desc | BLAKE3_MARK_REFUSALS, *old;

	if (!blake3_may_be_a_socket(desc))
		return;

	old = blake3_find_mark(marks, desc);
	if (old) {
		WRITE_ONCE(*old, mark);
		return;
	}
	atomic_long_inc(&marks->count);
	/* Dropping any mark, however old, could let a wrong digest through. */
	if (!blake3_add_mark(marks, pool, mark))
		WRITE_ONCE(marks->overflowed, true);
}

bool __blake3_refuse(struct blake3_marks *marks, const struct shash_desc *desc)
{
	unsigned long *mark, left;

	if (!blake3_may_be_a_socket(desc))
		return false;

	mark = blake3_find_mark(marks, desc);
	if (!mark)
		return READ_ONCE(marks->overflowed);

	left = READ_ONCE(*mark) - 1;
	if (!(left & REFUSALS_MASK)) {
		left = 0;
		atomic_long_dec(&marks->count);
	}
	WRITE_ONCE(*mark, left);
	return true;
}

void blake3_marks_destroy(struct blake3_marks *marks, struct blake3_pool *pool)
{
	struct blake3_mark_block *block, *next;

	for (block = marks->first.next; block; block = next) {
		next = block->next;
		blake3_pool_free(pool, block, sizeof(*block));
	}
}
