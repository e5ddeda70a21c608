// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A command's --help, from its table.  blake3ctl.bash reads it too. */

#include <ctype.h>

#include "cmd/cli.h"

void print_usage(const struct command *command)
{
	const struct action *action = command->actions;

	if (!strcmp(command->name, MOUNT_HELPER) || !strcmp(command->name, UMOUNT_HELPER))
		printf("Usage: %s %s\n", command->name, command->arguments);
	else if (!action)
		printf("Usage: blake3ctl %s%s%s\n", command->name, command->arguments ? " " : "",
		       command->arguments ?: "");
	for (; action && action->name; action++)
		printf("%-6s blake3ctl %s %s %s\n", action == command->actions ? "Usage:" : "",
		       command->name, action->name, action->arguments);
}

static void print_options(const struct command *command)
{
	int column = 0, at = 0;

	for_each_option(row, command) {
		if (!row->name) {
			fputs(row->help, stdout);
			column = row->column;
			continue;
		}
		if (!row->help && !row->joined)
			continue;

		if (at)
			at += printf(", ");
		else
			at = isascii(row->key) ? printf("  -%c, ", row->key) : printf("%6s", "");
		at += printf("--%s%s%s", row->name, row->value ? "=" : "", row->value ?: "");
		if (row->joined)
			continue;
		printf("%*s%s\n", *row->help ? max(column - at, 2) : 0, "", row->help);
		at = 0;
	}
}

void print_help(const struct command *command)
{
	print_usage(command);
	if (command->about)
		printf("\n%s", command->about);
	print_options(command);
}
