// SPDX-License-Identifier: GPL-2.0-only
/* blake3ctl bao: the bao tool's command line */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bao.h"

static const char usage[] =
"Usage: blake3ctl bao encode INPUT (OUTPUT | --outboard=FILE)\n"
"       blake3ctl bao decode HASH [INPUT] [OUTPUT] [--outboard=FILE]\n"
"                            [--start=OFFSET] [--count=COUNT]\n"
"       blake3ctl bao slice START COUNT [INPUT] [OUTPUT] [--outboard=FILE]\n"
"       blake3ctl bao decode-slice HASH START COUNT [INPUT] [OUTPUT]\n"
"       blake3ctl bao update HASH INPUT --outboard=FILE --start=OFFSET --count=COUNT\n"
"\n"
"Verified streaming in the Bao format. HASH is the content's BLAKE3 checksum.\n"
"A file that is left out, or is -, is standard input or output.\n"
"\n"
"update follows an overwrite of that range of INPUT. It takes the old HASH, changes\n"
"the tree in place, and prints the new one.\n";

enum { OUTBOARD = 1, START = 2, COUNT = 4 };

static const struct option options[] = {
	{ "outboard", required_argument, NULL, OUTBOARD },
	{ "start", required_argument, NULL, START },
	{ "count", required_argument, NULL, COUNT },
	COMMON_OPTIONS
};

static const struct action {
	const char *name;
	void (*run)(const struct bao_job *job);
	const char *arguments;	/* H, S, C, I and O; in lower case if optional */
	unsigned int allowed, required;
} actions[] = {
	{ "encode", bao_encode, "Io", OUTBOARD },
	{ "decode", bao_decode, "Hio", OUTBOARD | START | COUNT },
	{ "slice", bao_slice, "SCio", OUTBOARD },
	{ "decode-slice", bao_decode_slice, "HSCio" },
	{ "update", bao_update, "HI", OUTBOARD | START | COUNT, OUTBOARD | START | COUNT },
};

static int inputs[2];
static unsigned int input_count;

struct file bao_open_input(const char *name)
{
	struct file file = { "standard input", STDIN_FILENO };

	if (strcmp(name, "-"))
		file = open_file(name, O_RDONLY, EXIT_INVALID);
	if (input_count && inputs[0] == file.fd)
		errx(EXIT_INVALID, "INPUT and --outboard can't both be standard input");
	inputs[input_count++] = file.fd;
	return file;
}

struct file bao_open_output(const char *name, int flags)
{
	struct stat out, in;

	if (!strcmp(name, "-"))
		return (struct file){ "standard output", dup(STDOUT_FILENO) };
	for (unsigned int i = 0; i < input_count; i++) {
		if (!stat(name, &out) && !fstat(inputs[i], &in) && !S_ISCHR(in.st_mode) &&
		    out.st_dev == in.st_dev && out.st_ino == in.st_ino)
			errx(EXIT_INVALID, "%s is both an input and the output", shown(name));
	}
	return open_file(name, flags, EXIT_INVALID);
}

static void parse_arguments(const struct action *action, char **args, struct bao_job *job)
{
	const char *kind = action->arguments;

	for (; *kind && *args; kind++, args++) {
		if (*kind == 'H' && parse_hex(*args, strlen(*args), job->root, sizeof(job->root)) !=
				    sizeof(job->root))
			errx(EXIT_INVALID, "HASH is 64 hex digits, not '%s'", shown(*args));
		else if (*kind == 'S')
			job->start = parse_number("START", *args, U64_MAX);
		else if (*kind == 'C')
			job->count = parse_number("COUNT", *args, U64_MAX);
		else if (*kind == 'I' || *kind == 'i')
			job->input = *args;
		else if (*kind == 'o')
			job->output = *args;
	}
	if (*args || (*kind && !strchr("io", *kind)))
		errx(EXIT_INVALID, "too %s arguments for bao %s; try --help",
		     *args ? "many" : "few", action->name);
	if (action->run == bao_encode && !job->output == !job->outboard)
		errx(EXIT_INVALID, "bao encode takes either OUTPUT or --outboard");
	job->output = job->output ?: "-";
}

int cmd_bao(int argc, char **argv)
{
	struct bao_job job = { .input = "-", .count = BLAKE3_BAO_ALL };
	const struct action *action = actions;
	unsigned int given = 0;
	int option;

	while ((option = next_option(argc, argv, "V", options, usage)) != -1) {
		given |= option;
		if (option == OUTBOARD)
			job.outboard = optarg;
		else if (option == START)
			job.start = parse_number("--start", optarg, U64_MAX);
		else
			job.count = parse_number("--count", optarg, U64_MAX);
	}
	if (optind == argc)
		errx(EXIT_INVALID, "bao needs an action; try --help");
	while (strcmp(argv[optind], action->name)) {
		if (++action == actions + ARRAY_SIZE(actions))
			errx(EXIT_INVALID, "bao has no action '%s'; try --help", shown(argv[optind]));
	}
	for (const struct option *o = options; o->val <= COUNT; o++) {
		if (o->val & ((given & ~action->allowed) | (~given & action->required)))
			errx(EXIT_INVALID, "bao %s %s --%s", action->name,
			     given & o->val ? "does not take" : "needs", o->name);
	}

	parse_arguments(action, argv + optind + 1, &job);
	blake3_library_backend = find_backend(NULL);
	action->run(&job);
	return 0;
}
