// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding the verified mounts and the open images, and asking the kernel how they fare */

#include <limits.h>
#include <unistd.h>

#include "device/block.h"
#include "device/held.h"
#include "kernel/kernel.h"
#include "monitor/monitor.h"
#include "mount/verified.h"

static void add_item(struct inventory *inventory, struct verified item, const char *dir,
		     const char *source)
{
	item.dir = dir ? xstrdup(dir) : NULL;
	item.source = xstrdup(source);
	*append(inventory->items, inventory->count) = item;
}

static long long read_count(const char *device, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), FILES_SYSFS_DIR "/%s/%s", device, name);
	return read_number(path, NO_COUNT);
}

static void add_files(struct inventory *inventory, const char *dir,
		      const struct mount_entry *entry)
{
	size_t prefix = strncmp(entry->source, FILES_LABEL, strlen(FILES_LABEL)) ? 0 :
			strlen(FILES_LABEL);
	struct verified item = { .number = entry->number };

	format_device(item.device, entry->number);
	memcpy(item.digest, entry->digest, sizeof(item.digest));
	item.corrupt = read_count(item.device, "corrupt");
	item.retried = read_count(item.device, "retried");
	item.unreadable = read_count(item.device, "unreadable");
	item.corrupted = item.corrupt > 0;
	add_item(inventory, item, dir, entry->source + prefix);
}

static void add_image(struct inventory *inventory, const char *dir,
		      const struct image_status *status)
{
	struct verified item = {
		.is_image = true, .corrupt = NO_COUNT, .retried = NO_COUNT, .unreadable = NO_COUNT
	};
	char source[PATH_MAX], answer[MAPPER_TEXT_SIZE];

	memcpy(item.device, status->name, sizeof(item.device));
	memcpy(item.digest, status->digest, sizeof(item.digest));
	/* The answer may end early, and the later counts then stay as they are. */
	if (mapper_ask(item.device, "counts", answer))
		sscanf(answer, "corrupt=%lld retried=%lld unreadable=%lld", &item.corrupt,
		       &item.retried, &item.unreadable);
	item.corrupted = status->corrupted || item.corrupt > 0;
	name_device(status->data, source, sizeof(source));
	add_item(inventory, item, dir, source);
}

/**
 * struct survey - a look at all that there is
 * @inventory: receives it
 * @mapped: the mapped devices, of any type
 * @count: how many there are
 */
struct survey {
	struct inventory *inventory;
	struct mapped_identity *mapped;
	size_t count;
};

static bool has_image(const struct inventory *inventory, const char *device)
{
	for (size_t i = 0; i < inventory->count; i++) {
		if (inventory->items[i].is_image && !strcmp(inventory->items[i].device, device))
			return true;
	}
	return false;
}

/* A device of another type, or one that has just gone, is no error. */
static void add_if_image(struct inventory *inventory, const char *dir, const char *name)
{
	struct image_status status;

	if (succeeds(image_get_status(name, &status)))
		add_image(inventory, dir, &status);
}

static struct error *visit(void *arg, const char *dir, const struct mount_entry *entry)
{
	const struct survey *survey = arg;

	if (!strcmp(entry->type, FILES_TYPE))
		add_files(survey->inventory, dir, entry);
	for (size_t i = 0; i < survey->count; i++) {
		if (survey->mapped[i].number == entry->device)
			add_if_image(survey->inventory, dir, survey->mapped[i].name);
	}
	return NULL;
}

struct error *inventory_add_all(struct inventory *inventory)
{
	struct survey survey = { inventory };
	/* Asking would load the device mapper, and needs root. */
	struct error *unseen = access(IMAGE_MODULE_DIR, F_OK) ? NULL :
			       mapper_list("", &survey.mapped, &survey.count);
	struct error *error = mount_for_each(visit, &survey);

	for (size_t i = 0; !error && i < survey.count; i++) {
		if (!has_image(inventory, survey.mapped[i].name))
			add_if_image(inventory, NULL, survey.mapped[i].name);
	}
	free(survey.mapped);
	if (error)
		free_error(unseen);
	return error ?: unseen;
}

struct search {
	struct inventory *inventory;
	const char *device;
	size_t count_before;
};

/* The kernel's log names a mount of files by its device number. */
static struct error *add_if_numbered(void *arg, const char *dir, const struct mount_entry *entry)
{
	const struct search *search = arg;
	char number[DEVICE_TEXT_SIZE];

	if (search->inventory->count == search->count_before && !strcmp(entry->type, FILES_TYPE) &&
	    !strcmp(format_device(number, entry->number), search->device))
		add_files(search->inventory, dir, entry);
	return NULL;
}

struct error *inventory_add(struct inventory *inventory, const char *name)
{
	__autofree char *dir = realpath(name, NULL);
	struct search search = { inventory, name, inventory->count };
	struct image_status status;
	struct mount_entry entry;
	bool is_mount = dir && mount_find(dir, &entry);
	struct error *error;

	if (is_mount && !strcmp(entry.type, FILES_TYPE))
		add_files(inventory, dir, &entry);
	if (!dir)
		try(mount_for_each(add_if_numbered, &search));
	if (inventory->count > search.count_before)
		return NULL;
	error = image_get_status(is_mount ? dir : name, &status);
	if (!error)
		add_image(inventory, is_mount ? dir : NULL, &status);
	if (!error || geteuid())
		return error;
	free_error(error);
	return fail(EXIT_INVALID, "%s is neither a verified mount nor an open image", name);
}

void inventory_release(struct inventory *inventory)
{
	for (size_t i = 0; i < inventory->count; i++) {
		free(inventory->items[i].dir);
		free(inventory->items[i].source);
	}
	free(inventory->items);
	*inventory = (struct inventory){};
}
