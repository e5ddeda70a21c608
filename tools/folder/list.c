// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A folder's list: parsing it, and making its text */

#include "folder/folder.h"

struct error *folder_require_count(const struct folder *folder, size_t count)
{
	if (count <= BLAKE3FS_MAX_FILES)
		return NULL;
	return fail(EXIT_INVALID, "%s has more than %d files, links and empty folders",
		    folder->named_list ?: folder->source.name, BLAKE3FS_MAX_FILES);
}

struct error *folder_add(struct folder *folder, const char *path, size_t line, const u8 *digest)
{
	struct listed *file;

	try(folder_require_count(folder, folder->count + 1));
	file = append(folder->files, folder->count);
	*file = (struct listed){ xstrdup(path), line };
	if (digest)
		memcpy(file->digest, digest, sizeof(file->digest));
	return NULL;
}

void folder_clear(struct folder *folder)
{
	while (folder->count) {
		free(folder->files[--folder->count].path);
		free(folder->files[folder->count].target);
	}
	free_list(&folder->record);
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
	try(folder_sort(folder, list->name));
	return folder_read_record(folder);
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

struct listed *look_up_in(struct listed *files, size_t count, const char *path)
{
	return bsearch(&(struct listed){ (char *)path }, files, count, sizeof(*files), by_path);
}

struct listed *folder_look_up(const struct folder *folder, const char *path)
{
	return look_up_in(folder->files, folder->count, path);
}

static int by_ancestor(const void *key, const void *entry)
{
	const char *above = ((const struct listed *)key)->path;
	const char *path = ((const struct listed *)entry)->path;
	size_t len = strlen(above);

	return !strncmp(above, path, len) && path[len] == '/' ? 0 : by_path(key, entry);
}

bool folder_has_below(const struct folder *folder, const char *path)
{
	return bsearch(&(struct listed){ (char *)path }, folder->files, folder->count,
		       sizeof(*folder->files), by_ancestor);
}

bool is_record_path(const char *path)
{
	return strcspn(path, "/") == strlen(RECORD_NAME) &&
	       !strncmp(path, RECORD_NAME, strlen(RECORD_NAME));
}

/* @second has the path of @first, or lies below it.  Only a record has entries of other kinds. */
static struct error *contradiction(const char *name, const struct listed *first,
				   const struct listed *second)
{
	if ((first->kind == KIND_FILE) != (second->kind == KIND_FILE))
		return fail(EXIT_INVALID, "%s: line %u: it contradicts the list, about %s", name,
			    first->kind == KIND_FILE ? second->line : first->line, first->path);
	return fail(EXIT_INVALID, "%s: line %u: it contradicts line %u, about %s", name,
		    max(first->line, second->line), min(first->line, second->line), first->path);
}

struct error *folder_sort(struct folder *folder, const char *list_name)
{
	struct listed *list = folder->files;
	struct error *error = NULL;
	size_t kept = !!folder->count;

	qsort(list, folder->count, sizeof(*list), by_folder);
	for (size_t i = 1; i < folder->count; i++) {
		const struct listed *before = &list[kept - 1];
		size_t len = strlen(before->path);
		char after = strncmp(before->path, list[i].path, len) ? '-' : list[i].path[len];
		bool is_repeat = !after && before->kind == KIND_FILE && list[i].kind == KIND_FILE &&
				 !memcmp(before->digest, list[i].digest, BLAKE3_DIGEST_SIZE);

		if (!error && !is_repeat && (!after || after == '/'))
			error = contradiction(list_name, before, &list[i]);
		if (is_repeat)
			free(list[i].path);
		else
			list[kept++] = list[i];
	}
	folder->count = kept;
	return error;
}

static int by_bytes(const void *a, const void *b)
{
	return strcmp((*(struct listed *const *)a)->path, (*(struct listed *const *)b)->path);
}

static void print_line(FILE *stream, const char *path, const u8 digest[BLAKE3_DIGEST_SIZE])
{
	__autofree char *name = escape_name(path);

	fprintf(stream, "%s%s  %s\n", name_needs_escapes(path) ? "\\" : "", digest_hex(digest),
		name);
}

struct error *folder_format_list(struct folder *folder)
{
	__autofree struct listed **order = xzalloc(folder->count * sizeof(*order));
	const struct list *record = &folder->record;
	bool owes_record;
	FILE *stream;

	for (size_t i = 0; i < folder->count; i++)
		order[i] = &folder->files[i];
	qsort(order, folder->count, sizeof(*order), by_bytes);
	format_record(&folder->record, order, folder->count, folder->is_exact);
	owes_record = record->text;
	stream = start_list_text(&folder->list);
	for (size_t i = 0; i < folder->count; i++) {
		if (owes_record && strcmp(order[i]->path, RECORD_NAME) > 0) {
			print_line(stream, RECORD_NAME, record->digest);
			owes_record = false;
		}
		if (order[i]->kind == KIND_FILE)
			print_line(stream, order[i]->path, order[i]->digest);
	}
	if (owes_record)
		print_line(stream, RECORD_NAME, record->digest);
	end_list_text(&folder->list, stream);
	if (max(folder->list.size, record->size) > MAX_LIST_SIZE)
		return fail(EXIT_INVALID, "the list or the record of %s would be longer than %d bytes",
			    folder->source.name, MAX_LIST_SIZE);
	return NULL;
}
