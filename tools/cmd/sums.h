/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Printing and checking the checksums of files, whatever the hash */
#ifndef BLAKE3CTL_SUMS_H
#define BLAKE3CTL_SUMS_H

#include "cmd/cli.h"
#include "sum/checklist.h"
#include "sum/hasher.h"

/**
 * struct sums - a hash, and what to do with it.  A command's options have this first.
 * @hasher: the hash
 * @misfit: return why @entry can't be one of this hash's, or NULL
 * @hash: its name
 * @tag: what --tag calls it
 * @threads: the most for a folder, or 0 for one on each CPU
 * @stdin_taken: standard input has held the key
 * @check: the files are lists to check
 * @tagged: print "TAG (NAME) = DIGEST"
 * @no_names: print only digests
 * @raw: print bytes, not hex
 * @zero: end lines with a NUL, and don't escape names
 * @recursive: a folder stands for the files below it
 * @ignore_missing: pass over a listed file that is not there
 * @strict: it changes nothing
 * @verbosity: the last of OPTION_QUIET, OPTION_STATUS and 'w' that was given, or 0
 */
struct sums {
	struct hasher *hasher;
	const char *(*misfit)(const struct sums *sums, const struct checksum *entry);
	const char *hash, *tag;
	unsigned int threads;
	bool stdin_taken;
	bool check, tagged, no_names, raw, zero, recursive, ignore_missing, strict;
	int verbosity;
};

enum {
	OPTION_TAG = OPTION_HELP + 1, OPTION_NO_NAMES, OPTION_RAW, OPTION_QUIET, OPTION_STATUS,
	OPTION_IGNORE_MISSING, OPTION_STRICT,
};

#define SUMS_OPTIONS(tag)								\
	{ "recursive", 'r', NULL, "hash each regular file below a folder, in order" },	\
	{ "tag", OPTION_TAG, NULL, "print " tag " (FILE) = DIGEST" },			\
	{ "no-names", OPTION_NO_NAMES, NULL, "print only the digests" },		\
	{ "raw", OPTION_RAW, NULL, "write one digest as bytes" },			\
	{ "zero", 'z', NULL, "end each line with a NUL, and escape nothing" },		\
	{ "check", 'c', NULL, "check the checksums that each FILE lists" }

#define CHECK_OPTIONS(column)								\
	HEADING("With --check:\n", column),						\
	{ "ignore-missing", OPTION_IGNORE_MISSING, NULL, "pass over files that are not there" }, \
	{ "quiet", OPTION_QUIET, NULL, "print only the failures" },			\
	{ "status", OPTION_STATUS, NULL, "print no results: the exit status tells" },	\
	{ "warn", 'w', NULL, "name the lines of other hashes too" },			\
	{ "strict", OPTION_STRICT, NULL, "fail for a line that is no checksum, as always" }

/* Take one of those options, and pass over any other. */
void take_sums_option(struct sums *sums, int option);

/* Process the files up to a NULL, or standard input, and free the hasher.  Return the status. */
int run_sums(const struct sums *sums, char **names);

/* check.c.  Check the files of each list, up to a NULL.  Return whether all is well. */
bool check_lists(const struct sums *sums, char **names);

/* For that: hash_file(), unless standard input is asked for and has another use */
struct error *hash_named(const struct sums *sums, const char *name, bool stdin_taken);

#endif /* BLAKE3CTL_SUMS_H */
