/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Requests to the device mapper.  Shared by mapper.c and held.c. */
#ifndef BLAKE3CTL_TASK_H
#define BLAKE3CTL_TASK_H

#include <libdevmapper.h>

#include "base/base.h"

void destroy_task(struct dm_task **task);

/* On a task's pointer: destroy it at the end of its scope. */
#define __autodestroy	__cleanup(destroy_task)

/* @name is that of the device, or NULL. */
struct error *new_task(struct dm_task **task, int type, const char *name);

/* What a task does to the device's node in /dev/mapper */
enum node_change {
	NODE_STAYS,
	NODE_CHANGES,
	/* The node is udev's, and udev will remove it when the device goes. */
	NODE_GOES_LATER,
};

/* Run a task, and wait for udev if the node comes or goes.  Return an errno. */
int run_task(struct dm_task *task, enum node_change change);
/* Remove a device, or if it is @deferred and open, mark it for removal.  Return an errno. */
int run_removal(const char *name, bool deferred);
/* Take that mark off again.  Return an errno. */
int run_cancellation(const char *name);

/* Give a line to the listener of mapper_trace(). */
#define trace_line(...)	log_line(0, NULL, 0, 0, __VA_ARGS__)
__printf(5, 6)
void log_line(int level, const char *file, int line, int number, const char *format, ...);

#endif /* BLAKE3CTL_TASK_H */
