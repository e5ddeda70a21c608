// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Making a folder's list, when the user asks for it or when the list is missing or stale */

#include "folder/folder.h"

/* Make the list by hashing what the publisher names, or else what is in the folder. */
static struct error *make_list(struct folder *folder, enum purpose purpose, bool make_trees)
{
	folder_clear(folder);
	free_list(&folder->list);
	try(folder->from.name ? folder_add_published(folder) : folder_add_all(folder, purpose));
	try(folder_hash(folder, false, make_trees));
	folder_name_outward_links(folder);
	return folder_format_list(folder);
}

/* The same, where the list must have the digest */
static struct error *remake_list(struct folder *folder, enum purpose purpose, bool make_trees)
{
	struct error *error = make_list(folder, purpose, make_trees);
	bool differs = !error && memcmp(folder->list.digest, folder->digest, sizeof(folder->digest));

	__autofree char *real = xstrdup(digest_hex(folder->list.digest));

	if (!error && !differs)
		return NULL;
	if (folder->is_partial && !folder->is_exact &&
	    succeeds(make_list(folder, AS_WHOLE, make_trees)) &&
	    !memcmp(folder->list.digest, folder->digest, sizeof(folder->digest))) {
		free_error(error);
		return NULL;
	}
	return error ?: with_advice(fail(EXIT_INVALID,
					 "wrong digest, or a folder that has changed: %s has the digest %s",
					 folder->source.name, real),
				    "A file may have been changed, added or removed.  A digest from --from, --exclude or --exact needs its list: repeat that seal with --digest.  With a good "
				    LIST_NAME " in the folder, \"blake3ctl files verify\" names the damaged files.");
}

/* Count what the publisher does not vouch for.  A signature's rules want each such file named. */
static void note_left_out(const struct folder *folder)
{
	size_t count = folder->from.name ? folder_count_unlisted(folder, folder->from.is_signed) : 0;

	if (count)
		folder->observer->notice(fail(0, "left out %zu file%s that the publisher does not name",
					      count, count == 1 ? "" : "s"));
}

/* A change may be damage, which the new digest would make look right. */
static void name_changes(const struct folder *folder, const struct list *old_list)
{
	__cleanup(folder_clear) struct folder old = {
		.source = folder->source, .store = folder->store
	};
	void (*notice)(struct error *error) = folder->observer->notice;

	notice(fail(0, "%s had the digest %s, whose list is kept", folder->source.name,
		    digest_hex(old_list->digest)));
	if (!succeeds(folder_parse_list(&old, old_list)))
		return;
	for (const struct listed *was = old.files; was < old.files + old.count; was++) {
		const struct listed *is = folder_look_up(folder, was->path);

		if (!is || memcmp(is->digest, was->digest, sizeof(is->digest)) ||
		    entry_difference(was, is))
			notice(fail(0, "%s: %s", is ? "changed" : "removed", was->path));
	}
	for (const struct listed *is = folder->files; is < folder->files + folder->count; is++) {
		if (!folder_look_up(&old, is->path))
			notice(fail(0, "added: %s", is->path));
	}
}

static struct error *write_list(struct folder *folder, bool is_plain)
{
	struct stat st;

	/* A file that the list leaves out may have the record's name. */
	if (folder->record.text && !folder->named_store && !folder_has_record(folder) &&
	    !fstatat(folder->source.top.fd, RECORD_NAME, &st, AT_SYMLINK_NOFOLLOW))
		return folder_refuse_record(folder);
	return store_add_list(folder_store(folder), &folder->list, &folder->record, is_plain);
}

static struct error *seal_anew(struct folder *folder)
{
	__autolist struct list old = {};
	const struct list *list = &folder->list;
	bool is_plain = !folder->from.name && !folder->exclude_count && !folder->keeps_defaults &&
			!folder->is_exact;
	bool had_list;

	try(make_list(folder, TO_SEAL, true));
	memcpy(folder->digest, list->digest, sizeof(folder->digest));
	/* Nobody means to publish a new version beneath the old one's mount. */
	if (*folder->covering_digest && strcmp(folder->covering_digest, digest_hex(list->digest)))
		return with_advice(fail(EXIT_INVALID, "%s has changed beneath its mount, so its list is kept",
					folder->source.name),
				   "blake3ctl scrub names damaged files.  To seal a new version, unmount it first.");
	had_list = !folder->named_store && store_read_current_list(&folder->store, &old);
	try(write_list(folder, is_plain));
	if (had_list && memcmp(old.digest, list->digest, sizeof(old.digest)))
		name_changes(folder, &old);
	note_left_out(folder);
	if (is_plain)
		store_prune(&folder->store, list);
	return NULL;
}

/* Take the files of the stored list that has the digest, or else of the folder.  Say if @hashed. */
static struct error *get_list(struct folder *folder, enum purpose purpose, bool make_trees,
			      bool *hashed)
{
	struct error *error;

	*hashed = folder->from.name ||
		  !store_find_list(&folder->store, folder->digest, &folder->list);
	if (*hashed)
		return remake_list(folder, purpose, make_trees);
	error = folder_parse_list(folder, &folder->list);
	*hashed = error && error->number == ENODATA;
	if (!*hashed)
		return error;
	/* Hashing may make the lost record again.  If not, the list has shown the damage. */
	folder->observer->notice(error);
	error = remake_list(folder, purpose, make_trees);
	if (!error)
		return NULL;
	error->status = EXIT_CORRUPT;
	return with_advice(error, "Put a good copy of " RECORD_NAME " in its place.  Or delete it, and repeat the seal with its options and --digest.");
}

static struct error *seal_as_known(struct folder *folder)
{
	bool hashed;

	try(get_list(folder, TO_SEAL, true, &hashed));
	/* The folder may have lost the private entries that the record still names. */
	if (!hashed && folder->record.text) {
		folder->audience.lacks_group |= !(folder->record.mode & 0040);
		folder->audience.lacks_others |= !(folder->record.mode & 0004);
	}
	if (!hashed)
		try(folder_hash(folder, true, true));
	note_left_out(folder);
	return write_list(folder, false);
}

static struct error *seal_single(struct folder *folder, bool is_known)
{
	struct error *error;

	if (folder->from.name)
		try(folder_add_published(folder));
	else
		try(folder_add(folder, folder->source.single, 1, NULL));
	memcpy(folder->files->digest, folder->digest, sizeof(folder->digest));
	if (folder->from.single.end)
		folder->files->claims = &folder->from.single;
	error = folder_hash(folder, is_known, true);
	if (!error)
		memcpy(folder->digest, folder->files->digest, sizeof(folder->digest));
	else if (is_known && !folder->from.name && !error->number && !error->advice)
		error->advice = "If that digest is a SHA-256, give it as --digest=sha256:HEX.";
	return error;
}

/* Trees are written before the folder's digest is known, so a failure must take them back. */
static struct error *undo_on(struct folder *folder, struct error *error)
{
	if (error)
		store_undo(&folder->store);
	return error;
}

struct error *folder_seal(struct folder *folder, bool is_known)
{
	store_hold(&folder->store);
	folder->source.follows_no_link = folder->is_exact;
	if (folder->source.single && folder->is_exact)
		return fail(EXIT_INVALID, "%s is no folder, so it takes no --exact",
			    folder->source.name);
	if (folder->source.single)
		return undo_on(folder, seal_single(folder, is_known));
	if (folder->from.single.end)
		return fail(EXIT_INVALID, "%s is a folder, so give its publisher's list with --from",
			    folder->source.name);
	return undo_on(folder, is_known ? seal_as_known(folder) : seal_anew(folder));
}

static struct error *read_named_list(const struct folder *folder, struct list *list)
{
	__autoclose struct file file = NO_FILE;

	try(open_storage(&file, NULL, folder->named_list, true));
	try(read_list(list, &file));
	if (memcmp(list->digest, folder->digest, sizeof(list->digest)))
		return fail(EXIT_INVALID, "wrong digest, or another list: %s has the digest %s",
			    list->name, digest_hex(list->digest));
	return NULL;
}

/* With @keep, the list and the trees that hashing makes are written for the next time. */
struct error *folder_find_list(struct folder *folder, bool keep, bool *hashed)
{
	struct list *list = &folder->list;

	*hashed = false;
	if (folder->source.single && folder->named_list)
		return fail(EXIT_INVALID, "%s is no folder, so it takes no list", folder->source.name);
	if (folder->source.single)
		return folder_add(folder, folder->source.single, 1, folder->digest);
	if (folder->named_list) {
		try(read_named_list(folder, list));
		return folder_parse_list(folder, list);
	}
	try(undo_on(folder, get_list(folder, TO_MOUNT, keep, hashed)));
	if (*hashed && keep)
		try(write_list(folder, false));
	free_list(list);
	return NULL;
}
