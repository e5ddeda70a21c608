// SPDX-License-Identifier: GPL-2.0-only
/* blake3ctl fsverity: the command line of fsverity-utils */

#include <fcntl.h>
#include <linux/fsverity.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fsverity.h"

#define MAX_SIGNATURE_SIZE	16128

static const char usage[] =
"Usage: blake3ctl fsverity digest FILE...\n"
"       blake3ctl fsverity enable FILE\n"
"       blake3ctl fsverity measure FILE...\n"
"\n"
"digest works anywhere. The others need a kernel built after make kernel-patch.\n"
"\n"
"For digest and enable:\n"
"      --block-size=N          in bytes (default: 4096)\n"
"      --salt=HEX              up to 32 bytes (default: none)\n"
"      --hash-alg=blake3\n"
"For digest:\n"
"      --compact               print only the digest\n"
"      --for-builtin-sig       print what a built-in signature signs\n"
"      --out-merkle-tree=FILE  write the tree there\n"
"      --out-descriptor=FILE   write the descriptor there\n"
"For enable:\n"
"      --signature=FILE        a PKCS#7 signature for the kernel to check\n";

/* Also bits, for the sets of options that the actions take */
enum {
	BLOCK_SIZE = 1 << 10, SALT = 1 << 11, HASH_ALG = 1 << 12, COMPACT = 1 << 13,
	FOR_SIGNATURE = 1 << 14, OUT_TREE = 1 << 15, OUT_HEADER = 1 << 16, SIGNATURE = 1 << 17,
	TREE_OPTIONS = BLOCK_SIZE | SALT | HASH_ALG,
};

static const struct option options[] = {
	{ "block-size", required_argument, NULL, BLOCK_SIZE },
	{ "salt", required_argument, NULL, SALT },
	{ "hash-alg", required_argument, NULL, HASH_ALG },
	{ "compact", no_argument, NULL, COMPACT },
	{ "for-builtin-sig", no_argument, NULL, FOR_SIGNATURE },
	{ "out-merkle-tree", required_argument, NULL, OUT_TREE },
	{ "out-descriptor", required_argument, NULL, OUT_HEADER },
	{ "signature", required_argument, NULL, SIGNATURE },
	COMMON_OPTIONS
};

static const char *const algorithms[] = { [1] = "sha256", [2] = "sha512", [179] = "blake3" };

static struct fsverity_header header = { .version = 1, .log_block_size = 12 };
static const char *tree_name, *header_name, *signature_name;
static int given;

/* The number that @text is, or names; 0 if there is none */
static u8 find_algorithm(const char *text)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(algorithms); i++) {
		char number[4];

		snprintf(number, sizeof(number), "%u", i);
		if (algorithms[i] && (!strcmp(text, algorithms[i]) || !strcmp(text, number)))
			return i;
	}
	return 0;
}

static void parse_option(int option)
{
	ssize_t size;

	given |= option;
	switch (option) {
	case BLOCK_SIZE:
		size = parse_number("--block-size", optarg, MAX_BLOCK_SIZE);
		if (size < 2 * DIGEST_SIZE || size & (size - 1))
			errx(EXIT_INVALID, "--block-size takes a power of two, at least 64");
		header.log_block_size = __builtin_ctz(size);
		break;
	case SALT:
		memset(header.salt, 0, sizeof(header.salt));
		size = parse_hex(optarg, strlen(optarg), header.salt, sizeof(header.salt));
		if (size < 0)
			errx(EXIT_INVALID, "--salt takes up to 32 bytes as pairs of hex digits");
		header.salt_size = size;
		break;
	case HASH_ALG:
		if (find_algorithm(optarg) != header.algorithm)
			errx(EXIT_INVALID, "--hash-alg can only be %s; for '%s', use fsverity",
			     block_hash_name, shown(optarg));
		break;
	case OUT_TREE:
		tree_name = optarg;
		break;
	case OUT_HEADER:
		header_name = optarg;
		break;
	case SIGNATURE:
		signature_name = optarg;
		break;
	}
}

static void refuse_same(const char *name, const struct file *other, const char *role)
{
	struct stat a, b;

	if (!fstat(other->fd, &a) && !stat(name, &b) && a.st_dev == b.st_dev &&
	    a.st_ino == b.st_ino && !S_ISCHR(a.st_mode))
		errx(EXIT_INVALID, "%s is the %s, and would be overwritten", shown(name), role);
}

static struct file create_output(const char *name, const struct file *data)
{
	refuse_same(name, data, "input");
	return open_file(name, O_RDWR | O_CREAT | O_TRUNC, EXIT_INVALID);
}

static void digest_file(const struct file *file)
{
	const u8 preamble[12] = { 'F', 'S', 'V', 'e', 'r', 'i', 't', 'y',
				  header.algorithm, 0, DIGEST_SIZE, 0 };
	u8 result[DIGEST_SIZE];
	struct file out;

	if (tree_name)
		out = create_output(tree_name, file);
	fsverity_digest(&header, file, tree_name ? &out : NULL, result);
	if (header_name) {
		if (tree_name)
			refuse_same(header_name, &out, "tree");
		out = create_output(header_name, file);
		write_at(&out, &header, sizeof(header), 0);
	}

	if (given & FOR_SIGNATURE)
		print_hex(stdout, preamble, sizeof(preamble));
	else if (!(given & COMPACT))
		printf("%s:", block_hash_name);
	print_hex(stdout, result, sizeof(result));
	if (!(given & COMPACT))
		printf(" %s", shown(file->name));
	putchar('\n');
}

/* The kernel's errors, which say little by themselves */
static const char *explain(int error)
{
	switch (error) {
	case ENOTTY:
		return "this file system has no fs-verity";
	case EOPNOTSUPP:
		return "it needs CONFIG_FS_VERITY, and on ext4, tune2fs -O verity";
	case EINVAL:
		return "the kernel lacks BLAKE3 (see blake3ctl status), or refuses the block size";
	case EEXIST:
		return "fs-verity is already on";
	case ENODATA:
		return "fs-verity is not on";
	case ETXTBSY:
		return "it is open for writing";
	case ENOKEY:
		return "the signer's certificate is not in the .fs-verity keyring";
	case EKEYREJECTED:
		return "the signature is not for this file and these options";
	}
	return strerror(error);
}

static void enable_file(const struct file *file)
{
	struct fsverity_enable_arg arg = {
		.version = 1,
		.hash_algorithm = header.algorithm,
		.block_size = 1 << header.log_block_size,
		.salt_size = header.salt_size,
		.salt_ptr = (uintptr_t)header.salt,
	};
	char *signature = NULL;
	size_t size = 0;

	if (signature_name) {
		signature = read_small_file(signature_name, MAX_SIGNATURE_SIZE, &size);
		if (!size)
			errx(EXIT_INVALID, "%s is empty", shown(signature_name));
	}
	arg.sig_ptr = (uintptr_t)signature;
	arg.sig_size = size;
	if (ioctl(file->fd, FS_IOC_ENABLE_VERITY, &arg))
		errx(EXIT_INVALID, "can't enable %s: %s", shown(file->name), explain(errno));
	free(signature);
}

static void measure_file(const struct file *file)
{
	struct fsverity_digest *result = allocate(sizeof(*result) + sizeof(header.root));
	unsigned int number;

	result->digest_size = sizeof(header.root);
	if (ioctl(file->fd, FS_IOC_MEASURE_VERITY, result))
		errx(EXIT_INVALID, "can't measure %s: %s", shown(file->name), explain(errno));

	number = result->digest_algorithm;
	if (number < ARRAY_SIZE(algorithms) && algorithms[number])
		printf("%s:", algorithms[number]);
	else
		printf("ALG_%u:", number);
	print_hex(stdout, result->digest, result->digest_size);
	printf(" %s\n", shown(file->name));
	free(result);
}

static const struct action {
	const char *name;
	void (*run)(const struct file *file);
	int options;
} actions[] = {
	{ "digest", digest_file, TREE_OPTIONS | COMPACT | FOR_SIGNATURE | OUT_TREE | OUT_HEADER },
	{ "enable", enable_file, TREE_OPTIONS | SIGNATURE },
	{ "measure", measure_file, 0 },
};

static const struct action *find_action(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		if (!strcmp(name, actions[i].name))
			return &actions[i];
	}
	errx(EXIT_INVALID, "fsverity has no action '%s'; try --help", shown(name));
}

int cmd_fsverity(int argc, char **argv)
{
	const struct action *action;
	int option;

	header.algorithm = find_algorithm(block_hash_name);
	while ((option = next_option(argc, argv, "V", options, usage)) != -1)
		parse_option(option);
	if (optind == argc)
		errx(EXIT_INVALID, "fsverity needs an action; try --help");
	action = find_action(argv[optind++]);

	for (const struct option *each = options; each->val != OPTION_HELP; each++) {
		if (each->val & given & ~action->options)
			errx(EXIT_INVALID, "fsverity %s takes no --%s", action->name, each->name);
	}
	if (optind == argc)
		errx(EXIT_INVALID, "fsverity %s needs a file", action->name);
	if (argc - optind > 1 && (action->run == enable_file || tree_name || header_name))
		errx(EXIT_INVALID, "enable and the --out- options take one file");

	for (; optind < argc; optind++) {
		struct file file = open_file(argv[optind], O_RDONLY | O_NONBLOCK, EXIT_INVALID);

		action->run(&file);
		close(file.fd);
	}
	return 0;
}
