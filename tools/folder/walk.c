// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What is in a folder, apart from this tool's own files */

#include <unistd.h>

#include "folder/folder.h"
#include "sum/walk.h"

static void start(struct walk *walk, const struct folder *folder)
{
	start_walk(walk, folder->source.real);
	walk->any_kind = true;
	walk->leave_out = store_owns;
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

struct error *folder_add_all(struct folder *folder, bool is_seal)
{
	__cleanup(end_walk) struct walk walk;

	start(&walk, folder);
	if (is_seal)
		walk.output = 0;
	for (;;) {
		__autofree struct error *error = NULL;
		__autofree char *path = next_path(&walk, &error);

		if (!path)
			break;
		if (error)
			return fail(EXIT_INVALID, "%s: %s", path, error->message);
		try(folder_add(folder, path + walk.top, folder->count + 1, NULL));
	}
	if (!folder->count)
		return fail(EXIT_INVALID, "%s has no files", folder->source.name);
	try(folder_sort(folder, LIST_NAME));
	try(refuse_output(folder, STDOUT_FILENO));
	return is_seal ? refuse_output(folder, STDERR_FILENO) : NULL;
}

size_t folder_name_unlisted(const struct folder *folder)
{
	__autofree char *list = folder->named_list ? realpath(folder->named_list, NULL) : NULL;

	__cleanup(end_walk) struct walk walk;
	size_t count = 0;

	start(&walk, folder);
	for (;;) {
		__autofree struct error *error = NULL;
		__autofree char *path = next_path(&walk, &error);

		if (!path)
			return count;
		if (folder_look_up(folder, path + walk.top) || (list && !strcmp(path, list)))
			continue;
		if (error)
			folder->observer->notice(fail(0, "%s may have files that are not listed: %s",
						      path, error->message));
		else
			folder->observer->notice(fail(0, "not listed: %s", path + walk.top));
		count++;
	}
}
