// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl fsverity: the command line of fsverity-utils */

#include "cmd/cli.h"
#include "fsverity/fsverity.h"

/* Also bits, for the sets of options that the actions take */
enum {
	BLOCK_SIZE = 1 << 10, SALT = 1 << 11, HASH_ALG = 1 << 12, COMPACT = 1 << 13,
	FOR_SIGNATURE = 1 << 14, OUT_TREE = 1 << 15, OUT_HEADER = 1 << 16, SIGNATURE = 1 << 17,
	TREE_OPTIONS = BLOCK_SIZE | SALT | HASH_ALG,
};

static const struct option_row options[] = {
	HEADING("\nFor digest and enable:\n", 30),
	{ "block-size", BLOCK_SIZE, "N", "in bytes (default: 4096)" },
	{ "salt", SALT, "HEX", "up to 32 bytes (default: none)" },
	{ "hash-alg", HASH_ALG, "blake3", "" },
	HEADING("For digest:\n", 30),
	{ "compact", COMPACT, NULL, "print only the digest" },
	{ "for-builtin-sig", FOR_SIGNATURE, NULL, "print what a built-in signature signs" },
	{ "out-merkle-tree", OUT_TREE, "FILE", "write the tree there" },
	{ "out-descriptor", OUT_HEADER, "FILE", "write the descriptor there" },
	HEADING("For enable:\n", 30),
	{ "signature", SIGNATURE, "FILE", "a PKCS#7 signature for the kernel to check" },
	{}
};

static const char *const algorithms[] = {
	[1] = "sha256", [2] = "sha512", [FSVERITY_BLAKE3] = "blake3"
};

struct fsverity_request {
	struct fsverity_header header;
	const char *tree_name, *header_name, *signature_name;
	int given, status;
};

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

static void parse_option(struct fsverity_request *r, int option)
{
	ssize_t size;

	r->given |= option;
	switch (option) {
	case BLOCK_SIZE:
		size = parse_number("--block-size", optarg, MAX_BLOCK_SIZE);
		if (size < 2 * DIGEST_SIZE || size & (size - 1))
			errx(EXIT_INVALID, "--block-size takes a power of two, at least 64");
		r->header.log_block_size = __builtin_ctz(size);
		break;
	case SALT:
		memset(r->header.salt, 0, sizeof(r->header.salt));
		size = parse_hex(optarg, strlen(optarg), r->header.salt, sizeof(r->header.salt));
		if (size < 0)
			errx(EXIT_INVALID, "--salt takes up to 32 bytes as pairs of hex digits");
		r->header.salt_size = size;
		break;
	case HASH_ALG:
		if (find_algorithm(optarg) != r->header.algorithm)
			errx(EXIT_INVALID, "--hash-alg can only be %s; for '%s', use fsverity",
			     block_hash_name, shown(optarg));
		break;
	case OUT_TREE:
		r->tree_name = optarg;
		break;
	case OUT_HEADER:
		r->header_name = optarg;
		break;
	case SIGNATURE:
		r->signature_name = optarg;
		break;
	}
}

static void digest_file(struct fsverity_request *r, const char *name)
{
	const u8 preamble[12] = { 'F', 'S', 'V', 'e', 'r', 'i', 't', 'y',
				  r->header.algorithm, 0, DIGEST_SIZE, 0 };
	char before[2 * sizeof(preamble) + 1] = "", hex[2 * DIGEST_SIZE + 1];
	bool named = !(r->given & COMPACT);
	u8 result[DIGEST_SIZE];

	if (!reports_success(fsverity_digest(&r->header, name, r->tree_name, r->header_name,
					     result), &r->status))
		return;
	if (r->given & FOR_SIGNATURE)
		format_hex(before, preamble, sizeof(preamble));
	else if (named)
		snprintf(before, sizeof(before), "%s:", block_hash_name);
	print_result(STDOUT_FILENO, "%s%s%s%s\n", before, format_hex(hex, result, sizeof(result)),
		     named ? " " : "", named ? shown(name) : "");
}

/* One file's error does not stop the others. */
static void digest(void *arg, char **names)
{
	for (; *names; names++)
		digest_file(arg, *names);
}

static void enable(void *arg, char **names)
{
	struct fsverity_request *r = arg;

	require_kernel();
	must(fsverity_enable(&r->header, names[0], r->signature_name));
}

static void measure(void *arg, char **names)
{
	struct fsverity_request *r = arg;
	struct fsverity_measurement result;
	char hex[2 * sizeof(result.digest) + 1], unknown[16];

	require_kernel();
	for (; *names; names++) {
		const char *algorithm = NULL;

		if (!reports_success(fsverity_measure(*names, &result), &r->status))
			continue;
		if (result.algorithm < ARRAY_SIZE(algorithms))
			algorithm = algorithms[result.algorithm];
		snprintf(unknown, sizeof(unknown), "ALG_%u", result.algorithm);
		print_result(STDOUT_FILENO, "%s:%s %s\n", algorithm ?: unknown,
			     format_hex(hex, result.digest, result.size), shown(*names));
	}
}

static const struct action actions[] = {
	{ "digest", "FILE...", digest,
	  .allowed = TREE_OPTIONS | COMPACT | FOR_SIGNATURE | OUT_TREE | OUT_HEADER },
	{ "enable", "FILE", enable, .allowed = TREE_OPTIONS | SIGNATURE },
	{ "measure", "FILE...", measure },
	{}
};

static int run(const struct command *command, int argc, char **argv)
{
	struct fsverity_request r = { .header = { .version = 1, .log_block_size = 12 } };
	const struct action *action;
	int option;

	r.header.algorithm = find_algorithm(block_hash_name);
	while ((option = next_option(command, argc, argv)) != -1)
		parse_option(&r, option);
	action = next_action(command, 0, argv);

	for_each_option(row, command) {
		if (row->key & r.given & ~action->allowed)
			errx(EXIT_INVALID, "fsverity %s takes no --%s", action->name, row->name);
	}
	if (optind == argc)
		errx(EXIT_INVALID, "fsverity %s needs a file", action->name);
	if (argc - optind > 1 && (action->run == enable || r.tree_name || r.header_name))
		errx(EXIT_INVALID, "enable and the --out- options take one file");
	action->run(&r, argv + optind);
	return r.status;
}

const struct command fsverity_command = {
	.name = "fsverity",
	.summary = "compute, enable and read fs-verity digests, as fsverity does",
	.about = "digest works anywhere. The others need a kernel built after make kernel-patch.\n",
	.actions = actions,
	.options = options,
	.run = run,
};
