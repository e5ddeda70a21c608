// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl files */

#include "cmd/image.h"
#include "folder/folder.h"

enum { LIST = 1 << 10, OPTIONS = 1 << 11, DIGEST = 1 << 12, STRICT = 1 << 13 };

static const char about[] =
"Check a folder of ordinary files against DIGEST: all at once with verify, or at every\n"
"read with mount. seal writes the folder's list, B3SUMS, and prints its DIGEST, which is\n"
"the list's b3sum. SOURCE may also be one file, whose DIGEST is its own b3sum. DIR may be\n"
"the folder itself. A plain umount undoes mount.\n";

static const struct option_row options[] = {
	HEADING("\nFor seal:\n", 24),
	{ "digest", DIGEST, "DIGEST", "write nothing unless SOURCE has this digest" },
	HEADING("For verify:\n", 24),
	{ "strict", STRICT, NULL, "also fail on files that are not listed" },
	HEADING("For verify and mount:\n", 24),
	{ "list", LIST, "FILE", "use this list of checksums, whose b3sum is DIGEST" },
	HEADING("For mount:\n", 24),
	{ "options", OPTIONS, "LIST", "as for mount -o; it is always read-only" },
	{}
};

struct request {
	struct folder folder;
	struct mount_request point;
	int given;
};

static void seal(void *arg, char **args)
{
	struct request *request = arg;
	struct folder *folder = &request->folder;

	must(folder_uncover(folder, args[0]));
	must(folder_open(folder, args[0]));
	must(folder_seal(folder, request->given & DIGEST));
	print_result(STDOUT_FILENO, "%s\n", digest_hex(folder->digest));
}

static void verify(void *arg, char **args)
{
	struct request *request = arg;
	struct folder *folder = &request->folder;

	parse_digest(args[1], folder->digest);
	must(folder_uncover(folder, args[0]));
	must(folder_open(folder, args[0]));
	must(folder_verify(folder, request->given & STRICT));
	print_result(STDOUT_FILENO, "%s: OK\n", shown(args[0]));
}

static void mount_files(void *arg, char **args)
{
	struct request *request = arg;

	require_kernel();
	parse_digest(args[1], request->folder.digest);
	request->point.dir = args[2];
	must(folder_mount(&request->folder, args[0], false, &request->point));
}

static const struct action actions[] = {
	{ "seal", "SOURCE", seal, 1, 1, DIGEST },
	{ "verify", "SOURCE DIGEST", verify, 2, 2, LIST | STRICT },
	{ "mount", "SOURCE DIGEST DIR", mount_files, 3, 3, LIST | OPTIONS },
	{}
};

static int run(const struct command *command, int argc, char **argv)
{
	struct request request = {};
	int option;

	folder_init(&request.folder, &terminal);
	while ((option = next_option(command, argc, argv)) != -1) {
		request.given |= option;
		if (option == LIST)
			request.folder.named_list = optarg;
		else if (option == DIGEST)
			parse_digest(optarg, request.folder.digest);
		else if (option == OPTIONS)
			request.point.options = optarg;
	}
	run_action(command, &request, request.given, argc, argv);
	folder_release(&request.folder);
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
