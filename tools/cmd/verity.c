// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl verity: veritysetup's command line */

#include "cmd/cli.h"
#include "cmd/verity.h"
#include "device/block.h"

enum {
	DATA_BLOCK_SIZE = 256, HASH_BLOCK_SIZE, DATA_BLOCKS, FORMAT, UUID, HASH_OFFSET,
	NO_SUPERBLOCK, ROOT_HASH_FILE, SIGNATURE, SHARED, ERROR_AS_CORRUPTION, DEFERRED,
	CANCEL_DEFERRED, FEC_DEVICE, FEC_OFFSET, FEC_ROOTS, JSON, DEBUG, USAGE,
	/* Each of these is one of feature_names.  The first three exclude each other. */
	IGNORE, RESTART, PANIC, IGNORE_ZERO_BLOCKS, CHECK_AT_MOST_ONCE, USE_TASKLETS,
};

/* For the options that have no short form */
#define BIT_OF(key)	(1U << ((key) - DATA_BLOCK_SIZE))
#define POLICIES	(BIT_OF(IGNORE) | BIT_OF(RESTART) | BIT_OF(PANIC))

/* The kernel's optional arguments */
static const char *const feature_names[] = {
	"ignore_corruption", "restart_on_corruption", "panic_on_corruption",
	"ignore_zero_blocks", "check_at_most_once", "try_verify_in_tasklet",
};

static const struct option_row options[] = {
	HEADING("\nThe volume; verify and open read these from the superblock, if there is one:\n",
		29),
	{ "salt", 's', "HEX", "up to 256 bytes, or - for none (default: 32 random)" },
	{ "data-block-size", DATA_BLOCK_SIZE, "N", "in bytes (default: 4096)" },
	{ "hash-block-size", HASH_BLOCK_SIZE, "N", "in bytes (default: 4096)" },
	{ "data-blocks", DATA_BLOCKS, "N", "how many to protect (default: all)" },
	{ "format", FORMAT, "N", "1, or 0 for Chrome OS's" },
	{ "uuid", UUID, "UUID", "(default: random)" },
	{ "hash", 'h', "blake3", "" },
	HEADING("Where things are:\n", 29),
	{ "hash-offset", HASH_OFFSET, "N", "where in HASH the hash area starts, in bytes" },
	{ "no-superblock", NO_SUPERBLOCK, NULL, "the hash area has only the tree" },
	{ "root-hash-file", ROOT_HASH_FILE, "FILE", "format writes ROOT there; the others read it" },
	HEADING("For open:\n", 29),
	{ "root-hash-signature", SIGNATURE, "FILE", "a PKCS#7 signature for the kernel to check" },
	{ "shared", SHARED, NULL, "allow a data device that is already open" },
	{ "ignore-zero-blocks", IGNORE_ZERO_BLOCKS, NULL,
	  "don't verify blocks that should hold zeroes" },
	{ "check-at-most-once", CHECK_AT_MOST_ONCE, NULL,
	  "verify each data block on its first read only" },
	{ "use-tasklets", USE_TASKLETS, NULL, "verify in softirq context where possible" },
	{ "ignore-corruption", IGNORE, .joined = true },
	{ "restart-on-corruption", RESTART, .joined = true },
	{ "panic-on-corruption", PANIC, NULL, "" },
	{ "error-as-corruption", ERROR_AS_CORRUPTION, NULL, "restart or panic on an I/O error too" },
	HEADING("For open and dump, with parity that veritysetup wrote:\n", 29),
	{ "fec-device", FEC_DEVICE, "FILE", "correct errors with the parity there" },
	{ "fec-offset", FEC_OFFSET, "N", "where in FILE it starts, in bytes" },
	{ "fec-roots", FEC_ROOTS, "N", "as it was written: 2 to 24 (default: 2)" },
	HEADING("For close:\n", 29),
	{ "deferred", DEFERRED, NULL, "remove the device when its last user has gone" },
	{ "cancel-deferred", CANCEL_DEFERRED, NULL, "keep it after all" },
	HEADING("What is printed:\n", 29),
	{ "json", JSON, NULL, "format and dump print one JSON object" },
	{ "verbose", 'v', NULL, "say when a command has succeeded" },
	{ "debug", DEBUG, NULL, "also show the layout and the device mapper's work" },
	{ "usage", USAGE, NULL, "list only the actions" },
	/* In veritysetup's manual.  Nothing here asks a question. */
	{ "batch-mode", 'q' },
	{}
};

struct verity_request {
	struct verity volume;
	const char *root_hash_file, *signature_file, *parity_option;
	bool has_salt, verbose;
	unsigned int given;
	/* Where the header goes, and where the lines of --verbose and --debug do */
	int report_fd, remark_fd;
};

static bool has(const struct verity_request *r, int key)
{
	return r->given & BIT_OF(key);
}

static void parse_salt(struct salt *salt, const char *text)
{
	ssize_t size = parse_hex(text, strcmp(text, "-") ? strlen(text) : 0, salt->bytes,
				 MAX_SALT_SIZE);

	if (size < 0)
		errx(EXIT_INVALID, "--salt takes up to 256 bytes as pairs of hex digits, or -");
	salt->size = size;
}

static void parse_option(struct verity_request *r, int option)
{
	struct verity *v = &r->volume;

	if (option >= DATA_BLOCK_SIZE)
		r->given |= BIT_OF(option);
	switch (option) {
	case 's':
		parse_salt(&v->salt, optarg);
		r->has_salt = true;
		break;
	case 'h':
		if (strcasecmp(optarg, block_hash_name))
			errx(EXIT_INVALID, "--hash can only be %s; for '%s', use veritysetup",
			     block_hash_name, shown(optarg));
		break;
	case 'v':
		r->verbose = true;
		break;
	case DATA_BLOCK_SIZE:
		v->data_block_size = parse_number("--data-block-size", optarg, MAX_BLOCK_SIZE);
		break;
	case HASH_BLOCK_SIZE:
		v->hash_block_size = parse_number("--hash-block-size", optarg, MAX_BLOCK_SIZE);
		break;
	case DATA_BLOCKS:
		v->data_blocks = parse_number("--data-blocks", optarg, INT64_MAX);
		break;
	case FORMAT:
		v->format = parse_number("--format", optarg, 1);
		break;
	case UUID:
		if (!parse_uuid(optarg, v->uuid))
			errx(EXIT_INVALID, "--uuid takes 8-4-4-4-12 hex digits, not '%s'",
			     shown(optarg));
		break;
	case HASH_OFFSET:
		v->hash_offset = parse_number("--hash-offset", optarg, INT64_MAX);
		break;
	case NO_SUPERBLOCK:
		v->no_superblock = true;
		break;
	case ROOT_HASH_FILE:
		r->root_hash_file = optarg;
		break;
	case SIGNATURE:
		r->signature_file = optarg;
		break;
	case FEC_DEVICE:
		v->parity.file.name = optarg;
		break;
	case FEC_OFFSET:
		r->parity_option = "--fec-offset";
		v->parity.offset = parse_number(r->parity_option, optarg, INT64_MAX);
		break;
	case FEC_ROOTS:
		r->parity_option = "--fec-roots";
		v->parity.roots = parse_number(r->parity_option, optarg, UINT32_MAX);
		break;
	case USAGE:
		print_usage(&verity_command);
		finish(0);
	}
}

static void debug_line(void *fd, const char *line)
{
	print_result(*(int *)fd, "# %s\n", shown(line));
}

static void debug_layout(struct verity_request *r)
{
	const struct parity *parity = &r->volume.parity;

	if (!has(r, DEBUG))
		return;
	for (unsigned int i = 0; i <= r->volume.top; i++) {
		const struct area *area = &r->volume.areas[i];

		print_result(r->remark_fd, "# level %u: %" PRIu64 " blocks from byte %" PRIu64
			     " of %s\n", i, area_blocks(area), area->offset,
			     shown(area->file->name ?: "the data"));
	}
	if (parity->blocks)
		print_result(r->remark_fd, "# parity: %" PRIu64 " blocks from byte %" PRIu64
			     " of %s, which cover %" PRIu64 "\n", parity->blocks, parity->offset,
			     shown(parity->file.name), parity->covered);
}

static void print_header(struct verity_request *r, const u8 *root)
{
	if (has(r, JSON))
		print_verity_json(r->report_fd, &r->volume, root);
	else
		print_verity_header(r->report_fd, &r->volume, root);
}

/* We have no Reed-Solomon code.  veritysetup has, and gets BLAKE3 from our OpenSSL provider. */
static void refuse_parity(struct verity_request *r, const char *action, const char *verb)
{
	if (r->volume.parity.file.name)
		errx(EXIT_INVALID,
		     "%s can't %s parity; this does:\n%s %s --hash=blake3 --fec-device=...", action,
		     verb, "OPENSSL_MODULES=/usr/lib/blake3/ossl-modules veritysetup", action);
}

static void format(void *arg, char **args)
{
	struct verity_request *r = arg;
	u8 root[DIGEST_SIZE];

	refuse_parity(r, "format", "write");
	if (!has(r, UUID))
		must(make_uuid(r->volume.uuid));
	if (!r->has_salt)
		must(verity_make_salt(&r->volume));
	must(verity_open_file(&r->volume.data, args[0]));
	must(verity_format(&r->volume, args[1], r->root_hash_file, root));
	debug_layout(r);
	print_header(r, root);
}

static void load_layout(struct verity_request *r)
{
	struct file *parity = &r->volume.parity.file;

	must(verity_load(&r->volume));
	if (parity->name) {
		must(verity_open_file(parity, parity->name));
		must(verity_measure_parity(&r->volume));
	}
	debug_layout(r);
}

/* The root hash is on the command line, or else in its file. */
static void load(struct verity_request *r, const char *data, const char *hash,
		 const char *root_text, u8 root[DIGEST_SIZE])
{
	must(verity_open_file(&r->volume.data, data));
	must(verity_open_file(&r->volume.hash, hash));
	if (root_text)
		must(verity_parse_root(root_text, root));
	else if (r->root_hash_file)
		must(verity_read_root(r->root_hash_file, root));
	else
		errx(EXIT_INVALID, "give the root hash, or --root-hash-file");
	load_layout(r);
	must(verity_require_whole(&r->volume));
	if (r->volume.parity.blocks)
		must(verity_require_parity(&r->volume));
}

static void verify(void *arg, char **args)
{
	struct verity_request *r = arg;
	u8 root[DIGEST_SIZE];

	refuse_parity(r, "verify", "use");
	if (r->signature_file)
		errx(EXIT_INVALID, "only the kernel checks --root-hash-signature; use it with open");
	load(r, args[0], args[1], args[2], root);
	must(verity_verify(&r->volume, root));
}

static void open_volume(void *arg, char **args)
{
	struct verity_request *r = arg;
	const char *features[ARRAY_SIZE(feature_names) + 2] = {}, **next = features;
	struct error *mismatch;
	u8 root[DIGEST_SIZE];

	require_kernel();
	for (size_t i = 0; i < ARRAY_SIZE(feature_names); i++) {
		if (has(r, IGNORE + i))
			*next++ = feature_names[i];
	}
	if (has(r, ERROR_AS_CORRUPTION))
		*next = has(r, PANIC) ? "panic_on_error" : "restart_on_error";
	load(r, args[0], args[2], args[3], root);
	if (!has(r, SHARED))
		must(require_unclaimed(&r->volume.data));
	must(verity_open(&r->volume, mapper_short_name(args[1]), root, features,
			 r->signature_file));

	/* As with veritysetup, the device stays: what its reads do is the policy's choice. */
	must(verity_check_root(&r->volume, root, &mismatch));
	if (mismatch) {
		report(mismatch);
		warnx("%s is open, but no block of it will verify%s", shown(args[1]),
		      r->volume.parity.blocks ? ", unless the parity corrects that" : "");
	}
}

static void create(void *arg, char **args)
{
	open_volume(arg, (char *[]){ args[1], args[0], args[2], args[3] });
}

static void close_volume(void *arg, char **args)
{
	struct verity_request *r = arg;

	require_kernel();
	must(has(r, CANCEL_DEFERRED) ? mapper_cancel_removal(args[0], VERITY_TARGET) :
				       mapper_remove(args[0], VERITY_TARGET, has(r, DEFERRED)));
}

static void status(void *arg, char **args)
{
	struct verity_state state;
	struct error *error;

	require_kernel();
	error = verity_describe(args[0], &state);
	if (!state.mapped.absent)
		must(error);
	free_error(error);
	print_verity_state(strchr(args[0], '/') ? args[0] : state.mapped.name, &state);
	if (state.mapped.absent)
		finish(EXIT_DEVICE);
}

static void dump(void *arg, char **args)
{
	struct verity_request *r = arg;

	if (r->volume.no_superblock)
		errx(EXIT_INVALID, "with --no-superblock there is no header to print");
	must(verity_open_file(&r->volume.hash, args[0]));
	load_layout(r);
	print_header(r, NULL);
}

static const struct action actions[] = {
	{ "format", "DATA HASH", format, 2, 2 },
	{ "verify", "DATA HASH [ROOT]", verify, 2, 3 },
	{ "open", "DATA NAME HASH [ROOT]", open_volume, 3, 4 },
	{ "close", "NAME", close_volume, 1, 1 },
	{ "status", "NAME", status, 1, 1 },
	{ "dump", "HASH", dump, 1, 1 },
	/* The older forms of open and close */
	{ "create", "NAME DATA HASH [ROOT]", create, 3, 4 },
	{ "remove", "NAME", close_volume, 1, 1 },
	{}
};

static void check_options(struct verity_request *r, const struct action *action)
{
	const char *problem = verity_check_options(&r->volume);

	if (__builtin_popcount(r->given & POLICIES) > 1)
		errx(EXIT_INVALID, "choose one of --ignore-, --restart-on- and --panic-on-corruption");
	if (problem)
		errx(EXIT_INVALID, "%s", problem);
	if (has(r, JSON) && action->run != format && action->run != dump)
		errx(EXIT_INVALID, "--json is for format and dump");
	if (has(r, CANCEL_DEFERRED) && action->run != close_volume)
		errx(EXIT_INVALID, "--cancel-deferred is for close");
	if (has(r, CANCEL_DEFERRED) && has(r, DEFERRED))
		errx(EXIT_INVALID, "choose one of --deferred and --cancel-deferred");
	if (has(r, ERROR_AS_CORRUPTION) && action->run != open_volume && action->run != create)
		errx(EXIT_INVALID, "--error-as-corruption is for open");
	if (has(r, ERROR_AS_CORRUPTION) && !has(r, RESTART) && !has(r, PANIC))
		errx(EXIT_INVALID,
		     "--error-as-corruption needs --restart-on- or --panic-on-corruption");
	if (r->parity_option && !r->volume.parity.file.name)
		warnx("warning: %s does nothing without --fec-device", r->parity_option);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct verity_request r = {
		.volume = {
			.data.fd = -1,
			.hash.fd = -1,
			.format = 1,
			.data_block_size = 4096,
			.hash_block_size = 4096,
			.parity = { .file.fd = -1, .roots = 2 },
			.observer = &terminal,
		},
		.report_fd = STDOUT_FILENO,
	};
	const struct action *action;
	char **args;
	int option;

	snprintf(r.volume.algorithm, sizeof(r.volume.algorithm), "%s", block_hash_name);
	while ((option = next_option(command, argc, argv)) != -1)
		parse_option(&r, option);
	action = next_action(command, 0, argv);
	check_options(&r, action);
	if (argc - optind < action->least || argc - optind > action->most)
		errx(EXIT_INVALID, "verity %s takes %s", action->name, action->arguments);
	args = argv + optind;

	/* Nothing that is printed may end up in the volume, and only JSON with JSON. */
	if (action->run == format && (is_standard_output(args[0]) || is_standard_output(args[1])))
		r.report_fd = STDERR_FILENO;
	r.remark_fd = has(&r, JSON) ? STDERR_FILENO : r.report_fd;
	if (has(&r, DEBUG)) {
		print_result(r.remark_fd, "# blake3ctl " VERSION ": verity %s\n", action->name);
		if (!OFFLINE)
			mapper_trace(debug_line, &r.remark_fd);
	}
	action->run(&r, args);
	if (r.verbose || has(&r, DEBUG))
		print_result(r.remark_fd, "Command successful.\n");
	return 0;
}

const struct command verity_command = {
	.name = "verity",
	.summary = "make, check and open dm-verity images, as veritysetup does",
	.actions = actions,
	.options = options,
	.run = run,
};
