// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A folder's record beside the folder as it is: its links, empty folders and executable bits */

#include <unistd.h>

#include "folder/folder.h"

/* Read what the folder has under the record's name.  In a cache of downloads, that is a link. */
static struct error *read_own(const struct folder *folder, struct list *record)
{
	__autofinder struct finder *finder = new_finder(&folder->source);

	__autoclose struct file file = NO_FILE;

	try(find_file(finder, RECORD_NAME));
	try(open_found(finder, &file));
	return read_list(record, &file);
}

bool folder_has_record(const struct folder *folder)
{
	__autolist struct list found = {};

	return succeeds(read_own(folder, &found)) && is_record(&found);
}

struct error *folder_refuse_record(const struct folder *folder)
{
	return fail(EXIT_INVALID, "%s needs a record, but its %s is something else: rename that",
		    folder->source.name, RECORD_NAME);
}

struct error *folder_read_record(struct folder *folder)
{
	struct listed *file = folder_look_up(folder, RECORD_NAME);
	struct list *record = &folder->record;

	if (!file)
		return NULL;
	/* Until it has passed, nothing shows whether it is a record or an ordinary file. */
	if (!store_find_record(&folder->store, file->digest, record) &&
	    (!succeeds(read_own(folder, record)) ||
	     memcmp(record->digest, file->digest, sizeof(file->digest))))
		return with_number(fail(EXIT_CORRUPT, "the record %s of %s is missing or damaged",
					RECORD_NAME, folder->source.name), ENODATA);
	if (!is_record(record)) {
		free_list(record);
		return NULL;
	}
	free(file->path);
	memmove(file, file + 1, (folder->files + --folder->count - file) * sizeof(*file));
	return parse_record(folder);
}

struct error *examine_entry(struct finder *finder, struct listed *entry)
{
	char target[PATH_MAX] = "";
	mode_t mode;

	try(find_entry(finder, entry->path));
	mode = finder->rights.most;
	entry->kind = S_ISLNK(mode) ? KIND_LINK : S_ISDIR(mode) ? KIND_FOLDER : KIND_FILE;
	entry->is_executable = S_ISREG(mode) && mode & 0111;
	if (entry->kind != KIND_LINK)
		return NULL;
	if (readlinkat(finder->above.folder.fd, finder->name, target, sizeof(target) - 1) <= 0)
		return fail_errno(EXIT_INVALID, "can't read the link %s", finder->shown_name);
	entry->target = xstrdup(target);
	return NULL;
}

const char *entry_difference(const struct listed *was, const struct listed *is)
{
	static const char *const lost[] = {
		"is no longer a regular file", "is no longer a folder", "is no longer a link"
	};

	if (was->kind != is->kind)
		return lost[was->kind];
	if (was->target && strcmp(was->target, is->target))
		return "has another target";
	if (was->is_executable != is->is_executable)
		return was->is_executable ? "has lost its executable bit" :
					    "has gained an executable bit";
	return NULL;
}

size_t folder_name_differences(const struct folder *folder)
{
	__autofinder struct finder *finder = new_finder(&folder->source);
	size_t count = 0;

	for (const struct listed *was = folder->files; was < folder->files + folder->count; was++) {
		struct listed is = { was->path };
		const char *difference = NULL;

		if (was->kind == KIND_FILE && !folder->is_exact)
			continue;
		if (succeeds(examine_entry(finder, &is)))
			difference = entry_difference(was, &is);
		else if (was->kind != KIND_FILE)
			difference = "is missing";
		if (difference)
			folder->observer->notice(fail(0, "%s %s, but a mount shows it as it was sealed",
						      finder->shown_name, difference));
		count += !!difference;
		free(is.target);
	}
	return count;
}

/* Follow @link as the kernel would in a mount, and say whether that leads out of the mount. */
static bool leaves_folder(const struct folder *folder, const struct listed *link)
{
	/* @at is a path from the top, and @rest is what is left to follow from there. */
	__autofree char *at = xstrdup(""), *rest = xstrdup(link->path);
	char *next = rest;

	for (int links = 0; next && links <= MAX_LINKS; ) {
		const char *name = strsep(&next, "/");
		char *longer;

		if (!strcmp(name, "..") && !*at)
			return true;
		if (!strcmp(name, ".."))
			*(strrchr(at, '/') ?: at) = 0;
		if (!*name || !strcmp(name, ".") || !strcmp(name, ".."))
			continue;
		longer = xasprintf("%s%s%s", at, *at ? "/" : "", name);
		link = folder_look_up(folder, longer);
		if (link && link->target) {
			free(longer);
			if (*link->target == '/')
				return true;
			next = xasprintf("%s/%s", link->target, next ?: "");
			free(rest);
			rest = next;
			links++;
			continue;
		}
		free(at);
		at = longer;
		if (!link && !folder_has_below(folder, at))
			return false;
	}
	return false;
}

void folder_name_outward_links(const struct folder *folder)
{
	for (size_t i = 0; i < folder->count; i++) {
		const struct listed *link = &folder->files[i];

		if (link->target && leaves_folder(folder, link))
			folder->observer->notice(fail(0, "%s leads out of the folder, to %s, which is not verified",
						      link->path, link->target));
	}
}
