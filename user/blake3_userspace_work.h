/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's workqueues, as far as lib/parallel.c uses them: a thread for each item */
#ifndef _BLAKE3_USERSPACE_WORK_H
#define _BLAKE3_USERSPACE_WORK_H

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define container_of(p, type, member)	((type *)((char *)(p) - offsetof(type, member)))
#define kmalloc(size, gfp)		malloc(size)
#define kfree(p)			free(p)
#define might_sleep()			((void)0)
#define cond_resched()			((void)0)
#define num_online_cpus()		((unsigned int)sysconf(_SC_NPROCESSORS_ONLN))

#define atomic_t			_Atomic int
#define atomic_set(p, value)		(*(p) = (value))
#define atomic_fetch_inc(p)		((*(p))++)

struct work_struct {
	void (*func)(struct work_struct *work);
	pthread_t thread;
	bool started;
};

static inline void *work_thread(void *work)
{
	((struct work_struct *)work)->func(work);
	return NULL;
}

/* An item that gets no thread is like one that is cancelled before it runs. */
static inline void start_work(struct work_struct *work)
{
	work->started = !pthread_create(&work->thread, NULL, work_thread, work);
}

static inline void cancel_work_sync(struct work_struct *work)
{
	if (work->started)
		pthread_join(work->thread, NULL);
}

#define INIT_WORK(work, function)	((work)->func = (function))
#define queue_work_on(cpu, queue, work)	start_work(work)

/* The scheduler places threads. */
#define raw_smp_processor_id()		0
#define cpumask_first(mask)		0
#define cpumask_next(cpu, mask)		0
#define nr_cpu_ids			1

#endif /* _BLAKE3_USERSPACE_WORK_H */
