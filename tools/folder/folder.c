// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opening a folder, its store and its files */

#include <libgen.h>
#include <unistd.h>

#include "folder/folder.h"

const struct tree_words file_words = {
	.noun = "file",
	.new_tree = "Once every file is intact, make it anew with: blake3ctl files seal --digest=DIGEST SOURCE",
	.mend_data = "Put a good copy in the backing file's place.  If the mount covers that file, first unmount it in a shell from \"unshare --mount\".",
	.mend_tree = "Once every file's data is intact, make the tree anew with: blake3ctl files seal --digest=DIGEST SOURCE",
};

void folder_init(struct folder *folder, const struct observer *observer)
{
	*folder = (struct folder){
		.observer = observer,
		.source.top = NO_FILE,
		.store = new_store(observer, &folder->source.top),
	};
}

static struct error *use_named_store(struct folder *folder)
{
	const char *name = folder->named_store, *top = folder->source.real;

	/* It need not be there yet. */
	__autofree char *copy = xstrdup(name), *real = realpath(name, NULL);
	__autofree char *above = real ? NULL : realpath(dirname(copy), NULL);
	__autofree char *path = xasprintf("%s/", real ?: above ?: "");

	if (!*name || (!real && !above))
		return fail_errno(EXIT_INVALID, "the store '%s'", name);
	if (!folder->source.single && !strncmp(path, top, strlen(top)))
		return fail(EXIT_INVALID, "the store %s lies in %s", name, folder->source.name);
	store_use_folder(&folder->store, name);
	return NULL;
}

struct error *folder_open(struct folder *folder, const char *name)
{
	try(open_source(&folder->source, name));
	folder->store.top = folder->source.single ? NULL : folder->source.real;
	/* The owner of a folder of files can replace the files themselves. */
	folder->store.trusted_uid = folder->source.rights.uid;
	return folder->named_store ? use_named_store(folder) : NULL;
}

void folder_release(struct folder *folder)
{
	folder_clear(folder);
	free_list(&folder->list);
	free_claims(&folder->claims);
	free(folder->excludes);
	close_store(&folder->store);
	close_source(&folder->source);
}

struct store *folder_store(struct folder *folder)
{
	folder->store.access = access_for(&folder->audience, &folder->source);
	/* Whoever owns the folder can always list it, and a tree's name may be a digest. */
	folder->store.is_secret = folder->audience.lacks_owner && !geteuid();
	folder->store.is_public = folder->named_store && !folder->audience.lacks_others &&
				  !folder->audience.lacks_group &&
				  is_public_source(&folder->source);
	return &folder->store;
}

struct error *folder_open_file(struct finder *finder, const struct listed *file, struct tree *tree)
{
	try(find_file(finder, file->path));
	blake3_stored_init(&tree->shape, finder->size);
	tree->claims = file->claims;
	memcpy(tree->digest, file->digest, sizeof(tree->digest));
	return open_found(finder, &tree->data);
}

void folder_tally(const struct folder *folder, struct tally *tally, struct error *error)
{
	if (!error)
		return;
	tally->count++;
	tally->is_damaged |= error->number != EPERM && error->number != EACCES;
	folder->observer->notice(error);
}

struct error *folder_verdict(const struct folder *folder, const struct tally *tally, bool checked)
{
	struct error *error;

	if (!tally->count)
		return NULL;
	error = fail(checked && tally->is_damaged ? EXIT_CORRUPT : EXIT_INVALID,
		     "%s: %zu of %zu files %s", folder->source.name, tally->count, folder->count,
		     checked ? "did not pass" : "can't be used");
	if (folder->from.name && !folder->from.is_signed && tally->count == folder->count)
		error->advice = "The list's paths must start inside the folder.  A plain b3sum list goes to \"blake3ctl files mount --list\".";
	return error;
}
