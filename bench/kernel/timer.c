// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times shash drivers against each other.  Writing
 *
 *	METHOD PREFIX LEN STEP WINDOW REPEAT ROUNDS DRIVER...
 *
 * to the parameter "job" runs it; the first five are a struct work.  In each
 * round, each driver in turn does the work REPEAT times.  Reading the parameter
 * then gives a line for each: its name, its best round in nanoseconds, and a
 * checksum of its digests.
 */

#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "work.h"

#define MAX_DRIVERS	32

struct result {
	struct crypto_shash *tfm;
	u64 best_ns;
	u64 checksum;
};

/* The lock on a module's parameters guards these. */
static struct work work;
static struct result results[MAX_DRIVERS];
static unsigned int result_count;

static u64 checksum(const u8 *in, size_t len)
{
	u64 sum = 0;

	while (len--)
		sum = sum * 257 + *in++;
	return sum;
}

static int time_round(struct result *result, unsigned int repeat)
{
	SHASH_DESC_ON_STACK(desc, result->tfm);
	u64 start, ns, sum;
	int err;

	desc->tfm = result->tfm;
	err = result->best_ns == U64_MAX ? work_crowd(&work, desc) : 0;
	err = err ?: work_prepare(&work, desc);
	start = ktime_get_ns();
	while (repeat-- && !err)
		err = work.run(&work, desc);
	ns = ktime_get_ns() - start;

	sum = checksum((u8 *)work.out, sizeof(work.out));
	if (!err && result->best_ns != U64_MAX && sum != result->checksum)
		err = -EBADMSG;
	result->checksum = sum;
	result->best_ns = min(result->best_ns, ns);

	cond_resched();
	return signal_pending(current) ? -EINTR : err;
}

static void drop_results(void)
{
	while (result_count)
		crypto_free_shash(results[--result_count].tfm);
}

static int add_driver(const char *name)
{
	struct crypto_shash *tfm;

	if (result_count == MAX_DRIVERS)
		return -E2BIG;
	/* With no mask, this admits internal drivers as well as the others. */
	tfm = crypto_alloc_shash(name, CRYPTO_ALG_INTERNAL, 0);
	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	results[result_count++] = (struct result){ .tfm = tfm, .best_ns = U64_MAX };
	return 0;
}

static int job_set(const char *job, const struct kernel_param *param)
{
	unsigned int repeat, rounds, i;
	char method[16], name[64];
	int used, err;

	/* Nothing would free the input if loading went on to fail. */
	if (THIS_MODULE->state != MODULE_STATE_LIVE)
		return -EBUSY;

	drop_results();
	if (sscanf(job, "%15s %u %u %u %u %u %u%n", method, &work.prefix, &work.len, &work.step,
		   &work.window, &repeat, &rounds, &used) != 7)
		return -EINVAL;
	err = work_setup(&work, method);
	for (job += used; !err && *skip_spaces(job); job += used)
		err = sscanf(job, "%63s%n", name, &used) == 1 ? add_driver(name) : -EINVAL;

	/* There and back, or the first with wide vectors would always wake those units. */
	while (rounds-- && !err)
		for (i = 0; i < result_count && !err; i++)
			err = time_round(&results[rounds & 1 ? result_count - 1 - i : i], repeat);
	if (err)
		drop_results();
	return err;
}

static int job_get(char *out, const struct kernel_param *param)
{
	const struct result *result;
	int len = 0;

	for (result = results; result < results + result_count; result++)
		len += scnprintf(out + len, PAGE_SIZE - len, "%s %llu %016llx\n",
				 crypto_shash_driver_name(result->tfm), result->best_ns,
				 result->checksum);
	return len;
}

static const struct kernel_param_ops job_ops = { .set = job_set, .get = job_get };
module_param_cb(job, &job_ops, NULL, 0600);
MODULE_PARM_DESC(job, "Write a job to run it, and read its results");

static void __exit timer_exit(void)
{
	drop_results();
	work_exit();
}

module_exit(timer_exit);

MODULE_DESCRIPTION("Times hash drivers against each other");
MODULE_LICENSE("GPL");
