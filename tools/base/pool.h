/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The one way in which the tool runs jobs on several threads */
#ifndef BLAKE3CTL_POOL_H
#define BLAKE3CTL_POOL_H

#include "base/base.h"

#define POOL_MAX_THREADS	64U
#define POOL_MAX_WINDOW		1024U

/**
 * struct pool - jobs, which are numbered from 0, and how to run them
 * @arg: the first argument of each function
 * @jobs: the most jobs that there are
 * @threads: the most threads to use, with the caller's.  pool_threads() gives a good number.
 * @window: if not 0, a job starts only once the job this far before it has finished.  So a ring
 *	of this size can hold their results.
 * @take: if not NULL, is asked whether there is such a job.  Calls come in order, one at a time.
 * @work: does a job, beside other threads.  @thread counts from 0.
 * @finish: if not NULL, gets each job that is done.  Calls come in order, one at a time.
 */
struct pool {
	void *arg;
	u64 jobs;
	unsigned int threads, window;
	bool (*take)(void *arg, u64 job);
	struct error *(*work)(void *arg, unsigned int thread, u64 job);
	struct error *(*finish)(void *arg, u64 job);
};

/* An error stops the pool.  Of several, that of the earliest job is returned, as by one thread. */
struct error *run_pool(const struct pool *pool);
/* One for each CPU that this process may use, up to @most */
unsigned int pool_threads(unsigned int most);
/* Call this first, so that many threads fit under a limit on address space. */
void make_threads_small(void);

#endif /* BLAKE3CTL_POOL_H */
