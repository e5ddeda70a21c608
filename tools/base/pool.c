// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Threads take jobs in turn.  Whichever thread finds the oldest job done finishes it. */

#include <malloc.h>
#include <pthread.h>
#include <sched.h>

#include "base/pool.h"

/* The lock is mostly held for less time than a sleep would take.  musl's all spin first. */
#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
#define SPINNING_MUTEX	PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
#else
#define SPINNING_MUTEX	PTHREAD_MUTEX_INITIALIZER
#endif

struct run {
	const struct pool *pool;

	/* It guards what follows. */
	pthread_mutex_t lock;
	pthread_cond_t room;
	unsigned int started;
	u64 taken, finished, end;
	bool is_finishing, is_done[POOL_MAX_WINDOW];
	struct error *error;
};

/* Let no job from @job on start or finish. */
static void note_error(struct run *run, u64 job, struct error *error)
{
	if (error && job < run->end) {
		free_error(run->error);
		run->error = error;
		run->end = job;
		pthread_cond_broadcast(&run->room);
	} else {
		free_error(error);
	}
}

static void finish_jobs(struct run *run)
{
	const struct pool *pool = run->pool;

	while (!run->is_finishing && run->finished < run->end &&
	       run->is_done[run->finished % POOL_MAX_WINDOW]) {
		u64 job = run->finished;
		struct error *error;

		run->is_finishing = true;
		pthread_mutex_unlock(&run->lock);
		error = pool->finish ? pool->finish(pool->arg, job) : NULL;
		pthread_mutex_lock(&run->lock);
		run->is_finishing = false;
		note_error(run, job, error);
		run->is_done[run->finished++ % POOL_MAX_WINDOW] = false;
		pthread_cond_broadcast(&run->room);
	}
}

static void *run_jobs(void *arg)
{
	struct run *run = arg;
	const struct pool *pool = run->pool;
	unsigned int thread;

	pthread_mutex_lock(&run->lock);
	thread = run->started++;
	while (run->taken < run->end) {
		u64 job = run->taken;
		struct error *error;

		if (job - run->finished == (pool->window ?: POOL_MAX_WINDOW)) {
			pthread_cond_wait(&run->room, &run->lock);
			continue;
		}
		if (pool->take && !pool->take(pool->arg, job)) {
			run->end = job;
			break;
		}
		run->taken++;
		pthread_mutex_unlock(&run->lock);
		error = pool->work(pool->arg, thread, job);
		pthread_mutex_lock(&run->lock);
		note_error(run, job, error);
		run->is_done[job % POOL_MAX_WINDOW] = true;
		finish_jobs(run);
	}
	pthread_mutex_unlock(&run->lock);
	return NULL;
}

struct error *run_pool(const struct pool *pool)
{
	struct run run = { pool, SPINNING_MUTEX, PTHREAD_COND_INITIALIZER, .end = pool->jobs };
	unsigned int count = min_t(u64, pool->threads, pool->jobs), others = 0;
	pthread_t threads[POOL_MAX_THREADS];

	/* Fewer threads are only slower. */
	while (others + 1 < count && !pthread_create(&threads[others], NULL, run_jobs, &run))
		others++;
	run_jobs(&run);
	while (others)
		pthread_join(threads[--others], NULL);
	return run.error;
}

unsigned int pool_threads(unsigned int most)
{
	cpu_set_t cpus;

	/* It fails only where there are more CPUs than the set holds. */
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return most;
	return min_t(unsigned int, CPU_COUNT(&cpus), most);
}

/* By default, each reserves 8 MiB for its stack and 64 MiB for a heap of its own. */
void make_threads_small(void)
{
	pthread_attr_t small;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 * 1024);
	pthread_setattr_default_np(&small);
	pthread_attr_destroy(&small);
#ifdef M_ARENA_MAX
	mallopt(M_ARENA_MAX, 1);
#endif
}
