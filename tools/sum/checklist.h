/* SPDX-License-Identifier: GPL-2.0-only */
/* Checksum lists, as b3sum and coreutils write them */
#ifndef BLAKE3CTL_CHECKLIST_H
#define BLAKE3CTL_CHECKLIST_H

#include "cli.h"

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

/*
 * Parse a line of @len bytes and a NUL, with no newline.  It is changed, and
 * @entry points into it.  Return NULL, or what is wrong.
 */
const char *parse_checksum(char *line, size_t len, struct checksum *entry);

/* A line that has such a name starts with a backslash. */
bool name_needs_escapes(const char *name);
void print_escaped(FILE *to, const char *name);

#endif /* BLAKE3CTL_CHECKLIST_H */
