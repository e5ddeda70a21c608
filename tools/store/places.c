// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The places' folders, and going on to the next place when one won't do */

#include <dirent.h>
#include <unistd.h>

#include "store/places.h"

const char *place_path(enum place place)
{
	static const char *const paths[PLACES] = { NULL, "/var/cache/blake3", "/run/blake3" };

	return paths[place];
}

char *name_by_digest(const struct store *store, enum place place,
		     const u8 digest[BLAKE3_DIGEST_SIZE], const char *suffix)
{
	char hex[DIGEST_HEX_SIZE] = "DIGEST";

	/* A seal learns the digest only when it has written the tree. */
	if (!is_zero(digest, BLAKE3_DIGEST_SIZE))
		format_hex(hex, digest, BLAKE3_DIGEST_SIZE);
	if (place == BESIDE_DATA)
		return xasprintf("%s" TREES_NAME "/%s%s", store->top, hex, suffix);
	return xasprintf("%s/%s%s", place_path(place), hex, suffix);
}

static struct error *enter_place(const struct store *store, enum place place, bool in_trees,
				 const char *name, struct file *folder)
{
	if (place != BESIDE_DATA)
		return open_folder_of(folder, name);
	folder->fd = openat(store->folder->fd, in_trees ? TREES_NAME : ".",
			    O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return folder->fd < 0 ? fail_errno(EXIT_INVALID, "%s", name) : NULL;
}

struct error *open_stored(const struct store *store, enum place place, bool in_trees,
			  const char *name, struct file *file)
{
	__autoclose struct file folder = NO_FILE;

	try(enter_place(store, place, in_trees, name, &folder));
	return open_storage(file, &folder, name, false);
}

/*
 * The top folder's owner could have given any folder that name.  So only one that is that
 * owner's already, or that is empty, may be given away.
 */
static bool is_ours_to_change(const struct store *store, const struct file *folder)
{
	int fd = openat(folder->fd, ".", O_RDONLY | O_CLOEXEC);
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	unsigned int names = 0;
	struct stat st;

	while (dir && names < 3 && readdir(dir))
		names++;
	if (dir)
		closedir(dir);
	return (dir && names < 3) || (!fstat(folder->fd, &st) && st.st_uid == store->access.st_uid);
}

/* Its names are digests, so it is no more readable than the list. */
static struct error *make_trees_folder(const struct store *store)
{
	__autoclose struct file folder = NO_FILE;

	if (!mkdirat(store->folder->fd, TREES_NAME, 0700) || errno == EEXIST)
		folder.fd = openat(store->folder->fd, TREES_NAME,
				   O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (folder.fd < 0)
		return fail_errno(EXIT_INVALID, "can't make %s" TREES_NAME, store->top);
	if (is_ours_to_change(store, &folder))
		copy_access(&folder, &store->access, 0755);
	return NULL;
}

struct error *create_stored(struct store *store, enum place place, bool in_trees, const char *name,
			    const struct file *input, struct output *output)
{
	const struct file *inputs[] = { input, NULL };
	__autoclose struct file folder = NO_FILE;

	if (place != BESIDE_DATA && mkdir(place_path(place), 0700) && errno != EEXIST)
		return fail_errno(EXIT_INVALID, "can't make %s", place_path(place));
	if (place == BESIDE_DATA && in_trees)
		try(make_trees_folder(store));
	try(enter_place(store, place, in_trees, name, &folder));
	return create_output_in(output, &folder, name, 0600, inputs);
}

/* The place takes no new file, as is usual for an image's folder.  That needs no notice. */
static bool is_closed(int number)
{
	return number == EROFS || number == EACCES || number == EPERM || number == ENOENT ||
	       number == EISDIR || number == ENOTDIR || number == ELOOP || number == ENAMETOOLONG;
}

struct error *store_somewhere(struct store *store, const char *what, attempt_t *write, void *arg)
{
	/* For another user, the error of the only place that could have served says most. */
	enum place last = geteuid() ? BESIDE_DATA : PLACES - 1;
	bool told = false;

	for (enum place place = BESIDE_DATA; ; place++) {
		struct attempt attempt = { place };
		struct error *error = write(store, &attempt, arg);

		if (!error && told)
			store->observer->notice(fail(0, "the %s is %s instead", what, attempt.name));
		free(attempt.name);
		if (!error || place == last)
			return error;
		if (attempt.is_unfit || error->number == ENOSPC || error->number == EDQUOT) {
			store->observer->notice(error);
			told = true;
		} else if (is_closed(error->number)) {
			free_error(error);
		} else {
			return error;
		}
	}
}
