// SPDX-License-Identifier: GPL-2.0-only
/* blake3ctl verity: veritysetup's command line */

#include <ctype.h>
#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#include "verity.h"

static const char usage[] =
"Usage: blake3ctl verity format DATA HASH\n"
"       blake3ctl verity verify DATA HASH [ROOT]\n"
"       blake3ctl verity open DATA NAME HASH [ROOT]\n"
"       blake3ctl verity close NAME\n"
"       blake3ctl verity dump HASH\n"
"\n"
"The volume; verify and open read these from the superblock, if there is one:\n"
"  -s, --salt=HEX             up to 256 bytes, or - for none (default: 32 random)\n"
"      --data-block-size=N    in bytes (default: 4096)\n"
"      --hash-block-size=N    in bytes (default: 4096)\n"
"      --data-blocks=N        how many to protect (default: all)\n"
"      --format=N             1, or 0 for Chrome OS's\n"
"      --uuid=UUID            (default: random)\n"
"  -h, --hash=blake3\n"
"Where things are:\n"
"      --hash-offset=N        where in HASH the hash area starts, in bytes\n"
"      --no-superblock        the hash area has only the tree\n"
"      --root-hash-file=FILE  format writes ROOT there; the others read it\n"
"For open:\n"
"      --root-hash-signature=FILE  a PKCS#7 signature for the kernel to check\n"
"      --ignore-zero-blocks   don't verify blocks that should hold zeroes\n"
"      --check-at-most-once   verify each data block on its first read only\n"
"      --use-tasklets         verify in softirq context where possible\n"
"      --ignore-corruption, --restart-on-corruption, --panic-on-corruption\n"
"For close:\n"
"      --deferred             remove the device when its last user has gone\n"
"  -v, --verbose              say when a command has succeeded\n";

/* The kernel's optional arguments, in the order of their options */
static const char *const feature_names[] = {
	"ignore_corruption", "restart_on_corruption", "panic_on_corruption",
	"ignore_zero_blocks", "check_at_most_once", "try_verify_in_tasklet",
};

#define POLICIES	3

enum {
	DATA_BLOCK_SIZE = 256, HASH_BLOCK_SIZE, DATA_BLOCKS, FORMAT, UUID, HASH_OFFSET,
	NO_SUPERBLOCK, ROOT_HASH_FILE, SIGNATURE, DEFERRED, FEC, FEATURE,
};

static const struct option options[] = {
	{ "salt", required_argument, NULL, 's' },
	{ "hash", required_argument, NULL, 'h' },
	{ "verbose", no_argument, NULL, 'v' },
	{ "data-block-size", required_argument, NULL, DATA_BLOCK_SIZE },
	{ "hash-block-size", required_argument, NULL, HASH_BLOCK_SIZE },
	{ "data-blocks", required_argument, NULL, DATA_BLOCKS },
	{ "format", required_argument, NULL, FORMAT },
	{ "uuid", required_argument, NULL, UUID },
	{ "hash-offset", required_argument, NULL, HASH_OFFSET },
	{ "no-superblock", no_argument, NULL, NO_SUPERBLOCK },
	{ "root-hash-file", required_argument, NULL, ROOT_HASH_FILE },
	{ "root-hash-signature", required_argument, NULL, SIGNATURE },
	{ "deferred", no_argument, NULL, DEFERRED },
	{ "fec-device", required_argument, NULL, FEC },
	{ "fec-offset", required_argument, NULL, FEC },
	{ "fec-roots", required_argument, NULL, FEC },
	{ "ignore-corruption", no_argument, NULL, FEATURE + 0 },
	{ "restart-on-corruption", no_argument, NULL, FEATURE + 1 },
	{ "panic-on-corruption", no_argument, NULL, FEATURE + 2 },
	{ "ignore-zero-blocks", no_argument, NULL, FEATURE + 3 },
	{ "check-at-most-once", no_argument, NULL, FEATURE + 4 },
	{ "use-tasklets", no_argument, NULL, FEATURE + 5 },
	COMMON_OPTIONS
};

static struct verity volume = { .format = 1, .data_block_size = 4096, .hash_block_size = 4096 };

static struct {
	const char *root_hash_file, *signature_file;
	bool has_salt, has_uuid, deferred, verbose;
	unsigned int features;
} given;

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
	char uuid[37] = "";

	if (!v->no_superblock)
		uuid_unparse_lower(v->uuid, uuid);
	printf("VERITY header information for %s\n", shown(v->hash.name));
	printf("UUID:            \t%s\n", uuid);
	printf("Hash type:       \t%u\n", v->format);
	printf("Data blocks:     \t%" PRIu64 "\n", v->data_blocks);
	printf("Data block size: \t%u\n", v->data_block_size);
	printf("Hash blocks:     \t%" PRIu64 "\n",
	       (v->tree_end - v->tree_start) / v->hash_block_size);
	printf("Hash block size: \t%u\n", v->hash_block_size);
	printf("Hash algorithm:  \t%s\n", v->algorithm);
	printf("Salt:            \t%s", v->salt.size ? "" : "-");
	print_hex(stdout, v->salt.bytes, v->salt.size);
	if (root) {
		printf("\nRoot hash:      \t");
		print_hex(stdout, root, DIGEST_SIZE);
	}
	putchar('\n');
	if (!v->hash_offset)
		printf("Hash device size: \t%" PRIu64 " [bytes]\n", v->tree_end);
}

/* Take the root hash from the command line, or else from its file. */
static void get_root(const char *text, u8 root[DIGEST_SIZE])
{
	const char *source = text ? "the root hash" : given.root_hash_file;
	size_t len = text ? strlen(text) : 0;

	if (!source)
		errx(EXIT_INVALID, "give the root hash, or --root-hash-file");
	text = text ?: read_small_file(source, 4096, &len);
	if (strlen(text) != len)
		errx(EXIT_INVALID, "%s has a NUL byte; it must be hex in ASCII, not raw or UTF-16",
		     shown(source));
	if (!strncmp(text, UTF8_BOM, strlen(UTF8_BOM))) {
		text += strlen(UTF8_BOM);
		len -= strlen(UTF8_BOM);
	}
	for (; len && isspace((u8)*text); len--)
		text++;
	while (len && isspace((u8)text[len - 1]))
		len--;
	if (parse_hex(text, len, root, DIGEST_SIZE) != DIGEST_SIZE)
		errx(EXIT_INVALID, "%s is not 64 hex digits", shown(source));
}

/* A slip on the command line must not overwrite the volume. */
static void protect_from_root_file(const struct file *file)
{
	int fd = open(given.root_hash_file, O_PATH | O_CLOEXEC);

	if (fd < 0)
		return;
	if (ranges_overlap(fd, 0, INT64_MAX, file->fd, 0, INT64_MAX))
		errx(EXIT_INVALID, "--root-hash-file would overwrite %s", shown(file->name));
	close(fd);
}

static void write_root(const u8 root[DIGEST_SIZE])
{
	FILE *file;

	protect_from_root_file(&volume.hash);
	file = fopen(given.root_hash_file, "we");
	if (file)
		print_hex(file, root, DIGEST_SIZE);
	if (!file || fclose(file))
		err(EXIT_INVALID, "can't write the root hash to %s", shown(given.root_hash_file));
}

static int format(char **args)
{
	u8 root[DIGEST_SIZE];

	if (!given.has_uuid)
		uuid_generate(volume.uuid);
	if (!given.has_salt) {
		volume.salt.size = 32;
		if (getentropy(volume.salt.bytes, volume.salt.size))
			err(EXIT_INVALID, "can't make a salt");
	}
	volume.data = open_file(args[0], O_RDONLY | O_NONBLOCK, EXIT_DEVICE);
	volume.hash.name = args[1];
	if (given.root_hash_file)
		protect_from_root_file(&volume.data);
	verity_format(&volume, root);
	print_header(&volume, root);
	if (given.root_hash_file)
		write_root(root);
	return 0;
}

/* O_NONBLOCK is so that a named pipe gets an error, and no wait for its writer. */
static void load(const char *data, const char *hash, const char *root_text, u8 root[DIGEST_SIZE])
{
	volume.data = open_file(data, O_RDONLY | O_NONBLOCK, EXIT_DEVICE);
	volume.hash = open_file(hash, O_RDONLY | O_NONBLOCK, EXIT_DEVICE);
	get_root(root_text, root);
	verity_load(&volume);
	verity_require_whole(&volume);
}

static int verify(char **args)
{
	u8 root[DIGEST_SIZE];

	if (given.signature_file)
		errx(EXIT_INVALID, "only the kernel checks --root-hash-signature; use it with open");
	load(args[0], args[1], args[2], root);
	return verity_verify(&volume, root);
}

static int open_volume(char **args)
{
	const char *features[ARRAY_SIZE(feature_names) + 1] = {}, **next = features;
	u8 root[DIGEST_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(feature_names); i++) {
		if (given.features >> i & 1)
			*next++ = feature_names[i];
	}
	load(args[0], args[2], args[3], root);
	verity_open(&volume, args[1], root, features, given.signature_file);

	/* As with veritysetup, the device stays: what its reads do is the policy's choice. */
	if (verity_check_root(&volume, root))
		warnx("%s is open, but no block of it will verify", shown(args[1]));
	return 0;
}

static int close_volume(char **args)
{
	verity_close(args[0], given.deferred);
	return 0;
}

static int dump(char **args)
{
	if (volume.no_superblock)
		errx(EXIT_INVALID, "with --no-superblock there is no header to print");
	volume.hash = open_file(args[0], O_RDONLY | O_NONBLOCK, EXIT_DEVICE);
	verity_load(&volume);
	print_header(&volume, NULL);
	return 0;
}

static const struct {
	const char *name;
	int (*run)(char **args);
	int least, most;
	const char *arguments;
} actions[] = {
	{ "format", format, 2, 2, "DATA HASH" },
	{ "verify", verify, 2, 3, "DATA HASH [ROOT]" },
	{ "open", open_volume, 3, 4, "DATA NAME HASH [ROOT]" },
	{ "close", close_volume, 1, 1, "NAME" },
	{ "dump", dump, 1, 1, "HASH" },
};

int cmd_verity(int argc, char **argv)
{
	const char *problem;
	int option, status;

	snprintf(volume.algorithm, sizeof(volume.algorithm), "%s", block_hash_name);
	while ((option = next_option(argc, argv, "s:h:vV", options, usage)) != -1)
		parse_option(option);
	if (__builtin_popcount(given.features % (1U << POLICIES)) > 1)
		errx(EXIT_INVALID, "choose one of --ignore-, --restart-on- and --panic-on-corruption");
	problem = verity_check_options(&volume);
	if (problem)
		errx(EXIT_INVALID, "%s", problem);
	if (optind == argc)
		errx(EXIT_INVALID, "verity needs an action; try --help");

	argc -= optind + 1;
	argv += optind;
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		if (strcmp(argv[0], actions[i].name))
			continue;
		if (argc < actions[i].least || argc > actions[i].most)
			errx(EXIT_INVALID, "verity %s takes %s", argv[0], actions[i].arguments);
		status = actions[i].run(argv + 1);
		if (!status && given.verbose)
			puts("Command successful.");
		return status;
	}
	errx(EXIT_INVALID, "verity has no action '%s'; try --help", shown(argv[0]));
}
