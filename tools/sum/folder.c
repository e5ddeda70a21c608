// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Hashing the files below a folder on several CPUs
 *
 * In a round, each thread hashes whole files, whose results wait in a ring for their turn.  A
 * large file ends the round.  Once the round's threads have gone, it gets as many to itself.
 */

#include <stdatomic.h>

#include "base/pool.h"
#include "sum/hasher.h"
#include "sum/walk.h"

/* How many files the other threads can get ahead of a slow one */
#define RING_SIZE	POOL_MAX_WINDOW
#define MAX_WORKERS	16U
/* A file is large if it has more for each worker, so that a new round costs little beside it. */
#define LARGE_SHARE	(8 << 20)

struct result {
	char *path;
	struct error *error;
	bool is_large;
};

struct folder_job {
	file_sink_t *sink;
	void *arg;
	struct walk walk;
	struct hasher *hashers[MAX_WORKERS];
	struct result ring[RING_SIZE];
	/* In this round */
	u64 taken, passed;
	atomic_bool has_large;
	size_t digest_size;
	u8 digests[];
};

static u8 *digest_of(struct folder_job *job, u64 index)
{
	return job->digests + index % RING_SIZE * job->digest_size;
}

static bool take_file(void *arg, u64 index)
{
	struct folder_job *job = arg;
	struct result *result = &job->ring[index % RING_SIZE];

	if (job->has_large)
		return false;
	result->path = next_path(&job->walk, &result->error);
	job->taken += !!result->path;
	return result->path;
}

static struct error *hash_taken(void *arg, unsigned int thread, u64 index)
{
	struct folder_job *job = arg;
	struct result *result = &job->ring[index % RING_SIZE];
	struct hasher *hasher = job->hashers[thread];

	/* Since it was listed, it may have become a link or a pipe. */
	if (!result->error)
		result->error = hash_file(hasher, result->path, O_NOFOLLOW | O_NONBLOCK);
	if (!result->error)
		hasher->output(hasher, 0, digest_of(job, index), job->digest_size);
	result->is_large = hasher->size_limit && result->error && result->error->number == EFBIG;
	if (result->is_large) {
		free_error(result->error);
		result->error = NULL;
		job->has_large = true;
	}
	return NULL;
}

/* A large file, and those after it, wait for the round's end. */
static struct error *pass_on(void *arg, u64 index)
{
	struct folder_job *job = arg;
	struct result *result = &job->ring[index % RING_SIZE];

	if (result->is_large || index != job->passed)
		return NULL;
	job->passed++;
	job->sink(job->arg, result->path, digest_of(job, index), result->error);
	free(result->path);
	return NULL;
}

/* Return whether there may be more files.  A file's error goes to the sink, so no job fails. */
static bool run_round(struct folder_job *job, unsigned int workers)
{
	struct pool pool = { job, UINT64_MAX, workers, RING_SIZE, take_file, hash_taken, pass_on };
	struct hasher *first = job->hashers[0];
	unsigned int threads = first->threads;

	job->taken = 0;
	job->passed = 0;
	job->has_large = false;
	for (unsigned int i = 0; threads > 1 && i < workers; i++) {
		job->hashers[i]->threads = 1;
		job->hashers[i]->size_limit = workers * LARGE_SHARE;
	}
	run_pool(&pool);

	first->threads = threads;
	first->size_limit = 0;
	while (job->passed < job->taken) {
		if (job->ring[job->passed % RING_SIZE].is_large)
			hash_taken(job, 0, job->passed);
		pass_on(job, job->passed);
	}
	return job->has_large;
}

struct error *hash_folder(struct hasher *hasher, const char *folder, unsigned int threads,
			  file_sink_t *sink, void *arg)
{
	__autofree struct folder_job *job = xzalloc(sizeof(*job) + RING_SIZE * hasher->size);
	unsigned int most = threads ? min(threads, MAX_WORKERS) : pool_threads(MAX_WORKERS);
	unsigned int workers = 1;

	start_walk(&job->walk, folder);
	job->sink = sink;
	job->arg = arg;
	job->digest_size = hasher->size;
	job->hashers[0] = hasher;

	/* Fewer threads are only slower. */
	while (workers < most && succeeds(hasher->copy(hasher, &job->hashers[workers])))
		job->hashers[workers++]->no_mmap = hasher->no_mmap;
	while (run_round(job, workers))
		;
	while (--workers)
		free_hasher(job->hashers[workers]);
	end_walk(&job->walk);
	return NULL;
}
