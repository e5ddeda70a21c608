// SPDX-License-Identifier: GPL-2.0-only
/* blake3ctl sum: b3sum's command line, with the hashing done by the kernel or here */

#include <unistd.h>

#include "cmd/sums.h"

enum { KEYED = 256, DERIVE_KEY, DRIVER, USERSPACE, NO_MMAP, SEEK, NUM_THREADS };

static const struct option_row options[] = {
	HEADING("\n", 28),
	{ "keyed", KEYED, NULL, "use the keyed mode, with 32 bytes from standard input" },
	{ "derive-key", DERIVE_KEY, "CONTEXT", "use the key derivation mode" },
	SUMS_OPTIONS("BLAKE3"),
	{ "driver", DRIVER, "NAME", "use this driver, such as blake3-avx2" },
	{ "no-mmap", NO_MMAP, NULL, "read the files, and don't map them" },
	{ "userspace", USERSPACE, NULL, "hash in this process, not in the kernel" },
	HEADING("With --userspace:\n", 28),
	{ "length", 'l', "N", "print N bytes of extended output (default: 32)" },
	{ "seek", SEEK, "N", "start at its byte N" },
	{ "num-threads", NUM_THREADS, "N", "use at most N threads (default: one for each CPU)" },
	{}
};

static const char *misfit(const struct checksum *entry)
{
	if (entry->tag && strcasecmp(entry->tag, "BLAKE3"))
		return "its tag is not BLAKE3";
	return entry->size == BLAKE3_DIGEST_SIZE ? NULL : "its digest is not 64 hex digits";
}

static void read_key(u8 key[BLAKE3_KEY_SIZE + 1])
{
	ssize_t got = read_fully(STDIN_FILENO, key, BLAKE3_KEY_SIZE + 1);

	if (got < 0)
		err(EXIT_INVALID, "can't read the key");
	if (got < BLAKE3_KEY_SIZE)
		errx(EXIT_INVALID, "the key on standard input has %zd bytes, not 32", got);
	if (got > BLAKE3_KEY_SIZE)
		errx(EXIT_INVALID, "the key on standard input has more than 32 bytes; "
		     "it must be raw, with no newline");
}

static int run(const struct command *command, int argc, char **argv)
{
	struct sums sums = { .misfit = misfit, .tag = "BLAKE3" };
	struct blake3_choice given = { .length = BLAKE3_DIGEST_SIZE };
	bool userspace = false, no_mmap = false;
	u8 key[BLAKE3_KEY_SIZE + 1];
	int option;

	while ((option = next_sums_option(&sums, command, argc, argv)) != -1) {
		if (option == KEYED)
			given.key = key;
		else if (option == DERIVE_KEY)
			given.context = optarg;
		else if (option == DRIVER)
			given.driver = optarg;
		else if (option == USERSPACE)
			userspace = true;
		else if (option == NO_MMAP)
			no_mmap = true;
		else if (option == 'l')
			given.length = parse_number("--length", optarg, UINT64_MAX);
		else if (option == SEEK)
			given.seek = parse_number("--seek", optarg, UINT64_MAX);
		else if (option == NUM_THREADS)
			given.threads = parse_number("--num-threads", optarg, UINT32_MAX);
	}
	if (!userspace && (given.length != BLAKE3_DIGEST_SIZE || given.seek || given.threads > 1))
		errx(EXIT_INVALID, "--length, --seek and --num-threads need --userspace");
	if (given.length && given.seek + (given.length - 1) < given.seek)
		errx(EXIT_INVALID, "--seek and --length go past the output's end, at 2^64 bytes");
	if (sums.check && given.length != BLAKE3_DIGEST_SIZE)
		errx(EXIT_INVALID, "--check can't be used with --length");
	if (given.key && given.context)
		errx(EXIT_INVALID, "--keyed can't be used with --derive-key");
	if (given.key && optind == argc)
		errx(EXIT_INVALID, "--keyed reads the key from standard input, so it needs a FILE");

	if (given.key) {
		read_key(key);
		sums.stdin_taken = true;
	}
	must(userspace ? new_blake3_hasher(&sums.hasher, &given) :
			 new_kernel_hasher(&sums.hasher, &given));
	sums.hasher->no_mmap = no_mmap;
	return run_sums(&sums, argv + optind);
}

const struct command sum_command = {
	.name = "sum",
	.summary = "print or check BLAKE3 checksums, as b3sum does",
	.arguments = "[OPTION...] [FILE...]",
	.about = "Print or check BLAKE3 checksums. With no FILE, or for -, read standard input.\n",
	.options = options,
	.short_help = true,
	.run = run,
};
