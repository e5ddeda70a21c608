// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Hashing the files below a folder on several CPUs
 *
 * Threads take files in turn, and put the results in a ring.  Whichever finds the
 * oldest result ready passes it on.
 */

#include <pthread.h>

#include "sum/hasher.h"
#include "sum/walk.h"

/* The lock is mostly held for less time than a sleep would take.  musl's all spin first. */
#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
#define SPINNING_MUTEX	PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
#else
#define SPINNING_MUTEX	PTHREAD_MUTEX_INITIALIZER
#endif

/* How many files the other threads can get ahead of a slow one */
#define RING_SIZE	1024
/* A large file gets threads of its own as well. */
#define MAX_WORKERS	16U

struct result {
	char *path;
	struct error *error;
	bool ready;
};

struct folder_job {
	file_sink_t *sink;
	void *arg;
	size_t digest_size;

	/* It guards what follows, but for the results and digests that a thread has taken. */
	pthread_mutex_t lock;
	pthread_cond_t room;
	struct walk walk;
	u64 taken, passed;
	bool passing;
	struct result ring[RING_SIZE];
	u8 digests[];
};

struct worker {
	struct folder_job *job;
	struct hasher *hasher;
	pthread_t thread;
};

static u8 *digest_of(struct folder_job *job, const struct result *result)
{
	return job->digests + (result - job->ring) * job->digest_size;
}

/* With the lock, which this drops around the sink */
static void pass_on(struct folder_job *job)
{
	while (!job->passing && job->ring[job->passed % RING_SIZE].ready) {
		struct result *result = &job->ring[job->passed % RING_SIZE];

		job->passing = true;
		pthread_mutex_unlock(&job->lock);
		job->sink(job->arg, result->path, digest_of(job, result), result->error);
		free(result->path);
		pthread_mutex_lock(&job->lock);
		job->passing = false;
		result->ready = false;
		job->passed++;
		pthread_cond_broadcast(&job->room);
	}
}

static void *work(void *arg)
{
	struct worker *worker = arg;
	struct hasher *hasher = worker->hasher;
	struct folder_job *job = worker->job;

	pthread_mutex_lock(&job->lock);
	for (;;) {
		struct result *result;

		while (job->taken == job->passed + RING_SIZE)
			pthread_cond_wait(&job->room, &job->lock);
		result = &job->ring[job->taken % RING_SIZE];
		result->path = next_path(&job->walk, &result->error);
		if (!result->path)
			break;
		job->taken++;
		pthread_mutex_unlock(&job->lock);

		/* Since it was listed, it may have become a link or a pipe. */
		if (!result->error)
			result->error = hash_file(hasher, result->path, O_NOFOLLOW | O_NONBLOCK);
		if (!result->error)
			hasher->output(hasher, 0, digest_of(job, result), job->digest_size);

		pthread_mutex_lock(&job->lock);
		result->ready = true;
		pass_on(job);
	}
	pthread_mutex_unlock(&job->lock);
	return NULL;
}

static bool start_worker(struct worker *worker, const struct worker *model)
{
	struct error *error = model->hasher->copy(model->hasher, &worker->hasher);

	if (error) {
		free_error(error);
		return false;
	}
	worker->job = model->job;
	worker->hasher->no_mmap = model->hasher->no_mmap;
	if (!pthread_create(&worker->thread, NULL, work, worker))
		return true;
	free_hasher(worker->hasher);
	return false;
}

struct error *hash_folder(struct hasher *hasher, const char *folder, unsigned int threads,
			  file_sink_t *sink, void *arg)
{
	__autofree struct folder_job *job = calloc(1, sizeof(*job) + RING_SIZE * hasher->size);
	unsigned int count = min(threads ?: count_cpus(), MAX_WORKERS), started = 1;
	struct worker workers[MAX_WORKERS] = { { job, hasher } };
	struct error *error = job ? start_walk(&job->walk, folder) : error_of(ENOMEM);

	if (error)
		return error;
	job->sink = sink;
	job->arg = arg;
	job->digest_size = hasher->size;
	job->lock = (pthread_mutex_t)SPINNING_MUTEX;
	pthread_cond_init(&job->room, NULL);

	/* Fewer threads are only slower. */
	while (started < count && start_worker(&workers[started], workers))
		started++;
	work(workers);
	while (--started) {
		pthread_join(workers[started].thread, NULL);
		free_hasher(workers[started].hasher);
	}
	end_walk(&job->walk);
	return NULL;
}
