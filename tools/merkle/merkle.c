// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One level of a Merkle tree.  Threads take its digests a job at a time. */

#include <pthread.h>
#include <stdatomic.h>

#include "merkle/merkle.h"

/* A job's digests fill whole pages, and its input is read in pieces that stay in the cache. */
#define JOB_DIGESTS	512
#define PIECE_SIZE	(128 * 1024)
/* Each has a piece or a block, so together they stay far below 64 MiB. */
#define MAX_THREADS	64

/* Digests from @next up to @end go to @digests, which starts at @first, or are checked in @above. */
struct level {
	const struct salt *salt;
	const struct area *below, *above;
	const struct observer *observer;
	u8 (*digests)[DIGEST_SIZE];
	u64 first, end;
	atomic_uint_least64_t next, first_wrong;
	atomic_bool failed;
};

static struct error *hash_area(const struct salt *salt, const struct area *area, u64 first,
			       unsigned int count, u8 *buf, u8 (*digests)[DIGEST_SIZE])
{
	u64 at = first * area->block_size;
	size_t size = count * area->block_size, present = min_t(u64, size, area->size - at);
	struct error *error = read_at(area->file, buf, present, area->offset + at);

	if (error)
		return error;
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

static struct error *run_job(struct level *level, u64 first, u8 *buf)
{
	const struct area *below = level->below, *above = level->above;
	unsigned int total = min_t(u64, JOB_DIGESTS, level->end - first);
	unsigned int blocks = min_t(u64, total, max(area_blocks(below), first) - first);
	unsigned int step = DIV_ROUND_UP(PIECE_SIZE, below->block_size), i;
	u8 digests[JOB_DIGESTS][DIGEST_SIZE] = {}, stored[JOB_DIGESTS][DIGEST_SIZE];
	struct error *error;

	for (i = 0; i < blocks; i += step) {
		error = hash_area(level->salt, below, first + i, min(step, blocks - i), buf,
				  &digests[i]);
		if (error)
			return error;
	}
	if (level->observer)
		level->observer->advance((u64)blocks * below->block_size);

	if (!above) {
		memcpy(level->digests[first - level->first], digests, total * DIGEST_SIZE);
		return NULL;
	}
	error = read_at(above->file, stored, total * DIGEST_SIZE,
			above->offset + first * DIGEST_SIZE);
	for (i = 0; !error && i < total; i++) {
		if (memcmp(digests[i], stored[i], DIGEST_SIZE))
			note_wrong(level, first + i);
	}
	return error;
}

/* A thread's result is its error.  The first to have one stops the others. */
static void *run_jobs(void *argument)
{
	__autofree u8 *buf = NULL;
	struct level *level = argument;
	size_t size = max(level->below->block_size, PIECE_SIZE + 0U);
	struct error *error;

	buf = allocate(size);
	error = buf ? NULL : no_memory(size);
	while (!error && !level->failed) {
		u64 first = atomic_fetch_add(&level->next, JOB_DIGESTS);

		if (first >= min_t(u64, level->end, level->first_wrong))
			break;
		error = run_job(level, first, buf);
	}
	if (error && atomic_exchange(&level->failed, true)) {
		free_error(error);
		return NULL;
	}
	return error;
}

static struct error *run_level(struct level *level)
{
	unsigned int others = min_t(u64, min(count_cpus(), MAX_THREADS + 0U) - 1,
				    (level->end - level->first - 1) / JOB_DIGESTS);
	pthread_t threads[MAX_THREADS];
	unsigned int started = 0;
	void *error, *theirs;

	/* Fewer threads are only slower. */
	while (started < others && !pthread_create(&threads[started], NULL, run_jobs, level))
		started++;
	error = run_jobs(level);
	while (started) {
		pthread_join(threads[--started], &theirs);
		error = error ?: theirs;
	}
	return error;
}

struct error *merkle_hash(const struct salt *salt, const struct area *below, u64 first,
			  unsigned int count, u8 digests[][DIGEST_SIZE],
			  const struct observer *observer)
{
	struct level level = { salt, below, NULL, observer, digests, first, first + count, first,
			       UINT64_MAX };

	return run_level(&level);
}

struct error *merkle_check(const struct salt *salt, const struct area *below,
			   const struct area *above, const struct observer *observer, u64 *wrong)
{
	struct level level = { salt, below, above, observer, NULL, 0, above->size / DIGEST_SIZE, 0,
			       UINT64_MAX };
	struct error *error = run_level(&level);

	*wrong = level.first_wrong;
	return error;
}

struct error *merkle_root(const struct salt *salt, const struct area *top, u8 root[DIGEST_SIZE])
{
	__autofree u8 *buf = allocate(top->block_size);

	return buf ? hash_area(salt, top, 0, 1, buf, (void *)root) : no_memory(top->block_size);
}
