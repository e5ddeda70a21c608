// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl list */

#include "cmd/monitor.h"
#include "kernel/kernel.h"

enum { JSON = 1 << 10 };
enum { MOUNT, SOURCE, TYPE, STATE, CORRUPT, RETRIED, DEVICE, DIGEST, COLUMNS };

static const char about[] =
"Print each verified mount and each open image, or only those that are named by a mount\n"
"point, a device's name or its path. CORRUPT counts the blocks that reads found corrupt,\n"
"and RETRIED those that passed on a second read. STATE is \"corrupted\" once a read has met\n"
"corruption, and \"unreadable\" once one has failed for another cause. The exit status is\n"
"then 2.\n";

static const struct option_row options[] = {
	HEADING("\n", 16),
	{ "json", JSON, NULL, "print a JSON array, with one object on each line" },
	{}
};

static const char *const headings[COLUMNS] = {
	"MOUNT", "SOURCE", "TYPE", "STATE", "CORRUPT", "RETRIED", "DEVICE", "DIGEST"
};

static const char *type_of(const struct verified *item)
{
	return item->is_image ? "image" : "files";
}

static const char *state_of(const struct verified *item)
{
	if (item->corrupted)
		return "corrupted";
	if (item->unreadable > 0)
		return "unreadable";
	return item->corrupt == NO_COUNT ? "unknown" : "verified";
}

/* A name as one word: spaces, backslashes and control characters are written as \xNN. */
static char *as_word(const char *name)
{
	return escape_text(name, " \\");
}

static char *count_as_word(long long count)
{
	return count == NO_COUNT ? xstrdup("-") : xasprintf("%lld", count);
}

static void fill_row(char *row[COLUMNS], const struct verified *item)
{
	row[MOUNT] = as_word(item->dir ?: "-");
	row[SOURCE] = as_word(item->source);
	row[TYPE] = xstrdup(type_of(item));
	row[STATE] = xstrdup(state_of(item));
	row[CORRUPT] = count_as_word(item->corrupt);
	row[RETRIED] = count_as_word(item->retried);
	row[DEVICE] = as_word(item->device);
	row[DIGEST] = xstrdup(item->digest);
}

static void print_table(const struct inventory *inventory)
{
	size_t count = COLUMNS * (inventory->count + 1);
	char **cells = xzalloc(count * sizeof(*cells));
	size_t widths[COLUMNS] = {};

	for (int column = 0; column < COLUMNS; column++)
		cells[column] = xstrdup(headings[column]);
	for (size_t i = 0; i < inventory->count; i++)
		fill_row(cells + COLUMNS * (i + 1), &inventory->items[i]);
	for (size_t i = 0; i < count; i++)
		widths[i % COLUMNS] = max(widths[i % COLUMNS], strlen(cells[i]));
	for (size_t i = 0; i < count; i++) {
		if (i % COLUMNS == COLUMNS - 1)
			puts(cells[i]);
		else
			printf("%-*s  ", (int)widths[i % COLUMNS], cells[i]);
		free(cells[i]);
	}
	free(cells);
}

static void json_count(struct json *json, const char *key, long long count)
{
	if (count == NO_COUNT)
		json_text(json, key, NULL);
	else
		json_number(json, key, count);
}

static void print_json(const struct inventory *inventory)
{
	putchar('[');
	for (size_t i = 0; i < inventory->count; i++) {
		const struct verified *item = &inventory->items[i];
		struct json json;

		json_start(&json);
		json_text(&json, "mount", item->dir);
		json_text(&json, "source", item->source);
		json_text(&json, "type", type_of(item));
		json_text(&json, "state", state_of(item));
		json_count(&json, "corrupt", item->corrupt);
		json_count(&json, "retried", item->retried);
		json_count(&json, "unreadable", item->unreadable);
		json_text(&json, "device", item->device);
		json_text(&json, "digest", item->digest);
		json_end(&json);
		printf("%s\n{%s}", i ? "," : "", json.members);
		free(json.members);
	}
	puts(inventory->count ? "\n]" : "]");
}

static int run(const struct command *command, int argc, char **argv)
{
	struct inventory inventory = {};
	bool json = false, is_used[MODULES] = {};
	int status;

	while (next_option(command, argc, argv) != -1)
		json = true;
	require_kernel();
	status = take_inventory(&inventory, argv + optind);
	if (json)
		print_json(&inventory);
	else if (inventory.count)
		print_table(&inventory);
	fflush(stdout);

	for (size_t i = 0; i < inventory.count; i++) {
		const struct verified *item = &inventory.items[i];

		is_used[item->is_image ? IMAGE_MODULE : FILES_MODULE] = true;
		if (item->corrupted || item->unreadable > 0) {
			status = EXIT_CORRUPT;
		} else if (item->corrupt == NO_COUNT) {
			warnx("can't read the counts of %s from %s", shown(item->device),
			      item->is_image ? "the device mapper" : FILES_SYSFS_DIR);
			status = max(status, EXIT_INVALID);
		}
	}
	for (enum module module = 0; module < MODULES; module++) {
		const char *problem = is_used[module] ? interface_problem(module) : NULL;

		if (problem)
			warnx("some counts may be missing: %s", problem);
	}
	inventory_release(&inventory);
	return status;
}

const struct command list_command = {
	.name = "list",
	.summary = "show the verified mounts and open images, and any failed reads",
	.arguments = "[--json] [MOUNT...]",
	.about = about,
	.options = options,
	.run = run,
};
