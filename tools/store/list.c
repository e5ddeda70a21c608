// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding a folder's list and record, writing them, and keeping those that they replace */

#include <ctype.h>
#include <unistd.h>

#include "io/acl.h"
#include "store/places.h"

/**
 * struct role - what a list or a record is called
 * @noun: in a notice about an old one
 * @name: in the folder
 * @suffix: after its digest, anywhere else
 */
struct role {
	const char *noun, *name, *suffix;
};

static const struct role as_list = { "old list", LIST_NAME, LIST_SUFFIX };
static const struct role as_record = { "old record", RECORD_NAME, RECORD_NAME };

struct text {
	const struct role *role;
	const struct list *list;
};

/**
 * struct list_job - a list that is to be written
 * @list: which
 * @record: its record, which may have no text
 * @is_plain: a plain seal made it
 */
struct list_job {
	struct text list, record;
	bool is_plain;
};

bool is_record(const struct list *file)
{
	return file->text && !strncmp(file->text, RECORD_MAGIC, strlen(RECORD_MAGIC)) &&
	       isdigit((u8)file->text[strlen(RECORD_MAGIC)]);
}

/* Read the folder's own, and get its owner and mode.  If it is no regular file, read nothing. */
static struct error *read_current(const struct store *store, const struct role *role,
				  struct list *list, struct stat *st)
{
	__autofree char *name = xasprintf("%s%s", store->top, role->name);

	__autoclose struct file file = NO_FILE;

	if (fstatat(store->folder->fd, role->name, st, AT_SYMLINK_NOFOLLOW))
		return errno == ENOENT ? NULL : fail_errno(EXIT_INVALID, "%s", name);
	if (!S_ISREG(st->st_mode))
		return NULL;
	try(open_stored(store, BESIDE_DATA, false, name, &file));
	if (fstat(file.fd, st))
		return fail_errno(EXIT_INVALID, "%s", name);
	st->st_mode = summarize_acl(&file, store->top, st->st_mode, st->st_dev).mode;
	return read_list(list, &file);
}

bool store_read_current_list(const struct store *store, struct list *list)
{
	struct stat st;

	return succeeds(read_current(store, &as_list, list, &st)) && list->text;
}

/* Whether @list has @digest.  If not, free it. */
static bool has_digest(struct list *list, bool is_read, const u8 digest[BLAKE3_DIGEST_SIZE])
{
	if (is_read && list->text && !memcmp(list->digest, digest, BLAKE3_DIGEST_SIZE))
		return true;
	free_list(list);
	return false;
}

static bool find_kept(const struct store *store, const struct role *role, enum place place,
		      const u8 digest[BLAKE3_DIGEST_SIZE], struct list *list)
{
	__autofree char *name = name_by_digest(store, place, digest, role->suffix);

	__autoclose struct file file = NO_FILE;

	return succeeds(open_stored(store, place, true, name, &file)) &&
	       has_digest(list, succeeds(read_list(list, &file)), digest);
}

static bool find(const struct store *store, const struct role *role,
		 const u8 digest[BLAKE3_DIGEST_SIZE], struct list *list)
{
	struct stat st;
	bool is_found = has_digest(list, succeeds(read_current(store, role, list, &st)), digest);

	for (enum place place = first_place(store); !is_found && place < PLACES; place++)
		is_found = find_kept(store, role, place, digest, list);
	return is_found;
}

bool store_find_list(const struct store *store, const u8 digest[BLAKE3_DIGEST_SIZE],
		     struct list *list)
{
	return find(store, &as_list, digest, list);
}

bool store_find_record(const struct store *store, const u8 digest[BLAKE3_DIGEST_SIZE],
		       struct list *record)
{
	return find(store, &as_record, digest, record);
}

/* Write @text as the folder's own, or else @is_kept under its digest, but don't commit it. */
static struct error *start_text(struct store *store, struct attempt *attempt, bool is_kept,
				const struct text *text, struct output *output)
{
	attempt->name = is_kept ? name_by_digest(store, attempt->place, text->list->digest,
						 text->role->suffix) :
				  xasprintf("%s%s", store->top, text->role->name);
	errno = EACCES;
	if (is_kept && store->is_secret && attempt->place == BESIDE_DATA)
		return fail_errno(EXIT_INVALID, "can't write %s", attempt->name);
	try(create_stored(store, attempt->place, is_kept, attempt->name, NULL, output));
	if (attempt->place == BESIDE_DATA)
		copy_access(&output->file, &store->access, 0644);
	return write_fully(&output->file, text->list->text, text->list->size);
}

static struct error *write_kept(struct store *store, struct attempt *attempt, void *text)
{
	__autodiscard struct output output = NO_OUTPUT;
	__autoclose struct file folder = NO_FILE;

	try(start_text(store, attempt, true, text, &output));
	try(commit_output(&output));
	/* Its name must be on the disk before the list's old name goes. */
	folder.fd = openat(output.draft.folder.fd, ".", O_RDONLY | O_CLOEXEC);
	fsync(folder.fd);
	return NULL;
}

/* Keep @old for no more readers than its owner and mode @st allow. */
static struct error *keep_old(const struct store *store, struct text old, const struct stat *st)
{
	struct store narrow = *store;

	narrow_access(&narrow.access, st);
	narrow.is_secret |= !geteuid() && st->st_uid != store->trusted_uid && !(st->st_mode & 0004);
	return store_somewhere(&narrow, old.role->noun, write_kept, &old);
}

/* Whether the name that @role has in the folder is a link or a folder, of which no copy can be kept */
static bool is_taken(const struct store *store, const struct role *role)
{
	struct stat st;

	return !fstatat(store->folder->fd, role->name, &st, AT_SYMLINK_NOFOLLOW) &&
	       !S_ISREG(st.st_mode);
}

/*
 * Write the new @record, if there is one: as the folder's own if it @is_beside, or else under its
 * digest.  Say if the folder's own @is_obsolete instead.
 */
static struct error *replace_record(struct store *store, enum place place, bool is_beside,
				    struct text record, bool *is_obsolete)
{
	__autodiscard struct output output = NO_OUTPUT;

	__autolist struct list old = {};
	struct attempt attempt = { place };
	struct error *error = NULL;
	struct stat st;

	if (is_beside)
		error = read_current(store, &as_record, &old, &st);
	*is_obsolete = !record.list->text && is_record(&old);
	if (!record.list->text && !*is_obsolete) {
		free_error(error);
		return NULL;
	}
	try(error);
	if (old.text && memcmp(old.digest, record.list->digest, sizeof(old.digest)))
		try(keep_old(store, (struct text){ &as_record, &old }, &st));
	if (record.list->text)
		error = start_text(store, &attempt, !is_beside, &record, &output);
	if (!error)
		error = commit_output(&output);
	free(attempt.name);
	return error;
}

/* Each step leaves every list and record that there was, so a crash between two loses nothing. */
static struct error *write_list(struct store *store, struct attempt *attempt, void *arg)
{
	__autodiscard struct output output = NO_OUTPUT;
	__autolist struct list old = {}, kept = {};
	__autoclose struct file lock = NO_FILE;
	const struct list_job *job = arg;
	const u8 *digest = job->list.list->digest;
	bool is_beside = attempt->place == BESIDE_DATA && !is_taken(store, &as_list), is_obsolete;
	struct stat st;

	try(start_text(store, attempt, !is_beside, &job->list, &output));
	if (is_beside) {
		lock_lists(store, &lock);
		try(read_current(store, &as_list, &old, &st));
	}
	if (is_beside && memcmp(old.digest, digest, sizeof(old.digest))) {
		if (old.text)
			try(keep_old(store, (struct text){ &as_list, &old }, &st));
		note_seal(store, digest, job->is_plain,
			  find_kept(store, &as_list, BESIDE_DATA, digest, &kept));
	}
	try(replace_record(store, attempt->place, is_beside && !is_taken(store, &as_record),
			   job->record, &is_obsolete));
	try(commit_output(&output));
	if (attempt->place == BESIDE_DATA && !is_beside)
		store->observer->notice(fail(0, "%s" LIST_NAME " is no regular file, so the list is %s",
					     store->top, attempt->name));
	if (is_obsolete)
		unlinkat(store->folder->fd, RECORD_NAME, 0);
	return NULL;
}

struct error *store_add_list(struct store *store, const struct list *list,
			     const struct list *record, bool is_plain)
{
	struct list_job job = { { &as_list, list }, { &as_record, record }, is_plain };

	return store_somewhere(store, "list", write_list, &job);
}

void store_keep_list(struct store *store, const struct list *list)
{
	__autolist struct list kept = {};
	struct attempt attempt = { BESIDE_DATA };

	if (first_place(store) == BESIDE_DATA && !store_find_list(store, list->digest, &kept))
		free_error(write_kept(store, &attempt, &(struct text){ &as_list, list }));
	free(attempt.name);
}
