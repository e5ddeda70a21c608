// SPDX-License-Identifier: GPL-2.0-only
/* Read-only devices of the device mapper, with one target of any type */

#include <libdevmapper.h>
#include <linux/keyctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "device/mapper.h"

/* The most that a key of the type "user" holds */
#define MAX_SIGNATURE_SIZE	32767

static void destroy_task(struct dm_task **task)
{
	if (*task)
		dm_task_destroy(*task);
}

#define __autodestroy	__cleanup(destroy_task)

static struct error *new_task(struct dm_task **task, int type, const char *name)
{
	*task = dm_task_create(type);
	if (!*task)
		return fail(geteuid() ? EXIT_INVALID : EXIT_DEVICE,
			    "can't reach the device mapper: %s",
			    geteuid() ? "this needs root" : "run modprobe dm_mod");
	if (!dm_task_set_name(*task, name))
		return fail(EXIT_INVALID, "'%s' can't be a device's name", name);
	return NULL;
}

/* Run a task, and wait for udev if the device's node comes or goes.  Return an errno. */
static int run_task(struct dm_task *task, bool changes_node)
{
	u32 cookie = 0;
	int number = 0;

	if ((changes_node && !dm_task_set_cookie(task, &cookie, 0)) || !dm_task_run(task))
		number = dm_task_get_errno(task) ?: EINVAL;
	if (changes_node)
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

	number = run_task(create, false);
	if (number)
		return fail(number == EBUSY ? EXIT_BUSY : EXIT_INVALID, "can't create %s: %s", name,
			    strerror(number));
	number = run_task(load, false) ?: run_task(resume, true);
	if (!number)
		return NULL;
	run_task(undo, true);
	return fail(number == EBUSY ? EXIT_BUSY : EXIT_INVALID, "the kernel refused %s (%s): %s",
		    name, strerror(number), device->explain(device, number));
}

static struct error *require_type(const char *name, const char *wanted)
{
	__autodestroy struct dm_task *task = NULL;
	struct dm_info info = {};
	struct error *error = ask_status(&task, name, &info);
	char *type = NULL, *arguments;
	u64 start, length;

	if (error)
		return error;
	if (!info.exists)
		return fail(EXIT_DEVICE, "the device %s is not active", name);
	dm_get_next_target(task, NULL, &start, &length, &type, &arguments);
	if (!type || strcmp(type, wanted))
		return fail(EXIT_DEVICE, "%s is not a %s device", name, wanted);
	return NULL;
}

struct error *mapper_remove(const char *name, const char *type, bool deferred)
{
	__autodestroy struct dm_task *task = NULL;
	struct error *error;
	int number;

	if (!strncmp(name, "/dev/mapper/", 12))
		name += 12;
	error = require_type(name, type) ?: new_task(&task, DM_DEVICE_REMOVE, name);
	if (error)
		return error;
	if (deferred)
		dm_task_deferred_remove(task);
	else
		dm_task_retry_remove(task);	/* udev may have it open for a moment. */
	number = run_task(task, true);
	if (number == EBUSY)
		return fail(EXIT_BUSY, "the device %s is still in use", name);
	return number ? fail(EXIT_INVALID, "can't close %s: %s", name, strerror(number)) : NULL;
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
