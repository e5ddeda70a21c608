// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A folder's list: parsing it, and making its text */

#include <crypto/blake3.h>

#include "folder/folder.h"

struct error *folder_add(struct folder *folder, const char *path, size_t line, const u8 *digest)
{
	struct listed *file;

	if (folder->count == BLAKE3FS_MAX_FILES)
		return fail(EXIT_INVALID, "%s has more than %d files",
			    folder->named_list ?: folder->source.name, BLAKE3FS_MAX_FILES);
	file = append(folder->files, folder->count);
	*file = (struct listed){ xstrdup(path), line };
	if (digest)
		memcpy(file->digest, digest, sizeof(file->digest));
	return NULL;
}

void folder_clear(struct folder *folder)
{
	while (folder->count)
		free(folder->files[--folder->count].path);
	free(folder->files);
	folder->files = NULL;
}

const char *tidy_path(char *path)
{
	const char *from = path, *last = last_part(path);
	char *to = path;

	if (*path == '/')
		return "its path is absolute";
	if (!strcmp(last, "."))
		return "its path is a folder's";
	for (size_t len; *from; from += len + strspn(from + len, "/")) {
		len = strcspn(from, "/");
		if (len == 2 && !strncmp(from, "..", 2))
			return "its path has '..'";
		if (len > NAME_MAX)
			return "a name in its path is longer than 255 bytes";
		if (len == 1 && *from == '.')
			continue;
		if (to != path)
			*to++ = '/';
		to = memmove(to, from, len) + len;
	}
	*to = 0;
	return NULL;
}

static struct error *add_line(void *arg, struct checksum *entry, size_t number)
{
	const char *problem = entry->size == BLAKE3_DIGEST_SIZE ? tidy_path(entry->name) :
								  "its digest is not 64 hex digits";

	if (problem)
		return fail(EXIT_INVALID, "%s", problem);
	return folder_add(arg, entry->name, number, entry->digest);
}

struct error *folder_parse_list(struct folder *folder, const struct list *list)
{
	try(for_each_checksum(list, "BLAKE3", add_line, folder));
	if (!folder->count)
		return fail(EXIT_INVALID, "%s has no checksums of BLAKE3", list->name);
	return folder_sort(folder, list->name);
}

/* A slash comes before any other byte, so a file comes just before what claims to be in it. */
static int by_path(const void *a, const void *b)
{
	const struct listed *left = a, *right = b;
	const u8 *l = (u8 *)left->path, *r = (u8 *)right->path;

	for (; *l && *l == *r; l++, r++)
		;
	return (*l == '/' ? 1 : 2 * *l) - (*r == '/' ? 1 : 2 * *r);
}

static int by_folder(const void *a, const void *b)
{
	const struct listed *left = a, *right = b;

	return by_path(a, b) ?: left->line < right->line ? -1 : 1;
}

const struct listed *folder_look_up(const struct folder *folder, const char *path)
{
	return bsearch(&(struct listed){ (char *)path }, folder->files, folder->count,
		       sizeof(*folder->files), by_path);
}

struct error *folder_sort(struct folder *folder, const char *list_name)
{
	struct listed *list = folder->files;
	struct error *error = NULL;
	size_t kept = 1;

	qsort(list, folder->count, sizeof(*list), by_folder);
	for (size_t i = 1; i < folder->count; i++) {
		const struct listed *before = &list[kept - 1];
		size_t len = strlen(before->path);
		char after = strncmp(before->path, list[i].path, len) ? '-' : list[i].path[len];

		if (!error && (after == '/' ||
			       (!after && memcmp(before->digest, list[i].digest, BLAKE3_DIGEST_SIZE))))
			error = fail(EXIT_INVALID, "%s: line %zu: it contradicts line %zu, about %s",
				     list_name, max(before->line, list[i].line),
				     min(before->line, list[i].line), before->path);
		if (after)
			list[kept++] = list[i];
		else
			free(list[i].path);
	}
	folder->count = kept;
	return error;
}

static int by_bytes(const void *a, const void *b)
{
	return strcmp((*(struct listed *const *)a)->path, (*(struct listed *const *)b)->path);
}

struct error *folder_format_list(struct folder *folder)
{
	__autofree struct listed **order = xzalloc(folder->count * sizeof(*order));
	struct list *list = &folder->list;
	FILE *stream = must_have(open_memstream(&list->text, &list->size));

	for (size_t i = 0; i < folder->count; i++)
		order[i] = &folder->files[i];
	qsort(order, folder->count, sizeof(*order), by_bytes);
	for (size_t i = 0; i < folder->count; i++) {
		__autofree char *name = escape_name(order[i]->path);
		const struct listed *file = order[i];

		fprintf(stream, "%s%s  %s\n", name_needs_escapes(file->path) ? "\\" : "",
			digest_hex(file->digest), name);
	}
	/* Only a lack of memory can fail such a stream. */
	if (ferror(stream) | fclose(stream))
		must_have(NULL);
	if (list->size > MAX_LIST_SIZE)
		return fail(EXIT_INVALID, "the list of %s would be longer than %d bytes",
			    folder->source.name, MAX_LIST_SIZE);
	blake3((u8 *)list->text, list->size, list->digest);
	return NULL;
}
