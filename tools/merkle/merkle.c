// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One level of a Merkle tree.  Threads take its digests a job at a time. */

#include <stdatomic.h>

#include "base/pool.h"
#include "merkle/merkle.h"

/* A job's digests fill whole pages, and its input is read in pieces that stay in the cache. */
#define JOB_DIGESTS	512
#define PIECE_SIZE	(128 * 1024)

/* The digests from @first up to @end go to @digests, or are checked in @above. */
struct level {
	const struct salt *salt;
	const struct area *below, *above;
	const struct observer *observer;
	u8 (*digests)[DIGEST_SIZE];
	u64 first, end;
	atomic_uint_least64_t first_wrong;
	/* Each thread has a piece or a block, so together they stay far below 64 MiB. */
	u8 *buffers[POOL_MAX_THREADS];
};

static struct error *hash_area(const struct salt *salt, const struct area *area, u64 first,
			       unsigned int count, u8 *buf, u8 (*digests)[DIGEST_SIZE])
{
	u64 at = first * area->block_size;
	size_t size = count * area->block_size, present = min_t(u64, size, area->size - at);

	try(read_at(area->file, buf, present, area->offset + at));
	memset(buf + present, 0, size - present);
	hash_blocks(salt, buf, area->block_size, count, digests);
	return NULL;
}

static void note_wrong(struct level *level, u64 block)
{
	u64 known = level->first_wrong;

	while (block < known && !atomic_compare_exchange_weak(&level->first_wrong, &known, block))
		;
}

/* Jobs start in order, so no later one can find an earlier block. */
static bool is_sound_so_far(void *arg, u64 job)
{
	return ((struct level *)arg)->first_wrong == UINT64_MAX;
}

static struct error *run_job(void *arg, unsigned int thread, u64 job)
{
	struct level *level = arg;
	u64 first = level->first + job * JOB_DIGESTS;
	const struct area *below = level->below, *above = level->above;
	unsigned int total = min_t(u64, JOB_DIGESTS, level->end - first);
	unsigned int blocks = min_t(u64, total, max(area_blocks(below), first) - first);
	unsigned int step = DIV_ROUND_UP(PIECE_SIZE, below->block_size), i;
	u8 digests[JOB_DIGESTS][DIGEST_SIZE] = {}, stored[JOB_DIGESTS][DIGEST_SIZE];
	u8 **buf = &level->buffers[thread];

	if (!*buf)
		*buf = xmalloc_aligned(max(below->block_size, PIECE_SIZE + 0U));
	for (i = 0; i < blocks; i += step)
		try(hash_area(level->salt, below, first + i, min(step, blocks - i), *buf,
			      &digests[i]));
	if (level->observer)
		level->observer->advance((u64)blocks * below->block_size);

	if (!above) {
		memcpy(level->digests[first - level->first], digests, total * DIGEST_SIZE);
		return NULL;
	}
	try(read_at(above->file, stored, total * DIGEST_SIZE, above->offset + first * DIGEST_SIZE));
	for (i = 0; i < total; i++) {
		if (memcmp(digests[i], stored[i], DIGEST_SIZE))
			note_wrong(level, first + i);
	}
	return NULL;
}

static struct error *run_level(struct level *level)
{
	struct pool pool = {
		.arg = level,
		.jobs = DIV_ROUND_UP(level->end - level->first, JOB_DIGESTS),
		.threads = pool_threads(POOL_MAX_THREADS),
		.take = is_sound_so_far,
		.work = run_job,
	};
	struct error *error = run_pool(&pool);

	for (unsigned int i = 0; i < pool.threads; i++)
		free(level->buffers[i]);
	return error;
}

struct error *merkle_hash(const struct salt *salt, const struct area *below, u64 first,
			  unsigned int count, u8 digests[][DIGEST_SIZE],
			  const struct observer *observer)
{
	struct level level = { salt, below, NULL, observer, digests, first, first + count,
			       UINT64_MAX };

	return run_level(&level);
}

struct error *merkle_check(const struct salt *salt, const struct area *below,
			   const struct area *above, const struct observer *observer, u64 *wrong)
{
	struct level level = { salt, below, above, observer, NULL, 0, above->size / DIGEST_SIZE,
			       UINT64_MAX };
	struct error *error = run_level(&level);

	*wrong = level.first_wrong;
	return error;
}

struct error *merkle_root(const struct salt *salt, const struct area *top, u8 root[DIGEST_SIZE])
{
	__autofree u8 *buf = xmalloc_aligned(top->block_size);

	return hash_area(salt, top, 0, 1, buf, (void *)root);
}
