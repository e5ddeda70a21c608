// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checking small reads without a worker
 *
 * A work item costs about as much as hashing a block, and one block fills only four of up to 16
 * SIMD lanes.  So a small read that completes in an interrupt joins its CPU's list, which a
 * softirq checks as one batch.  The reads that one interrupt completes share the lanes, and no
 * read is held back to wait for more reads.  A softirq keeps every task off its CPU, so each
 * run has a budget of blocks, and workers take the reads beyond the budget.
 *
 * A read that completes in a task is checked straight away, with one exception.  A device that
 * is backed by memory completes a read inside the call that submits it.  If the submitter has a
 * blk_plug, more reads are coming, so the plug collects the completed reads for one batch, as
 * it would collect requests for a disk.
 */

#include <linux/blkdev.h>
#include <linux/module.h>

#include "image.h"

/*
 * The most blocks that one run of the softirq hashes, with SIMD and without.  Either budget
 * takes about 20 microseconds.
 */
#define SMALL_SIMD_BUDGET	16
#define SMALL_PORTABLE_BUDGET	SMALL_MAX_BLOCKS

struct small_list {
	struct llist_head reads;
	struct bh_work work;
};

struct small_plug {
	struct blk_plug_cb cb;
	struct llist_node *newest, *oldest;
	unsigned int blocks;
};

static DEFINE_PER_CPU(struct small_list, small_lists);
static bool small_has_simd __ro_after_init;

static noinline_for_stack void small_batch(struct llist_node *reads,
					   struct blake3_cv cvs[BATCH_WINDOW])
{
	struct image_batch batch __uninitialized;
	struct image_read *read;

	batch.count = 0;
	batch.cvs = cvs;
	llist_for_each_entry(read, reads, node) {
		struct bvec_iter iter = read->iter;

		image_copy_edges(read);
		image_batch_add(&batch, read, &iter, read->block, read->count, read->cvs);
	}
	image_batch_flush(&batch);
}

static noinline_for_stack void small_hash(struct llist_node *reads)
{
	struct blake3_cv cvs[BATCH_WINDOW] __uninitialized;

	small_batch(reads, cvs);
}

/*
 * Check a list of reads, and end each.  If another image is stacked on this one, ending a read
 * may call this function again.  By then small_hash()'s large batch is off the stack.
 */
static void small_check(struct llist_node *reads)
{
	struct image_read *read, *next;

	small_hash(reads);
	llist_for_each_entry_safe(read, next, reads, node)
		image_end_check(read);
}

static void small_check_work(struct work_struct *work)
{
	small_check(&image_read_of(work)->node);
}

/*
 * Cut a list after the reads that fit in @budget blocks, and return the rest of the list.  If
 * @one_image, cut no later than where the reads of the first read's image end.
 */
static struct llist_node *small_cut(struct llist_node *reads, unsigned int budget, bool one_image)
{
	struct image_read *first = llist_entry(reads, struct image_read, node);
	struct image_read *read, *last = first;

	llist_for_each_entry(read, reads, node) {
		if (read->count > budget || (one_image && read->image != first->image))
			break;
		budget -= read->count;
		last = read;
	}
	reads = last->node.next;
	last->node.next = NULL;
	return reads;
}

static void small_softirq(struct bh_work *work)
{
	struct small_list *list = container_of(work, struct small_list, work);
	struct llist_node *reads = llist_reverse_order(llist_del_all(&list->reads)), *rest;
	bool simd = small_has_simd && may_use_simd();

	if (!reads)
		return;
	rest = small_cut(reads, simd ? SMALL_SIMD_BUDGET : SMALL_PORTABLE_BUDGET, false);
	/*
	 * Each read goes to its own image's workqueue.  The workers of another image, stacked
	 * on this one, may be waiting for that very read.
	 */
	while (rest) {
		struct image_read *read = llist_entry(rest, struct image_read, node);

		rest = small_cut(rest, SHARE_MIN_BLOCKS, true);
		image_queue(read->image->wq, read, small_check_work);
	}
	small_check(reads);
}

static void small_defer(struct llist_node *newest, struct llist_node *oldest)
{
	struct small_list *list = raw_cpu_ptr(&small_lists);

	if (llist_add_batch(newest, oldest, &list->reads))
		queue_bh_work(&list->work);
}

static void small_empty_plug(struct small_plug *plug, bool now)
{
	struct llist_node *reads = plug->newest;

	plug->newest = NULL;
	plug->blocks = 0;
	if (reads && now)
		small_check(llist_reverse_order(reads));
	else if (reads)
		small_defer(reads, plug->oldest);
}

static void small_unplug(struct blk_plug_cb *cb, bool from_schedule)
{
	small_empty_plug(container_of(cb, struct small_plug, cb), !from_schedule);
	kfree(cb);
	module_put(THIS_MODULE);
}

static struct small_plug *small_find_plug(void)
{
	struct blk_plug_cb *cb;

	if (!current->plug)
		return NULL;
	list_for_each_entry(cb, &current->plug->cb_list, list) {
		if (cb->callback == small_unplug)
			return container_of(cb, struct small_plug, cb);
	}
	return NULL;
}

/*
 * Attach a list for completed reads to the submitter's plug, if the device may complete @read
 * inside the call that submits it.  Attaching the list at completion would be too late: the
 * completion may come from the plug's own last flush, after the plug's callbacks have run.  A
 * list may outlast its reads, so it holds a reference to the module.
 */
void image_expect_soon(struct image_read *read)
{
	if (!queue_is_mq(bdev_get_queue(read->image->data_dev->bdev)) && !small_find_plug() &&
	    blk_check_plugged(small_unplug, NULL, sizeof(struct small_plug)))
		__module_get(THIS_MODULE);
}

/* Check a small read whose data and CVs have arrived.  Any context will do. */
void image_check_soon(struct image_read *read)
{
	struct small_plug *plug;

	if (!in_task() || irqs_disabled()) {
		small_defer(&read->node, &read->node);
		return;
	}

	plug = small_find_plug();
	read->node.next = plug ? plug->newest : NULL;
	if (!plug) {
		small_check(&read->node);
		return;
	}
	if (!plug->newest)
		plug->oldest = &read->node;
	plug->newest = &read->node;
	plug->blocks += read->count;
	if (plug->blocks >= SMALL_SIMD_BUDGET)
		small_empty_plug(plug, true);
}

void __init image_small_init(void)
{
	int cpu;

	small_has_simd = blake3_backend_name(1);
	for_each_possible_cpu(cpu)
		INIT_BH_WORK(&per_cpu(small_lists, cpu).work, small_softirq);
}

/*
 * Wait for the module's code, which runs on for a moment after it has ended its last read, in a
 * softirq or in the reader's task.
 */
void __exit image_small_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		flush_bh_work(&per_cpu(small_lists, cpu).work);
	synchronize_rcu_tasks();
}
