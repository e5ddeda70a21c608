/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Checksum lists, as b3sum, coreutils and OpenSSL write them */
#ifndef BLAKE3CTL_CHECKLIST_H
#define BLAKE3CTL_CHECKLIST_H

#include "base/base.h"

/* A path of PATH_MAX, with every byte escaped, fits twice. */
#define MAX_LINE_SIZE		16384
#define MAX_CHECKSUM_SIZE	(MAX_LINE_SIZE / 2)

/**
 * struct checklist - a list that is being parsed
 * @hash: how the tags of the wanted hash start, or NULL for any hash
 * @armour: the part of a PGP message that the last line was in
 */
struct checklist {
	const char *hash;
	enum { NO_ARMOUR, ARMOUR_HEADER, ARMOUR_SIGNATURE } armour;
};

/**
 * struct checksum - one line of a list
 * @name: the file's, or NULL if the line is blank, a comment, armour or another hash's
 * @tag: the algorithm, if the line is "TAG (NAME) = DIGEST", or NULL
 * @has_bits: the tag ends in the digest's length
 * @size: of the digest
 * @digest: the digest
 */
struct checksum {
	char *name, *tag;
	bool has_bits;
	size_t size;
	u8 digest[MAX_CHECKSUM_SIZE];
};

/* Return the length of the next line, -1 at the end, or MAX_LINE_SIZE + 1 if it is longer. */
ssize_t read_line(FILE *list, char line[MAX_LINE_SIZE + 2]);

/*
 * Parse a line of @len bytes and a NUL, with no newline.  It is changed, and
 * @entry points into it.  Return NULL, or what is wrong.
 */
const char *parse_checksum(struct checklist *list, char *line, size_t len, struct checksum *entry);

/* A line that has such a name starts with a backslash. */
bool name_needs_escapes(const char *name);
/* Return a copy of @name as a line has it, which the caller frees. */
char *escape_name(const char *name);
/* Undo that in place.  Return false if an escape is unknown. */
bool unescape_name(char *name);

#endif /* BLAKE3CTL_CHECKLIST_H */
