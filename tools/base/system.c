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

unsigned int count_cpus(void)
{
	cpu_set_t cpus;

	/* It fails only where there are more CPUs than the set holds. */
	return sched_getaffinity(0, sizeof(cpus), &cpus) ? CPU_SETSIZE : CPU_COUNT(&cpus);
}
