// SPDX-License-Identifier: GPL-2.0-only
/* The lines of a checksum list */

#include "sum/checklist.h"

static const char special[] = "\\\n\r", escapes[] = "\\nr";

bool name_needs_escapes(const char *name)
{
	return strpbrk(name, special);
}

char *escape_name(const char *name)
{
	char *escaped = calloc(strlen(name) + 1, 2), *to = escaped;

	for (; escaped && *name; name++) {
		const char *found = strchr(special, *name);

		if (found)
			*to++ = '\\';
		*to++ = found ? escapes[found - special] : *name;
	}
	return escaped;
}

static bool unescape(char *name)
{
	char *to = name;

	for (; *name; name++) {
		const char *found = NULL;

		if (*name == '\\') {
			found = *++name ? strchr(escapes, *name) : NULL;
			if (!found)
				return false;
		}
		*to++ = found ? special[found - escapes] : *name;
	}
	*to = 0;
	return true;
}

ssize_t read_line(FILE *list, char line[MAX_LINE_SIZE + 2])
{
	ssize_t len = 0;
	int c = 0;

	while (len <= MAX_LINE_SIZE && (c = getc(list)) != EOF && c != '\n')
		line[len++] = c;
	line[len] = 0;
	return c == EOF && !len ? -1 : len;
}

const char *parse_checksum(char *line, size_t len, struct checksum *entry)
{
	char *digest, *space;
	size_t digits;
	bool escaped;
	ssize_t size;

	*entry = (struct checksum){};
	if (strlen(line) != len)
		return "it has a NUL byte; a list must be UTF-8, not UTF-16";
	while (len && line[len - 1] == '\r')
		line[--len] = 0;
	if (strchr(line, '\r'))
		return "it has a carriage return inside; lines must end in LF or CRLF";

	/* Lists that are joined together may have one on any line. */
	if (!strncmp(line, UTF8_BOM, strlen(UTF8_BOM)))
		line += strlen(UTF8_BOM);
	line += strspn(line, " \t");
	if (!*line || *line == '#')
		return NULL;
	escaped = *line == '\\';
	line += escaped;

	space = line + strcspn(line, " \t");
	if (!strncmp(space, " (", 2) && strstr(space, ") = ")) {
		/* The name may have the same characters in it, but the digest can't. */
		char *end = strstr(space, ") = "), *later;

		while ((later = strstr(end + 1, ") = ")))
			end = later;
		digest = end + 4;
		for (digits = strlen(digest); digits && strchr(" \t", digest[digits - 1]); )
			digits--;
		*space = 0;
		*end = 0;
		entry->tag = line;
		entry->name = space + 2;
	} else if (*space) {
		digest = line;
		digits = space - line;
		entry->name = space + 1 + (space[1] == ' ' || space[1] == '*');
	} else {
		return "it is neither 'DIGEST  NAME' nor 'TAG (NAME) = DIGEST'";
	}

	size = parse_hex(digest, digits, entry->digest, sizeof(entry->digest));
	if (size <= 0)
		return "its digest is not pairs of hex digits, or is too long";
	entry->size = size;
	if (escaped && !unescape(entry->name))
		return "its name has an escape other than \\\\, \\n or \\r";
	return *entry->name ? NULL : "it has no name";
}
