// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Parsing a command line by its table */

#include <ctype.h>

#include "cmd/cli.h"

#define MAX_OPTIONS	64

int get_option(int argc, char **argv, const char *shorts, const struct option *longs)
{
	int key = getopt_long(argc, argv, shorts, longs, NULL);

	/* That is also what a mistake gives. */
	if (key == '?' && strchr(shorts, '?') && !strcmp(argv[optind - 1], "-?"))
		return OPTION_HELP;
	if (key == '?')
		errx(EXIT_INVALID, "try --help");
	if (key == 'V') {
		puts("blake3ctl " VERSION);
		finish(0);
	}
	return key;
}

int next_option(const struct command *command, int argc, char **argv)
{
	struct option longs[MAX_OPTIONS + 3] = {}, *next = longs;
	char shorts[2 * MAX_OPTIONS + 4];
	int key;

	sprintf(shorts, "%sV?", command->short_help ? "h" : "");
	for_each_option(row, command) {
		if (!row->name)
			continue;
		assert(next < longs + MAX_OPTIONS);
		*next++ = (struct option){ row->name, row->value ? required_argument : no_argument,
					   NULL, row->key };
		if (isascii(row->key))
			sprintf(strchr(shorts, 0), "%c%s", row->key, row->value ? ":" : "");
	}
	*next++ = (struct option){ "help", no_argument, NULL, OPTION_HELP };
	*next = (struct option){ "version", no_argument, NULL, 'V' };

	key = get_option(argc, argv, shorts, longs);
	if (key == OPTION_HELP || (key == 'h' && command->short_help)) {
		print_help(command);
		finish(0);
	}
	return key;
}

const struct action *next_action(const struct command *command, int given, char **argv)
{
	const struct action *action = command->actions;
	const char *name = argv[optind++];

	if (!name)
		errx(EXIT_INVALID, "%s needs an action; try --help", command->name);
	while (action->name && strcmp(name, action->name))
		action++;
	if (!action->name)
		errx(EXIT_INVALID, "%s has no action '%s'; try --help", command->name, shown(name));
	for_each_option(row, command) {
		if (row->key & ((given & ~action->allowed) | (~given & action->required)))
			errx(EXIT_INVALID, "%s %s %s --%s", command->name, name,
			     given & row->key ? "does not take" : "needs", row->name);
	}
	return action;
}

void run_action(const struct command *command, void *arg, int given, int argc, char **argv)
{
	const struct action *action = next_action(command, given, argv);

	if (argc - optind < action->least || argc - optind > action->most)
		errx(EXIT_INVALID, "%s %s takes %s", command->name, action->name, action->arguments);
	action->run(arg, argv + optind);
}

u64 parse_number(const char *option, const char *text, u64 most)
{
	char *end;
	u64 value;

	errno = 0;
	value = strtoull(text, &end, 10);
	if (!isdigit((u8)*text) || *end || errno || value > most)
		errx(EXIT_INVALID, "%s takes a whole number up to %" PRIu64 ", not '%s'", option,
		     most, shown(text));
	return value;
}
