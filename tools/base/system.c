// SPDX-License-Identifier: GPL-2.0-only
/* Memory and CPUs */

#include <sched.h>

#include "base/base.h"

void *allocate(size_t size)
{
	void *p;

	return posix_memalign(&p, 4096, size) ? NULL : p;
}

unsigned int count_cpus(void)
{
	cpu_set_t cpus;

	/* It fails only where there are more CPUs than the set holds. */
	return sched_getaffinity(0, sizeof(cpus), &cpus) ? CPU_SETSIZE : CPU_COUNT(&cpus);
}
