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

#define BIT_OF(key)	(1U << ((key) - IGNORE))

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

static struct verity volume = {
	.data.fd = -1,
	.hash.fd = -1,
	.format = 1,
	.data_block_size = 4096,
	.hash_block_size = 4096,
	.parity = { .file.fd = -1, .roots = 2 },
	.observer = &terminal,
};

static struct {
	const char *root_hash_file, *signature_file, *parity_option;
	bool has_salt, has_uuid, shared, error_as_corruption, deferred, cancel_deferred;
	bool json, verbose, debug;
	unsigned int features;
} given;

/* Where the header goes, and where the lines of --verbose and --debug do */
static int report_fd = STDOUT_FILENO, remark_fd;

static void parse_salt(const char *text)
{
	ssize_t size = parse_hex(text, strcmp(text, "-") ? strlen(text) : 0, volume.salt.bytes,
				 MAX_SALT_SIZE);

	if (size < 0)
		errx(EXIT_INVALID, "--salt takes up to 256 bytes as pairs of hex digits, or -");
	volume.salt.size = size;
	given.has_salt = true;
}

static void parse_option(int option)
{
	switch (option) {
	case 's':
		parse_salt(optarg);
		break;
	case 'h':
		if (strcasecmp(optarg, block_hash_name))
			errx(EXIT_INVALID, "--hash can only be %s; for '%s', use veritysetup",
			     block_hash_name, shown(optarg));
		break;
	case 'v':
		given.verbose = true;
		break;
	case 'q':
		break;
	case DATA_BLOCK_SIZE:
		volume.data_block_size = parse_number("--data-block-size", optarg, MAX_BLOCK_SIZE);
		break;
	case HASH_BLOCK_SIZE:
		volume.hash_block_size = parse_number("--hash-block-size", optarg, MAX_BLOCK_SIZE);
		break;
	case DATA_BLOCKS:
		volume.data_blocks = parse_number("--data-blocks", optarg, INT64_MAX);
		break;
	case FORMAT:
		volume.format = parse_number("--format", optarg, 1);
		break;
	case UUID:
		if (!parse_uuid(optarg, volume.uuid))
			errx(EXIT_INVALID, "--uuid takes 8-4-4-4-12 hex digits, not '%s'",
			     shown(optarg));
		given.has_uuid = true;
		break;
	case HASH_OFFSET:
		volume.hash_offset = parse_number("--hash-offset", optarg, INT64_MAX);
		break;
	case NO_SUPERBLOCK:
		volume.no_superblock = true;
		break;
	case ROOT_HASH_FILE:
		given.root_hash_file = optarg;
		break;
	case SIGNATURE:
		given.signature_file = optarg;
		break;
	case SHARED:
		given.shared = true;
		break;
	case DEFERRED:
		given.deferred = true;
		break;
	case CANCEL_DEFERRED:
		given.cancel_deferred = true;
		break;
	case ERROR_AS_CORRUPTION:
		given.error_as_corruption = true;
		break;
	case FEC_DEVICE:
		volume.parity.file.name = optarg;
		break;
	case FEC_OFFSET:
		given.parity_option = "--fec-offset";
		volume.parity.offset = parse_number(given.parity_option, optarg, INT64_MAX);
		break;
	case FEC_ROOTS:
		given.parity_option = "--fec-roots";
		volume.parity.roots = parse_number(given.parity_option, optarg, UINT32_MAX);
		break;
	case JSON:
		given.json = true;
		break;
	case DEBUG:
		given.debug = true;
		break;
	case USAGE:
		print_usage(&verity_command);
		finish(0);
	default:
		given.features |= BIT_OF(option);
	}
}

static void debug_line(const char *line)
{
	print_result(remark_fd, "# %s\n", shown(line));
}

static void debug_layout(void)
{
	const struct parity *parity = &volume.parity;

	if (!given.debug)
		return;
	for (unsigned int i = 0; i <= volume.top; i++) {
		const struct area *area = &volume.areas[i];

		print_result(remark_fd, "# level %u: %" PRIu64 " blocks from byte %" PRIu64 " of %s\n",
			     i, area_blocks(area), area->offset, shown(area->file->name ?: "the data"));
	}
	if (parity->blocks)
		print_result(remark_fd, "# parity: %" PRIu64 " blocks from byte %" PRIu64
			     " of %s, which cover %" PRIu64 "\n", parity->blocks, parity->offset,
			     shown(parity->file.name), parity->covered);
}

static void print_header(const u8 *root)
{
	if (given.json)
		print_verity_json(report_fd, &volume, root);
	else
		print_verity_header(report_fd, &volume, root);
}

/* We have no Reed-Solomon code.  veritysetup has, and gets BLAKE3 from our OpenSSL provider. */
static void refuse_parity(const char *action, const char *verb)
{
	if (volume.parity.file.name)
		errx(EXIT_INVALID,
		     "%s can't %s parity; this does:\n%s %s --hash=blake3 --fec-device=...", action,
		     verb, "OPENSSL_MODULES=/usr/lib/blake3/ossl-modules veritysetup", action);
}

static void format(void *arg, char **args)
{
	u8 root[DIGEST_SIZE];

	refuse_parity("format", "write");
	if (!given.has_uuid)
		must(make_uuid(volume.uuid));
	if (!given.has_salt)
		must(verity_make_salt(&volume));
	must(verity_open_file(&volume.data, args[0]) ?:
	     verity_format(&volume, args[1], given.root_hash_file, root));
	debug_layout();
	print_header(root);
}

static void load_layout(void)
{
	struct file *parity = &volume.parity.file;

	must(verity_load(&volume));
	if (parity->name)
		must(verity_open_file(parity, parity->name) ?: verity_measure_parity(&volume));
	debug_layout();
}

/* The root hash is on the command line, or else in its file. */
static void load(const char *data, const char *hash, const char *root_text, u8 root[DIGEST_SIZE])
{
	must(verity_open_file(&volume.data, data) ?: verity_open_file(&volume.hash, hash));
	if (root_text)
		must(verity_parse_root(root_text, root));
	else if (given.root_hash_file)
		must(verity_read_root(given.root_hash_file, root));
	else
		errx(EXIT_INVALID, "give the root hash, or --root-hash-file");
	load_layout();
	must(verity_require_whole(&volume));
	if (volume.parity.blocks)
		must(verity_require_parity(&volume));
}

static void verify(void *arg, char **args)
{
	u8 root[DIGEST_SIZE];

	refuse_parity("verify", "use");
	if (given.signature_file)
		errx(EXIT_INVALID, "only the kernel checks --root-hash-signature; use it with open");
	load(args[0], args[1], args[2], root);
	must(verity_verify(&volume, root));
}

static void open_volume(void *arg, char **args)
{
	const char *features[ARRAY_SIZE(feature_names) + 2] = {}, **next = features;
	struct error *mismatch;
	u8 root[DIGEST_SIZE];

	require_kernel();
	for (size_t i = 0; i < ARRAY_SIZE(feature_names); i++) {
		if (given.features >> i & 1)
			*next++ = feature_names[i];
	}
	if (given.error_as_corruption)
		*next = given.features & BIT_OF(PANIC) ? "panic_on_error" : "restart_on_error";
	load(args[0], args[2], args[3], root);
	if (!given.shared)
		must(require_unclaimed(&volume.data));
	must(verity_open(&volume, mapper_short_name(args[1]), root, features,
			 given.signature_file));

	/* As with veritysetup, the device stays: what its reads do is the policy's choice. */
	must(verity_check_root(&volume, root, &mismatch));
	if (mismatch) {
		report(mismatch);
		warnx("%s is open, but no block of it will verify%s", shown(args[1]),
		      volume.parity.blocks ? ", unless the parity corrects that" : "");
	}
}

static void create(void *arg, char **args)
{
	open_volume(arg, (char *[]){ args[1], args[0], args[2], args[3] });
}

static void close_volume(void *arg, char **args)
{
	require_kernel();
	must(given.cancel_deferred ? verity_cancel_close(args[0]) :
				     verity_close(args[0], given.deferred));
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
	if (volume.no_superblock)
		errx(EXIT_INVALID, "with --no-superblock there is no header to print");
	must(verity_open_file(&volume.hash, args[0]));
	load_layout();
	print_header(NULL);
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

static void check_options(const struct action *action)
{
	const char *problem = verity_check_options(&volume);

	if (__builtin_popcount(given.features % BIT_OF(IGNORE_ZERO_BLOCKS)) > 1)
		errx(EXIT_INVALID, "choose one of --ignore-, --restart-on- and --panic-on-corruption");
	if (problem)
		errx(EXIT_INVALID, "%s", problem);
	if (given.json && action->run != format && action->run != dump)
		errx(EXIT_INVALID, "--json is for format and dump");
	if (given.cancel_deferred && action->run != close_volume)
		errx(EXIT_INVALID, "--cancel-deferred is for close");
	if (given.cancel_deferred && given.deferred)
		errx(EXIT_INVALID, "choose one of --deferred and --cancel-deferred");
	if (given.error_as_corruption && action->run != open_volume && action->run != create)
		errx(EXIT_INVALID, "--error-as-corruption is for open");
	if (given.error_as_corruption && !(given.features & (BIT_OF(RESTART) | BIT_OF(PANIC))))
		errx(EXIT_INVALID,
		     "--error-as-corruption needs --restart-on- or --panic-on-corruption");
	if (given.parity_option && !volume.parity.file.name)
		warnx("warning: %s does nothing without --fec-device", given.parity_option);
}

static int run(const struct command *command, int argc, char **argv)
{
	const struct action *action;
	char **args;
	int option;

	snprintf(volume.algorithm, sizeof(volume.algorithm), "%s", block_hash_name);
	while ((option = next_option(command, argc, argv)) != -1)
		parse_option(option);
	action = next_action(command, argv);
	check_options(action);
	if (argc - optind < action->least || argc - optind > action->most)
		errx(EXIT_INVALID, "verity %s takes %s", action->name, action->arguments);
	args = argv + optind;

	/* Nothing that is printed may end up in the volume, and only JSON with JSON. */
	if (action->run == format && (is_standard_output(args[0]) || is_standard_output(args[1])))
		report_fd = STDERR_FILENO;
	remark_fd = given.json ? STDERR_FILENO : report_fd;
	if (given.debug) {
		print_result(remark_fd, "# blake3ctl " VERSION ": verity %s\n", action->name);
		if (!OFFLINE)
			mapper_trace(debug_line);
	}
	action->run(NULL, args);
	if (given.verbose || given.debug)
		print_result(remark_fd, "Command successful.\n");
	return 0;
}

const struct command verity_command = {
	.name = "verity",
	.summary = "make, check and open dm-verity images, as veritysetup does",
	.actions = actions,
	.options = options,
	.run = run,
};
