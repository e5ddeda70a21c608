// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* mount.blake3: what mount(8) runs for the type "blake3", with its arguments and exit statuses */

#include <libmount/libmount.h>
#include <unistd.h>

#include "cmd/image.h"
#include "device/loop.h"
#include "folder/folder.h"

static const char about[] =
"Mount an image as blake3ctl image mount does, or a folder as blake3ctl files mount does.\n"
"The options are digest=DIGEST, and those of that command without their dashes, such as\n"
"partition=N or list=FILE. With the option \"file\", SOURCE is one ordinary file and not an\n"
"image. Any other option is for mount(8) or the file system.\n";

static const struct option_row options[] = {
	HEADING("\n", 28),
	{ "options", 'o', "LIST", "as in /etc/fstab" },
	{ "types", 't', "blake3.TYPE", "name the file system's type" },
	{ "namespace", 'N', "PID|FILE", "work in that mount namespace" },
	{ "fake", 'f', NULL, "check the arguments, and mount nothing" },
	{ "no-mtab", 'n', NULL, "don't record the mount in /run/mount" },
	{ "sloppy", 's', NULL, "tolerate unknown options, where the file system can" },
	{ "verbose", 'v' },
	{}
};

/**
 * struct request - what mount(8) asks for
 * @common: the digest, the mount point and an image's options
 * @folder: the options that only files have
 * @others: the options that are passed on
 *
 * Each flag says that an option was given: @is_single stands for "file".
 */
struct request {
	struct image_request common;
	struct folder folder;
	char *others;
	bool has_digest, is_single, remount, nofail, netdev;
};

/* The values that this keeps last as long as the program. */
static struct error *take_option(void *arg, const char *name, const char *value, const char *whole)
{
	struct request *request = arg;

	value = value ?: "";
	for (int id = 0; id < IMAGE_OPTIONS; id++) {
		if (!strcmp(name, image_options[id].name) && (image_options[id].value || !*value)) {
			take_image_option(&request->common, id, xstrdup(value));
			return NULL;
		}
	}
	if (!strcmp(name, "digest")) {
		parse_digest(value, request->common.image.tree.digest);
		request->has_digest = true;
	} else if (!strcmp(name, "list")) {
		request->folder.named_list = xstrdup(value);
	} else if (!strcmp(name, "store")) {
		request->folder.named_store = xstrdup(value);
	} else if (!strcmp(name, "file") && !*value) {
		request->is_single = true;
	} else if (mnt_optstr_append_option(&request->others, whole, NULL)) {
		must_have(NULL);
	}
	request->remount |= !strcmp(name, "remount");
	request->nofail |= !strcmp(name, "nofail");
	request->netdev |= !strcmp(name, "_netdev");
	return NULL;
}

static const char *parse_types(const char *text)
{
	static const char prefix[] = "blake3.";

	if (!strncmp(text, prefix, strlen(prefix)))
		return parse_type(text + strlen(prefix));
	if (strcmp(text, "blake3"))
		errx(MNT_EX_USAGE, "the type must be blake3 or blake3.TYPE, not '%s'", shown(text));
	return NULL;
}

static struct error *mount_files(struct request *request, const char *name)
{
	const struct mount_request *point = &request->common.mount.point;
	struct folder *folder = &request->folder;

	for (int id = 0; id < IMAGE_OPTIONS; id++) {
		if (request->common.policy.given[id])
			return fail(EXIT_INVALID, "the option %s is only for an image",
				    image_options[id].name);
	}
	if (point->type)
		return fail(EXIT_INVALID, "the type blake3.TYPE is only for an image");
	memcpy(folder->digest, request->common.image.tree.digest, sizeof(folder->digest));
	if (request->remount)
		return folder_remount(folder, point);
	return folder_mount(folder, name, request->is_single, point);
}

static struct error *mount_image(struct image_request *request, const char *name, bool remount)
{
	/* For the option "loop", mount(8) gives us a loop device in place of the image. */
	__autofree char *behind = file_behind_loop(name, request->image.named_tree);

	request->mount.name = behind ?: name;
	if (remount)
		return image_remount(&request->image, &request->policy, &request->mount);
	return image_mount(&request->image, &request->policy, &request->mount);
}

static struct error *mount_once(struct request *request, const char *name)
{
	struct stat st;
	bool is_there = !stat(name, &st);

	if (request->nofail && !request->remount && !is_there && errno == ENOENT)
		return NULL;
	if (request->is_single || request->folder.named_list || (is_there && S_ISDIR(st.st_mode)))
		return mount_files(request, name);
	if (is_there && request->folder.named_store)
		return fail(EXIT_INVALID, "the option store is for files; an image takes tree");
	return mount_image(&request->common, name, request->remount);
}

/* systemd would order the mount both before the network and after it, and drop a job to cope. */
static void note_missing_netdev(const struct request *request, const char *name)
{
	if (request->netdev || request->remount || !mount_is_remote(name))
		return;
	report(with_advice(fail(0, "%s is on a network file system, but the option _netdev is missing",
				name),
			   "Without it, systemd may skip this mount at boot.  In fstab, add _netdev,x-systemd.requires-mounts-for=SOURCE."));
}

static int run(const struct command *command, int argc, char **argv)
{
	struct request request = {};
	struct mount_request *point = &request.common.mount.point;
	const char *namespace = NULL;
	struct error *error;
	bool fake = false;
	int option;

	image_init(&request.common.image, &terminal);
	folder_init(&request.folder, &terminal);
	while ((option = next_option(command, argc, argv)) != -1) {
		if (option == 'o' && !succeeds(mount_for_each_option(optarg, take_option, &request)))
			errx(MNT_EX_USAGE, "can't parse the options '%s'", shown(optarg));
		else if (option == 't')
			point->type = parse_types(optarg);
		else if (option == 'N')
			namespace = optarg;
		fake |= option == 'f';
		point->no_mtab |= option == 'n';
		point->sloppy |= option == 's';
	}
	if (argc - optind != 2)
		errx(MNT_EX_USAGE, "the arguments are %s", command->arguments);
	if (!request.has_digest)
		errx(MNT_EX_USAGE, "%s needs the option digest=", shown(argv[optind]));
	point->dir = argv[optind + 1];
	point->options = request.others;
	/* mount -a can't tell, since the source that is mounted is not the one in fstab. */
	point->may_be_there = true;

	error = namespace ? mount_enter_namespace(namespace) : NULL;
	if (!error)
		note_missing_netdev(&request, argv[optind]);
	if (!error && !fake)
		error = mount_once(&request, argv[optind]);
	image_release(&request.common.image);
	folder_release(&request.folder);
	if (!error)
		return MNT_EX_SUCCESS;
	report(error);
	return MNT_EX_FAIL;
}

const struct command mount_helper = {
	.name = MOUNT_HELPER,
	.arguments = "SOURCE DIR -o digest=DIGEST[,OPTION...]",
	.about = about,
	.options = options,
	.short_help = true,
	.run = run,
};
