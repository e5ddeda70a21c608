// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Reaching the files that their own mount covers
 *
 * The mount shows no list and no trees, and its cache may hide damage.  So to seal or
 * verify such a folder means the backing files.
 */

#include <sched.h>
#include <sys/mount.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "folder/folder.h"
#include "mount/verified.h"

static bool lies_in(const char *path, const char *dir)
{
	size_t len = strlen(dir);

	return !strncmp(path, dir, len) && (!path[len] || path[len] == '/');
}

/**
 * struct cover - the search for a mount that covers its own source
 * @folder: gets the mount's digest, if @path is that source
 * @path: a real path that the mount must cover
 * @dir: receives the mount point, which the caller frees
 */
struct cover {
	struct folder *folder;
	const char *path;
	char *dir;
};

static struct error *note_cover(void *arg, const char *dir, const struct mount_entry *entry)
{
	const char *source = entry->source + strlen(FILES_LABEL);
	struct cover *cover = arg;

	if (!lies_in(cover->path, dir))
		return NULL;
	/* A later mount hides an earlier one. */
	free(cover->dir);
	cover->dir = NULL;
	if (strcmp(entry->type, FILES_TYPE) ||
	    strncmp(entry->source, FILES_LABEL, strlen(FILES_LABEL)) || !lies_in(source, dir))
		return NULL;
	cover->dir = xstrdup(dir);
	if (!strcmp(source, cover->path))
		memcpy(cover->folder->covering_digest, entry->digest, DIGEST_HEX_SIZE);
	return NULL;
}

struct error *folder_uncover(struct folder *folder, const char *name)
{
	__autofree char *path = realpath(name, NULL), *here = getcwd(NULL, 0), *dir = NULL;
	struct cover cover = { folder, path };
	struct statfs fs;

	if (!path || statfs(path, &fs) || fs.f_type != BLAKE3FS_MAGIC)
		return NULL;
	if (OFFLINE)
		return fail(EXIT_INVALID, "%s is a verified mount, and a build with OFFLINE=1 %s", name,
			    "can't look beneath one");
	try(mount_for_each(note_cover, &cover));
	dir = cover.dir;
	if (!dir)
		return NULL;
	if (unshare(CLONE_NEWNS))
		return with_advice(fail(EXIT_INVALID, "%s is covered by its own mount", name),
				   "Only root can reach the backing files: use sudo.");
	/* The working folder may be in the mount too. */
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) || umount2(dir, MNT_DETACH) ||
	    (here && lies_in(here, dir) && chdir(here)))
		return fail_errno(EXIT_INVALID, "can't look beneath the mount on %s", dir);
	/* There may be another beneath it. */
	return folder_uncover(folder, name);
}
