/* SPDX-License-Identifier: GPL-2.0-only */
/* Printing and checking the checksums of files, whatever the hash */
#ifndef BLAKE3CTL_SUMS_H
#define BLAKE3CTL_SUMS_H

#include "checklist.h"

/**
 * struct sums - a hash, and what to do with it
 * @hash: hash an open file.  @entry is its line in a list, if it is being
 *	checked.  Return 0 or an errno.
 * @print: write the latest digest to standard output, with print_digest()
 * @matches: whether the latest digest is @entry's
 * @misfit: return why @entry can't be one of this hash's, or NULL
 * @tag: what --tag calls the hash
 * @stdin_taken: standard input has held the key
 * @check: the files are lists to check
 * @tagged: print "TAG (NAME) = DIGEST"
 * @no_names: print only digests
 * @raw: print bytes, not hex
 * @quiet: don't print the files that pass
 */
struct sums {
	int (*hash)(int fd, const struct checksum *entry);
	void (*print)(void);
	bool (*matches)(const struct checksum *entry);
	const char *(*misfit)(const struct checksum *entry);
	const char *tag;
	bool stdin_taken;
	bool check, tagged, no_names, raw, quiet;
};

#define OPTION_TAG	1001
#define OPTION_NO_NAMES	1002
#define OPTION_RAW	1003
#define OPTION_QUIET	1004

#define SUMS_OPTIONS						\
	{ "check", no_argument, NULL, 'c' },			\
	{ "tag", no_argument, NULL, OPTION_TAG },		\
	{ "no-names", no_argument, NULL, OPTION_NO_NAMES },	\
	{ "raw", no_argument, NULL, OPTION_RAW },		\
	{ "quiet", no_argument, NULL, OPTION_QUIET },		\
	COMMON_OPTIONS

/* next_option(), which also takes SUMS_OPTIONS and -h itself */
int next_sums_option(struct sums *sums, int argc, char **argv, const char *shorts,
		     const struct option *longs, const char *usage);

void print_digest(const struct sums *sums, const u8 *bytes, size_t len);

/* Pass a file to @update in pieces.  That, and this, return 0 or an errno. */
int feed_file(int fd, bool may_map, int (*update)(const u8 *bytes, size_t len));

/* Process the files up to a NULL, or standard input.  Return the exit status. */
int run_sums(const struct sums *sums, char **names);

#endif /* BLAKE3CTL_SUMS_H */
