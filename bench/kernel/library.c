// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times the library.  Writing "LEN ROUNDS WAY..." to the parameter "job" runs
 * each way in turn on LEN bytes.  Reading it then gives a line for each: its
 * name, and its best time in nanoseconds.  They must agree on the digest.
 */

#include <crypto/blake3.h>
#include <crypto/blake3_bao.h>
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

/* The lock on a module's parameters guards these. */
static u8 *content, root[BLAKE3_DIGEST_SIZE];
static unsigned int size;
static struct blake3_bao_tree tree = { .combined = true };
static struct blake3_ctx ctx;
static struct blake3_bao bao;

static int finish(void)
{
	u8 digest[BLAKE3_DIGEST_SIZE];

	blake3_final(&ctx, digest);
	return blake3_equal(digest, root) ? 0 : -EBADMSG;
}

static int run_serial(void)
{
	blake3_init(&ctx);
	blake3_update(&ctx, content, size);
	return finish();
}

static int run_parallel(void)
{
	blake3_init(&ctx);
	blake3_update_parallel(&ctx, content, size, 2);
	return finish();
}

/* A caller would put the content somewhere. */
static int sink(void *unused, const u8 *bytes, size_t len)
{
	memcpy(content, bytes, len);
	return 0;
}

static int run_verify(void)
{
	blake3_bao_init(&bao, root, 0, BLAKE3_BAO_ALL, sink, NULL);
	blake3_bao_update(&bao, tree.bytes, tree.len);
	return blake3_bao_final(&bao, NULL);
}

static struct way {
	const char *name;
	int (*run)(void);
	u64 best_ns;
} ways[] = { { "serial", run_serial }, { "parallel", run_parallel }, { "verify", run_verify } };

static int time_round(struct way *way)
{
	unsigned int repeat = DIV_ROUND_UP(SZ_1M, size), i;
	u64 start = ktime_get_ns();
	int err = 0;

	for (i = 0; i < repeat && !err; i++)
		err = way->run();
	way->best_ns = min(way->best_ns ?: U64_MAX, div_u64(ktime_get_ns() - start, repeat));
	cond_resched();
	return err;
}

static int job_set(const char *job, const struct kernel_param *param)
{
	unsigned int rounds, i;
	struct rnd_state random;
	int err = -ENOMEM;

	if (sscanf(job, "%u %u", &size, &rounds) != 2 || !size || size > SZ_1G)
		return -EINVAL;
	for (i = 0; i < ARRAY_SIZE(ways); i++)
		ways[i].best_ns = 0;
	tree.len = blake3_bao_outboard_size(size) + size;
	tree.bytes = vmalloc(tree.len);
	content = vmalloc(size);
	if (content && tree.bytes) {
		prandom_seed_state(&random, 1);
		prandom_bytes_state(&random, content, size);
		err = blake3_bao_encode(&tree, content, size, root);
	}
	while (rounds-- && !err)
		for (i = 0; i < ARRAY_SIZE(ways) && !err; i++)
			err = strstr(job, ways[i].name) ? time_round(&ways[i]) : 0;
	vfree(tree.bytes);
	vfree(content);
	return err;
}

static int job_get(char *out, const struct kernel_param *param)
{
	const struct way *way;
	int len = 0;

	for (way = ways; way < ways + ARRAY_SIZE(ways); way++)
		if (way->best_ns)
			len += scnprintf(out + len, PAGE_SIZE - len, "%s %llu\n", way->name,
					 way->best_ns);
	return len;
}

static const struct kernel_param_ops job_ops = { .set = job_set, .get = job_get };
module_param_cb(job, &job_ops, NULL, 0600);
MODULE_PARM_DESC(job, "Write a job to run it, and read its results");

MODULE_DESCRIPTION("Times the BLAKE3 library");
MODULE_LICENSE("GPL");
