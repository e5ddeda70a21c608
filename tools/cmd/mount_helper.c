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

static struct image_request request;
static const char *list;
static bool has_digest, is_single, remount, nofail, netdev;

/* Return false for an option that is to be passed on. */
static bool take_option(const char *name, const char *value)
{
	if (!strcmp(name, "digest")) {
		parse_digest(value, request.image.digest);
		has_digest = true;
		return true;
	}
	if (!strcmp(name, "list")) {
		list = value;
		return true;
	}
	if (!strcmp(name, "file") && !*value) {
		is_single = true;
		return true;
	}
	for (int id = 0; id < IMAGE_OPTIONS; id++) {
		if (!strcmp(name, image_options[id].name) && (image_options[id].value || !*value)) {
			take_image_option(&request, id, value);
			return true;
		}
	}
	remount |= !strcmp(name, "remount");
	nofail |= !strcmp(name, "nofail");
	netdev |= !strcmp(name, "_netdev");
	return false;
}

/* The result lasts as long as the program. */
static char *copy(const char *text, size_t len)
{
	char *result = strndup(text ?: "", len);

	if (!result)
		must(no_memory(len));
	return result;
}

static void parse_list(char *text)
{
	static char *others;
	char *rest = text, *name, *value;
	size_t name_len, len;
	int result;

	while (!(result = mnt_optstr_next_option(&rest, &name, &name_len, &value, &len))) {
		/* Quotes let a value have a comma. */
		size_t quoted = len >= 2 && *value == '"' && value[len - 1] == '"';

		if (take_option(copy(name, name_len), copy(value + quoted, len - 2 * quoted)))
			continue;
		if (mnt_optstr_append_option(&others, copy(name, name_len),
					     value ? copy(value, len) : NULL))
			must(error_of(ENOMEM));
	}
	if (result < 0)
		errx(MNT_EX_USAGE, "can't parse the options '%s'", shown(text));
	request.mount.point.options = others;
}

static void parse_types(const char *text)
{
	static const char prefix[] = "blake3.";

	if (!strncmp(text, prefix, strlen(prefix)))
		request.mount.point.type = parse_type(text + strlen(prefix));
	else if (strcmp(text, "blake3"))
		errx(MNT_EX_USAGE, "the type must be blake3 or blake3.TYPE, not '%s'", shown(text));
}

static struct error *mount_files(const char *name)
{
	struct files files = NO_FILES;
	struct error *error;

	for (int id = 0; id < IMAGE_OPTIONS; id++) {
		if (request.policy.given[id])
			return fail(EXIT_INVALID, "the option %s is only for an image",
				    image_options[id].name);
	}
	if (request.mount.point.type)
		return fail(EXIT_INVALID, "the type blake3.TYPE is only for an image");
	files.observer = &terminal;
	files.named_list = list;
	memcpy(files.digest, request.image.digest, sizeof(files.digest));
	if (remount)
		return files_remount(&files, &request.mount.point);
	error = files_mount(&files, name, is_single, &request.mount.point, true);
	files_release(&files);
	return error;
}

static struct error *mount_image(const char *name)
{
	/* For the option "loop", mount(8) gives us a loop device in place of the image. */
	__autofree char *behind = file_behind_loop(name, request.image.named_tree);

	request.mount.name = behind ?: name;
	/* mount -a can't tell, since the source that is mounted is a device, not the image. */
	request.mount.may_be_there = true;
	if (remount)
		return image_remount(&request.image, &request.policy, &request.mount);
	return image_mount(&request.image, &request.policy, &request.mount);
}

static struct error *mount_once(const char *name)
{
	struct stat st;
	bool is_there = !stat(name, &st);

	if (nofail && !remount && !is_there && errno == ENOENT)
		return NULL;
	return is_single || list || (is_there && S_ISDIR(st.st_mode)) ? mount_files(name) :
									 mount_image(name);
}

/* systemd would order the mount both before the network and after it, and drop a job to cope. */
static void note_missing_netdev(const char *name)
{
	if (netdev || remount || !mount_is_remote(name))
		return;
	report(with_advice(fail(0, "%s is on a network file system, but the option _netdev is missing",
				name),
			   "Without it, systemd may skip this mount at boot.  In fstab, add _netdev,x-systemd.requires-mounts-for=SOURCE."));
}

static int run(const struct command *command, int argc, char **argv)
{
	const char *namespace = NULL;
	struct error *error;
	bool fake = false;
	int option;

	request.image = NO_IMAGE;
	request.image.observer = &terminal;
	while ((option = next_option(command, argc, argv)) != -1) {
		if (option == 'o')
			parse_list(optarg);
		else if (option == 't')
			parse_types(optarg);
		else if (option == 'N')
			namespace = optarg;
		fake |= option == 'f';
		request.mount.point.no_mtab |= option == 'n';
		request.mount.point.sloppy |= option == 's';
	}
	if (argc - optind != 2)
		errx(MNT_EX_USAGE, "the arguments are %s", command->arguments);
	if (!has_digest)
		errx(MNT_EX_USAGE, "%s needs the option digest=", shown(argv[optind]));
	request.mount.point.dir = argv[optind + 1];

	error = namespace ? mount_enter_namespace(namespace) : NULL;
	if (!error)
		note_missing_netdev(argv[optind]);
	if (!error && !fake)
		error = mount_once(argv[optind]);
	image_release(&request.image);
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
