// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Finding a file whose name only looks like the listed one
 *
 * macOS writes an accented letter as a base and marks (NFD), and most other systems as one
 * character (NFC).  For a message it is enough to pair such forms, with no tables of Unicode.
 */

#include <dirent.h>

#include "folder/source.h"

static size_t character_size(const u8 *text)
{
	size_t size = 1;

	while ((text[size] & 0xc0) == 0x80)
		size++;
	return size;
}

/* An accent, a kana's voicing mark, or a vowel or final consonant of Hangul, in UTF-8 */
static bool is_mark(const char *text)
{
	static const char *const ranges[][2] = {
		{ "\xcc\x80", "\xcd\xaf" },		/* U+0300 to U+036F */
		{ "\xe3\x82\x99", "\xe3\x82\x9a" },	/* U+3099 to U+309A */
		{ "\xe1\x85\xa0", "\xe1\x87\xbf" },	/* U+1160 to U+11FF */
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		if (strcmp(text, ranges[i][0]) >= 0 &&
		    strncmp(text, ranges[i][1], strlen(ranges[i][1])) <= 0)
			return true;
	}
	return false;
}

/* The bytes of the first character and of its marks.  Say if it @has_marks. */
static size_t cluster_size(const char *text, bool *has_marks)
{
	size_t size = character_size((const u8 *)text);

	*has_marks = is_mark(text + size);
	while (is_mark(text + size))
		size += character_size((const u8 *)text + size);
	return size;
}

static bool look_alike(const char *a, const char *b)
{
	while (*a && *b) {
		bool a_has_marks, b_has_marks;
		size_t in_a = cluster_size(a, &a_has_marks), in_b = cluster_size(b, &b_has_marks);

		if ((in_a != in_b || strncasecmp(a, b, in_a)) &&
		    (a_has_marks == b_has_marks || in_a == 1 || in_b == 1))
			return false;
		a += in_a;
		b += in_b;
	}
	return !*a && !*b;
}

/* The path of @name in @folder, or else of a name there that looks like it, or else NULL */
static char *find_name(const char *folder, const char *name)
{
	DIR *dir = opendir(folder);
	const struct dirent *entry;
	char *path = NULL;

	while (dir && (entry = readdir(dir))) {
		if (strcmp(entry->d_name, name) && (path || !look_alike(entry->d_name, name)))
			continue;
		free(path);
		path = xasprintf("%s/%s", folder, entry->d_name);
	}
	if (dir)
		closedir(dir);
	return path;
}

char *find_near_match(const struct source *source, const char *path)
{
	__autofree char *names = xstrdup(path), *found = xstrdup(source->real);
	char *rest = names;

	while (found && rest) {
		char *next = find_name(found, strsep(&rest, "/\\"));

		free(found);
		found = next;
	}
	return found ? xstrdup(found + strlen(source->real) + 1) : NULL;
}
