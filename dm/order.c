// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping the bios of one long direct read in order
 *
 * A program may give one buffer twice in a direct read, and must then find the later block in
 * that buffer.  Within one bio, recheck.c sees to that, by writing every block again in order.
 * But a direct read that overflows one bio goes on in a second bio, and rewriting the first
 * bio's blocks could overwrite blocks of the second that have already passed their check.
 *
 * So a bio that is full is called a leader.  A bio from the same task that starts where a
 * leader ends is that leader's follower.  Both are read from the device at the same time, but
 * the follower is checked only when the leader has ended.  The two must be of one cgroup too:
 * a kernel thread submits bios for many cgroups, and one of those may be throttled.
 */

#include "image.h"

/*
 * Whether @bio is full, so that its direct read may go on in another bio.  Two kinds of bio
 * never lead.  Read-ahead fills the page cache, where no page is given twice.  A polled read
 * has only one bio, and may not end until its reader polls for it.
 */
static bool image_may_overflow(struct bio *bio)
{
	unsigned int vecs = 0;
	struct bvec_iter iter;
	struct bio_vec vec;

	if (bio_sectors(bio) < BIO_MAX_VECS || bio->bi_opf & (REQ_RAHEAD | REQ_POLLED))
		return false;
	bio_for_each_bvec(vec, bio, iter)
		vecs++;
	return vecs >= BIO_MAX_VECS;
}

/* Have a new read wait for its leader, if it has one, and make it a leader if its bio is full. */
void image_order_begin(struct image_read *read)
{
	struct image *image = read->image;
	bool leads = image_may_overflow(read->bio);
	struct image_read *leader;
	unsigned long flags;

	read->task = leads ? current : NULL;
	read->follower = NULL;
	/* This test needs no lock: only a leader that this task itself added can matter. */
	if (!leads && list_empty(&image->leaders))
		return;

	spin_lock_irqsave(&image->order_lock, flags);
	list_for_each_entry(leader, &image->leaders, leader_node) {
		if (leader->task == current && leader->cgroup == read->cgroup &&
		    bvec_iter_end_sector(leader->iter) == read->iter.bi_sector) {
			leader->follower = read;
			atomic_inc(&read->pending);
			list_del_init(&leader->leader_node);
			break;
		}
	}
	if (leads)
		list_add(&read->leader_node, &image->leaders);
	spin_unlock_irqrestore(&image->order_lock, flags);
}

/* Record that @read will write no more to its buffer.  Return its follower, or NULL. */
struct image_read *image_order_end(struct image_read *read)
{
	unsigned long flags;

	if (!read->task)
		return NULL;
	spin_lock_irqsave(&read->image->order_lock, flags);
	list_del(&read->leader_node);
	spin_unlock_irqrestore(&read->image->order_lock, flags);
	return read->follower;
}
