// SPDX-License-Identifier: GPL-2.0-only
/* One tfm serves tasks, softirqs and hardirqs at once. */

#include <linux/hrtimer.h>
#include <linux/kthread.h>

#include "tfm.h"

#define STEP		5000U
#define STREAM_LEN	(144U * SZ_1K)
#define DIGESTS		(test_lightly ? 16 : 64)

enum context { TASK, SOFTIRQ, HARDIRQ, CONTEXTS };

/* What the hashers share */
struct meeting {
	void *prefix;			/* the longest state that needs no slot */
	atomic_t in_pool[CONTEXTS];	/* steps in progress on a hash that needs one */
	bool all_met;			/* every context has been in such a step at once */
};

/* Hashes long streams for ever, a step at a time, and clones each on the way */
struct hasher {
	struct meeting *meeting;
	enum context context;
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

	/* Most streams skip the part that needs no slot. */
	if (!from && h->digests % 16) {
		h->done = BLAKE3_SHORT_MAX;
		return crypto_shash_import(h->desc, h->meeting->prefix);
	}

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
	enum context context = in_hardirq() ? HARDIRQ : in_serving_softirq() ? SOFTIRQ : TASK;
	atomic_t *in_pool = h->meeting->in_pool;
	bool is_long = h->done >= BLAKE3_SHORT_MAX;
	int err;

	atomic_add(is_long, &in_pool[context]);
	if (atomic_read(&in_pool[TASK]) && atomic_read(&in_pool[SOFTIRQ]) &&
	    atomic_read(&in_pool[HARDIRQ]))
		WRITE_ONCE(h->meeting->all_met, true);
	err = context == h->context ? hasher_step(h) : -EPROTO;
	atomic_sub(is_long, &in_pool[context]);

	WRITE_ONCE(h->err, h->err ?: err);
}

/* User-Mode Linux has one CPU, and its timer can't interrupt the softirq that it raised. */
static bool may_end(const struct meeting *meeting)
{
	return IS_ENABLED(CONFIG_UML) || READ_ONCE(meeting->all_met);
}

static enum hrtimer_restart hasher_timer(struct hrtimer *timer)
{
	struct hasher *h = container_of(timer, struct hasher, timer);
	unsigned int steps = 0;

	/* The softirq lingers until a hardirq has come upon it. */
	do {
		hasher_run(h);
	} while (h->context == SOFTIRQ && !may_end(h->meeting) && ++steps < 64);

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
					     cpumask_of(cpumask_local_spread(i / 16,
									     NUMA_NO_NODE)));
		cond_resched();
	}
	return 0;
}

static void test_all_contexts_at_once(struct kunit *test)
{
	const unsigned int timers = 2, count = timers + 8;
	struct hasher *hashers = kunit_kcalloc(test, count, sizeof(*hashers), GFP_KERNEL);
	struct crypto_shash *tfm = alloc_tfm(test, KEYED);
	struct meeting meeting = {
		.prefix = export_hash(test, start_hash(test, tfm, BLAKE3_SHORT_MAX)),
	};
	unsigned long deadline = jiffies + 60 * HZ;
	unsigned int i;

	KUNIT_ASSERT_NOT_NULL(test, hashers);
	for (i = 0; i < count; i++) {
		hashers[i].meeting = &meeting;
		hashers[i].desc = alloc_desc(test, tfm);
	}

	for (i = 0; i < timers; i++) {
		enum hrtimer_mode mode = i ? HRTIMER_MODE_REL_SOFT : HRTIMER_MODE_REL_HARD;

		hashers[i].context = i ? SOFTIRQ : HARDIRQ;
		hrtimer_setup(&hashers[i].timer, hasher_timer, CLOCK_MONOTONIC, mode);
		hrtimer_start(&hashers[i].timer, 0, mode);
	}
	for (; i < count; i++)
		hashers[i].thread = kthread_run(hasher_thread, &hashers[i], "blake3_kunit");

	for (i = 0; i < count; i++) {
		while (!IS_ERR(hashers[i].thread) && !READ_ONCE(hashers[i].err) &&
		       READ_ONCE(hashers[i].digests) < DIGESTS)
			schedule_timeout_uninterruptible(1);
	}
	while (!may_end(&meeting) && time_before(jiffies, deadline))
		schedule_timeout_uninterruptible(1);

	for (i = 0; i < count; i++) {
		if (i < timers)
			hrtimer_cancel(&hashers[i].timer);
		else if (IS_ERR(hashers[i].thread))
			hashers[i].err = PTR_ERR(hashers[i].thread);
		else
			kthread_stop(hashers[i].thread);
		KUNIT_EXPECT_EQ_MSG(test, hashers[i].err, 0, "hasher %u", i);
	}
	if (IS_ENABLED(CONFIG_UML))
		skip_unless_failed(test, "the digests are right, but here the contexts can't meet");
	else
		KUNIT_EXPECT_TRUE_MSG(test, meeting.all_met, "the three contexts never met");
}

static struct kunit_case context_cases[] = {
	BACKEND_CASE(test_all_contexts_at_once),
	{}
};

TEST_SUITE(context);
