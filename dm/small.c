// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checking small reads in a softirq
 *
 * A work item costs about as much as hashing a block, and one block fills only
 * four lanes.  So each CPU has a list that its tasklet checks as one batch.  The
 * reads that one interrupt completes share lanes, and none waits for company.
 *
 * A device in memory completes a read inside the call that submits it.  There the
 * submitter's plug shows that more are coming, and it is the plug that holds the
 * list, as it would hold requests for a disk.
 */

#include <linux/blkdev.h>
#include <linux/interrupt.h>
#include <linux/module.h>

#include "image.h"

/* This many take about 3 microseconds. */
#define SMALL_MAX_BLOCKS	4

struct small_list {
	struct llist_head reads;
	struct tasklet_struct tasklet;
};

struct small_plug {
	struct blk_plug_cb cb;
	struct llist_node *newest, *oldest;
	unsigned int blocks;
};

static DEFINE_PER_CPU(struct small_list, small_lists);

static void small_check(struct tasklet_struct *tasklet)
{
	struct small_list *list = container_of(tasklet, struct small_list, tasklet);
	struct llist_node *reads = llist_reverse_order(llist_del_all(&list->reads));
	struct image_batch batch __uninitialized;
	struct image_read *read, *next;

	batch.count = 0;
	llist_for_each_entry(read, reads, node)
		image_batch_add(&batch, read);
	image_batch_flush(&batch);
	llist_for_each_entry_safe(read, next, reads, node)
		image_end_quick_check(read);
}

/* If @now, a task runs the softirq itself, on the softirq's stack, and wakes no thread. */
static void small_submit(struct llist_node *newest, struct llist_node *oldest, bool now)
{
	struct small_list *list;

	if (now)
		local_bh_disable();
	list = raw_cpu_ptr(&small_lists);
	llist_add_batch(newest, oldest, &list->reads);
	tasklet_schedule(&list->tasklet);
	if (now)
		local_bh_enable();
}

static void small_submit_plugged(struct small_plug *plug, bool now)
{
	if (plug->blocks)
		small_submit(plug->newest, plug->oldest, now);
	plug->blocks = 0;
}

static void small_unplug(struct blk_plug_cb *cb, bool from_schedule)
{
	small_submit_plugged(container_of(cb, struct small_plug, cb), !from_schedule);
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

static bool small_enough(const struct image_read *read)
{
	return read->count <= SMALL_MAX_BLOCKS && !IS_ENABLED(CONFIG_PREEMPT_RT);
}

/*
 * Give the submitter's plug a list, if the device may complete @read at once.  That
 * can't wait for the completion, which may come from the plug's own last flush,
 * after its callbacks have run.  A list may outlast its reads, so it pins the module.
 */
void image_expect_soon(struct image_read *read)
{
	if (small_enough(read) && !queue_is_mq(bdev_get_queue(read->image->data_dev->bdev)) &&
	    !small_find_plug() && blk_check_plugged(small_unplug, NULL, sizeof(struct small_plug)))
		__module_get(THIS_MODULE);
}

/* Take on a read whose data and CVs have arrived, if it is small.  Any context will do. */
bool image_check_soon(struct image_read *read)
{
	bool in_caller = in_task() && !irqs_disabled();
	struct small_plug *plug = in_caller ? small_find_plug() : NULL;

	if (!small_enough(read))
		return false;
	if (!plug) {
		small_submit(&read->node, &read->node, in_caller);
		return true;
	}

	if (!plug->blocks)
		plug->oldest = &read->node;
	read->node.next = plug->newest;
	plug->newest = &read->node;
	plug->blocks += read->count;
	if (plug->blocks >= BATCH_MAX_BLOCKS)
		small_submit_plugged(plug, true);
	return true;
}

void __init image_small_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		tasklet_setup(&per_cpu(small_lists, cpu).tasklet, small_check);
}

/* A tasklet runs on for a moment after its last read, and so does a plug's callback. */
void __exit image_small_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		tasklet_kill(&per_cpu(small_lists, cpu).tasklet);
	synchronize_rcu_tasks();
}
