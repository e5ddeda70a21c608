// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Hashing the files below a folder on several CPUs.  The results wait in a ring for their turn. */

#include "base/pool.h"
#include "sum/hasher.h"
#include "sum/walk.h"

/* How many files the other threads can get ahead of a slow one */
#define RING_SIZE	POOL_MAX_WINDOW
/* A large file gets threads of its own as well. */
#define MAX_WORKERS	16U

struct result {
	char *path;
	struct error *error;
};

struct folder_job {
	file_sink_t *sink;
	void *arg;
	struct walk walk;
	struct hasher *hashers[MAX_WORKERS];
	struct result ring[RING_SIZE];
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

	result->path = next_path(&job->walk, &result->error);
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
	return NULL;
}

static struct error *pass_on(void *arg, u64 index)
{
	struct folder_job *job = arg;
	struct result *result = &job->ring[index % RING_SIZE];

	job->sink(job->arg, result->path, digest_of(job, index), result->error);
	free(result->path);
	return NULL;
}

struct error *hash_folder(struct hasher *hasher, const char *folder, unsigned int threads,
			  file_sink_t *sink, void *arg)
{
	__autofree struct folder_job *job = xzalloc(sizeof(*job) + RING_SIZE * hasher->size);
	struct pool pool = { job, UINT64_MAX, 1, RING_SIZE, take_file, hash_taken, pass_on };
	unsigned int most = threads ? min(threads, MAX_WORKERS) : pool_threads(MAX_WORKERS);
	struct error *error;

	try(start_walk(&job->walk, folder));
	job->sink = sink;
	job->arg = arg;
	job->digest_size = hasher->size;
	job->hashers[0] = hasher;

	/* Fewer threads are only slower. */
	while (pool.threads < most && succeeds(hasher->copy(hasher, &job->hashers[pool.threads])))
		job->hashers[pool.threads++]->no_mmap = hasher->no_mmap;
	error = run_pool(&pool);
	while (--pool.threads)
		free_hasher(job->hashers[pool.threads]);
	end_walk(&job->walk);
	return error;
}
