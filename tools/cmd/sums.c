// SPDX-License-Identifier: GPL-2.0-only
/* Printing and checking the checksums of files */

#include "cmd/sums.h"

int next_sums_option(struct sums *sums, const struct command *command, int argc, char **argv)
{
	for (;;) {
		int option = next_option(command, argc, argv);

		switch (option) {
		case 'c':
			sums->check = true;
			break;
		case OPTION_TAG:
			sums->tagged = true;
			break;
		case OPTION_NO_NAMES:
			sums->no_names = true;
			break;
		case OPTION_RAW:
			sums->raw = true;
			break;
		case OPTION_QUIET:
			sums->quiet = true;
			break;
		default:
			return option;
		}
	}
}

static void print_digest(const struct sums *sums)
{
	struct hasher *hasher = sums->hasher;
	u8 piece[64 * 1024];
	size_t len;

	for (u64 done = 0; done < hasher->size && !ferror(stdout); done += len) {
		len = min_t(u64, hasher->size - done, sizeof(piece));
		hasher->output(hasher, done, piece, len);
		if (sums->raw)
			fwrite(piece, 1, len, stdout);
		else
			print_hex(piece, len);
	}
}

static void print_escaped(const char *name)
{
	__autofree char *escaped = escape_name(name);

	if (escaped)
		fputs(escaped, stdout);
	else
		must(no_memory(2 * strlen(name)));
}

/* Return NULL, or why the file has no digest. */
static const char *try_file(const struct sums *sums, const char *name, bool stdin_taken)
{
	struct error *error;
	int number;

	if (stdin_taken && !strcmp(name, "-"))
		return "standard input holds the key or the list";
	error = hash_file(sums->hasher, name);
	number = error ? error->number : 0;
	if (!number) {
		must(error);
		return NULL;
	}
	free_error(error);
	return strerror(number);
}

static bool matches(struct hasher *hasher, const struct checksum *entry)
{
	u8 digest[MAX_CHECKSUM_SIZE];

	hasher->output(hasher, 0, digest, entry->size);
	return !memcmp(digest, entry->digest, entry->size);
}

static bool print_file(const struct sums *sums, const char *name)
{
	const char *problem = try_file(sums, name, sums->stdin_taken);
	bool named = !sums->raw && !sums->no_names;

	if (problem) {
		warnx("%s: %s", shown(name), problem);
		return false;
	}
	if (named && name_needs_escapes(name))
		putchar('\\');
	if (named && sums->tagged) {
		printf("%s (", sums->tag);
		print_escaped(name);
		printf(") = ");
	}
	print_digest(sums);
	if (named && !sums->tagged) {
		printf("  ");
		print_escaped(name);
	}
	if (!sums->raw)
		putchar('\n');
	return true;
}

static bool check_file(const struct sums *sums, const struct checksum *entry, bool stdin_taken)
{
	const char *problem;
	bool ok;

	/* In a list, each digest's length is its own, unless misfit() has objected. */
	sums->hasher->size = entry->size;
	problem = try_file(sums, entry->name, stdin_taken);
	ok = !problem && matches(sums->hasher, entry);
	if (ok && sums->quiet)
		return true;
	if (name_needs_escapes(entry->name))
		putchar('\\');
	print_escaped(entry->name);
	if (problem)
		printf(": FAILED (%s%s)\n", problem,
		       strchr(" \t", strchr(entry->name, 0)[-1]) ? "; the name ends in a blank" : "");
	else
		puts(ok ? ": OK" : ": FAILED");
	return ok;
}

/* Count the files that fail in @failed.  Return whether the list itself is sound. */
static bool check_list(const struct sums *sums, const char *name, u64 *failed)
{
	bool is_stdin = !strcmp(name, "-"), sound = true;
	FILE *list = is_stdin ? stdin : fopen(name, "re");
	char line[MAX_LINE_SIZE + 2];
	u64 number = 0, entries = 0;
	ssize_t len = 0;

	if (!list) {
		warn("%s", shown(name));
		return false;
	}
	while (len <= MAX_LINE_SIZE && (len = read_line(list, line)) >= 0) {
		struct checksum entry;
		const char *problem = len > MAX_LINE_SIZE ? "it is longer than 16384 bytes" :
				      parse_checksum(line, len, &entry);

		number++;
		if (!problem && !entry.name)
			continue;
		problem = problem ?: sums->misfit(&entry);
		if (problem) {
			warnx("%s: line %" PRIu64 ": %s", shown(name), number, problem);
			sound = false;
		} else {
			entries++;
			*failed += !check_file(sums, &entry, is_stdin || sums->stdin_taken);
		}
	}
	if (ferror(list) || (sound && !entries)) {
		warnx("%s: %s", shown(name), ferror(list) ? strerror(errno) : "it has no checksums");
		sound = false;
	}
	if (!is_stdin)
		fclose(list);
	return sound;
}

int run_sums(const struct sums *sums, char **names)
{
	char **standard_input = (char *[]){ "-", NULL };
	bool ok = true;
	u64 failed = 0;

	if (!*names)
		names = standard_input;
	if (sums->check && (sums->tagged || sums->no_names || sums->raw))
		errx(EXIT_INVALID, "--check can't be used with --tag, --no-names or --raw");
	if (sums->quiet && !sums->check)
		errx(EXIT_INVALID, "--quiet needs --check");
	if (sums->raw && names[1])
		errx(EXIT_INVALID, "--raw takes only one file");

	for (; *names; names++)
		ok &= sums->check ? check_list(sums, *names, &failed) : print_file(sums, *names);
	free_hasher(sums->hasher);
	fflush(stdout);
	if (failed)
		warnx("WARNING: %" PRIu64 " computed checksum%s did NOT match", failed,
		      failed == 1 ? "" : "s");
	return !ok || failed;
}
