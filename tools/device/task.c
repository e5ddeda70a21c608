// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Requests to the device mapper, and the wait for udev that follows some of them */

#include <signal.h>
#include <unistd.h>

#include "device/mapper.h"
#include "device/task.h"

/* The kernel gives its first IPC namespace this inode number. */
#define FIRST_IPC_NAMESPACE	0xefffffff
#define UDEV_PATIENCE_MS	20000
/* The errno of a task that did not reach the kernel */
#define UNSENT			EINVAL

static void (*trace)(void *arg, const char *line);
static void *trace_arg;

void mapper_trace(void (*listener)(void *arg, const char *line), void *arg)
{
	trace = listener;
	trace_arg = arg;
}

void log_line(int level, const char *file, int line, int number, const char *format, ...)
{
	char text[MAPPER_TEXT_SIZE];
	int saved = errno;
	va_list args;

	if (!trace)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	trace(trace_arg, text);
	errno = saved;
}

void destroy_task(struct dm_task **task)
{
	if (*task)
		dm_task_destroy(*task);
}

struct error *new_task(struct dm_task **task, int type, const char *name)
{
	/* The library would print each failure, and each retry. */
	dm_log_with_errno_init(log_line);
	*task = dm_task_create(type);
	if (!*task)
		return fail(geteuid() ? EXIT_INVALID : EXIT_DEVICE,
			    "can't reach the device mapper: %s",
			    geteuid() ? "this needs root" : "run modprobe dm_mod");
	if (name && !dm_task_set_name(*task, name))
		return fail(EXIT_INVALID, "'%s' can't be a device's name", name);
	return NULL;
}

/* udev answers through a semaphore, which it can't find in another IPC namespace. */
static bool udev_can_answer(void)
{
	struct stat st;

	return stat("/proc/self/ns/ipc", &st) || st.st_ino == FIRST_IPC_NAMESPACE;
}

/* Signals are held while a device is half made, so a wait has to look for them. */
static bool is_asked_to_stop(void)
{
	sigset_t pending;

	return !sigpending(&pending) &&
	       (sigismember(&pending, SIGTERM) || sigismember(&pending, SIGINT) ||
		sigismember(&pending, SIGHUP));
}

/* If udev does not answer, the library makes or removes the node itself. */
static void wait_for_udev(u32 cookie)
{
	int ready, pause = 1;

	/* With no udev there is no cookie, and the library would never call the wait finished. */
	for (int waited = 0; cookie && waited < UDEV_PATIENCE_MS && !is_asked_to_stop();
	     waited += pause) {
		if (!dm_udev_wait_immediate(cookie, &ready) || ready)
			return;
		pause = min(1 + waited / 8, 50);
		usleep(1000 * pause);
	}
	dm_udev_complete(cookie);
	dm_udev_wait(cookie);
}

int run_task(struct dm_task *task, enum node_change change)
{
	int flags = change == NODE_GOES_LATER ? DM_UDEV_DISABLE_LIBRARY_FALLBACK : 0;
	u32 cookie = 0;
	int number = 0;

	if (change && !udev_can_answer())
		dm_udev_set_sync_support(0);
	if ((change && !dm_task_set_cookie(task, &cookie, flags)) || !dm_task_run(task))
		number = dm_task_get_errno(task) ?: UNSENT;
	if (change)
		wait_for_udev(cookie);
	return number;
}

/* udev makes a link.  The library, where no udev serves this /dev, makes a node. */
static bool udev_made_node(const char *name)
{
	__autofree char *path = xasprintf(MAPPER_FOLDER "%s", name);
	struct stat st;

	return !lstat(path, &st) && S_ISLNK(st.st_mode);
}

int run_removal(const char *name, bool deferred)
{
	__autodestroy struct dm_task *task = NULL;

	if (!succeeds(new_task(&task, DM_DEVICE_REMOVE, name)))
		return UNSENT;
	if (deferred)
		dm_task_deferred_remove(task);
	else
		dm_task_retry_remove(task);	/* udev may have it open for a moment. */
	/* Nobody would remove the library's node later, so that one goes at once. */
	return run_task(task, deferred && udev_made_node(name) ? NODE_GOES_LATER : NODE_CHANGES);
}

int run_cancellation(const char *name)
{
	__autodestroy struct dm_task *task = NULL;

	if (!succeeds(new_task(&task, DM_DEVICE_TARGET_MSG, name)) ||
	    !dm_task_set_message(task, "@cancel_deferred_remove"))
		return UNSENT;
	return run_task(task, NODE_STAYS);
}
