// SPDX-License-Identifier: GPL-2.0-only
/* Printing and checking the checksums of files */

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mapping.h"
#include "sums.h"

#define PIECE_SIZE	(256 * 1024)
#define WINDOW_SIZE	(256 * 1024 * 1024)

int next_sums_option(struct sums *sums, int argc, char **argv, const char *shorts,
		     const struct option *longs, const char *usage)
{
	for (;;) {
		int option = next_option(argc, argv, shorts, longs, usage);

		switch (option) {
		case 'h':
			fputs(usage, stdout);
			exit(0);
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

void print_digest(const struct sums *sums, const u8 *bytes, size_t len)
{
	if (sums->raw)
		fwrite(bytes, 1, len, stdout);
	else
		print_hex(stdout, bytes, len);
}

/* Pass on as much as can be mapped, which saves a copy, and go to the rest. */
static int feed_mapped(int fd, int (*update)(const u8 *bytes, size_t len))
{
	off_t at = lseek(fd, 0, SEEK_CUR);
	struct stat st;
	int error = 0;

	if (at || fstat(fd, &st) || st.st_size < PIECE_SIZE)
		return 0;
	while (!error && at < st.st_size) {
		size_t len = min_t(off_t, st.st_size - at, WINDOW_SIZE);
		u8 *window = try_to_map(fd, at, len, false);

		if (!window)
			break;
		error = update(window, len);
		munmap(window, len);
		at += len;
	}
	return error ?: lseek(fd, at, SEEK_SET) < 0 ? errno : 0;
}

int feed_file(int fd, bool may_map, int (*update)(const u8 *bytes, size_t len))
{
	static u8 *piece;
	int error = may_map ? feed_mapped(fd, update) : 0;
	ssize_t got = PIECE_SIZE;

	piece = piece ?: allocate(PIECE_SIZE);
	while (!error && got == PIECE_SIZE) {
		got = read_fully(fd, piece, PIECE_SIZE);
		error = got < 0 ? errno : got ? update(piece, got) : 0;
	}
	return error;
}

/* Return NULL, or why the file has no digest. */
static const char *hash_file(const struct sums *sums, const char *name,
			     const struct checksum *entry, bool stdin_taken)
{
	int fd, error;

	if (!strcmp(name, "-")) {
		if (stdin_taken)
			return "standard input holds the key or the list";
		error = sums->hash(STDIN_FILENO, entry);
	} else {
		fd = open(name, O_RDONLY | O_CLOEXEC);
		if (fd < 0)
			return strerror(errno);
		error = sums->hash(fd, entry);
		close(fd);
	}
	return error ? strerror(error) : NULL;
}

static bool print_file(const struct sums *sums, const char *name)
{
	const char *problem = hash_file(sums, name, NULL, sums->stdin_taken);
	bool named = !sums->raw && !sums->no_names;

	if (problem) {
		warnx("%s: %s", shown(name), problem);
		return false;
	}
	if (named && name_needs_escapes(name))
		putchar('\\');
	if (named && sums->tagged) {
		printf("%s (", sums->tag);
		print_escaped(stdout, name);
		printf(") = ");
	}
	sums->print();
	if (named && !sums->tagged) {
		printf("  ");
		print_escaped(stdout, name);
	}
	if (!sums->raw)
		putchar('\n');
	return true;
}

static bool check_file(const struct sums *sums, const struct checksum *entry, bool stdin_taken)
{
	const char *problem = hash_file(sums, entry->name, entry, stdin_taken);
	bool ok = !problem && sums->matches(entry);

	if (ok && sums->quiet)
		return true;
	if (name_needs_escapes(entry->name))
		putchar('\\');
	print_escaped(stdout, entry->name);
	if (problem)
		printf(": FAILED (%s%s)\n", problem,
		       strchr(" \t", strchr(entry->name, 0)[-1]) ? "; the name ends in a blank" : "");
	else
		puts(ok ? ": OK" : ": FAILED");
	return ok;
}

/* Return the length of the next line, -1 at the end, or MAX_LINE_SIZE + 1 if it is longer. */
static ssize_t read_line(FILE *list, char line[MAX_LINE_SIZE + 2])
{
	ssize_t len = 0;
	int c = 0;

	while (len <= MAX_LINE_SIZE && (c = getc(list)) != EOF && c != '\n')
		line[len++] = c;
	line[len] = 0;
	return c == EOF && !len ? -1 : len;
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
	fflush(stdout);
	if (failed)
		warnx("WARNING: %" PRIu64 " computed checksum%s did NOT match", failed,
		      failed == 1 ? "" : "s");
	return !ok || failed;
}
