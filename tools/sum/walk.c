// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Listing the regular files below a folder.  No folder stays open: only PATH_MAX limits depth. */

#include <dirent.h>
#include <unistd.h>

#include "io/file.h"
#include "sum/walk.h"

static char *join(const char *folder, const char *name, bool is_folder)
{
	char *path = must_have(malloc(strlen(folder) + strlen(name) + sizeof("/")));

	stpcpy(stpcpy(stpcpy(path, folder), name), is_folder ? "/" : "");
	return path;
}

static void add_entry(struct walk *walk, const char *folder, DIR *dir, const struct dirent *entry)
{
	const char *name = entry->d_name;
	int type = entry->d_type;
	struct stat st;
	char *path;

	/* If it can't be examined, then opening it will say why, by its name. */
	if (type == DT_UNKNOWN)
		type = fstatat(dirfd(dir), name, &st, AT_SYMLINK_NOFOLLOW) ? DT_REG :
		       IFTODT(st.st_mode);
	if (type != DT_REG && type != DT_DIR && !walk->any_kind)
		return;
	path = join(folder, name, type == DT_DIR);
	if ((entry->d_ino == walk->output && is_standard_output(path)) ||
	    (walk->leave_out && walk->leave_out(walk->arg, path + walk->top)))
		free(path);
	else
		*append(walk->paths, walk->count) = path;
}

/* With its slash, a folder sorts where the paths below it do. */
static int backwards(const void *a, const void *b)
{
	return strcmp(*(char *const *)b, *(char *const *)a);
}

static struct error *enter(struct walk *walk, const char *folder, bool *is_empty)
{
	size_t first = walk->count;
	DIR *dir = opendir(folder);
	struct dirent *entry;
	struct error *error;

	if (!dir)
		return error_of(errno);
	for (errno = 0; (entry = readdir(dir)); errno = 0) {
		if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
			continue;
		*is_empty = false;
		add_entry(walk, folder, dir, entry);
	}
	error = error_of(errno);
	closedir(dir);
	qsort(walk->paths + first, walk->count - first, sizeof(*walk->paths), backwards);
	return error;
}

void start_walk(struct walk *walk, const char *folder)
{
	bool needs_slash = strchr(folder, 0)[-1] != '/';
	struct stat st;

	*walk = (struct walk){ .output = fstat(STDOUT_FILENO, &st) ? 0 : st.st_ino };
	walk->top = strlen(folder) + needs_slash;
	*append(walk->paths, walk->count) = join(folder, "", needs_slash);
}

char *next_path(struct walk *walk, struct error **error)
{
	*error = NULL;
	while (walk->count) {
		char *path = walk->paths[--walk->count];
		bool is_empty = true;

		if (strchr(path, 0)[-1] != '/')
			return path;
		*error = enter(walk, path, &is_empty);
		if (*error || (is_empty && walk->empty_folders && path[walk->top]))
			return path;
		free(path);
	}
	return NULL;
}

void end_walk(struct walk *walk)
{
	while (walk->count)
		free(walk->paths[--walk->count]);
	free(walk->paths);
}
