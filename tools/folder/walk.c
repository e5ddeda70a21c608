// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What is in a folder, and what a seal leaves out */

#include <fnmatch.h>
#include <unistd.h>

#include "folder/folder.h"
#include "sum/walk.h"

/* What tools for downloads, and fsck, keep at the top of a folder, and a folder with the list's name */
static const char *const default_excludes[] = {
	"/.git", "/.cache/huggingface", "/lost+found", "/" LIST_NAME "/", NULL
};

/**
 * struct survey - a walk of a folder
 * @walk: its state
 * @folder: which
 * @purpose: why
 * @has_record: the folder has a record, which is never listed as it is found
 * @has_default: it has met one of default_excludes
 */
struct survey {
	struct walk walk;
	const struct folder *folder;
	enum purpose purpose;
	bool has_record, has_default;
};

/* A pattern with a slash before its end is for a path from the top, and any other for a name. */
static bool matches(const char *pattern, const char *path)
{
	size_t pattern_len = strlen(pattern), len = strlen(path);
	bool only_folders = pattern_len && pattern[pattern_len - 1] == '/';
	bool is_folder = path[len - 1] == '/';

	__autofree char *glob = xstrndup(pattern, pattern_len - only_folders);
	__autofree char *name = xstrndup(path, len - is_folder);
	size_t skip = strncmp(glob, "./", 2) ? *glob == '/' : 2;

	return (is_folder || !only_folders) &&
	       !fnmatch(glob + skip, strchr(glob, '/') ? name : last_part(name), FNM_PATHNAME);
}

static bool is_default_exclude(const char *path)
{
	for (const char *const *pattern = default_excludes; *pattern; pattern++) {
		/* Most paths fail at their first byte. */
		if (*path == (*pattern)[1] && matches(*pattern, path))
			return true;
	}
	return false;
}

static bool leave_out(void *arg, const char *path)
{
	struct survey *survey = arg;
	const struct folder *folder = survey->folder;

	if (store_owns(path) || (survey->has_record && !strcmp(path, RECORD_NAME)))
		return true;
	for (size_t i = 0; i < folder->exclude_count; i++) {
		if (matches(folder->excludes[i], path))
			return true;
	}
	if (survey->purpose == AS_WHOLE || folder->keeps_defaults || !is_default_exclude(path))
		return false;
	survey->has_default = true;
	if (survey->purpose == TO_SEAL)
		folder->observer->notice(fail(0, "left out: %s", path));
	return true;
}

static void start(struct survey *survey, const struct folder *folder, enum purpose purpose)
{
	*survey = (struct survey){ .folder = folder, .purpose = purpose };
	survey->has_record = folder_has_record(folder);
	start_walk(&survey->walk, folder->source.real);
	survey->walk.any_kind = true;
	survey->walk.empty_folders = purpose != AS_WHOLE;
	survey->walk.leave_out = leave_out;
	survey->walk.arg = survey;
}

static void end(struct survey *survey)
{
	end_walk(&survey->walk);
}

/* It will change once it has been hashed, so the digest could never be made again. */
static struct error *refuse_output(const struct folder *folder, int fd)
{
	__autofree char *path = NULL;
	char link[DESCRIPTOR_PATH_SIZE];
	size_t top = strlen(folder->source.real);

	if (path_of_descriptor(link, fd))
		path = realpath(link, NULL);
	if (!path || strncmp(path, folder->source.real, top) || !folder_look_up(folder, path + top))
		return NULL;
	return with_advice(fail(EXIT_INVALID, "%s is this command's output, and lies in the folder",
				path), "Write it outside the folder, and delete that file.");
}

/* Cut the slash off a folder's path, and return whether it was one. */
static bool cut_slash(char *path)
{
	char *last = strchr(path, 0) - 1;

	if (*last != '/')
		return false;
	*last = 0;
	return true;
}

struct error *folder_add_all(struct folder *folder, enum purpose purpose)
{
	__cleanup(end) struct survey survey;
	bool needs_record = folder->is_exact, has_files = false, is_in_the_way = false;

	start(&survey, folder, purpose);
	if (purpose == TO_SEAL)
		survey.walk.output = 0;
	for (;;) {
		__autofree struct error *error = NULL;
		__autofree char *path = next_path(&survey.walk, &error);
		bool is_folder;

		if (!path)
			break;
		if (error)
			return fail(EXIT_INVALID, "%s: %s", path, error->message);
		is_folder = cut_slash(path);
		try(folder_add(folder, path + survey.walk.top, folder->count + 1, NULL));
		folder->files[folder->count - 1].kind = is_folder ? KIND_FOLDER : KIND_FILE;
		needs_record |= is_folder;
		has_files |= !is_folder;
		is_in_the_way |= is_record_path(path + survey.walk.top);
	}
	folder->is_partial = survey.has_default || needs_record;
	if (needs_record && is_in_the_way)
		return folder_refuse_record(folder);
	/* The record has a line in the list. */
	if (needs_record)
		try(folder_require_count(folder, folder->count + 1));
	if (folder->is_exact ? !folder->count : !has_files)
		return fail(EXIT_INVALID, "%s has no files", folder->source.name);
	try(folder_sort(folder, LIST_NAME));
	try(refuse_output(folder, folder->observer->result_fd));
	return purpose == TO_SEAL ? refuse_output(folder, folder->observer->message_fd) : NULL;
}

size_t folder_count_unlisted(const struct folder *folder, bool names_each)
{
	const char *given = folder->named_list ?: folder->from.name;

	__autofree char *list = given ? realpath(given, NULL) : NULL;

	__cleanup(end) struct survey survey;
	size_t count = 0;

	start(&survey, folder, AS_WHOLE);
	survey.has_record |= !!folder->record.text;
	survey.walk.empty_folders = names_each;
	for (;;) {
		__autofree struct error *error = NULL;
		__autofree char *path = next_path(&survey.walk, &error);

		if (!path)
			return count;
		/* A folder may have lost all that was in it. */
		if (cut_slash(path) && !error && folder_has_below(folder, path + survey.walk.top))
			continue;
		if (folder_look_up(folder, path + survey.walk.top) || (list && !strcmp(path, list)))
			continue;
		if (error)
			folder->observer->notice(fail(0, "%s may have files that are not listed: %s",
						      path, error->message));
		else if (names_each)
			folder->observer->notice(fail(0, "not listed: %s", path + survey.walk.top));
		count++;
	}
}
