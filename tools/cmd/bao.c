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

struct bao_request {
	struct bao_job job;
	const char *action;
	int status;
};

/* @kind has H, S, C, I or O for each argument; in lower case if it is optional. */
static const struct bao_job *parse_arguments(struct bao_request *r, const char *kind, char **args)
{
	struct bao_job *job = &r->job;

	for (; *kind && *args; kind++, args++) {
		if (*kind == 'H' && parse_hex(*args, strlen(*args), job->root, sizeof(job->root)) !=
				    sizeof(job->root))
			errx(EXIT_INVALID, "HASH is 64 hex digits, not '%s'", shown(*args));
		else if (*kind == 'S')
			job->start = parse_number("START", *args, UINT64_MAX);
		else if (*kind == 'C')
			job->count = parse_number("COUNT", *args, UINT64_MAX);
		else if (*kind == 'I' || *kind == 'i')
			job->input = *args;
		else if (*kind == 'o')
			job->output = *args;
	}
	if (*args || (*kind && !strchr("io", *kind)))
		errx(EXIT_INVALID, "too %s arguments for bao %s; try --help",
		     *args ? "many" : "few", r->action);
	return job;
}

static void hash(void *arg, char **args)
{
	struct blake3_choice choice = { .length = BLAKE3_DIGEST_SIZE };
	struct sums sums = { .no_names = !args[0] || !args[1] };

	must(new_blake3_hasher(&sums.hasher, &choice));
	((struct bao_request *)arg)->status = run_sums(&sums, args);
}

static void encode(void *arg, char **args)
{
	struct bao_request *r = arg;
	const struct bao_job *job = parse_arguments(r, "Io", args);

	if (!args[1] == !job->outboard)
		errx(EXIT_INVALID, "bao %s takes either OUTPUT or --outboard", r->action);
	must(bao_encode(job));
}

static void decode(void *arg, char **args)
{
	must(bao_read(parse_arguments(arg, "Hio", args), BAO_DECODE));
}

static void slice(void *arg, char **args)
{
	must(bao_read(parse_arguments(arg, "SCio", args), BAO_SLICE));
}

static void decode_slice(void *arg, char **args)
{
	must(bao_read(parse_arguments(arg, "HSCio", args), BAO_DECODE_SLICE));
}

static void print_root(const u8 root[BLAKE3_DIGEST_SIZE])
{
	char hex[DIGEST_HEX_SIZE];

	print_result(STDOUT_FILENO, "%s\n", format_hex(hex, root, BLAKE3_DIGEST_SIZE));
}

static void update(void *arg, char **args)
{
	must(bao_update(parse_arguments(arg, "HI", args), print_root));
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
	struct bao_request r = { .job = { .input = "-", .output = "-", .count = BLAKE3_BAO_ALL } };
	const struct action *action;
	int option, given = 0;

	while ((option = next_option(command, argc, argv)) != -1) {
		given |= option;
		if (option == OUTBOARD)
			r.job.outboard = optarg;
		else if (option == START)
			r.job.start = parse_number("--start", optarg, UINT64_MAX);
		else
			r.job.count = parse_number("--count", optarg, UINT64_MAX);
	}
	action = next_action(command, given, argv);
	r.action = action->name;
	action->run(&r, argv + optind);
	return r.status;
}

const struct command bao_command = {
	.name = "bao",
	.summary = "encode, verify, slice and update verified streams, as bao does",
	.about = about,
	.actions = actions,
	.options = options,
	.run = run,
};
