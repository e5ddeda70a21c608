// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The lines of a checksum list */

#include <ctype.h>

#include "sum/checklist.h"

#define BLANKS	" \t"
#define DIGITS	"0123456789"
#define HEX	DIGITS "ABCDEFabcdef"
#define LETTERS	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define BASE64	LETTERS DIGITS "+/="

static const char special[] = "\\\n\r", escapes[] = "\\nr";

bool name_needs_escapes(const char *name)
{
	return strpbrk(name, special);
}

char *escape_name(const char *name)
{
	char *escaped = xzalloc(2 * strlen(name) + 1), *to = escaped;

	for (; *name; name++) {
		const char *found = strchr(special, *name);

		if (found)
			*to++ = '\\';
		*to++ = found ? escapes[found - special] : *name;
	}
	return escaped;
}

bool unescape_name(char *name)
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

/* Whether @text is some of the characters in @set, and then at most blanks */
static bool is_word(const char *text, const char *set)
{
	size_t len = strspn(text, set);

	return len && !text[len + strspn(text + len, BLANKS)];
}

static bool is_line(const char *line, const char *text)
{
	size_t len = strlen(text);

	return !strncmp(line, text, len) && (!line[len] || is_word(line + len, BLANKS));
}

/* Even within armour a line must look the part, so that no checksum can hide there. */
static bool is_armour(struct checklist *list, const char *line)
{
	size_t key = strspn(line, LETTERS);

	if (is_line(line, "-----BEGIN PGP SIGNED MESSAGE-----"))
		list->armour = ARMOUR_HEADER;
	else if (is_line(line, "-----BEGIN PGP SIGNATURE-----"))
		list->armour = ARMOUR_SIGNATURE;
	else if (is_line(line, list->armour == ARMOUR_HEADER ? "" : "-----END PGP SIGNATURE-----"))
		list->armour = NO_ARMOUR;
	else
		return (list->armour && key && line[key] == ':') ||
		       (list->armour == ARMOUR_SIGNATURE && is_word(line, BASE64) &&
			!isblank((u8)line[strspn(line, HEX)]));
	return true;
}

/* Cut up "TAG (NAME) = DIGEST", or OpenSSL's "TAG(NAME)= DIGEST".  Return the digest, or NULL. */
static char *split_tagged(char *line, struct checksum *entry)
{
	size_t len = strspn(line, LETTERS DIGITS "-_/");
	/* The name may have brackets in it, but the digest can't. */
	char *open = line + len + strspn(line + len, " "), *close = strrchr(open, ')'), *digest;

	/* What is all hex is the digest of a line with no tag. */
	if (*open != '(' || !close || strspn(line, HEX) == len)
		return NULL;
	digest = close + 1 + strspn(close + 1, BLANKS);
	if (*digest++ != '=')
		return NULL;
	line[len] = 0;
	*close = 0;
	entry->tag = line;
	entry->name = open + 1;
	return digest + strspn(digest, BLANKS);
}

/* What follows @hash in @tag, as in BLAKE2b-256 and BLAKE2b512, or NULL if it is another's */
static const char *find_bits(const char *tag, const char *hash)
{
	size_t len = strlen(hash);

	if (strncasecmp(tag, hash, len) || isalpha((u8)tag[len]))
		return NULL;
	return tag + len + (tag[len] == '-');
}

const char *parse_checksum(struct checklist *list, char *line, size_t len, struct checksum *entry)
{
	const char *bits = "";
	char *digest, wanted[24];
	size_t digits;
	bool escaped;
	ssize_t size;

	memset(entry, 0, offsetof(struct checksum, digest));
	if (strlen(line) != len)
		return "it has a NUL byte; a list must be UTF-8, not UTF-16, and not from --zero";
	while (len && line[len - 1] == '\r')
		line[--len] = 0;
	if (strchr(line, '\r'))
		return "it has a carriage return inside; lines must end in LF or CRLF";

	/* Lists that are joined together may have one on any line. */
	if (!strncmp(line, UTF8_BOM, strlen(UTF8_BOM)))
		line += strlen(UTF8_BOM);
	line += strspn(line, BLANKS);
	if (is_armour(list, line) || !*line || *line == '#' || *line == ';')
		return NULL;
	escaped = *line == '\\';
	line += escaped;

	digest = split_tagged(line, entry);
	if (digest) {
		bits = list->hash ? find_bits(entry->tag, list->hash) : "";
		if (!is_word(digest, BASE64))
			return "its digest is missing, or is not one word";
		if (!bits) {
			entry->name = NULL;
			return NULL;
		}
		digits = strcspn(digest, BLANKS);
	} else {
		digest = line;
		digits = strcspn(line, BLANKS);
		if (!line[digits])
			return "it is neither 'DIGEST  NAME' nor 'TAG (NAME) = DIGEST'";
		entry->name = line + digits + 1;
		entry->name += *entry->name == ' ' || *entry->name == '*';
	}

	size = parse_hex(digest, digits, entry->digest, sizeof(entry->digest));
	if (size <= 0)
		return "its digest is not pairs of hex digits, or is too long";
	entry->size = size;
	entry->has_bits = *bits;
	snprintf(wanted, sizeof(wanted), "%zu", 8 * entry->size);
	if (*bits && strcmp(bits, wanted))
		return "its tag does not give its digest's length";
	if (escaped && !unescape_name(entry->name))
		return "its name has an escape other than \\\\, \\n or \\r";
	return *entry->name ? NULL : "it has no name";
}
