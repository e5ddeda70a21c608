// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding a folder's list, writing it, and keeping the one that it replaces */

#include <sys/xattr.h>
#include <unistd.h>

#include "store/places.h"

/**
 * struct list_job - a list that is to be written
 * @list: which
 * @is_plain: a plain seal made it
 */
struct list_job {
	const struct list *list;
	bool is_plain;
};

/* Read LIST_NAME, and get its owner and mode.  If no regular file has that name, read nothing. */
static struct error *read_current(const struct store *store, struct list *list, struct stat *st)
{
	__autofree char *name = xasprintf("%s" LIST_NAME, store->top);

	__autoclose struct file file = NO_FILE;

	if (fstatat(store->folder->fd, LIST_NAME, st, AT_SYMLINK_NOFOLLOW))
		return errno == ENOENT ? NULL : fail_errno(EXIT_INVALID, "%s", name);
	if (!S_ISREG(st->st_mode))
		return NULL;
	try(open_stored(store, BESIDE_DATA, false, name, &file));
	if (fstat(file.fd, st))
		return fail_errno(EXIT_INVALID, "%s", name);
	/* An ACL may shut out somebody whom the mode lets in. */
	if (fgetxattr(file.fd, ACL_NAME, NULL, 0) > 0)
		st->st_mode &= ~0077;
	return read_list(list, &file);
}

bool store_read_current_list(const struct store *store, struct list *list)
{
	struct stat st;

	return succeeds(read_current(store, list, &st)) && list->text;
}

/* Read the list that is kept under @digest in @place. */
static struct error *read_kept(const struct store *store, enum place place,
			       const u8 digest[BLAKE3_DIGEST_SIZE], struct list *list)
{
	__autofree char *name = name_by_digest(store, place, digest, LIST_SUFFIX);

	__autoclose struct file file = NO_FILE;

	try(open_stored(store, place, true, name, &file));
	return read_list(list, &file);
}

/* Whether @list has @digest.  If not, free it. */
static bool has_digest(struct list *list, bool is_read, const u8 digest[BLAKE3_DIGEST_SIZE])
{
	if (is_read && !memcmp(list->digest, digest, BLAKE3_DIGEST_SIZE))
		return true;
	free_list(list);
	return false;
}

static bool find_kept(const struct store *store, enum place place,
		      const u8 digest[BLAKE3_DIGEST_SIZE], struct list *list)
{
	return has_digest(list, succeeds(read_kept(store, place, digest, list)), digest);
}

bool store_find_list(const struct store *store, const u8 digest[BLAKE3_DIGEST_SIZE],
		     struct list *list)
{
	bool is_found = has_digest(list, store_read_current_list(store, list), digest);

	for (enum place place = first_place(store); !is_found && place < PLACES; place++)
		is_found = find_kept(store, place, digest, list);
	return is_found;
}

static struct error *start_list(struct store *store, struct attempt *attempt, bool in_trees,
				const struct list *list, struct output *output)
{
	try(create_stored(store, attempt->place, in_trees, attempt->name, NULL, output));
	if (attempt->place == BESIDE_DATA)
		copy_access(&output->file, &store->access, 0644);
	return write_fully(&output->file, list->text, list->size);
}

static struct error *write_kept(struct store *store, struct attempt *attempt, void *list)
{
	__autodiscard struct output output = NO_OUTPUT;

	attempt->name = name_by_digest(store, attempt->place, ((struct list *)list)->digest,
				       LIST_SUFFIX);
	errno = EACCES;
	if (store->is_secret && attempt->place == BESIDE_DATA)
		return fail_errno(EXIT_INVALID, "can't write %s", attempt->name);
	try(start_list(store, attempt, true, list, &output));
	return commit_output(&output);
}

/* Keep the @old list for no more readers than its owner and mode @st allow. */
static struct error *keep_old(const struct store *store, struct list *old, const struct stat *st)
{
	struct store narrow = *store;

	narrow_access(&narrow.access, st);
	narrow.is_secret |= !geteuid() && st->st_uid != store->trusted_uid && !(st->st_mode & 0004);
	return store_somewhere(&narrow, "old list", write_kept, old);
}

/* Each step leaves every list that there was, so a crash between two of them loses nothing. */
static struct error *write_list(struct store *store, struct attempt *attempt, void *arg)
{
	__autodiscard struct output output = NO_OUTPUT;
	__autolist struct list old = {}, kept = {};
	const struct list_job *job = arg;
	const struct list *list = job->list;
	struct stat st;

	if (attempt->place != BESIDE_DATA)
		return write_kept(store, attempt, (void *)list);
	attempt->name = xasprintf("%s" LIST_NAME, store->top);
	try(start_list(store, attempt, false, list, &output));
	try(read_current(store, &old, &st));
	if (old.text && !memcmp(old.digest, list->digest, sizeof(old.digest)))
		return commit_output(&output);
	if (old.text)
		try(keep_old(store, &old, &st));
	record_seal(store, list->digest, job->is_plain,
		    find_kept(store, BESIDE_DATA, list->digest, &kept));
	return commit_output(&output);
}

struct error *store_add_list(struct store *store, const struct list *list, bool is_plain)
{
	return store_somewhere(store, "list", write_list, &(struct list_job){ list, is_plain });
}

void store_keep_list(struct store *store, const struct list *list)
{
	__autolist struct list kept = {};
	struct attempt attempt = { BESIDE_DATA };

	if (first_place(store) == BESIDE_DATA && !store_find_list(store, list->digest, &kept))
		free_error(write_kept(store, &attempt, (void *)list));
	free(attempt.name);
}
