// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The places' folders, and going on to the next place when one won't do */

#include <dirent.h>
#include <unistd.h>

#include "io/acl.h"
#include "store/places.h"

struct added {
	enum place place;
	bool in_trees;
	char *name;
	ino_t inode;
};

void store_use_folder(struct store *store, const char *name)
{
	store->named[IN_NAMED] = xstrdup(name);
	store->named[IN_NAMED_PRIVATE] = xasprintf("%s/private", name);
}

const char *place_path(const struct store *store, enum place place)
{
	static const char *const paths[PLACES] = {
		[IN_CACHE] = "/var/cache/blake3", [IN_RUN] = "/run/blake3",
	};

	return place < BESIDE_DATA ? store->named[place] : paths[place];
}

enum place first_place(const struct store *store)
{
	return store->named[IN_NAMED] ? IN_NAMED : BESIDE_DATA;
}

bool store_owns(const char *path)
{
	size_t len = strcspn(path, "/");

	return !strcmp(path, LIST_NAME) ||
	       (len == strlen(TREES_NAME) && !strncmp(path, TREES_NAME, len)) ||
	       is_draft_name(last_part(path));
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
	return xasprintf("%s/%s%s", place_path(store, place), hex, suffix);
}

static struct error *enter_place(const struct store *store, enum place place, bool in_trees,
				 const char *name, struct file *folder)
{
	/* The user chose the named folder, but whoever owns that may have put a link in it. */
	int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;

	if (place == BESIDE_DATA)
		folder->fd = openat(store->folder->fd, in_trees ? TREES_NAME : ".",
				    flags | O_NOFOLLOW);
	else
		folder->fd = open(place_path(store, place),
				  flags | (place == IN_NAMED_PRIVATE ? O_NOFOLLOW : 0));
	return folder->fd < 0 ? fail_errno(EXIT_INVALID, "%s", name) : NULL;
}

struct error *open_stored(const struct store *store, enum place place, bool in_trees,
			  const char *name, struct file *file)
{
	__autoclose struct file folder = NO_FILE;

	try(enter_place(store, place, in_trees, name, &folder));
	return open_storage(file, &folder, name, false);
}

void narrow_access(struct stat *access, const struct stat *model)
{
	bool same_group = model->st_gid == access->st_gid;

	if (!(model->st_mode & 0004))
		access->st_mode &= ~0007;
	if (same_group ? !(model->st_mode & 0040) : (model->st_mode & 0044) != 0044)
		access->st_mode &= ~0070;
}

static bool is_empty(const struct file *folder)
{
	DIR *dir = fdopendir(openat(folder->fd, ".", O_RDONLY | O_CLOEXEC));
	unsigned int names = 0;

	if (!dir)
		return false;
	while (names < 3 && readdir(dir))
		names++;
	closedir(dir);
	return names < 3;
}

/* Whether a folder's @owner, who can always list it, may learn what @access guards */
static bool may_learn(uid_t owner, const struct stat *access)
{
	return !owner || owner == geteuid() || owner == access->st_uid ||
	       (access->st_mode & 0044) == 0044;
}

/* Its names are digests, so it is no more readable than the list, or than it has been. */
static struct error *make_trees_folder(struct store *store)
{
	__autoclose struct file folder = NO_FILE;
	bool is_new = !mkdirat(store->folder->fd, TREES_NAME, 0700);
	struct stat access = store->access, st;

	store->made_trees_folder |= is_new;
	if (is_new || errno == EEXIST)
		folder.fd = openat(store->folder->fd, TREES_NAME,
				   O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (folder.fd < 0 || fstat(folder.fd, &st))
		return with_advice(fail_errno(EXIT_INVALID, "can't make %s" TREES_NAME, store->top),
				   "To write nothing in the folder, give --store=DIR.");
	errno = EACCES;
	if (!is_new && !may_learn(st.st_uid, &access))
		return fail_errno(EXIT_INVALID, "can't hide %s" TREES_NAME, store->top);
	if (!is_empty(&folder)) {
		/* The top folder's owner could have given any folder that name. */
		errno = EACCES;
		if (st.st_uid != access.st_uid && st.st_mode & ~access.st_mode & 0044)
			return fail_errno(EXIT_INVALID, "can't hide %s" TREES_NAME, store->top);
		if (st.st_uid != access.st_uid)
			return NULL;
		st.st_mode = summarize_acl(&folder, store->top, st.st_mode, st.st_dev).mode;
		narrow_access(&access, &st);
	}
	drop_acls(&folder);
	copy_access(&folder, &access, 0755);
	return NULL;
}

static struct error *make_place(struct store *store, enum place place)
{
	bool is_new = !mkdir(place_path(store, place), place == IN_NAMED ? 0755 : 0700);

	if (!is_new && errno != EEXIST)
		return fail_errno(EXIT_INVALID, "can't make %s", place_path(store, place));
	if (place < BESIDE_DATA)
		store->made_named[place] |= is_new;
	return NULL;
}

struct error *create_stored(struct store *store, enum place place, bool in_trees, const char *name,
			    const struct file *input, struct output *output)
{
	const struct file *inputs[] = { input, NULL };
	__autoclose struct file folder = NO_FILE;
	struct stat st;

	if (place == IN_NAMED_PRIVATE)
		try(make_place(store, IN_NAMED));
	if (place != BESIDE_DATA)
		try(make_place(store, place));
	else if (in_trees)
		try(make_trees_folder(store));
	try(enter_place(store, place, in_trees, name, &folder));
	/* Its names are digests. */
	if (place == IN_NAMED_PRIVATE &&
	    (fstat(folder.fd, &st) || st.st_uid != geteuid() || st.st_mode & 0077))
		return fail(EXIT_INVALID, "%s is open to other users", place_path(store, place));
	try(create_output_in(output, &folder, name, place == IN_NAMED ? 0644 : 0600, inputs));
	drop_acls(&output->file);
	return NULL;
}

struct error *commit_stored(struct store *store, enum place place, bool in_trees,
			    struct output *output)
{
	int folder = output->draft.folder.fd;
	const char *name = output->draft.name;
	struct stat st;
	bool is_new = fstatat(folder, name, &st, AT_SYMLINK_NOFOLLOW) && errno == ENOENT;

	try(commit_output(output));
	if (is_new && !fstatat(folder, name, &st, AT_SYMLINK_NOFOLLOW))
		*append(store->added, store->added_count) =
			(struct added){ place, in_trees, xstrdup(output->file.name), st.st_ino };
	return NULL;
}

void store_undo(struct store *store)
{
	for (struct added *file = store->added; file < store->added + store->added_count; file++) {
		__autoclose struct file folder = NO_FILE;
		const char *name = last_part(file->name);
		struct stat st;

		/* Another process may have written the same tree since, and be using it. */
		if (succeeds(enter_place(store, file->place, file->in_trees, file->name, &folder)) &&
		    !fstatat(folder.fd, name, &st, AT_SYMLINK_NOFOLLOW) && st.st_ino == file->inode)
			unlinkat(folder.fd, name, 0);
	}
	if (store->made_trees_folder)
		unlinkat(store->folder->fd, TREES_NAME, AT_REMOVEDIR);
	if (store->made_named[IN_NAMED_PRIVATE])
		rmdir(store->named[IN_NAMED_PRIVATE]);
	if (store->made_named[IN_NAMED])
		rmdir(store->named[IN_NAMED]);
}

void close_store(struct store *store)
{
	while (store->added_count)
		free(store->added[--store->added_count].name);
	free(store->added);
	free(store->named[IN_NAMED]);
	free(store->named[IN_NAMED_PRIVATE]);
	close_file(&store->lock);
}

/* The place takes no new file, as is usual for an image's folder.  That needs no notice. */
static bool is_closed(int number)
{
	return number == EROFS || number == EACCES || number == EPERM || number == ENOENT ||
	       number == EISDIR || number == ENOTDIR || number == ELOOP || number == ENAMETOOLONG;
}

struct error *store_somewhere(struct store *store, const char *what, attempt_t *write, void *arg)
{
	enum place first = first_place(store), last;
	bool told = false;

	if (first == IN_NAMED && !store->is_public)
		first = IN_NAMED_PRIVATE;
	/* For another user, the error of the only place that could have served says most. */
	last = geteuid() ? first : PLACES - 1;
	for (enum place place = first; ; place = max_t(int, place + 1, IN_CACHE)) {
		struct attempt attempt = { place };
		struct error *error = write(store, &attempt, arg);

		if (!error && told)
			store->observer->notice(fail(0, "the %s is %s instead", what, attempt.name));
		free(attempt.name);
		if (!error || attempt.blames_data || place == last)
			return error;
		if (place >= BESIDE_DATA && is_closed(error->number)) {
			free_error(error);
		} else {
			store->observer->notice(error);
			told = true;
		}
	}
}
