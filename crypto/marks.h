/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A mark records that a descriptor's hash has failed, and that its caller may have missed the
 * error.  See marks.c.
 */
#ifndef _BLAKE3_MARKS_H
#define _BLAKE3_MARKS_H

#include <crypto/hash.h>
#include <linux/atomic.h>

#include "pool.h"

/* How many times a marked descriptor is refused a new hash */
#define BLAKE3_MARK_REFUSALS	2
/* A struct blake3_mark_block with this many marks takes 1 KiB on a 64-bit machine. */
#define BLAKE3_BLOCK_MARKS	127
#define BLAKE3_MARK_BLOCKS	128

/**
 * struct blake3_mark_block - a part of a tfm's table of marks
 * @next: the next part.  Parts are added as needed, and last as long as the tfm.
 * @marks: each is a descriptor's address plus the number of refusals to come, or 0 if unused
 */
struct blake3_mark_block {
	struct blake3_mark_block *next;
	unsigned long marks[BLAKE3_BLOCK_MARKS];
};

/**
 * struct blake3_marks - one tfm's table of marks; all zeroes is an empty table
 * @count: the number of marks, including any that found no room in the table
 * @overflowed: a mark found no room in the table, so every descriptor counts as marked
 * @first: the part of the table that needs no allocation
 */
struct blake3_marks {
	atomic_long_t count;
	bool overflowed;
	struct blake3_mark_block first;
};

void blake3_mark(struct blake3_marks *marks, struct blake3_pool *pool,
		 const struct shash_desc *desc);
bool __blake3_refuse(struct blake3_marks *marks, const struct shash_desc *desc);
void blake3_marks_destroy(struct blake3_marks *marks, struct blake3_pool *pool);

/* Return whether a new hash on @desc must fail.  If so, use up one of its mark's refusals. */
static inline bool blake3_refuse(struct blake3_marks *marks, const struct shash_desc *desc)
{
	return unlikely(atomic_long_read(&marks->count)) && __blake3_refuse(marks, desc);
}

#endif /* _BLAKE3_MARKS_H */
