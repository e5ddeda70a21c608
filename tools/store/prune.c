// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Deleting the lists and trees that a folder no longer needs
 *
 * The file HISTORY_NAME has the digests of the lists that plain seals have made, the newest
 * first.  Only those lists are ever deleted, so if the file is lost, everything is kept.
 */

#include <dirent.h>
#include <glob.h>
#include <sys/file.h>
#include <unistd.h>

#include "store/places.h"

#define HISTORY_NAME	"sealed"
/* The folder's list, and the last four that it has replaced */
#define KEPT_SEALS	5
/* A folder for each mount of verified files, in any namespace */
#define LIVE_MOUNTS	"/sys/fs/blake3fs/*:*"
#define LOCK_PAUSES	250
#define LOCK_PAUSE_US	20000

struct digests {
	u8 (*items)[BLAKE3_DIGEST_SIZE];
	size_t count;
};

static void free_digests(struct digests *digests)
{
	free(digests->items);
}

#define __autodigests	__cleanup(free_digests)

static void add_digest(struct digests *digests, const u8 *digest)
{
	memcpy(append(digests->items, digests->count), digest, BLAKE3_DIGEST_SIZE);
}

static int by_bytes(const void *a, const void *b)
{
	return memcmp(a, b, BLAKE3_DIGEST_SIZE);
}

static bool includes(const struct digests *digests, const u8 *digest)
{
	for (size_t i = 0; i < digests->count; i++) {
		if (!by_bytes(digests->items[i], digest))
			return true;
	}
	return false;
}

/* Whether @text is a digest and then @suffix */
static bool parse_name(const char *text, const char *suffix, u8 digest[BLAKE3_DIGEST_SIZE])
{
	size_t len = 2 * BLAKE3_DIGEST_SIZE;

	return strlen(text) >= len && !strcmp(text + len, suffix) &&
	       parse_hex(text, len, digest, BLAKE3_DIGEST_SIZE) == BLAKE3_DIGEST_SIZE;
}

static struct error *read_in_trees(const struct store *store, const char *part, struct list *list)
{
	__autofree char *name = xasprintf("%s" TREES_NAME "/%s", store->top, part);

	__autoclose struct file file = NO_FILE;

	try(open_stored(store, BESIDE_DATA, true, name, &file));
	return read_list(list, &file);
}

static void read_history(const struct store *store, struct digests *history)
{
	__autolist struct list file = {};
	u8 digest[BLAKE3_DIGEST_SIZE];
	char *rest;

	if (!succeeds(read_in_trees(store, HISTORY_NAME, &file)))
		return;
	for (rest = file.text; rest; ) {
		if (parse_name(strsep(&rest, "\r\n"), "", digest))
			add_digest(history, digest);
	}
}

static struct error *write_history(struct store *store, const struct digests *history)
{
	__autofree char *name = xasprintf("%s" TREES_NAME "/" HISTORY_NAME, store->top);

	__autodiscard struct output output = NO_OUTPUT;

	try(create_stored(store, BESIDE_DATA, true, name, NULL, &output));
	copy_access(&output.file, &store->access, 0600);
	for (size_t i = 0; i < history->count; i++) {
		char *line = digest_hex(history->items[i]);

		line[DIGEST_HEX_SIZE - 1] = '\n';
		try(write_fully(&output.file, line, DIGEST_HEX_SIZE));
	}
	return commit_stored(store, BESIDE_DATA, true, &output);
}

void note_seal(struct store *store, const u8 digest[BLAKE3_DIGEST_SIZE], bool is_plain,
	       bool is_kept)
{
	__autodigests struct digests old = {}, new = {};

	if (!is_plain || store->is_secret)
		return;
	read_history(store, &old);
	if (is_kept && !includes(&old, digest))
		return;
	add_digest(&new, digest);
	for (size_t i = 0; i < old.count; i++) {
		if (by_bytes(old.items[i], digest))
			add_digest(&new, old.items[i]);
	}
	free_error(write_history(store, &new));
}

/* Whoever can read a folder can hold its lock for ever, so nobody waits long for it. */
static void lock_folder(const struct store *store, const char *name, int how, struct file *lock)
{
	lock->fd = openat(store->folder->fd, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	for (int i = 0; i < LOCK_PAUSES; i++) {
		if (!flock(lock->fd, how | LOCK_NB) || errno != EWOULDBLOCK)
			return;
		usleep(LOCK_PAUSE_US);
	}
}

void store_hold(struct store *store)
{
	if (store->top)
		lock_folder(store, ".", LOCK_SH, &store->lock);
}

void lock_lists(const struct store *store, struct file *lock)
{
	lock_folder(store, TREES_NAME, LOCK_EX, lock);
}

static bool read_attribute(const char *mount, const char *name, char text[DIGEST_HEX_SIZE + 1])
{
	__autofree char *path = xasprintf("%s/%s", mount, name);
	size_t len;

	return succeeds(read_small_file(path, text, DIGEST_HEX_SIZE, &len));
}

/*
 * Get the digests of @all mounts, and of those that seem to be of the folder itself, its @own.
 * Return false if a mount does not say.
 */
static bool find_live_digests(const struct store *store, struct digests *all, struct digests *own)
{
	__cleanup(globfree) glob_t mounts = {};
	struct stat st;

	if (fstat(store->folder->fd, &st))
		return false;
	glob(LIVE_MOUNTS, 0, NULL, &mounts);
	for (size_t i = 0; i < mounts.gl_pathc; i++) {
		char text[DIGEST_HEX_SIZE + 1];
		u8 digest[BLAKE3_DIGEST_SIZE];

		if (!read_attribute(mounts.gl_pathv[i], "digest", text) ||
		    !parse_name(text, "\n", digest) ||
		    !read_attribute(mounts.gl_pathv[i], "source_inode", text))
			return false;
		add_digest(all, digest);
		if (strtoull(text, NULL, 10) == st.st_ino)
			add_digest(own, digest);
	}
	return true;
}

static struct error *note_needed(void *needed, struct checksum *entry, size_t number)
{
	add_digest(needed, entry->digest);
	return NULL;
}

/* Add what the lists of the folder's @own mounts name.  Return false if one has gone. */
static bool read_live_lists(const struct store *store, const struct digests *own,
			    struct digests *needed)
{
	for (size_t i = 0; i < own->count; i++) {
		__autolist struct list list = {};

		if (!store_find_list(store, own->items[i], &list))
			return false;
		free_error(for_each_checksum(&list, "BLAKE3", note_needed, needed));
	}
	return true;
}

/* Another seal may have replaced @list since, or it may have gone to a cache folder. */
static bool is_current(const struct store *store, const struct list *list)
{
	__autolist struct list current = {};

	return store_read_current_list(store, &current) && !by_bytes(current.digest, list->digest);
}

static struct error *note_record(void *records, struct checksum *entry, size_t number)
{
	if (!strcmp(entry->name, RECORD_NAME))
		add_digest(records, entry->digest);
	return NULL;
}

/* Delete the kept list @name, and add its record to @records. */
static void drop_list(const struct store *store, DIR *trees, const char *name,
		      struct digests *records)
{
	__autolist struct list list = {};

	if (succeeds(read_in_trees(store, name, &list)))
		free_error(for_each_checksum(&list, "BLAKE3", note_record, records));
	unlinkat(dirfd(trees), name, 0);
}

/* Get the dropped lists' @records.  Return whether the history names no other list than @list. */
static bool drop_old_lists(struct store *store, DIR *trees, const struct digests *live,
			   const struct list *list, struct digests *records)
{
	__autodigests struct digests old = {}, new = {};
	size_t others = 0;

	read_history(store, &old);
	for (size_t i = 0; i < old.count; i++) {
		__autofree char *name = xasprintf("%s" LIST_SUFFIX, digest_hex(old.items[i]));

		if (!by_bytes(old.items[i], list->digest) || ++others < KEPT_SEALS ||
		    includes(live, old.items[i]))
			add_digest(&new, old.items[i]);
		else
			drop_list(store, trees, name, records);
	}
	if (new.count < old.count)
		free_error(write_history(store, &new));
	return !others;
}

/* Add what the kept lists name, and count those lists.  Return false if one can't be read. */
static bool read_kept_lists(const struct store *store, DIR *trees, struct digests *needed,
			    size_t *count)
{
	const struct dirent *entry;

	for (errno = 0; (entry = readdir(trees)); errno = 0) {
		__autolist struct list list = {};
		u8 digest[BLAKE3_DIGEST_SIZE];

		if (!parse_name(entry->d_name, LIST_SUFFIX, digest))
			continue;
		if (!succeeds(read_in_trees(store, entry->d_name, &list)))
			return false;
		/* A list that can't be parsed can't be mounted either. */
		free_error(for_each_checksum(&list, "BLAKE3", note_needed, needed));
		++*count;
	}
	return !errno;
}

/* Delete @name unless it is @needed.  Return whether an unneeded file of ours is left. */
static bool prune_file(DIR *trees, const char *name, const struct digests *needed,
		       const struct digests *dropped_records)
{
	u8 digest[BLAKE3_DIGEST_SIZE];
	bool is_a_record = parse_name(name, RECORD_NAME, digest);

	if (is_draft_name(name))
		return unlinkat(dirfd(trees), name, 0);
	if ((!is_a_record && !parse_name(name, TREE_SUFFIX, digest)) ||
	    bsearch(digest, needed->items, needed->count, sizeof(digest), by_bytes))
		return false;
	/* A record can't be made again, and its list may lie elsewhere. */
	if (is_a_record && !includes(dropped_records, digest))
		return true;
	return unlinkat(dirfd(trees), name, 0);
}

void store_prune(struct store *store, const struct list *list)
{
	__autoclose struct file folder = {
		NULL, openat(store->folder->fd, TREES_NAME, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
	};
	__autodigests struct digests live = {}, own = {}, needed = {}, records = {};
	const struct dirent *entry;
	size_t others = 0;
	struct stat st;
	DIR *trees;

	/* The top folder's owner could have given any folder that name. */
	if (fstat(folder.fd, &st) || st.st_uid != store->access.st_uid || store->is_secret ||
	    first_place(store) != BESIDE_DATA)
		return;
	if (flock(store->lock.fd, LOCK_EX | LOCK_NB))
		return;
	if (!is_current(store, list) || !find_live_digests(store, &live, &own))
		return;
	trees = must_have(fdopendir(folder.fd));
	others += !drop_old_lists(store, trees, &live, list, &records);
	for (size_t i = 0; i < own.count; i++)
		others += !!by_bytes(own.items[i], list->digest);
	if (read_kept_lists(store, trees, &needed, &others) &&
	    read_live_lists(store, &own, &needed)) {
		free_error(for_each_checksum(list, "BLAKE3", note_needed, &needed));
		qsort(needed.items, needed.count, sizeof(*needed.items), by_bytes);
		for (rewinddir(trees); (entry = readdir(trees)); )
			others += prune_file(trees, entry->d_name, &needed, &records);
		/* All that is left is of the new list, so that list's readers may see it. */
		if (!others)
			copy_access(&folder, &store->access, 0755);
	}
	closedir(trees);
	folder = NO_FILE;
}
