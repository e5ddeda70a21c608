// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Making a folder's list, when the user asks for it or when the list is missing or stale */

#include "folder/folder.h"

struct error *folder_seal(struct folder *folder)
{
	__autolist struct list list = {};

	try(folder_hash_all(folder, true));
	if (folder->source.single) {
		memcpy(folder->digest, folder->files->digest, sizeof(folder->digest));
		return NULL;
	}
	try(folder_format_list(folder, &list));
	memcpy(folder->digest, list.digest, sizeof(folder->digest));
	/* The old list may be the only record of what the mounted files should be. */
	if (*folder->covering_digest && strcmp(folder->covering_digest, digest_hex(list.digest)))
		return with_advice(fail(EXIT_INVALID, "%s has changed beneath its mount, so its list is kept",
					folder->source.name),
				   "blake3ctl scrub names damaged files.  To seal a new version, unmount it first.");
	return store_add_list(folder_store(folder), &list);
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
	__autolist struct list list = {};

	*hashed = false;
	if (folder->source.single && folder->named_list)
		return fail(EXIT_INVALID, "%s is no folder, so it takes no list", folder->source.name);
	if (folder->source.single)
		return folder_add(folder, folder->source.single, 1, folder->digest);
	if (folder->named_list)
		try(read_named_list(folder, &list));
	if (folder->named_list || store_find_list(&folder->store, folder->digest, &list))
		return folder_parse_list(folder, &list);

	*hashed = true;
	try(folder_hash_all(folder, keep));
	try(folder_format_list(folder, &list));
	if (memcmp(list.digest, folder->digest, sizeof(list.digest)))
		return with_advice(fail(EXIT_INVALID,
					"wrong digest, or a folder that has changed: %s has the digest %s",
					folder->source.name, digest_hex(list.digest)),
				   "A file may have been changed, added or removed.  With the publisher's " LIST_NAME
				   " in the folder, \"blake3ctl files verify\" names the damaged files.");
	if (keep)
		try(store_add_list(folder_store(folder), &list));
	return folder_sort(folder, LIST_NAME);
}
