// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A progress bar on standard error, if that is a terminal */

#include <pthread.h>
#include <unistd.h>

#include "cmd/cli.h"

static const char full[] = "########################################";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
	const char *label;
	u64 done, total;
	int percent;
} bar;

static void progress_add(u64 bytes)
{
	const int width = sizeof(full) - 1;
	int percent;

	if (!bar.label)
		return;
	pthread_mutex_lock(&lock);
	bar.done += bytes;
	percent = bar.done < bar.total ? 100.0 * bar.done / bar.total : 100;
	/* The cursor goes back to the start, so that the next bar replaces this one. */
	if (percent != bar.percent)
		fprintf(stderr, "%s [%-*.*s] %3d%%\r", bar.label, width, percent * width / 100,
			full, percent);
	fflush(stderr);
	bar.percent = percent;
	pthread_mutex_unlock(&lock);
}

static void progress_start(const char *label, u64 total)
{
	bar.label = isatty(STDERR_FILENO) ? label : NULL;
	bar.done = 0;
	bar.total = total;
	bar.percent = -1;
	progress_add(0);
}

static void progress_stop(void)
{
	if (bar.label)
		fputs("\033[K", stderr);
	fflush(stderr);
	bar.label = NULL;
}

static void progress_notice(struct error *error)
{
	pthread_mutex_lock(&lock);
	if (bar.label)
		fputs("\033[K", stderr);
	bar.percent = -1;
	report(error);
	pthread_mutex_unlock(&lock);
}

const struct observer terminal = {
	.start = progress_start,
	.advance = progress_add,
	.stop = progress_stop,
	.notice = progress_notice,
	.result_fd = STDOUT_FILENO,
	.message_fd = STDERR_FILENO,
};
