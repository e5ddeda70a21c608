// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl files */

#include "cmd/image.h"
#include "folder/folder.h"

enum {
	LIST = 1 << 10, OPTIONS = 1 << 11, DIGEST = 1 << 12, STRICT = 1 << 13, FROM = 1 << 14,
	KEY = 1 << 15, CA = 1 << 16, EXCLUDE = 1 << 17, NO_DEFAULTS = 1 << 18, STORE = 1 << 19,
	EXACT = 1 << 20,
	/* The options that say what a seal takes from the folder, which --from does too */
	CHOICE = EXCLUDE | NO_DEFAULTS | EXACT,
};

static const char about[] =
"Check a folder of ordinary files against DIGEST: all at once with verify, or at every\n"
"read with mount. seal writes the folder's list, B3SUMS, and prints its DIGEST, which is\n"
"the list's b3sum. SOURCE may also be one file, whose DIGEST is its own b3sum. DIR may be\n"
"the folder itself. A plain umount undoes mount.\n";

static const struct option_row options[] = {
	HEADING("\nFor seal:\n", 30),
	{ "from", FROM, "FILE", "check against a sha256sum list or model.sig, or -" },
	{ "key", KEY, "PEM", "the public key that signed model.sig" },
	{ "ca", CA, "PEM", "the root of the certificate that signed it" },
	{ "digest", DIGEST, "DIGEST", "write nothing unless it has this; or sha256:HEX" },
	{ "exact", EXACT, NULL, "record links as links, and executable bits" },
	{ "exclude", EXCLUDE, "PATTERN", "leave out these files or folders too" },
	{ "no-default-excludes", NO_DEFAULTS, NULL, "keep .git, .cache/huggingface, lost+found" },
	HEADING("For verify:\n", 30),
	{ "strict", STRICT, NULL, "also fail on files that are not listed" },
	HEADING("For verify and mount:\n", 30),
	{ "list", LIST, "FILE", "use this list of b3sum's, whose b3sum is DIGEST" },
	HEADING("For mount:\n", 30),
	{ "options", OPTIONS, "LIST", "as for mount -o; it is always read-only" },
	HEADING("For all:\n", 30),
	{ "store", STORE, "DIR", "keep the list and the trees here, not in SOURCE" },
	{}
};

struct request {
	struct folder folder;
	struct mount_request point;
	const char *digest;
	int given;
};

static void seal(void *arg, char **args)
{
	struct request *request = arg;
	struct folder *folder = &request->folder;
	int given = request->given;
	bool is_known;

	if (given & (FROM | KEY | CA))
		require_libcrypto("--from, --key or --ca");
	if (given & (KEY | CA) && (!(given & FROM) || (given & KEY && given & CA)))
		errx(EXIT_INVALID, "give one of --key and --ca, along with --from");
	if (given & FROM && given & CHOICE)
		errx(EXIT_INVALID, "--from decides what is listed: give no --exact or exclusions");
	is_known = request->digest &&
		   parse_any_digest(request->digest, folder->digest, &folder->from.single);
	if (given & FROM && request->digest && !is_known)
		errx(EXIT_INVALID, "with --from, --digest must be one of BLAKE3");
	must(folder_uncover(folder, args[0]));
	must(folder_open(folder, args[0]));
	if (given & (EXCLUDE | NO_DEFAULTS) && folder->source.single)
		errx(EXIT_INVALID, "%s is no folder, so it takes no exclusions", shown(args[0]));
	must(folder_seal(folder, is_known));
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
	{ "seal", "SOURCE", seal, 1, 1, STORE | DIGEST | FROM | KEY | CA | CHOICE },
	{ "verify", "SOURCE DIGEST", verify, 2, 2, STORE | LIST | STRICT },
	{ "mount", "SOURCE DIGEST DIR", mount_files, 3, 3, STORE | LIST | OPTIONS },
	{}
};

static void take_option(struct request *request, int option, const char *value)
{
	struct folder *folder = &request->folder;

	if (option == LIST)
		folder->named_list = value;
	else if (option == STORE)
		folder->named_store = value;
	else if (option == FROM)
		folder->from.name = value;
	else if (option == KEY)
		folder->from.key = value;
	else if (option == CA)
		folder->from.ca = value;
	else if (option == EXCLUDE)
		*append(folder->excludes, folder->exclude_count) = value;
	else if (option == DIGEST)
		request->digest = value;
	else if (option == OPTIONS)
		request->point.options = value;
	folder->keeps_defaults |= option == NO_DEFAULTS;
	folder->is_exact |= option == EXACT;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct request request = {};
	int option;

	folder_init(&request.folder, &terminal);
	while ((option = next_option(command, argc, argv)) != -1) {
		request.given |= option;
		take_option(&request, option, optarg);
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
