// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* umount.blake3: what umount(8) runs for a mount that has "helper=blake3" in /run/mount */

#include <libmount/libmount.h>

#include "cmd/image.h"

static const char about[] =
"Unmount DIR. If that was the last mount of an image, return only when its devices\n"
"have gone, so that the file system that holds the image can be unmounted next.\n";

static const struct option_row options[] = {
	HEADING("\n", 28),
	{ "lazy", 'l', NULL, "detach it now, even if it is busy" },
	{ "force", 'f', NULL, "abort requests, where the file system can" },
	{ "read-only", 'r', NULL, "if it is busy, leave it mounted" },
	{ "no-mtab", 'n', NULL, "leave /run/mount as it is" },
	{ "namespace", 'N', "PID|FILE", "work in that mount namespace" },
	{ "types", 't', "TYPE" },
	{ "verbose", 'v' },
	{}
};

static int run(const struct command *command, int argc, char **argv)
{
	struct unmount_request request = {};
	const char *namespace = NULL;
	struct error *error;
	int option;

	while ((option = next_option(command, argc, argv)) != -1) {
		if (option == 'N')
			namespace = optarg;
		request.lazy |= option == 'l';
		request.force |= option == 'f';
		request.read_only |= option == 'r';
		request.no_mtab |= option == 'n';
	}
	if (argc - optind != 1)
		errx(MNT_EX_USAGE, "the argument is %s", command->arguments);
	request.dir = argv[optind];

	error = namespace ? mount_enter_namespace(namespace) : NULL;
	if (!error)
		error = image_unmount(&request);
	if (!error)
		return MNT_EX_SUCCESS;
	report(error);
	return MNT_EX_FAIL;
}

const struct command umount_helper = {
	.name = UMOUNT_HELPER,
	.arguments = "DIR",
	.about = about,
	.options = options,
	.short_help = true,
	.run = run,
};
