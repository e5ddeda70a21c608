// SPDX-License-Identifier: GPL-2.0-only
/* The input is parsed as a record, and then recorded as the names and targets of a folder. */

#include "folder/folder.h"

static const char *const listed[] = { "a/b", "b" };
static const char *const starts[] = {
	"b3meta ", "b3meta 1\nfolder ", "b3meta 1 exact\nlink ", "b3meta 1 exact\nlink A//x\nfolder ",
	"b3meta 1 exact\nexecutable a/b\n\\link ",
};

/* The real one reads a file. */
struct error *folder_read_record(struct folder *folder)
{
	return NULL;
}

static void start(struct folder *folder)
{
	*folder = (struct folder){};
	for (size_t i = 0; i < ARRAY_SIZE(listed); i++)
		assert(!folder_add(folder, listed[i], i + 1, NULL));
}

static void end(struct folder *folder)
{
	folder_clear(folder);
	free_list(&folder->list);
}

/* What the kernel would refuse, or would show in another way than the record says */
static void require_sound(const struct folder *folder)
{
	for (const struct listed *at = folder->files; at < folder->files + folder->count; at++) {
		__autofree char *path = xasprintf("/%s/", at->path);

		assert(!strstr(path, "//") && !strstr(path, "/./") && !strstr(path, "/../"));
		assert(at->kind == KIND_LINK ? folder->is_exact && *at->target : !at->target);
		for (const struct listed *other = folder->files; other < at; other++) {
			__autofree char *above = xasprintf("/%s/", other->path);

			assert(strncmp(path, above, min(strlen(path), strlen(above))));
		}
	}
}

/* The record of @folder is parsed into the same entries. */
static void round_trip(struct folder *folder)
{
	__cleanup(end) struct folder again;

	start(&again);
	free_list(&folder->record);
	assert(!folder_format_list(folder));
	if (folder->record.text) {
		again.record = (struct list){ NULL, xstrdup(folder->record.text), folder->record.size };
		assert(!parse_record(&again));
	}
	assert(again.count == folder->count && again.is_exact == folder->is_exact);
	for (size_t i = 0; i < folder->count; i++) {
		const struct listed *was = &folder->files[i], *is = &again.files[i];

		assert(!strcmp(was->path, is->path) && !strcmp(was->target ?: "", is->target ?: ""));
		assert(was->kind == is->kind && was->is_executable == is->is_executable);
	}
}

static void parse(const char *before, const u8 *data, size_t size, const char *after)
{
	__cleanup(end) struct folder folder;
	FILE *stream;

	start(&folder);
	stream = start_list_text(&folder.record);
	fputs(before, stream);
	fwrite(data, 1, size, stream);
	fputs(after, stream);
	assert(!fclose(stream));
	folder.record.name = xstrdup(RECORD_NAME);
	if (!succeeds(parse_record(&folder)))
		return;
	require_sound(&folder);
	round_trip(&folder);
}

/* Any @text can be a target, and a name once its slashes are gone. */
static void record(const char *text)
{
	__cleanup(end) struct folder folder;

	start(&folder);
	folder.is_exact = true;
	for (u8 kind = KIND_FOLDER; kind <= KIND_LINK; kind++) {
		char *path = xasprintf("%u%.200s", kind, text);

		while (strchr(path, '/'))
			*strchr(path, '/') = '\\';
		*append(folder.files, folder.count) = (struct listed){
			path, .kind = kind, .target = kind == KIND_LINK ? xstrdup(text) : NULL
		};
	}
	assert(!folder_sort(&folder, LIST_NAME));
	round_trip(&folder);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	__autofree char *text = strndup((const char *)data, min_t(size_t, size, PATH_MAX - 1));

	parse(starts[0], data, size, "");
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		parse(starts[i], data, size, "\n");
	if (*text)
		record(text);
	return 0;
}
