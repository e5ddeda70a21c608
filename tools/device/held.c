// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Mapped devices that go with their last user */

#include <unistd.h>

#include "base/signals.h"
#include "device/block.h"
#include "device/held.h"
#include "device/task.h"

#define CREATE_TRIES	3

struct error *mapper_list(const char *prefix, struct mapped_identity **list, size_t *count)
{
	__autodestroy struct dm_task *task = NULL;
	struct dm_names *entry;

	*list = NULL;
	*count = 0;
	try(new_task(&task, DM_DEVICE_LIST, NULL));
	entry = run_task(task, NODE_STAYS) ? NULL : dm_task_get_names(task);
	if (!entry)
		return fail(EXIT_DEVICE, "can't list the devices of the device mapper");
	for (; entry && entry->dev; entry = entry->next ? (void *)entry + entry->next : NULL) {
		struct mapped_identity found;

		if (!strncmp(entry->name, prefix, strlen(prefix)) &&
		    mapper_identify(entry->dev, &found))
			*append(*list, *count) = found;
	}
	return NULL;
}

/* Get the present state of @device.  Return false if it has gone. */
static bool look_again(const struct mapped_identity *device, struct mapped_identity *now)
{
	return mapper_identify(device->number, now) && !strcmp(now->uuid, device->uuid);
}

struct error *mapper_hold(const struct mapped_identity *device, struct file *holder)
{
	char node[MAPPER_NODE_SIZE];
	struct error *error = open_node(holder, mapper_node(node, device->number), device->number);
	struct mapped_identity now;

	holder->name = device->name;
	if (look_again(device, &now))
		return error;
	free_error(error);
	close_file(holder);
	errno = ENXIO;
	return fail_errno(EXIT_DEVICE, "%s was removed", device->name);
}

/* In this order, as a deferred removal takes a device that nobody holds at once. */
static struct error *hold_and_mark(const struct mapped_device *device, struct mapped_identity *made,
				   struct file *holder)
{
	if (!mapper_identify_name(device->name, made))
		return error_of(ENXIO);
	try(mapper_hold(made, holder));
	return mapper_remove(device->name, device->type, true);
}

static struct error *create_and_hold(const struct mapped_device *device,
				     struct mapped_identity *made, struct file *holder)
{
	struct error *error;

	try(mapper_create(device));
	error = hold_and_mark(device, made, holder);
	if (error) {
		close_file(holder);
		run_removal(device->name, false);
	}
	return error;
}

struct error *mapper_create_held(const struct mapped_device *device, struct mapped_identity *made,
				 struct file *holder)
{
	__autorelease sigset_t held = hold_signals();

	/* A process that does not share our locks may take it for a leftover before it is held. */
	for (int tries = 1; ; tries++) {
		struct error *error = create_and_hold(device, made, holder);

		if (!error || error->number != ENXIO || tries == CREATE_TRIES)
			return error;
		free_error(error);
	}
}

void mapper_discard(const struct mapped_identity *device)
{
	run_removal(device->name, true);
}

/* A mount or a table claims a device.  udev only opens it, and not for long. */
static bool is_claimed(const struct mapped_identity *device)
{
	__autoclose struct file claim = NO_FILE;
	char node[MAPPER_NODE_SIZE];

	claim.fd = open(mapper_node(node, device->number), O_RDONLY | O_EXCL | O_CLOEXEC);
	return claim.fd < 0;
}

bool mapper_release(const struct mapped_identity *device, struct file *holder)
{
	__autorelease sigset_t held = hold_signals();
	struct mapped_identity now;
	bool is_last = holder->fd >= 0 && look_again(device, &now) && now.is_marked &&
		       !is_claimed(device);

	/* With the mark on, the close would hand the removal to a worker of the kernel. */
	if (is_last)
		run_cancellation(device->name);
	close_file(holder);
	if (!is_last)
		return false;
	for (int i = 0; i < PROBE_PAUSES && look_again(device, &now) && now.is_open; i++)
		usleep(PROBE_PAUSE_US);
	mapper_discard(device);
	return !look_again(device, &now);
}
