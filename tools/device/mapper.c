// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Read-only devices of the device mapper, with one target of any type */

#include <crypto/blake3.h>
#include <linux/keyctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/signals.h"
#include "device/mapper.h"
#include "device/task.h"
#include "mount/mount.h"

/* The most that a key of the type "user" holds */
#define MAX_SIGNATURE_SIZE	32767

static bool identify(struct dm_task *task, struct mapped_identity *found)
{
	struct dm_info info;

	if (!dm_task_run(task) || !dm_task_get_info(task, &info) || !info.exists)
		return false;
	*found = (struct mapped_identity){
		.number = makedev(info.major, info.minor),
		.is_ready = info.live_table && !info.suspended,
		.is_open = info.open_count > 0,
		.is_marked = info.deferred_remove,
	};
	snprintf(found->name, sizeof(found->name), "%s", dm_task_get_name(task) ?: "");
	snprintf(found->uuid, sizeof(found->uuid), "%s", dm_task_get_uuid(task) ?: "");
	return true;
}

bool mapper_identify(dev_t number, struct mapped_identity *found)
{
	__autodestroy struct dm_task *task = NULL;

	return number && succeeds(new_task(&task, DM_DEVICE_INFO, NULL)) &&
	       dm_task_set_major_minor(task, major(number), minor(number), false) &&
	       identify(task, found) && found->number == number;
}

bool mapper_identify_name(const char *name, struct mapped_identity *found)
{
	__autodestroy struct dm_task *task = NULL;

	return succeeds(new_task(&task, DM_DEVICE_INFO, name)) && identify(task, found);
}

const char *mapper_short_name(const char *name)
{
	size_t len = strlen(MAPPER_FOLDER);

	return strncmp(name, MAPPER_FOLDER, len) ? name : name + len;
}

/* The number of "dm-N", which may have no node in this /dev, or 0 */
static dev_t number_by_kernel_name(const char *name)
{
	char path[64], extra;
	unsigned int index;

	if (sscanf(name, "dm-%u%c", &index, &extra) != 1)
		return 0;
	snprintf(path, sizeof(path), "/sys/block/dm-%u/dev", index);
	return read_device_number(path);
}

bool mapper_resolve(const char *given, struct mapped_identity *found)
{
	const char *name = mapper_short_name(given);
	struct mount_entry entry;
	struct stat st;

	/* A device that is really called "dm-0" or "mnt" comes first. */
	if (!strchr(name, '/')) {
		if (mapper_identify_name(name, found))
			return true;
		if (name != given)
			return false;
		if (mapper_identify(number_by_kernel_name(name), found))
			return true;
	} else if (stat(given, &st)) {
		return !strncmp(given, "/dev/", 5) &&
		       mapper_identify(number_by_kernel_name(given + 5), found);
	} else if (S_ISBLK(st.st_mode)) {
		return mapper_identify(st.st_rdev, found);
	}
	return mount_find(given, &entry) && mapper_identify(entry.device, found);
}

/* @task keeps the answer. */
static struct error *ask_status(struct dm_task **task, const char *name, struct dm_info *info)
{
	/* Unlike DM_DEVICE_TABLE, this succeeds where there is no such device. */
	try(new_task(task, DM_DEVICE_STATUS, name));
	if (!dm_task_no_flush(*task) || !dm_task_run(*task) || !dm_task_get_info(*task, info))
		return fail(EXIT_DEVICE, "can't ask the device mapper about %s", name);
	return NULL;
}

struct error *mapper_require_unused(const char *name)
{
	__autodestroy struct dm_task *task = NULL;
	struct dm_info info = {};

	try(ask_status(&task, name, &info));
	return info.exists ? fail(EXIT_BUSY, "the device %s already exists", name) : NULL;
}

struct error *mapper_create(const struct mapped_device *device)
{
	__autorelease sigset_t held = hold_signals();
	__autodestroy struct dm_task *create = NULL, *load = NULL, *resume = NULL, *undo = NULL;
	const char *name = device->name;
	struct error *error;
	int number;

	/* One task could do all three steps, but it would not say why the table was refused. */
	try(new_task(&create, DM_DEVICE_CREATE, name));
	try(new_task(&load, DM_DEVICE_RELOAD, name));
	try(new_task(&resume, DM_DEVICE_RESUME, name));
	try(new_task(&undo, DM_DEVICE_REMOVE, name));
	if (!dm_task_set_uuid(create, device->uuid) || !dm_task_set_ro(load) ||
	    !dm_task_add_target(load, 0, device->size / 512, device->type, device->table))
		return fail(EXIT_INVALID, "can't describe the device %s", name);
	if (device->read_ahead)
		dm_task_set_read_ahead(resume, 2 * device->read_ahead, DM_READ_AHEAD_MINIMUM_FLAG);

	trace_line("table: 0 %" PRIu64 " %s %s", device->size / 512, device->type, device->table);
	number = run_task(create, NODE_STAYS);
	if (number)
		return fail(number == EBUSY ? EXIT_BUSY : EXIT_INVALID, "can't create %s: %s", name,
			    strerror(number));
	number = run_task(load, NODE_STAYS);
	if (!number)
		number = run_task(resume, NODE_CHANGES);
	if (!number)
		return NULL;
	run_task(undo, NODE_CHANGES);
	error = fail(number == EBUSY ? EXIT_BUSY : EXIT_INVALID, "the kernel refused %s (%s): %s",
		     name, strerror(number), device->explain(device, number));
	return with_number(error, number);
}

const char *mapper_node(char node[MAPPER_NODE_SIZE], dev_t number)
{
	snprintf(node, MAPPER_NODE_SIZE, "/dev/dm-%u", minor(number));
	return node;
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
	struct mapped_identity found;
	struct dm_info info = {};

	name = mapper_resolve(name, &found) ? found.name : mapper_short_name(name);
	snprintf(state->name, sizeof(state->name), "%s", name);
	state->absent = false;
	/* A path that leads to no mapped device is inactive, as a name that none has. */
	if (!strchr(name, '/'))
		try(ask_status(&status, name, &info));
	try(new_task(&table, DM_DEVICE_TABLE, status ? name : NULL));
	state->absent = !info.exists;
	state->in_use = info.open_count > 0;
	if (!info.exists)
		return fail(EXIT_DEVICE, "the device %s is not active", name);
	/* The type comes first: another target's table may hold a key. */
	try(read_target(status, name, type, &state->size, state->status));
	if (run_task(table, NODE_STAYS))
		return fail(EXIT_DEVICE, "can't ask the device mapper about %s", name);
	return read_target(table, name, type, &state->size, state->table);
}

bool mapper_ask(const char *name, const char *message, char answer[MAPPER_TEXT_SIZE])
{
	__autodestroy struct dm_task *task = NULL;

	if (!succeeds(new_task(&task, DM_DEVICE_TARGET_MSG, name)) ||
	    !dm_task_set_message(task, message) || run_task(task, NODE_STAYS))
		return false;
	snprintf(answer, MAPPER_TEXT_SIZE, "%s", dm_task_get_message_response(task) ?: "");
	return true;
}

int mapper_minor_version(const char *type)
{
	__autodestroy struct dm_task *task = NULL;
	struct dm_versions *target;

	if (!succeeds(new_task(&task, DM_DEVICE_LIST_VERSIONS, NULL)) || !dm_task_run(task))
		return -1;
	target = dm_task_get_versions(task);
	while (strcmp(target->name, type)) {
		if (!target->next)
			return -1;
		target = (void *)target + target->next;
	}
	return target->version[1];
}

struct error *mapper_remove(const char *name, const char *type, bool deferred)
{
	struct mapped_state state;
	int number;

	try(mapper_describe(name, type, &state));
	name = state.name;
	number = run_removal(name, deferred);
	if (number == EBUSY)
		return fail(EXIT_BUSY, "the device %s is still in use", name);
	return number ? fail(EXIT_INVALID, "can't close %s: %s", name, strerror(number)) : NULL;
}

struct error *mapper_cancel_removal(const char *name, const char *type)
{
	char node[sizeof(MAPPER_FOLDER) + MAPPER_NAME_SIZE];
	struct mapped_state state;
	int number;

	try(mapper_describe(name, type, &state));
	name = state.name;
	number = run_cancellation(name);
	if (number)
		return fail(EXIT_INVALID, "can't keep %s open: %s", name, strerror(number));
	/* With no udev, the node went when the removal was asked for. */
	snprintf(node, sizeof(node), MAPPER_FOLDER "%s", name);
	if (access(node, F_OK) && !dm_mknodes(name))
		return fail(EXIT_DEVICE, "%s stays open, but its node can't be made", name);
	dm_task_update_nodes();
	return NULL;
}

struct error *mapper_add_signature(const char *file, u8 digest[BLAKE3_DIGEST_SIZE])
{
	char signature[MAX_SIGNATURE_SIZE + 1];
	size_t len;

	try(read_small_file(file, signature, MAX_SIGNATURE_SIZE, &len));
	if (!len)
		return fail(EXIT_INVALID, "the signature %s is empty", file);
	if (syscall(SYS_add_key, "user", MAPPER_SIGNATURE_KEY, signature, len,
		    KEY_SPEC_THREAD_KEYRING) < 0)
		return fail_errno(EXIT_INVALID, "can't hand the signature to the kernel");
	if (digest)
		blake3(signature, len, digest);
	return NULL;
}
