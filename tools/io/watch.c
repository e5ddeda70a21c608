// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Noticing that a file is written while it is read */

#include <time.h>
#include <unistd.h>

#include "io/file.h"

/* The longest tick of the clock that stamps files */
#define TICK_US		10000

struct error *watch_file(const struct file *file, struct stat *before)
{
	struct timespec now;
	int64_t age;

	if (fstat(file->fd, before))
		return fail_errno(EXIT_INVALID, "%s", file->name);
	/* A write in the same tick as the last one would leave the times as they are. */
	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	age = (now.tv_sec - before->st_ctim.tv_sec) * INT64_C(1000000) +
	      (now.tv_nsec - before->st_ctim.tv_nsec) / 1000;
	if (age <= 0 && age > -TICK_US)
		usleep(TICK_US);
	return NULL;
}

struct error *require_unchanged(const struct file *file, const struct stat *before)
{
	struct stat now;

	if (fstat(file->fd, &now))
		return fail_errno(EXIT_INVALID, "%s", file->name);
	if (S_ISREG(now.st_mode) &&
	    (now.st_size != before->st_size ||
	     memcmp(&now.st_mtim, &before->st_mtim, sizeof(now.st_mtim)) ||
	     memcmp(&now.st_ctim, &before->st_ctim, sizeof(now.st_ctim))))
		return fail(EXIT_INVALID, "%s changed while it was read", file->name);
	return NULL;
}
