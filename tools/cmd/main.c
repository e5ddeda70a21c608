// SPDX-License-Identifier: GPL-2.0-only
/* blake3ctl: picks a command */

#include <signal.h>

#include "cli.h"

static const char usage[] =
"Usage: blake3ctl COMMAND [ARG...]\n"
"\n"
"  sum       print or check BLAKE3 checksums, as b3sum does\n"
"  verity    make, check and open dm-verity images, as veritysetup does\n"
"  fsverity  compute, enable and read fs-verity digests, as fsverity does\n"
"  bao       encode, verify, slice and update verified streams, as bao does\n"
"  b2sum     print or check BLAKE2b checksums, as coreutils does\n"
"  status    say what on this kernel can use BLAKE3, and what to do if not\n"
"\n"
"Each takes --help. See also blake3ctl(1).\n";

static const struct command commands[] = {
	{ "b2sum", cmd_b2sum },
	{ "bao", cmd_bao },
	{ "fsverity", cmd_fsverity },
	{ "status", cmd_status },
	{ "sum", cmd_sum },
	{ "verity", cmd_verity },
};

int main(int argc, char **argv)
{
	static const struct option options[] = { COMMON_OPTIONS };

	/* Past a limit on file size, fail with a message. */
	signal(SIGXFSZ, SIG_IGN);

	if (next_option(argc, argv, "+hV", options, usage) == 'h' || optind == argc) {
		fputs(usage, argc > 1 ? stdout : stderr);
		return argc > 1 ? 0 : EXIT_INVALID;
	}
	argc -= optind;
	argv += optind;
	optind = 0;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[0], commands[i].name)) {
			int status;

			/* getopt() starts its messages with this. */
			argv[0] = "blake3ctl";
			status = commands[i].run(argc, argv);
			if (fflush(stdout) || ferror(stdout))
				err(EXIT_INVALID, "can't write the output");
			return status;
		}
	}
	errx(EXIT_INVALID, "unknown command '%s'; try --help", shown(argv[0]));
}
