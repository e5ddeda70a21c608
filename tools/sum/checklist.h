/* SPDX-License-Identifier: GPL-2.0-only */
/* Checksum lists, as b3sum and coreutils write them */
#ifndef BLAKE3CTL_CHECKLIST_H
#define BLAKE3CTL_CHECKLIST_H

#include "base/base.h"

#define MAX_CHECKSUM_SIZE	64
/* A path of PATH_MAX, with every byte escaped, fits twice. */
#define MAX_LINE_SIZE		16384

/**
 * struct checksum - one line of a list
 * @name: the file's, or NULL if the line is blank or a comment
 * @tag: the algorithm, if the line is "TAG (NAME) = DIGEST", or NULL
 * @digest: the digest
 * @size: its size
 */
struct checksum {
	char *name, *tag;
	u8 digest[MAX_CHECKSUM_SIZE];
	size_t size;
};

/* Return the length of the next line, -1 at the end, or MAX_LINE_SIZE + 1 if it is longer. */
ssize_t read_line(FILE *list, char line[MAX_LINE_SIZE + 2]);

/*
 * Parse a line of @len bytes and a NUL, with no newline.  It is changed, and
 * @entry points into it.  Return NULL, or what is wrong.
 */
const char *parse_checksum(char *line, size_t len, struct checksum *entry);

/* A line that has such a name starts with a backslash. */
bool name_needs_escapes(const char *name);
/* Return a copy of @name as a line has it, which the caller frees, or NULL. */
char *escape_name(const char *name);

#endif /* BLAKE3CTL_CHECKLIST_H */
