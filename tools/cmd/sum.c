// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl sum: b3sum's command line, with the hashing done here or by the kernel */

#include "cmd/sums.h"

enum { KEYED = 256, DERIVE_KEY, KERNEL, DRIVER, USERSPACE, NO_MMAP, SEEK, NUM_THREADS };

static const struct option_row options[] = {
	HEADING("\n", 28),
	{ "keyed", KEYED, NULL, "use the keyed mode, with 32 bytes from standard input" },
	{ "derive-key", DERIVE_KEY, "CONTEXT", "use the key derivation mode" },
	SUMS_OPTIONS("BLAKE3"),
	{ "no-mmap", NO_MMAP, NULL, "read the files, and don't map them" },
	{ "kernel", KERNEL, NULL, "hash in the kernel, through AF_ALG" },
	{ "driver", DRIVER, "NAME", "with this driver, such as blake3-avx2" },
	{ "userspace", USERSPACE, NULL, "hash in this process (the default)" },
	HEADING("In this process:\n", 28),
	{ "length", 'l', "N", "print N bytes of extended output (default: 32)" },
	{ "seek", SEEK, "N", "start at its byte N" },
	{ "num-threads", NUM_THREADS, "N", "use at most N threads (default: one for each CPU)" },
	CHECK_OPTIONS(28),
	{}
};

struct sum_request {
	struct sums sums;
	struct blake3_choice choice;
	bool in_kernel, length_given;
};

static bool passes_end(u64 seek, u64 length)
{
	return length && seek + (length - 1) < seek;
}

static const char *misfit(const struct sums *sums, const struct checksum *entry)
{
	const struct sum_request *r = (const struct sum_request *)sums;

	if (r->in_kernel && entry->size != BLAKE3_DIGEST_SIZE)
		return "its digest is not 64 hex digits, which is all that the kernel gives";
	if (r->length_given && entry->size != r->choice.length)
		return "its digest is not as long as --length";
	/* Or whoever can edit a keyed list could cut a digest to one byte, and guess it. */
	if ((r->choice.key || r->choice.context) && entry->size < r->choice.length)
		return "its digest is under 64 hex digits, which with a key or context needs --length";
	if (passes_end(r->choice.seek, entry->size))
		return "after --seek, its digest goes past the output's end";
	return NULL;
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
	struct sum_request r = {
		.sums = { .misfit = misfit, .hash = "BLAKE3", .tag = "BLAKE3" },
		.choice.length = BLAKE3_DIGEST_SIZE,
	};
	struct blake3_choice *given = &r.choice;
	bool no_mmap = false;
	u8 key[BLAKE3_KEY_SIZE + 1];
	int option, place = 0;

	while ((option = next_option(command, argc, argv)) != -1) {
		take_sums_option(&r.sums, option);
		r.length_given |= option == 'l';
		if (option == KEYED)
			given->key = key;
		else if (option == DERIVE_KEY)
			given->context = optarg;
		else if (option == DRIVER)
			given->driver = optarg;
		else if (option == KERNEL || option == USERSPACE)
			place = option;
		else if (option == NO_MMAP)
			no_mmap = true;
		else if (option == 'l')
			given->length = parse_number("--length", optarg, UINT64_MAX);
		else if (option == SEEK)
			given->seek = parse_number("--seek", optarg, UINT64_MAX);
		else if (option == NUM_THREADS)
			given->threads = parse_number("--num-threads", optarg, UINT32_MAX);
	}
	r.in_kernel = place ? place == KERNEL : !!given->driver;
	if (r.in_kernel && (given->length != BLAKE3_DIGEST_SIZE || given->seek ||
			    given->threads > 1))
		errx(EXIT_INVALID, "--length, --seek and --num-threads need --userspace");
	if (passes_end(given->seek, given->length))
		errx(EXIT_INVALID, "--seek and --length go past the output's end, at 2^64 bytes");
	if (given->key && given->context)
		errx(EXIT_INVALID, "--keyed can't be used with --derive-key");
	if (given->key && optind == argc && !r.sums.recursive)
		errx(EXIT_INVALID, "--keyed reads the key from standard input, so it needs a FILE");

	if (given->key) {
		read_key(key);
		r.sums.stdin_taken = true;
	}
	if (r.in_kernel) {
		require_kernel();
		must(new_kernel_hasher(&r.sums.hasher, given));
	} else {
		must(new_blake3_hasher(&r.sums.hasher, given));
	}
	r.sums.threads = given->threads;
	r.sums.hasher->no_mmap = no_mmap;
	return run_sums(&r.sums, argv + optind);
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
