// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl bao: the bao tool's command line */

#include "bao/bao.h"
#include "cmd/sums.h"

static const char about[] =
"Verified streaming in the Bao format. HASH is the content's BLAKE3 checksum.\n"
"A file that is left out, or is -, is standard input or output.\n"
"\n"
"update follows an overwrite of that range of INPUT. It takes the old HASH, changes\n"
"the tree in place, and prints the new one.\n";

/* Also bits, for the sets of options that the actions take */
enum { OUTBOARD = 1 << 10, START = 1 << 11, COUNT = 1 << 12, ALL = OUTBOARD | START | COUNT };

/* The actions' usage shows them. */
static const struct option_row options[] = {
	{ "outboard", OUTBOARD, "FILE" },
	{ "start", START, "OFFSET" },
	{ "count", COUNT, "COUNT" },
	{}
};

static struct bao_job job = { .input = "-", .output = "-", .count = BLAKE3_BAO_ALL };
static const struct action *action;
static int status;

/* @kind has H, S, C, I or O for each argument; in lower case if it is optional. */
static void parse_arguments(const char *kind, char **args)
{
	for (; *kind && *args; kind++, args++) {
		if (*kind == 'H' && parse_hex(*args, strlen(*args), job.root, sizeof(job.root)) !=
				    sizeof(job.root))
			errx(EXIT_INVALID, "HASH is 64 hex digits, not '%s'", shown(*args));
		else if (*kind == 'S')
			job.start = parse_number("START", *args, UINT64_MAX);
		else if (*kind == 'C')
			job.count = parse_number("COUNT", *args, UINT64_MAX);
		else if (*kind == 'I' || *kind == 'i')
			job.input = *args;
		else if (*kind == 'o')
			job.output = *args;
	}
	if (*args || (*kind && !strchr("io", *kind)))
		errx(EXIT_INVALID, "too %s arguments for bao %s; try --help",
		     *args ? "many" : "few", action->name);
}

static void hash(void *arg, char **args)
{
	struct blake3_choice choice = { .length = BLAKE3_DIGEST_SIZE };
	struct sums sums = { .no_names = !args[0] || !args[1] };

	must(new_blake3_hasher(&sums.hasher, &choice));
	status = run_sums(&sums, args);
}

static void encode(void *arg, char **args)
{
	parse_arguments("Io", args);
	if (!args[1] == !job.outboard)
		errx(EXIT_INVALID, "bao %s takes either OUTPUT or --outboard", action->name);
	must(bao_encode(&job));
}

static void decode(void *arg, char **args)
{
	parse_arguments("Hio", args);
	must(bao_read(&job, BAO_DECODE));
}

static void slice(void *arg, char **args)
{
	parse_arguments("SCio", args);
	must(bao_read(&job, BAO_SLICE));
}

static void decode_slice(void *arg, char **args)
{
	parse_arguments("HSCio", args);
	must(bao_read(&job, BAO_DECODE_SLICE));
}

static void print_root(const u8 root[BLAKE3_DIGEST_SIZE])
{
	char hex[2 * BLAKE3_DIGEST_SIZE + 1];

	print_result(STDOUT_FILENO, "%s\n", format_hex(hex, root, BLAKE3_DIGEST_SIZE));
}

static void update(void *arg, char **args)
{
	parse_arguments("HI", args);
	must(bao_update(&job, print_root));
}

static const struct action actions[] = {
	{ "hash", "[INPUT...]", hash },
	{ "encode", "INPUT (OUTPUT | --outboard=FILE)", encode, .allowed = OUTBOARD },
	{ "decode", "HASH [INPUT] [OUTPUT] [--outboard=FILE]\n"
	  "                            [--start=OFFSET] [--count=COUNT]", decode, .allowed = ALL },
	{ "slice", "START COUNT [INPUT] [OUTPUT] [--outboard=FILE]", slice, .allowed = OUTBOARD },
	{ "decode-slice", "HASH START COUNT [INPUT] [OUTPUT]", decode_slice },
	{ "update", "HASH INPUT --outboard=FILE --start=OFFSET --count=COUNT", update,
	  .allowed = ALL, .required = ALL },
	{}
};

static int run(const struct command *command, int argc, char **argv)
{
	int option, given = 0;

	while ((option = next_option(command, argc, argv)) != -1) {
		given |= option;
		if (option == OUTBOARD)
			job.outboard = optarg;
		else if (option == START)
			job.start = parse_number("--start", optarg, UINT64_MAX);
		else
			job.count = parse_number("--count", optarg, UINT64_MAX);
	}
	action = next_action(command, argv);
	for_each_option(row, command) {
		if (row->key & ((given & ~action->allowed) | (~given & action->required)))
			errx(EXIT_INVALID, "bao %s %s --%s", action->name,
			     given & row->key ? "does not take" : "needs", row->name);
	}
	action->run(NULL, argv + optind);
	return status;
}

const struct command bao_command = {
	.name = "bao",
	.summary = "encode, verify, slice and update verified streams, as bao does",
	.about = about,
	.actions = actions,
	.options = options,
	.run = run,
};
