// SPDX-License-Identifier: GPL-2.0-only
/* One level of a Merkle tree.  Threads take its digests a job at a time. */

#include <pthread.h>
#include <stdatomic.h>

#include "merkle.h"
#include "progress.h"

/* A job's digests fill whole pages, and its input is read in pieces that stay in the cache. */
#define JOB_DIGESTS	512
#define PIECE_SIZE	(128 * 1024)
/* Each has a piece or a block, so together they stay far below 64 MiB. */
#define MAX_THREADS	64

struct level {
	const struct salt *salt;
	const struct area *below, *above;
	bool writing;
	atomic_uint_least64_t next, first_wrong;
};

static void hash_area(const struct salt *salt, const struct area *area, u64 first,
		      unsigned int count, u8 *buf, u8 (*digests)[DIGEST_SIZE])
{
	u64 at = first * area->block_size;
	size_t size = count * area->block_size, present = min_t(u64, size, area->size - at);

	read_at(area->file, buf, present, area->offset + at);
	memset(buf + present, 0, size - present);
	hash_blocks(salt, buf, area->block_size, count, digests);
}

static void note_wrong(struct level *level, u64 block)
{
	u64 known = level->first_wrong;

	while (block < known && !atomic_compare_exchange_weak(&level->first_wrong, &known, block))
		;
}

static void run_job(struct level *level, u64 first, u8 *buf)
{
	const struct area *below = level->below, *above = level->above;
	unsigned int total = min_t(u64, JOB_DIGESTS, above->size / DIGEST_SIZE - first);
	unsigned int blocks = min_t(u64, total, max(area_blocks(below), first) - first);
	unsigned int step = DIV_ROUND_UP(PIECE_SIZE, below->block_size), i;
	u8 digests[JOB_DIGESTS][DIGEST_SIZE] = {}, stored[JOB_DIGESTS][DIGEST_SIZE];
	u64 offset = above->offset + first * DIGEST_SIZE;

	for (i = 0; i < blocks; i += step)
		hash_area(level->salt, below, first + i, min(step, blocks - i), buf, &digests[i]);
	progress_add((u64)blocks * below->block_size);

	if (level->writing) {
		write_at(above->file, digests, total * DIGEST_SIZE, offset);
		return;
	}
	read_at(above->file, stored, total * DIGEST_SIZE, offset);
	for (i = 0; i < total; i++) {
		if (memcmp(digests[i], stored[i], DIGEST_SIZE))
			note_wrong(level, first + i);
	}
}

static void *run_jobs(void *argument)
{
	struct level *level = argument;
	u8 *buf = allocate(max_t(size_t, PIECE_SIZE, level->below->block_size));
	u64 first;

	while ((first = atomic_fetch_add(&level->next, JOB_DIGESTS)) <
	       min_t(u64, level->above->size / DIGEST_SIZE, level->first_wrong))
		run_job(level, first, buf);
	free(buf);
	return NULL;
}

static u64 run_level(const struct salt *salt, const struct area *below, const struct area *above,
		     bool writing)
{
	struct level level = { salt, below, above, writing, 0, U64_MAX };
	unsigned int others = min_t(u64, min(count_cpus(), MAX_THREADS + 0U) - 1,
				    area_blocks(below) / JOB_DIGESTS);
	pthread_t threads[MAX_THREADS];
	unsigned int started = 0;

	/* Fewer threads are only slower. */
	while (started < others && !pthread_create(&threads[started], NULL, run_jobs, &level))
		started++;
	run_jobs(&level);
	while (started)
		pthread_join(threads[--started], NULL);
	return level.first_wrong;
}

void merkle_write(const struct salt *salt, const struct area *below, const struct area *above)
{
	run_level(salt, below, above, true);
}

u64 merkle_check(const struct salt *salt, const struct area *below, const struct area *above)
{
	return run_level(salt, below, above, false);
}

void merkle_root(const struct salt *salt, const struct area *top, u8 root[DIGEST_SIZE])
{
	u8 *buf = allocate(top->block_size);

	hash_area(salt, top, 0, 1, buf, (void *)root);
	free(buf);
}
