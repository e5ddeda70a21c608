// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Memory and CPUs */

#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>

#include "base/base.h"

void *allocate(size_t size)
{
	void *p;

	return posix_memalign(&p, 4096, size) ? NULL : p;
}

char *format_text(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return text;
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

unsigned int count_cpus(void)
{
	cpu_set_t cpus;

	/* It fails only where there are more CPUs than the set holds. */
	return sched_getaffinity(0, sizeof(cpus), &cpus) ? CPU_SETSIZE : CPU_COUNT(&cpus);
}
