// SPDX-License-Identifier: GPL-2.0-only
/* Read-only devices of the device mapper, with one target of any type */

#include <libdevmapper.h>
#include <linux/keyctl.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/signals.h"
#include "device/mapper.h"

/* The most that a key of the type "user" holds */
#define MAX_SIGNATURE_SIZE	32767

static void destroy_task(struct dm_task **task)
{
	if (*task)
		dm_task_destroy(*task);
}

#define __autodestroy	__cleanup(destroy_task)

static void (*trace)(const char *line);

void mapper_trace(void (*listener)(const char *line))
{
	trace = listener;
}

__printf(5, 6)
static void log_line(int level, const char *file, int line, int number, const char *format, ...)
{
	char text[MAPPER_TEXT_SIZE];
	int saved = errno;
	va_list args;

	if (!trace)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	trace(text);
	errno = saved;
}

static struct error *new_task(struct dm_task **task, int type, const char *name)
{
	/* The library would print each failure, and each retry. */
	dm_log_with_errno_init(log_line);
	*task = dm_task_create(type);
	if (!*task)
		return fail(geteuid() ? EXIT_INVALID : EXIT_DEVICE,
			    "can't reach the device mapper: %s",
			    geteuid() ? "this needs root" : "run modprobe dm_mod");
	if (!dm_task_set_name(*task, name))
		return fail(EXIT_INVALID, "'%s' can't be a device's name", name);
	return NULL;
}

/* What a task does to the device's node */
enum node_change { NODE_STAYS, NODE_CHANGES, NODE_GOES_LATER };

/* Run a task, and wait for udev if the node comes or goes.  Return an errno. */
static int run_task(struct dm_task *task, enum node_change change)
{
	/* The library would unlink it at once, which is right only if no udev will do it later. */
	int flags = change == NODE_GOES_LATER && dm_udev_get_sync_support() ?
		    DM_UDEV_DISABLE_LIBRARY_FALLBACK : 0;
	u32 cookie = 0;
	int number = 0;

	if ((change && !dm_task_set_cookie(task, &cookie, flags)) || !dm_task_run(task))
		number = dm_task_get_errno(task) ?: EINVAL;
	if (change)
		dm_udev_wait(cookie);
	return number;
}

/* @task keeps the answer. */
static struct error *ask_status(struct dm_task **task, const char *name, struct dm_info *info)
{
	/* Unlike DM_DEVICE_TABLE, this succeeds where there is no such device. */
	struct error *error = new_task(task, DM_DEVICE_STATUS, name);

	if (error)
		return error;
	if (!dm_task_no_flush(*task) || !dm_task_run(*task) || !dm_task_get_info(*task, info))
		return fail(EXIT_DEVICE, "can't ask the device mapper about %s", name);
	return NULL;
}

struct error *mapper_require_unused(const char *name)
{
	__autodestroy struct dm_task *task = NULL;
	struct dm_info info = {};
	struct error *error = ask_status(&task, name, &info);

	if (!error && info.exists)
		return fail(EXIT_BUSY, "the device %s already exists", name);
	return error;
}

struct error *mapper_create(const struct mapped_device *device)
{
	__autorelease sigset_t held = hold_signals();
	__autodestroy struct dm_task *create = NULL, *load = NULL, *resume = NULL, *undo = NULL;
	const char *name = device->name;
	struct error *error;
	int number;

	/* One task could do all three steps, but it would not say why the table was refused. */
	error = new_task(&create, DM_DEVICE_CREATE, name) ?:
		new_task(&load, DM_DEVICE_RELOAD, name) ?:
		new_task(&resume, DM_DEVICE_RESUME, name) ?:
		new_task(&undo, DM_DEVICE_REMOVE, name);
	if (error)
		return error;
	if (!dm_task_set_uuid(create, device->uuid) || !dm_task_set_ro(load) ||
	    !dm_task_add_target(load, 0, device->size / 512, device->type, device->table))
		return fail(EXIT_INVALID, "can't describe the device %s", name);

	log_line(0, NULL, 0, 0, "table: 0 %" PRIu64 " %s %s", device->size / 512, device->type,
		 device->table);
	number = run_task(create, NODE_STAYS);
	if (number)
		return fail(number == EBUSY ? EXIT_BUSY : EXIT_INVALID, "can't create %s: %s", name,
			    strerror(number));
	number = run_task(load, NODE_STAYS) ?: run_task(resume, NODE_CHANGES);
	if (!number)
		return NULL;
	run_task(undo, NODE_CHANGES);
	return fail(number == EBUSY ? EXIT_BUSY : EXIT_INVALID, "the kernel refused %s (%s): %s",
		    name, strerror(number), device->explain(device, number));
}

const char *mapper_node(char node[MAPPER_NODE_SIZE], dev_t number)
{
	snprintf(node, MAPPER_NODE_SIZE, "/dev/dm-%u", minor(number));
	return node;
}

static struct error *hold(const char *name, struct file *holder)
{
	__autodestroy struct dm_task *task = NULL;
	struct dm_info info = {};
	char node[MAPPER_NODE_SIZE];
	struct error *error = ask_status(&task, name, &info);

	error = error ?: open_file(holder, mapper_node(node, makedev(info.major, info.minor)),
				   O_RDONLY, EXIT_DEVICE);
	holder->name = name;
	return error;
}

struct error *mapper_create_held(const struct mapped_device *device, struct file *holder)
{
	__autorelease sigset_t held = hold_signals();
	struct error *error = mapper_create(device);

	if (error)
		return error;
	/* In this order, as a deferred removal takes a device that nobody holds at once. */
	error = hold(device->name, holder) ?: mapper_remove(device->name, device->type, true);
	if (error) {
		close_file(holder);
		free_error(mapper_remove(device->name, device->type, false));
	}
	return error;
}

static const char *short_name(const char *name)
{
	return strncmp(name, "/dev/mapper/", 12) ? name : name + 12;
}

/* Get the size and the text of the one target in @task's answer. */
static struct error *read_target(struct dm_task *task, const char *name, const char *wanted,
				 u64 *size, char text[MAPPER_TEXT_SIZE])
{
	char *type = NULL, *arguments = NULL;
	u64 start, length = 0;

	dm_get_next_target(task, NULL, &start, &length, &type, &arguments);
	if (!type || strcmp(type, wanted))
		return fail(EXIT_DEVICE, "%s is not a %s device", name, wanted);
	*size = 512 * length;
	snprintf(text, MAPPER_TEXT_SIZE, "%s", arguments ?: "");
	return NULL;
}

struct error *mapper_describe(const char *name, const char *type, struct mapped_state *state)
{
	__autodestroy struct dm_task *status = NULL, *table = NULL;
	struct dm_info info = {};
	struct error *error;

	name = short_name(name);
	error = ask_status(&status, name, &info) ?: new_task(&table, DM_DEVICE_TABLE, name);
	state->absent = !error && !info.exists;
	state->in_use = info.open_count > 0;
	if (error)
		return error;
	if (!info.exists)
		return fail(EXIT_DEVICE, "the device %s is not active", name);
	/* The type comes first: another target's table may hold a key. */
	error = read_target(status, name, type, &state->size, state->status);
	if (!error && run_task(table, NODE_STAYS))
		return fail(EXIT_DEVICE, "can't ask the device mapper about %s", name);
	return error ?: read_target(table, name, type, &state->size, state->table);
}

struct error *mapper_remove(const char *name, const char *type, bool deferred)
{
	__autodestroy struct dm_task *task = NULL;
	struct mapped_state state;
	struct error *error;
	int number;

	name = short_name(name);
	error = mapper_describe(name, type, &state) ?: new_task(&task, DM_DEVICE_REMOVE, name);
	if (error)
		return error;
	if (deferred)
		dm_task_deferred_remove(task);
	else
		dm_task_retry_remove(task);	/* udev may have it open for a moment. */
	number = run_task(task, deferred ? NODE_GOES_LATER : NODE_CHANGES);
	if (number == EBUSY)
		return fail(EXIT_BUSY, "the device %s is still in use", name);
	return number ? fail(EXIT_INVALID, "can't close %s: %s", name, strerror(number)) : NULL;
}

struct error *mapper_cancel_removal(const char *name, const char *type)
{
	__autodestroy struct dm_task *task = NULL;
	struct mapped_state state;
	struct error *error;
	int number;

	name = short_name(name);
	error = mapper_describe(name, type, &state) ?: new_task(&task, DM_DEVICE_TARGET_MSG, name);
	if (error)
		return error;
	number = dm_task_set_message(task, "@cancel_deferred_remove") ?
		 run_task(task, NODE_STAYS) : ENOMEM;
	if (number)
		return fail(EXIT_INVALID, "can't keep %s open: %s", name, strerror(number));
	/* With no udev, the node went when the removal was asked for. */
	if (!dm_udev_get_sync_support() && !dm_mknodes(name))
		return fail(EXIT_DEVICE, "%s stays open, but its node can't be made", name);
	dm_task_update_nodes();
	return NULL;
}

struct error *mapper_add_signature(const char *file)
{
	char signature[MAX_SIGNATURE_SIZE + 1];
	size_t len;
	struct error *error = read_small_file(file, signature, MAX_SIGNATURE_SIZE, &len);

	if (error)
		return error;
	if (!len)
		return fail(EXIT_INVALID, "the signature %s is empty", file);
	if (syscall(SYS_add_key, "user", MAPPER_SIGNATURE_KEY, signature, len,
		    KEY_SPEC_THREAD_KEYRING) < 0)
		return fail_errno(EXIT_INVALID, "can't hand the signature to the kernel");
	return NULL;
}
