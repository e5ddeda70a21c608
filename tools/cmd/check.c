// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* --check: comparing files with the lists of their checksums */

#include "cmd/sums.h"

/**
 * struct tally - how a list has fared
 * @name: the list's
 * @lines: how many have been read
 * @entries: those that are checksums of this hash
 * @missing: of those, the ones that --ignore-missing passed over
 * @failed: and the ones that failed
 * @unsound: some line is no checksum
 * @other: the tag of the last line of another hash, or ""
 */
struct tally {
	const char *name;
	u64 lines, entries, missing, failed;
	bool unsound;
	char other[32];
};

static bool matches(struct hasher *hasher, const struct checksum *entry)
{
	u8 digest[MAX_CHECKSUM_SIZE];

	hasher->output(hasher, 0, digest, entry->size);
	return !memcmp(digest, entry->digest, entry->size);
}

static void print_verdict(const char *name, bool ok, const struct error *error)
{
	__autofree char *escaped = escape_name(name);
	const char *mark = name_needs_escapes(name) ? "\\" : "";

	if (error)
		print_result(STDOUT_FILENO, "%s%s: FAILED (%s%s)\n", mark, escaped,
			     shown(error->message),
			     strchr(" \t", strchr(name, 0)[-1]) ? "; the name ends in a blank" : "");
	else
		print_result(STDOUT_FILENO, "%s%s: %s\n", mark, escaped, ok ? "OK" : "FAILED");
}

static void check_file(const struct sums *sums, const struct checksum *entry, struct tally *tally)
{
	struct error *error;
	bool ok;

	/* In a list, each digest's length is its own, unless misfit() has objected. */
	sums->hasher->size = entry->size;
	error = hash_named(sums, entry->name, sums->stdin_taken || !strcmp(tally->name, "-"));
	ok = !error && matches(sums->hasher, entry);
	tally->entries++;
	if (error && error->number == ENOENT && sums->ignore_missing) {
		tally->missing++;
	} else {
		tally->failed += !ok;
		if (sums->verbosity == OPTION_STATUS && error)
			warnx("%s: %s", shown(entry->name), shown(error->message));
		if (sums->verbosity != OPTION_STATUS && !(ok && sums->verbosity == OPTION_QUIET))
			print_verdict(entry->name, ok, error);
	}
	free_error(error);
}

static void check_lines(const struct sums *sums, FILE *file, struct tally *tally)
{
	struct checklist list = { sums->hash };
	char line[MAX_LINE_SIZE + 2];
	struct checksum entry;
	ssize_t len = 0;

	while (len <= MAX_LINE_SIZE && (len = read_line(file, line)) >= 0) {
		const char *problem = len > MAX_LINE_SIZE ? "it is longer than 16384 bytes" :
				      parse_checksum(&list, line, len, &entry);

		tally->lines++;
		if (!problem && entry.name)
			problem = sums->misfit(sums, &entry);
		if (problem) {
			tally->unsound = true;
			if (sums->verbosity != OPTION_STATUS)
				warnx("%s: line %" PRIu64 ": %s", shown(tally->name), tally->lines,
				      problem);
		} else if (entry.name) {
			check_file(sums, &entry, tally);
		} else if (entry.tag) {
			snprintf(tally->other, sizeof(tally->other), "%s", entry.tag);
			if (sums->verbosity == 'w')
				warnx("%s: line %" PRIu64 ": passed over, as it is for %s",
				      shown(tally->name), tally->lines, tally->other);
		}
	}
}

/* Return whether the list itself is sound, and had something to check. */
static bool check_list(const struct sums *sums, struct tally *tally)
{
	bool is_stdin = !strcmp(tally->name, "-"), ok = false;
	FILE *file = is_stdin ? stdin : fopen(tally->name, "re");

	if (file)
		check_lines(sums, file, tally);
	if (!file || ferror(file))
		warn("%s", shown(tally->name));
	else if (tally->unsound || tally->entries > tally->missing)
		ok = !tally->unsound;
	else if (*tally->other && !tally->entries)
		warnx("%s: it has no checksums of %s, but has some of %s", shown(tally->name),
		      sums->hash, tally->other);
	else if (!tally->entries)
		warnx("%s: it has no checksums", shown(tally->name));
	else if (sums->verbosity != OPTION_STATUS)
		warnx("%s: no file was verified", shown(tally->name));
	if (file && !is_stdin)
		fclose(file);
	return ok;
}

bool check_lists(const struct sums *sums, char **names)
{
	bool ok = true;
	u64 failed = 0;

	for (; *names; names++) {
		struct tally tally = { *names };

		ok &= check_list(sums, &tally);
		failed += tally.failed;
	}
	if (failed && sums->verbosity != OPTION_STATUS)
		warnx("WARNING: %" PRIu64 " computed checksum%s did NOT match", failed,
		      failed == 1 ? "" : "s");
	return ok && !failed;
}
