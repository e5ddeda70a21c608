// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The options that sum and b2sum share, and printing checksums */

#include "cmd/sums.h"

/* A line with a digest up to this long is one write.  A longer one may not fit in memory. */
#define PIECE_SIZE	(32 * 1024)

void take_sums_option(struct sums *sums, int option)
{
	sums->check |= option == 'c';
	sums->tagged |= option == OPTION_TAG;
	sums->no_names |= option == OPTION_NO_NAMES;
	sums->raw |= option == OPTION_RAW;
	sums->zero |= option == 'z';
	sums->recursive |= option == 'r';
	sums->ignore_missing |= option == OPTION_IGNORE_MISSING;
	sums->strict |= option == OPTION_STRICT;
	if (option == OPTION_QUIET || option == OPTION_STATUS || option == 'w')
		sums->verbosity = option;
}

struct error *hash_named(const struct sums *sums, const char *name, bool stdin_taken)
{
	if (stdin_taken && !strcmp(name, "-"))
		return fail(EXIT_INVALID, "standard input holds the key or the list");
	return hash_file(sums->hasher, name, 0);
}

/* Print @len bytes of a digest from byte @at, with what the line has before or after them. */
static void print_piece(const struct sums *sums, const char *name, const u8 *bytes, u64 at,
			size_t len)
{
	__autofree char *escaped = NULL, *line = NULL;
	bool first = !at && !sums->no_names, last = at + len == sums->hasher->size;
	const struct file output = { "the output", STDOUT_FILENO };
	/* The name may double, and the rest is a tag and punctuation. */
	size_t size = 2 * (len + strlen(name)) + 64;
	char *end;

	if (sums->raw) {
		must(write_fully(&output, bytes, len));
		return;
	}
	if (!sums->zero && name_needs_escapes(name))
		escaped = escape_name(name);
	line = must_have(malloc(size));
	end = line;
	if (first && escaped)
		*end++ = '\\';
	if (first && sums->tagged)
		end += sprintf(end, "%s (%s) = ", sums->tag, escaped ?: name);
	end = format_hex(end, bytes, len) + 2 * len;
	if (last && !sums->no_names && !sums->tagged)
		end = stpcpy(stpcpy(end, "  "), escaped ?: name);
	if (last)
		*end++ = sums->zero ? 0 : '\n';
	must(write_fully(&output, line, end - line));
}

struct printer {
	const struct sums *sums;
	bool failed;
};

static void print_file(void *arg, const char *name, const u8 *digest, struct error *error)
{
	struct printer *printer = arg;

	if (!error) {
		print_piece(printer->sums, name, digest, 0, printer->sums->hasher->size);
		return;
	}
	warnx("%s: %s", shown(name), shown(error->message));
	free_error(error);
	printer->failed = true;
}

static void print_named(struct printer *printer, const char *name)
{
	const struct sums *sums = printer->sums;
	struct hasher *hasher = sums->hasher;
	u8 piece[PIECE_SIZE];
	struct error *error;
	struct stat st;
	u64 at = 0;

	if (sums->recursive && strcmp(name, "-") && !stat(name, &st) && S_ISDIR(st.st_mode)) {
		must(hash_folder(hasher, name, sums->threads, print_file, printer));
		return;
	}
	error = hash_named(sums, name, sums->stdin_taken);
	if (error) {
		print_file(printer, name, NULL, error);
		return;
	}
	do {
		size_t len = min_t(u64, hasher->size - at, sizeof(piece));

		hasher->output(hasher, at, piece, len);
		print_piece(sums, name, piece, at, len);
		at += len;
	} while (at < hasher->size);
}

int run_sums(const struct sums *sums, char **names)
{
	char **by_default = (char *[]){ sums->recursive ? "." : "-", NULL };
	struct printer printer = { sums };

	if (!*names)
		names = by_default;
	if (sums->check &&
	    (sums->tagged || sums->no_names || sums->raw || sums->zero || sums->recursive))
		errx(EXIT_INVALID,
		     "--check can't be used with --tag, --no-names, --raw, --zero or --recursive");
	if (!sums->check && (sums->verbosity || sums->ignore_missing || sums->strict))
		errx(EXIT_INVALID,
		     "--ignore-missing, --quiet, --status, --strict and --warn need --check");
	if (sums->raw && (names[1] || sums->recursive))
		errx(EXIT_INVALID, "--raw takes only one file");
	if (sums->recursive && sums->hasher->size > MAX_CHECKSUM_SIZE)
		errx(EXIT_INVALID, "--recursive takes a --length up to %d", MAX_CHECKSUM_SIZE);

	if (sums->check)
		printer.failed = !check_lists(sums, names);
	for (; !sums->check && *names; names++)
		print_named(&printer, *names);
	free_hasher(sums->hasher);
	return printer.failed;
}
