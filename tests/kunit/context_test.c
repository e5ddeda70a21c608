// SPDX-License-Identifier: GPL-2.0-only
/* One tfm serves tasks, softirqs and hardirqs at once. */

#include <linux/hrtimer.h>
#include <linux/kthread.h>

#include "common.h"

#define STEP		5000U
#define STREAM_LEN	(144U * SZ_1K)

/* Hashes long streams for ever, a step at a time, and clones each on the way */
struct hasher {
	struct hrtimer timer;
	struct task_struct *thread;
	struct shash_desc *desc;
	struct blake3_desc state;
	unsigned int done;
	unsigned int digests;
	int err;
};

static int hasher_step(struct hasher *h)
{
	unsigned int from = h->done;

	h->done += STEP;
	if (!from)
		return crypto_shash_init(h->desc) ?: update_by_pages(h->desc, 0, STEP);
	if (h->done < STREAM_LEN)
		return update_by_pages(h->desc, from, h->done);

	h->done = 0;
	WRITE_ONCE(h->digests, h->digests + 1);

	/* Atomic callers on PREEMPT_RT have only the reserve, which clones would drain. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && !preemptible())
		return finish_hash(h->desc, KEYED, from, STREAM_LEN);
	return crypto_shash_export(h->desc, &h->state) ?:
	       finish_hash(h->desc, KEYED, from, STREAM_LEN) ?:
	       crypto_shash_import(h->desc, &h->state) ?:
	       finish_hash(h->desc, KEYED, from, STREAM_LEN);
}

static void hasher_run(struct hasher *h)
{
	int err = hasher_step(h);

	h->err = h->err ?: err;
}

static enum hrtimer_restart hasher_timer(struct hrtimer *timer)
{
	hasher_run(container_of(timer, struct hasher, timer));
	hrtimer_set_expires(timer, ktime_add_us(ktime_get(), test_lightly ? 5000 : 200));
	return HRTIMER_RESTART;
}

/* The thread moves to another CPU between steps, as well as being preempted in them. */
static int hasher_thread(void *data)
{
	unsigned int i;

	for (i = 0; !kthread_should_stop(); i++) {
		hasher_run(data);
		if (i % 8 == 0)
			set_cpus_allowed_ptr(current, i % 16 ? cpu_online_mask :
					     cpumask_of(cpumask_local_spread(i / 16, NUMA_NO_NODE)));
		cond_resched();
	}
	return 0;
}

static void test_all_contexts_at_once(struct kunit *test)
{
	static const enum hrtimer_mode modes[] = { HRTIMER_MODE_REL_HARD, HRTIMER_MODE_REL_SOFT };
	const unsigned int timers = ARRAY_SIZE(modes), count = timers + 8;
	struct hasher *hashers = kunit_kcalloc(test, count, sizeof(*hashers), GFP_KERNEL);
	struct crypto_shash *tfm = alloc_tfm(test, KEYED);
	unsigned int i;

	KUNIT_ASSERT_NOT_NULL(test, hashers);
	for (i = 0; i < count; i++)
		hashers[i].desc = alloc_desc(test, tfm);

	for (i = 0; i < timers; i++) {
		hrtimer_setup(&hashers[i].timer, hasher_timer, CLOCK_MONOTONIC, modes[i]);
		hrtimer_start(&hashers[i].timer, 0, modes[i]);
	}
	for (; i < count; i++)
		hashers[i].thread = kthread_run(hasher_thread, &hashers[i], "blake3_kunit");

	for (i = 0; i < count; i++) {
		while (!IS_ERR(hashers[i].thread) && READ_ONCE(hashers[i].digests) < 8)
			schedule_timeout_uninterruptible(1);
	}

	for (i = 0; i < count; i++) {
		if (i < timers)
			hrtimer_cancel(&hashers[i].timer);
		else if (IS_ERR(hashers[i].thread))
			hashers[i].err = PTR_ERR(hashers[i].thread);
		else
			kthread_stop(hashers[i].thread);
		KUNIT_EXPECT_EQ_MSG(test, hashers[i].err, 0, "hasher %u", i);
	}
}

static struct kunit_case context_cases[] = {
	BACKEND_CASE(test_all_contexts_at_once),
	{}
};

static struct kunit_suite context_suite = {
	.name = "blake3_context",
	.suite_init = test_suite_init,
	.suite_exit = test_suite_exit,
	.test_cases = context_cases,
};

kunit_test_suite(context_suite);
