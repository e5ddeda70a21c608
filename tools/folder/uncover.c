// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Reaching the files that their own mount covers
 *
 * The mount shows no list and no trees, and its cache may hide damage.  So to seal or
 * verify such a folder means the backing files.
 */

#include <mntent.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "folder/folder.h"

static bool lies_in(const char *path, const char *dir)
{
	size_t len = strlen(dir);

	return !strncmp(path, dir, len) && (!path[len] || path[len] == '/');
}

/* Return the mount point, which the caller frees, and get the mount's @digest.  Or return NULL. */
static char *find_cover(const char *path, char digest[DIGEST_HEX_SIZE])
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;
	char *dir = NULL;

	while (mounts && (entry = getmntent(mounts))) {
		if (!lies_in(path, entry->mnt_dir))
			continue;
		/* A later mount hides an earlier one. */
		free(dir);
		dir = NULL;
		if (!strcmp(entry->mnt_type, FILES_TYPE) &&
		    !strncmp(entry->mnt_fsname, FILES_LABEL, strlen(FILES_LABEL)) &&
		    lies_in(entry->mnt_fsname + strlen(FILES_LABEL), entry->mnt_dir)) {
			dir = strdup(entry->mnt_dir);
			if (!strcmp(entry->mnt_fsname + strlen(FILES_LABEL), path))
				sscanf(hasmntopt(entry, "digest") ?: "", "digest=%64[0-9a-f]", digest);
		}
	}
	if (mounts)
		endmntent(mounts);
	return dir;
}

struct error *files_uncover(struct files *files, const char *name)
{
	__autofree char *path = realpath(name, NULL), *here = getcwd(NULL, 0);
	__autofree char *dir = path ? find_cover(path, files->covering_digest) : NULL;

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
	return files_uncover(files, name);
}
