// SPDX-License-Identifier: GPL-2.0-only
/* Misbehave on purpose, to show that the harness notices.  For guests only. */
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>

static char *kind = "";
module_param(kind, charp, 0);
MODULE_PARM_DESC(kind, "The fault to commit");

/* Accessed with READ_ONCE() and WRITE_ONCE(), so that the compiler sees no fault */
static int *pointer;
static int number = 32;
static void *function;

static DEFINE_MUTEX(first);
static DEFINE_MUTEX(second);

static void lock_both(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

static void take_nothing(void)
{
}

static int __init fault_init(void)
{
	int i;

	if (!strcmp(kind, "warning")) {
		WARN_ON(1);
	} else if (!strcmp(kind, "oops")) {
		WRITE_ONCE(*READ_ONCE(pointer), 1);
	} else if (!strcmp(kind, "use-after-free")) {
		WRITE_ONCE(pointer, kzalloc(sizeof(*pointer), GFP_KERNEL));
		kfree(READ_ONCE(pointer));
		WRITE_ONCE(number, *READ_ONCE(pointer));
	} else if (!strcmp(kind, "long-shift")) {
		WRITE_ONCE(number, 1 << READ_ONCE(number));
	} else if (!strcmp(kind, "wrong-type")) {
		WRITE_ONCE(function, take_nothing);
		((void (*)(int))READ_ONCE(function))(0);
	} else if (!strcmp(kind, "lock-order")) {
		lock_both(&first, &second);
		lock_both(&second, &first);
	} else if (!strcmp(kind, "atomic-sleep")) {
		preempt_disable();
		might_sleep();
		preempt_enable();
	} else if (!strcmp(kind, "leak")) {
		/* Several, as a stale copy of a pointer may hide one. */
		for (i = 0; i < 8; i++)
			WRITE_ONCE(pointer, kzalloc(sizeof(*pointer), GFP_KERNEL));
	}
	return 0;
}
module_init(fault_init);

MODULE_DESCRIPTION("Faults on demand");
MODULE_LICENSE("GPL");
