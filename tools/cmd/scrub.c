// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl scrub */

#include "cmd/monitor.h"

enum { ALL = 1 << 10 };

static const char about[] =
"Read all that lies under each verified mount or open image, past the mount's cache and at\n"
"idle I/O priority. Name what is damaged, and say how to mend it. MOUNT is a mount point,\n"
"a device's name or its path. The exit status is 2 if anything is damaged.\n";

static const struct option_row options[] = {
	HEADING("\n", 16),
	{ "all", ALL, NULL, "scrub everything that blake3ctl list shows" },
	{}
};

/* Of the mounts that share a device, the first that can be reached stands for all. */
static inline bool has_stand_in(const struct inventory *inventory, const struct verified *item)
{
	bool can_reach = scrub_can_reach(item);

	for (size_t i = 0; i < inventory->count; i++) {
		const struct verified *other = &inventory->items[i];

		if (other->is_image == item->is_image && !strcmp(other->device, item->device) &&
		    (other < item || !can_reach) && scrub_can_reach(other))
			return true;
	}
	return false;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct inventory inventory = {};
	bool all = false;
	int status;

	while (next_option(command, argc, argv) != -1)
		all = true;
	if (all == (optind < argc))
		errx(EXIT_INVALID, "scrub takes %s", command->arguments);
	require_kernel();
	if (geteuid())
		errx(EXIT_INVALID, "a scrub needs root");
	status = take_inventory(&inventory, argv + optind);
	scrub_go_idle();
	for (size_t i = 0; i < inventory.count; i++) {
		const struct verified *item = &inventory.items[i];
		struct error *error;

		if (all && has_stand_in(&inventory, item))
			continue;
		error = scrub(item, &terminal);
		print_result(STDOUT_FILENO, "%s: %s\n", shown(item->dir ?: item->device),
			     !error ? "OK" : error->status == EXIT_CORRUPT ? "DAMAGED" : "FAILED");
		if (!error)
			continue;
		status = max(status, error->status == EXIT_CORRUPT ? EXIT_CORRUPT : EXIT_INVALID);
		report(error);
	}
	inventory_release(&inventory);
	return status;
}

const struct command scrub_command = {
	.name = "scrub",
	.summary = "check all the data and trees under verified mounts",
	.arguments = "MOUNT... | --all",
	.about = about,
	.options = options,
	.run = run,
};
