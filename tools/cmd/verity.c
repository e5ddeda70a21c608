// SPDX-License-Identifier: GPL-2.0-only
/* blake3ctl verity: veritysetup's command line */

#include "cmd/cli.h"
#include "device/block.h"
#include "verity/verity.h"

/* The kernel's optional arguments, by the keys of their options */
static const char *const feature_names[] = {
	"ignore_corruption", "restart_on_corruption", "panic_on_corruption",
	"ignore_zero_blocks", "check_at_most_once", "try_verify_in_tasklet",
};

#define POLICIES	3

enum {
	DATA_BLOCK_SIZE = 256, HASH_BLOCK_SIZE, DATA_BLOCKS, FORMAT, UUID, HASH_OFFSET,
	NO_SUPERBLOCK, ROOT_HASH_FILE, SIGNATURE, SHARED, DEFERRED, FEC, FEATURE,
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
	{ "ignore-zero-blocks", FEATURE + 3, NULL, "don't verify blocks that should hold zeroes" },
	{ "check-at-most-once", FEATURE + 4, NULL, "verify each data block on its first read only" },
	{ "use-tasklets", FEATURE + 5, NULL, "verify in softirq context where possible" },
	{ "ignore-corruption", FEATURE + 0, .joined = true },
	{ "restart-on-corruption", FEATURE + 1, .joined = true },
	{ "panic-on-corruption", FEATURE + 2, NULL, "" },
	HEADING("For close:\n", 29),
	{ "deferred", DEFERRED, NULL, "remove the device when its last user has gone" },
	{ "verbose", 'v', NULL, "say when a command has succeeded" },
	/* They are known so that they can be refused by name. */
	{ "fec-device", FEC, "FILE" },
	{ "fec-offset", FEC, "N" },
	{ "fec-roots", FEC, "N" },
	{}
};

static struct verity volume = {
	.data.fd = -1,
	.hash.fd = -1,
	.format = 1,
	.data_block_size = 4096,
	.hash_block_size = 4096,
	.observer = &terminal,
};

static struct {
	const char *root_hash_file, *signature_file;
	bool has_salt, has_uuid, shared, deferred, verbose;
	unsigned int features;
} given;

static int report_fd = STDOUT_FILENO;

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
		if (uuid_parse(optarg, volume.uuid))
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
	case FEC:
		errx(EXIT_INVALID,
		     "error correction (--fec-device, --fec-offset, --fec-roots) is not supported");
	default:
		given.features |= 1U << (option - FEATURE);
	}
}

static void print_header(const struct verity *v, const u8 *root)
{
	char uuid[37] = "", hex[2 * MAX_SALT_SIZE + 1];
	int fd = report_fd;

	if (!v->no_superblock)
		uuid_unparse_lower(v->uuid, uuid);
	print_result(fd, "VERITY header information for %s\n", shown(v->hash.name));
	print_result(fd, "UUID:            \t%s\n", uuid);
	print_result(fd, "Hash type:       \t%u\n", v->format);
	print_result(fd, "Data blocks:     \t%" PRIu64 "\n", v->data_blocks);
	print_result(fd, "Data block size: \t%u\n", v->data_block_size);
	print_result(fd, "Hash blocks:     \t%" PRIu64 "\n",
		     (v->tree_end - v->tree_start) / v->hash_block_size);
	print_result(fd, "Hash block size: \t%u\n", v->hash_block_size);
	print_result(fd, "Hash algorithm:  \t%s\n", v->algorithm);
	print_result(fd, "Salt:            \t%s\n",
		     v->salt.size ? format_hex(hex, v->salt.bytes, v->salt.size) : "-");
	if (root)
		print_result(fd, "Root hash:      \t%s\n", format_hex(hex, root, DIGEST_SIZE));
	if (!v->hash_offset)
		print_result(fd, "Hash device size: \t%" PRIu64 " [bytes]\n", v->tree_end);
}

static void format(char **args)
{
	u8 root[DIGEST_SIZE];

	/* The report must not end up in the volume. */
	if (is_standard_output(args[0]) || is_standard_output(args[1]))
		report_fd = STDERR_FILENO;
	if (!given.has_uuid)
		uuid_generate(volume.uuid);
	if (!given.has_salt)
		must(verity_make_salt(&volume));
	must(verity_open_file(&volume.data, args[0]) ?:
	     verity_format(&volume, args[1], given.root_hash_file, root));
	print_header(&volume, root);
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
	must(verity_load(&volume) ?: verity_require_whole(&volume));
}

static void verify(char **args)
{
	u8 root[DIGEST_SIZE];

	if (given.signature_file)
		errx(EXIT_INVALID, "only the kernel checks --root-hash-signature; use it with open");
	load(args[0], args[1], args[2], root);
	must(verity_verify(&volume, root));
}

static void open_volume(char **args)
{
	const char *features[ARRAY_SIZE(feature_names) + 1] = {}, **next = features;
	struct error *mismatch;
	u8 root[DIGEST_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(feature_names); i++) {
		if (given.features >> i & 1)
			*next++ = feature_names[i];
	}
	load(args[0], args[2], args[3], root);
	if (!given.shared)
		must(require_unclaimed(&volume.data));
	must(verity_open(&volume, args[1], root, features, given.signature_file));

	/* As with veritysetup, the device stays: what its reads do is the policy's choice. */
	must(verity_check_root(&volume, root, &mismatch));
	if (mismatch) {
		report(mismatch);
		warnx("%s is open, but no block of it will verify", shown(args[1]));
	}
}

static void close_volume(char **args)
{
	must(verity_close(args[0], given.deferred));
}

static void dump(char **args)
{
	if (volume.no_superblock)
		errx(EXIT_INVALID, "with --no-superblock there is no header to print");
	must(verity_open_file(&volume.hash, args[0]) ?: verity_load(&volume));
	print_header(&volume, NULL);
}

static const struct action actions[] = {
	{ "format", "DATA HASH", format, 2, 2 },
	{ "verify", "DATA HASH [ROOT]", verify, 2, 3 },
	{ "open", "DATA NAME HASH [ROOT]", open_volume, 3, 4 },
	{ "close", "NAME", close_volume, 1, 1 },
	{ "dump", "HASH", dump, 1, 1 },
	{}
};

static int run(const struct command *command, int argc, char **argv)
{
	const struct action *action;
	const char *problem;
	int option;

	snprintf(volume.algorithm, sizeof(volume.algorithm), "%s", block_hash_name);
	while ((option = next_option(command, argc, argv)) != -1)
		parse_option(option);
	if (__builtin_popcount(given.features % (1U << POLICIES)) > 1)
		errx(EXIT_INVALID, "choose one of --ignore-, --restart-on- and --panic-on-corruption");
	problem = verity_check_options(&volume);
	if (problem)
		errx(EXIT_INVALID, "%s", problem);

	action = next_action(command, argv);
	if (argc - optind < action->least || argc - optind > action->most)
		errx(EXIT_INVALID, "verity %s takes %s", action->name, action->arguments);
	action->run(argv + optind);
	if (given.verbose)
		print_result(report_fd, "Command successful.\n");
	return 0;
}

const struct command verity_command = {
	.name = "verity",
	.summary = "make, check and open dm-verity images, as veritysetup does",
	.actions = actions,
	.options = options,
	.run = run,
};
