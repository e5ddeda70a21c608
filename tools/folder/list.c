// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A folder's list: finding it, parsing it, and writing it */

#include <crypto/blake3.h>
#include <unistd.h>

#include "folder/folder.h"
#include "sum/checklist.h"

/* Enough for the most files, with paths of about 450 bytes */
#define MAX_LIST_SIZE	(512 << 20)

struct error *files_add(struct files *files, char *path, size_t line)
{
	size_t count = files->count;
	struct listed *list = files->list;

	if (count == BLAKE3FS_MAX_FILES) {
		free(path);
		return fail(EXIT_INVALID, "%s has more than %d files",
			    files->named_list ?: files->source.name, BLAKE3FS_MAX_FILES);
	}
	if (path && !(count & (count - 1)))
		list = reallocarray(list, count ? 2 * count : 1, sizeof(*list));
	if (!path || !list) {
		free(path);
		return error_of(ENOMEM);
	}
	files->list = list;
	list[files->count++] = (struct listed){ path, line };
	return NULL;
}

void files_clear(struct files *files)
{
	while (files->count)
		free(files->list[--files->count].path);
	free(files->list);
	files->list = NULL;
}

void files_release(struct files *files)
{
	files_clear(files);
	close_source(&files->source);
}

/* Drop each "./" and repeated slash.  Return NULL, or what is wrong. */
static const char *tidy_path(char *path)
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

static struct error *parse_lines(struct files *files, const char *name, FILE *stream)
{
	struct checklist list = { "BLAKE3" };
	char line[MAX_LINE_SIZE + 2];
	struct error *error = NULL;
	struct checksum entry;
	size_t number = 0;
	ssize_t len;

	while (!error && (len = read_line(stream, line)) >= 0) {
		const char *problem = len > MAX_LINE_SIZE ? "it is longer than 16384 bytes" :
				      parse_checksum(&list, line, len, &entry);

		number++;
		if (!problem && !entry.name)
			continue;
		if (!problem)
			problem = entry.size != BLAKE3_DIGEST_SIZE ? "its digest is not 64 hex digits" :
								     tidy_path(entry.name);
		if (problem)
			return fail(EXIT_INVALID, "%s: line %zu: %s", name, number, problem);
		error = files_add(files, strdup(entry.name), number);
		if (!error)
			memcpy(files->list[files->count - 1].digest, entry.digest, entry.size);
	}
	if (!error && !files->count)
		return fail(EXIT_INVALID, "%s has no checksums of BLAKE3", name);
	return error;
}

/* A slash comes before any other byte, so a file comes just before what claims to be in it. */
static int by_folder(const void *a, const void *b)
{
	const struct listed *left = a, *right = b;
	const u8 *l = (u8 *)left->path, *r = (u8 *)right->path;

	for (; *l && *l == *r; l++, r++)
		;
	if (*l == *r)
		return left->line < right->line ? -1 : 1;
	return (*l == '/' ? 1 : 2 * *l) - (*r == '/' ? 1 : 2 * *r);
}

struct error *files_sort(struct files *files, const char *list_name)
{
	struct listed *list = files->list;
	struct error *error = NULL;
	size_t kept = 1;

	qsort(list, files->count, sizeof(*list), by_folder);
	for (size_t i = 1; i < files->count; i++) {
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
	files->count = kept;
	return error;
}

/* Hash the very bytes that are parsed.  If they lack the digest, set @is_other and list nothing. */
static struct error *load(struct files *files, const struct file *file, bool *is_other)
{
	__autofree char *text = NULL;
	char hex[DIGEST_HEX_SIZE];
	u8 digest[BLAKE3_DIGEST_SIZE];
	struct error *error;
	FILE *stream;
	u64 size;

	*is_other = true;
	error = file_size(file, &size, EXIT_INVALID);
	if (!error && size > MAX_LIST_SIZE)
		return fail(EXIT_INVALID, "%s is longer than %d bytes", file->name, MAX_LIST_SIZE);
	text = error ? NULL : malloc(size + 1);
	error = error ?: text ? read_at(file, text, size, 0) : no_memory(size);
	if (error)
		return error;
	blake3((u8 *)text, size, digest);
	if (memcmp(digest, files->digest, sizeof(digest)))
		return fail(EXIT_INVALID, "wrong digest, or another list: %s has the digest %s",
			    file->name, format_hex(hex, digest, sizeof(digest)));

	*is_other = false;
	/* One more blank line changes nothing, and an empty stream can't be opened. */
	text[size] = '\n';
	stream = fmemopen(text, size + 1, "r");
	if (!stream)
		return error_of(ENOMEM);
	error = parse_lines(files, file->name, stream);
	fclose(stream);
	return error ?: files_sort(files, file->name);
}

/* Get the name of the list in one of tree_places, and open its folder. */
static struct error *enter_place(const struct files *files, const char *place, char **name,
				 struct file *folder)
{
	char hex[DIGEST_HEX_SIZE];

	if (place)
		*name = format_text("%s/%s.b3sums", place,
				    format_hex(hex, files->digest, sizeof(files->digest)));
	else
		*name = format_text("%s" LIST_NAME, files->source.real);
	if (!*name)
		return error_of(ENOMEM);
	if (place)
		return open_folder_of(folder, *name);
	folder->fd = fcntl(files->source.top.fd, F_DUPFD_CLOEXEC, 0);
	return folder->fd < 0 ? fail_errno(EXIT_INVALID, "%s", *name) : NULL;
}

struct error *files_read_list(struct files *files)
{
	__autoclose struct file named = NO_FILE;
	struct error *error;
	bool is_other;

	if (files->named_list)
		return open_storage(&named, NULL, files->named_list, true) ?:
		       load(files, &named, &is_other);
	for (size_t i = 0; i < TREE_PLACES; i++) {
		__autoclose struct file folder = NO_FILE, file = NO_FILE;
		__autofree char *name = NULL;

		is_other = true;
		error = enter_place(files, tree_places[i], &name, &folder) ?:
			open_storage(&file, &folder, name, false) ?: load(files, &file, &is_other);
		if (!is_other)
			return error;
		free_error(error);
	}
	return NULL;
}

struct error *files_format_list(const struct files *files, char **text,
				u8 digest[BLAKE3_DIGEST_SIZE])
{
	size_t len = 0;
	FILE *stream = open_memstream(text, &len);
	bool ok = stream;

	for (size_t i = 0; ok && i < files->count; i++) {
		const struct listed *file = &files->list[i];
		__autofree char *name = escape_name(file->path);
		char hex[DIGEST_HEX_SIZE];

		ok = name && fprintf(stream, "%s%s  %s\n", name_needs_escapes(file->path) ? "\\" : "",
				     format_hex(hex, file->digest, sizeof(file->digest)), name) > 0;
	}
	if ((stream && fclose(stream)) || !ok)
		return error_of(ENOMEM);
	if (len > MAX_LIST_SIZE)
		return fail(EXIT_INVALID, "the list of %s would be longer than %d bytes",
			    files->source.name, MAX_LIST_SIZE);
	blake3((u8 *)*text, len, digest);
	return NULL;
}

struct list_job {
	const struct files *files;
	const char *text;
};

static struct error *write_in_place(void *arg, const char *place, char **name,
				    enum obstacle *obstacle)
{
	__autodiscard struct output output = NO_OUTPUT;
	__autoclose struct file folder = NO_FILE;
	static const struct file *const no_inputs[] = { NULL };
	const struct list_job *job = arg;
	struct stat access = access_for(&job->files->audience, &job->files->source);
	struct error *error;

	error = make_place(place) ?: enter_place(job->files, place, name, &folder) ?:
		create_output_in(&output, &folder, *name, 0600, no_inputs);
	if (!error && !place)
		copy_access(&output.file, &access, 0644);
	error = error ?: write_fully(&output.file, job->text, strlen(job->text)) ?:
		commit_output(&output);
	*obstacle = obstacle_of(error);
	return error;
}

struct error *files_write_list(struct files *files, const char *text)
{
	struct list_job job = { files, text };

	return store_somewhere("list", write_in_place, &job, files->observer);
}
