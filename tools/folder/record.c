// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The text of a folder's record: what its list can't say.  docs/files.md has the format. */

#include <crypto/blake3.h>

#include "folder/folder.h"

#define PLAIN_HEADER	RECORD_MAGIC "1"
#define EXACT_HEADER	PLAIN_HEADER " exact"
/* No path has this in it, so its first place in a line is where a link's target starts. */
#define TARGET_MARK	"//"

/* The first word of a line.  The only files that have a line are the executable ones. */
static const char *const words[] = {
	[KIND_FILE] = "executable ", [KIND_FOLDER] = "folder ", [KIND_LINK] = "link ",
};

void format_record(struct list *record, struct listed *const *entries, size_t count, bool is_exact)
{
	FILE *stream = start_list_text(record);
	bool is_needed = is_exact;

	fprintf(stream, "%s\n", is_exact ? EXACT_HEADER : PLAIN_HEADER);
	for (size_t i = 0; i < count; i++) {
		__autofree char *line = NULL, *escaped = NULL;
		const struct listed *entry = entries[i];

		if (entry->kind == KIND_FILE && !entry->is_executable)
			continue;
		line = xasprintf("%s%s%s%s", words[entry->kind], entry->path,
				 entry->target ? TARGET_MARK : "", entry->target ?: "");
		escaped = escape_name(line);
		fprintf(stream, "%s%s\n", name_needs_escapes(line) ? "\\" : "", escaped);
		is_needed = true;
	}
	end_list_text(record, stream);
	if (!is_needed)
		free_list(record);
}

/* Make @entry of a line, which this changes.  Return NULL, or what is wrong. */
static const char *parse_line(char *line, struct listed *entry)
{
	__autofree char *tidy = NULL;
	const char *problem;

	if (*line == '\\' && !unescape_name(++line))
		return "it has an escape other than \\\\, \\n or \\r";
	while (strncmp(line, words[entry->kind], strlen(words[entry->kind]))) {
		if (++entry->kind == ARRAY_SIZE(words))
			return "it is no link, folder or executable";
	}
	entry->path = line + strlen(words[entry->kind]);
	if (entry->kind == KIND_LINK) {
		entry->target = strstr(entry->path, TARGET_MARK);
		if (!entry->target)
			return "its link has no target";
		*entry->target = 0;
		entry->target += strlen(TARGET_MARK);
		if (!*entry->target || strlen(entry->target) >= PATH_MAX)
			return "its target is empty, or too long";
	}
	tidy = xstrdup(entry->path);
	problem = tidy_path(tidy);
	if (!problem && (!*tidy || strcmp(tidy, entry->path) || strlen(tidy) >= MAX_PATH_SIZE))
		return "its path is empty, too long, or not in its shortest form";
	return problem;
}

/* Add to the @listed first files of @folder, which are sorted.  Return NULL, or what is wrong. */
static const char *add_entry(struct folder *folder, size_t listed, struct listed entry)
{
	struct listed *file = look_up_in(folder->files, listed, entry.path);

	if (entry.kind != KIND_FOLDER && !folder->is_exact)
		return "only an exact record has links and executables";
	if (is_record_path(entry.path))
		return "its path is the record's own";
	if (entry.kind == KIND_FILE) {
		if (file)
			file->is_executable = true;
		return file ? NULL : "its file is not in the list";
	}
	/* The record counts as a file. */
	if (folder->count + 1 >= BLAKE3FS_MAX_FILES)
		return "there are more than 1048576 files, links and empty folders";
	entry.path = xstrdup(entry.path);
	entry.target = entry.target ? xstrdup(entry.target) : NULL;
	*append(folder->files, folder->count) = entry;
	return NULL;
}

struct error *parse_record(struct folder *folder)
{
	const struct list *record = &folder->record;
	__autofree char *text = xstrdup(record->text);
	const char *header, *before = "";
	size_t listed = folder->count;
	char *rest = text;

	if (strlen(text) != record->size || text[record->size - 1] != '\n')
		return fail(EXIT_INVALID, "%s has a NUL byte, or ends in mid-line", record->name);
	header = strsep(&rest, "\n");
	folder->is_exact = !strcmp(header, EXACT_HEADER);
	if (!folder->is_exact && strcmp(header, PLAIN_HEADER))
		return fail(EXIT_INVALID, "%s: line 1: it is of another version than 1",
			    record->name);
	for (u32 number = 2; *rest; number++) {
		struct listed entry = { .line = number };
		const char *problem = parse_line(strsep(&rest, "\n"), &entry);

		if (!problem && strcmp(before, entry.path) >= 0)
			problem = "its path is repeated, or is out of order";
		if (!problem)
			problem = add_entry(folder, listed, entry);
		if (problem)
			return fail(EXIT_INVALID, "%s: line %u: %s", record->name, number, problem);
		before = entry.path;
	}
	return folder_sort(folder, record->name);
}
