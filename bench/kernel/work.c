// SPDX-License-Identifier: GPL-2.0-only
/* The ways to call a hash, and their input */

#include <crypto/blake3.h>
#include <linux/gfp.h>
#include <linux/prandom.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include "../../crypto/shash.h"
#include "crate.h"
#include "work.h"

#define BUFFER_SIZE	SZ_4M
#define BUFFERS		129
/* The bytes repeat this often, so any piece of cold input has the same digest. */
#define PERIOD		SZ_256K
#define PERIODS		((BUFFERS - 1) * (BUFFER_SIZE / PERIOD))
#define PERIOD_PAGES	(PERIOD / SZ_4K)

/*
 * The first is the cached input.  Cold input comes from the others in turn, which
 * together outgrow the CPU's caches.
 */
static u8 *buffers[BUFFERS];
static unsigned int buffer_count, next_cold;

static const u8 *cold_period(unsigned int index)
{
	index %= PERIODS;
	return buffers[1 + index / (BUFFER_SIZE / PERIOD)] + index % (BUFFER_SIZE / PERIOD) * PERIOD;
}

/* The next @len cold bytes, which is a power of two */
static const u8 *take_cold(unsigned int len)
{
	unsigned int periods = DIV_ROUND_UP(len, PERIOD), first = round_up(next_cold, periods);

	next_cold = first + periods;
	return cold_period(first);
}

static const u8 salt[64] = "Any salt takes as long to hash as any other.";

static int run_digest(struct work *work, struct shash_desc *desc)
{
	return crypto_shash_digest(desc, buffers[0], work->len, work->out[0]);
}

static int run_finup(struct work *work, struct shash_desc *desc)
{
	return crypto_shash_import(desc, work->salted) ?:
	       crypto_shash_finup(desc, buffers[0], work->len, work->out[0]);
}

static int run_update(struct work *work, struct shash_desc *desc)
{
	const u8 *in = work->window ? buffers[0] : take_cold(work->len);
	unsigned int window = work->window ?: BUFFER_SIZE, left, at = 0;
	int err = crypto_shash_init(desc);

	if (!err && work->prefix)
		err = crypto_shash_update(desc, salt, work->prefix);
	for (left = work->len; left && !err; left -= work->step, at += work->step) {
		if (at == window) {
			at = 0;
			cond_resched();
		}
		err = crypto_shash_update(desc, in + at, work->step);
	}
	return err ?: crypto_shash_final(desc, work->out[0]);
}

/* The time of this chain shows the clock that the hash has left. */
static int run_scalar(struct work *work, struct shash_desc *desc)
{
	int err = run_update(work, desc), i;
	unsigned long x = 3;

	for (i = 0; i < 100000; i++) {
		x *= x;
		OPTIMIZER_HIDE_VAR(x);
	}
	barrier_data(x);
	return err;
}

static int run_many(struct work *work, struct shash_desc *desc)
{
	unsigned int count = work->len / work->step, i;
	const u8 *in[WORK_MAX_DIGESTS];
	u8 *out[WORK_MAX_DIGESTS];
	int err;

	if (count > WORK_MAX_DIGESTS)
		return -EINVAL;
	for (i = 0; i < count; i++) {
		in[i] = buffers[0] + i * work->step;
		out[i] = work->out[i];
	}
	err = crypto_shash_import(desc, work->salted) ?:
	      crypto_blake3_finup_many(desc, in, work->step, out, count);
	if (err != -EOPNOTSUPP)
		return err;

	if (IS_ENABLED(CONFIG_UML) &&
	    !strcmp(crypto_shash_driver_name(desc->tfm), TWO_WAY_DRIVER)) {
		bench_sha256_pairs(desc, in, work->step, out, count);
		return 0;
	}

	/* Other peers have no such call, and take one block after another. */
	for (i = 0, err = 0; i < count && !err; i++)
		err = crypto_shash_import(desc, work->salted) ?:
		      crypto_shash_finup(desc, in[i], work->step, out[i]);
	return err;
}

/* The library's call, on pages that each come from another period */
static int run_pages(struct work *work, struct shash_desc *desc)
{
	unsigned int first = work->window ? 0 : next_cold++, i;
	static const u8 *pages[PERIOD_PAGES];
	static u64 offsets[PERIOD_PAGES];
	static struct blake3_ctx mode;

	if (work->len != PERIOD || !strstarts(crypto_shash_driver_name(desc->tfm), "blake3-"))
		return -EINVAL;
	for (i = 0; i < PERIOD_PAGES; i++) {
		offsets[i] = i * SZ_4K;
		pages[i] = cold_period(first * 389 + i * i * 97) + offsets[i];
	}
	blake3_init(&mode);
	mode.params.backend = ((struct blake3_tfm *)crypto_shash_ctx(desc->tfm))->params.backend;
	return blake3_subtree_many(&mode, pages, offsets, SZ_4K, (void *)work->out, PERIOD_PAGES);
}

static u8 output[SZ_64K] __aligned(64);

static void expand_ours(const struct blake3_tfm *tfm, unsigned int len)
{
	static struct blake3_ctx ctx;
	struct blake3_xof xof;

	blake3_init(&ctx);
	ctx.params.backend = tfm->params.backend;
	blake3_update(&ctx, salt, sizeof(salt));
	blake3_xof_init(&xof, &ctx);
	blake3_xof_read(&xof, 0, output, len);
}

#define EXPAND_UPSTREAM(isa, lanes)						\
	if (!strcmp(name, "upstream-" #isa)) {					\
		upstream_##isa##_init(hasher);					\
		upstream_##isa##_update(hasher, salt, sizeof(salt));		\
		upstream_##isa##_finalize(hasher, output, len);			\
	}

static void expand_upstream(const char *name, void *hasher, unsigned int len)
{
	scoped_ksimd() {
		FOR_EACH_UPSTREAM(EXPAND_UPSTREAM)
	}
}

/* The crypto API has no extended output, so the driver only says whose code to call. */
static int run_xof(struct work *work, struct shash_desc *desc)
{
	const char *name = crypto_shash_driver_name(desc->tfm);

	if (work->len > sizeof(output) || work->len < sizeof(work->out[0]))
		return -EINVAL;
	if (strstarts(name, "blake3-"))
		expand_ours(crypto_shash_ctx(desc->tfm), work->len);
	else if (strstarts(name, "upstream-"))
		expand_upstream(name, crypto_shash_ctx(desc->tfm), work->len);
	else
		return -EOPNOTSUPP;
	memcpy(work->out[0], output + work->len - sizeof(work->out[0]), sizeof(work->out[0]));
	return 0;
}

/* The same as run_update(), but work_crowd() comes first. */
static int run_crowded(struct work *work, struct shash_desc *desc)
{
	return run_update(work, desc);
}

static const struct {
	const char *name;
	int (*run)(struct work *work, struct shash_desc *desc);
} methods[] = {
	{ "digest", run_digest },
	{ "finup", run_finup },
	{ "update", run_update },
	{ "crowded", run_crowded },
	{ "scalar", run_scalar },
	{ "many", run_many },
	{ "pages", run_pages },
	{ "xof", run_xof },
};

static int fill_buffers(unsigned int count)
{
	struct rnd_state random;
	unsigned int at;

	for (; buffer_count < count; buffer_count++) {
		u8 *buffer = alloc_pages_exact(BUFFER_SIZE,
					       GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);

		if (!buffer)
			return -ENOMEM;
		buffers[buffer_count] = buffer;
		prandom_seed_state(&random, 1);
		prandom_bytes_state(&random, buffer, PERIOD);
		for (at = PERIOD; at < BUFFER_SIZE; at += PERIOD)
			memcpy(buffer + at, buffer, PERIOD);
		cond_resched();
	}
	return 0;
}

/* Check @work's sizes, and give it a method and input. */
int work_setup(struct work *work, const char *method)
{
	unsigned int window = work->window ?: BUFFER_SIZE, i;

	work->run = NULL;
	for (i = 0; i < ARRAY_SIZE(methods); i++)
		if (!strcmp(method, methods[i].name))
			work->run = methods[i].run;

	if (!work->run || work->prefix > sizeof(salt) || window > BUFFER_SIZE ||
	    !work->step || window % work->step || work->len % work->step)
		return -EINVAL;
	if (work->run != run_update && work->run != run_pages && work->len > work->window)
		return -EINVAL;
	if (!work->window && (work->len > BUFFER_SIZE || !is_power_of_2(work->len)))
		return -EINVAL;
	return fill_buffers(work->window && work->run != run_pages ? 1 : BUFFERS);
}

/* Abandon 100,000 long hashes on a new tfm, if it is one of ours. */
int work_crowd(struct work *work, struct shash_desc *desc)
{
	int err, i;

	if (work->run != run_crowded || strncmp(crypto_shash_driver_name(desc->tfm), "blake3-", 7))
		return 0;
	err = crypto_shash_init(desc) ?: crypto_shash_update(desc, buffers[0], SZ_128K) ?:
	      crypto_shash_export(desc, work->salted);
	for (i = 0; i < 100000 && !err; i++) {
		err = crypto_shash_import(desc, work->salted) ?: crypto_shash_update(desc, salt, 1);
		cond_resched();
	}
	return err;
}

/* What comes before @work->run, and is not timed */
int work_prepare(struct work *work, struct shash_desc *desc)
{
	if (crypto_shash_statesize(desc->tfm) > sizeof(work->salted))
		return -E2BIG;
	memset(work->out, 0, sizeof(work->out));
	return crypto_shash_init(desc) ?: crypto_shash_update(desc, salt, work->prefix) ?:
	       crypto_shash_export(desc, work->salted);
}

void work_exit(void)
{
	while (buffer_count)
		free_pages_exact(buffers[--buffer_count], BUFFER_SIZE);
}
