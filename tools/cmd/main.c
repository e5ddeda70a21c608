// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl: picks a command */

#include <signal.h>

#include "base/pool.h"
#include "cmd/cli.h"
#include "io/file.h"

static const struct command *const commands[] = {
	&files_command, &image_command, &list_command, &scrub_command, &sum_command,
	&verity_command, &fsverity_command, &ima_command, &bao_command, &b2sum_command, &status_command,
};

static void print_commands(FILE *to)
{
	fputs("Usage: blake3ctl COMMAND [ARG...]\n\n", to);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(to, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nEach takes --help. See also blake3ctl(1).\n", to);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(name, commands[i]->name))
			return commands[i];
	}
	errx(EXIT_INVALID, "unknown command '%s'; try --help", shown(name));
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "help", no_argument, NULL, 'h' }, { "version", no_argument, NULL, 'V' }, {}
	};
	const struct command *command;

	must(reserve_standard_descriptors());
	make_threads_small();
	/* A message is then one write, which another process's can't tear. */
	setvbuf(stderr, NULL, _IOLBF, 0);
	/* Past a limit on file size, fail with a message. */
	signal(SIGXFSZ, SIG_IGN);

	if (!strcmp(program_invocation_short_name, MOUNT_HELPER)) {
		require_kernel();
		finish(mount_helper.run(&mount_helper, argc, argv));
	}
	if (!strcmp(program_invocation_short_name, UMOUNT_HELPER)) {
		require_kernel();
		finish(umount_helper.run(&umount_helper, argc, argv));
	}
	if (!strcmp(program_invocation_short_name, bao_command.name))
		finish(bao_command.run(&bao_command, argc, argv));
	if (get_option(argc, argv, "+hV", options) == 'h' || optind == argc) {
		print_commands(argc > 1 ? stdout : stderr);
		finish(argc > 1 ? 0 : EXIT_INVALID);
	}
	argc -= optind;
	argv += optind;
	optind = 0;

	command = find_command(argv[0]);
	/* getopt() starts its messages with this. */
	argv[0] = "blake3ctl";
	finish(command->run(command, argc, argv));
}
