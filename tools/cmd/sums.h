/* SPDX-License-Identifier: GPL-2.0-only */
/* Printing and checking the checksums of files, whatever the hash */
#ifndef BLAKE3CTL_SUMS_H
#define BLAKE3CTL_SUMS_H

#include "cmd/cli.h"
#include "sum/checklist.h"
#include "sum/hasher.h"

/**
 * struct sums - a hash, and what to do with it
 * @hasher: the hash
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
	struct hasher *hasher;
	const char *(*misfit)(const struct checksum *entry);
	const char *tag;
	bool stdin_taken;
	bool check, tagged, no_names, raw, quiet;
};

enum { OPTION_TAG = OPTION_HELP + 1, OPTION_NO_NAMES, OPTION_RAW, OPTION_QUIET };

#define SUMS_OPTIONS(tag)								\
	{ "tag", OPTION_TAG, NULL, "print " tag " (FILE) = DIGEST" },			\
	{ "no-names", OPTION_NO_NAMES, NULL, "print only the digests" },		\
	{ "raw", OPTION_RAW, NULL, "write one digest as bytes" },			\
	{ "check", 'c', NULL, "check the checksums that each FILE lists" },		\
	{ "quiet", OPTION_QUIET, NULL, "with --check, print only the failures" }

/* next_option(), which takes SUMS_OPTIONS itself */
int next_sums_option(struct sums *sums, const struct command *command, int argc, char **argv);

/* Process the files up to a NULL, or standard input, and free the hasher.  Return the status. */
int run_sums(const struct sums *sums, char **names);

#endif /* BLAKE3CTL_SUMS_H */
