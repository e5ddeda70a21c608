// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl files */

#include "cmd/image.h"
#include "folder/folder.h"

enum { LIST = 1 << 10, OPTIONS = 1 << 11 };

static const char about[] =
"Check a folder of ordinary files against DIGEST: all at once with verify, or at every\n"
"read with mount. seal writes the folder's list, B3SUMS, and prints its DIGEST, which is\n"
"the list's b3sum. SOURCE may also be one file, whose DIGEST is its own b3sum. DIR may be\n"
"the folder itself. A plain umount undoes mount.\n";

static const struct option_row options[] = {
	HEADING("\nFor verify and mount:\n", 24),
	{ "list", LIST, "FILE", "use this list of checksums, whose b3sum is DIGEST" },
	HEADING("For mount:\n", 24),
	{ "options", OPTIONS, "LIST", "as for mount -o; it is always read-only" },
	{}
};

static struct files files;
static struct mount_request request;

static void seal(void *arg, char **args)
{
	char hex[DIGEST_HEX_SIZE];

	must(files_uncover(&files, args[0]) ?: open_source(&files.source, args[0]) ?:
	     files_seal(&files));
	print_result(STDOUT_FILENO, "%s\n", format_hex(hex, files.digest, sizeof(files.digest)));
}

static void verify(void *arg, char **args)
{
	parse_digest(args[1], files.digest);
	must(files_uncover(&files, args[0]) ?: open_source(&files.source, args[0]) ?:
	     files_verify(&files));
	print_result(STDOUT_FILENO, "%s: OK\n", shown(args[0]));
}

static void mount_files(void *arg, char **args)
{
	require_kernel();
	parse_digest(args[1], files.digest);
	request.dir = args[2];
	must(files_mount(&files, args[0], false, &request, false));
}

static const struct action actions[] = {
	{ "seal", "SOURCE", seal, 1, 1 },
	{ "verify", "SOURCE DIGEST", verify, 2, 2, LIST },
	{ "mount", "SOURCE DIGEST DIR", mount_files, 3, 3, LIST | OPTIONS },
	{}
};

static int run(const struct command *command, int argc, char **argv)
{
	int option, given = 0;

	files = NO_FILES;
	files.observer = &terminal;
	while ((option = next_option(command, argc, argv)) != -1) {
		given |= option;
		if (option == LIST)
			files.named_list = optarg;
		else
			request.options = optarg;
	}
	run_action(command, NULL, given, argc, argv);
	files_release(&files);
	return 0;
}

const struct command files_command = {
	.name = "files",
	.summary = "mount a folder, with every read checked against its b3sum list",
	.about = about,
	.actions = actions,
	.options = options,
	.run = run,
};
