// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl image */

#include <limits.h>

#include "cmd/image.h"
#include "device/block.h"
#include "sum/checklist.h"

/* The key of an option that is in image_options */
#define KEY(id)		(1 << (16 + (id)))

enum {
	OPTIONS = 1 << 10, DEFERRED = 1 << 11, SHARED = 1 << 12, TYPE = 1 << 13, DIGEST = 1 << 14,
	TREE = KEY(OPTION_TREE), PARTITION = KEY(OPTION_PARTITION),
	TARGET = TREE | KEY(OPTION_SIGNATURE) | KEY(OPTION_RESTART) | KEY(OPTION_PANIC),
};

static const char about[] =
"Check a disk image against DIGEST, which is what b3sum prints for it: all at once\n"
"with verify, or at every read with open and mount. Its tree is IMAGE.b3tree, which\n"
"those two build if it is missing or stale. A plain umount undoes mount.\n";

/* fill_in_options() completes the rows that have only a key. */
static struct option_row options[] = {
	HEADING("\nFor tree:\n", 34),
	{ "digest", DIGEST, "DIGEST", "write nothing unless it has this; or sha256:HEX" },
	HEADING("For verify, open and mount:\n", 34),
	{ .key = TREE },
	HEADING("For open and mount:\n", 34),
	{ .key = KEY(OPTION_SIGNATURE) },
	{ .key = KEY(OPTION_RESTART) },
	{ .key = KEY(OPTION_PANIC) },
	HEADING("For open:\n", 34),
	{ "shared", SHARED, NULL, "allow a block device that is already open" },
	HEADING("For mount:\n", 34),
	{ .key = PARTITION },
	{ "type", TYPE, "TYPE", "the file system's, if it is not to be found out" },
	{ "options", OPTIONS, "LIST", "as for mount -o; it is always read-only" },
	HEADING("For close:\n", 34),
	{ "deferred", DEFERRED, NULL, "remove the device when its last user has gone" },
	{}
};

static void fill_in_options(void)
{
	for (struct option_row *row = options; row->key || row->help; row++) {
		for (int id = 0; id < IMAGE_OPTIONS; id++) {
			const struct image_option *from = &image_options[id];

			if (row->key == KEY(id))
				*row = (struct option_row){ from->name, KEY(id), from->value, from->help };
		}
	}
}

void take_image_option(struct image_request *to, enum image_option_id id, const char *value)
{
	to->policy.given[id] = value ?: "";
	if (id == OPTION_TREE)
		to->image.named_tree = value;
	if (id == OPTION_PARTITION) {
		to->mount.partition = parse_number("partition", value, INT_MAX);
		if (!to->mount.partition)
			errx(EXIT_INVALID, "partition counts from 1");
	}
}

bool parse_any_digest(const char *text, u8 digest[BLAKE3_DIGEST_SIZE], struct claim *claim)
{
	const char *start = text + strspn(text, " \t"), *colon = strchr(start, ':');
	const char *hex = colon ? colon + 1 : text;

	__autofree char *hash = colon ? xstrndup(start, colon - start) : NULL;
	u8 bytes[MAX_CLAIM_SIZE];

	if (!hash || !strcasecmp(hash, "blake3")) {
		if (parse_hex(hex, strlen(hex), digest, BLAKE3_DIGEST_SIZE) != BLAKE3_DIGEST_SIZE)
			errx(EXIT_INVALID, "the digest must be 64 hex digits, not '%s'",
			     shown(hex));
		return true;
	}
	if (!claim)
		errx(EXIT_INVALID,
		     "this takes a digest of BLAKE3, not of %s.  To get one, first run\n"
		     "blake3ctl files seal --digest=%s FILE\n"
		     "or for an image, blake3ctl image tree with that option.",
		     shown(hash), shown(start));
	require_libcrypto("--digest with another hash than BLAKE3");
	*claim = (struct claim){ .end = WHOLE_FILE };
	must(set_claim(claim, hash, bytes, parse_hex(hex, strlen(hex), bytes, sizeof(bytes))));
	return false;
}

void parse_digest(const char *text, u8 digest[BLAKE3_DIGEST_SIZE])
{
	parse_any_digest(text, digest, NULL);
}

const char *parse_type(const char *text)
{
	return strcmp(text, "auto") ? text : NULL;
}

static void load(struct image *image, const char *name, const char *digest)
{
	parse_digest(digest, image->tree.digest);
	must(image_open_data(image, name));
}

static void tree(void *arg, char **args)
{
	__autofree char *name = escape_name(args[0]);
	struct image_request *request = arg;
	struct image *image = &request->image;
	const char *out = args[1] && !strcmp(args[1], "-") ? "/dev/stdout" : args[1];
	/* The line must not end up in the tree. */
	int fd = out && is_standard_output(out) ? STDERR_FILENO : STDOUT_FILENO;
	struct claim claim;

	if (request->digest && !parse_any_digest(request->digest, image->tree.digest, &claim))
		image->tree.claims = &claim;
	image->named_tree = out;
	must(image_open_data(image, args[0]));
	must(image_write_tree(image, request->digest && !image->tree.claims));
	print_result(fd, "%s%s  %s\n", name_needs_escapes(args[0]) ? "\\" : "",
		     digest_hex(image->tree.digest), name);
}

static void verify(void *arg, char **args)
{
	struct image_request *request = arg;

	load(&request->image, args[0], args[1]);
	must(image_verify(&request->image));
	print_result(STDOUT_FILENO, "%s: OK\n", shown(args[0]));
}

static void open_image(void *arg, char **args)
{
	struct image_request *request = arg;

	require_kernel();
	load(&request->image, args[0], args[2]);
	if (!(request->given & SHARED))
		must(require_unclaimed(&request->image.tree.data));
	must(image_open(&request->image, args[1], &request->policy));
}

static void close_image(void *arg, char **args)
{
	const struct image_request *request = arg;

	require_kernel();
	must(image_close(args[0], request->given & DEFERRED));
}

static void status(void *arg, char **args)
{
	char data[PATH_MAX], tree_name[PATH_MAX];
	struct image_status found;

	require_kernel();
	must(image_get_status(args[0], &found));
	name_device(found.data, data, sizeof(data));
	name_device(found.tree, tree_name, sizeof(tree_name));
	print_result(STDOUT_FILENO, "Status:  %s\nDigest:  %s\nSize:    %" PRIu64
		     " bytes\nImage:   %s\nTree:    %s\nOptions: %s\n",
		     found.corrupted ? "corrupted" : "verified", found.digest, found.size,
		     shown(data), shown(tree_name), *found.options ? shown(found.options) : "none");
}

static void mount_image(void *arg, char **args)
{
	struct image_request *request = arg;

	require_kernel();
	parse_digest(args[1], request->image.tree.digest);
	request->mount.name = args[0];
	request->mount.point.dir = args[2];
	must(image_mount(&request->image, &request->policy, &request->mount));
}

static const struct action actions[] = {
	{ "tree", "IMAGE [TREE]", tree, 1, 2, DIGEST },
	{ "verify", "IMAGE DIGEST", verify, 2, 2, TREE },
	{ "open", "IMAGE NAME DIGEST", open_image, 3, 3, TARGET | SHARED },
	{ "close", "NAME", close_image, 1, 1, DEFERRED },
	{ "status", "NAME", status, 1, 1 },
	{ "mount", "IMAGE DIGEST DIR", mount_image, 3, 3, TARGET | PARTITION | TYPE | OPTIONS },
	{}
};

static int run(const struct command *command, int argc, char **argv)
{
	struct image_request request = {};
	int option;

	fill_in_options();
	image_init(&request.image, &terminal);
	while ((option = next_option(command, argc, argv)) != -1) {
		request.given |= option;
		for (int id = 0; id < IMAGE_OPTIONS; id++) {
			if (option == KEY(id))
				take_image_option(&request, id, optarg);
		}
		if (option == OPTIONS)
			request.mount.point.options = optarg;
		else if (option == DIGEST)
			request.digest = optarg;
		else if (option == TYPE)
			request.mount.point.type = parse_type(optarg);
	}

	run_action(command, &request, request.given, argc, argv);
	image_release(&request.image);
	return 0;
}

const struct command image_command = {
	.name = "image",
	.summary = "mount a disk image, with every read checked against its b3sum",
	.about = about,
	.actions = actions,
	.options = options,
	.run = run,
};
