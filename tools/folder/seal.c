// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Making a folder's list, when the user asks for it or when the list is missing or stale */

#include "folder/folder.h"

struct error *files_seal(struct files *files)
{
	__autofree char *text = NULL;
	struct error *error = files_hash_all(files, true);
	char hex[DIGEST_HEX_SIZE];

	if (error)
		return error;
	if (files->source.single) {
		memcpy(files->digest, files->list->digest, sizeof(files->digest));
		return NULL;
	}
	error = files_format_list(files, &text, files->digest);
	/* The old list may be the only record of what the mounted files should be. */
	if (!error && *files->covering_digest &&
	    strcmp(files->covering_digest, format_hex(hex, files->digest, sizeof(files->digest))))
		return with_advice(fail(EXIT_INVALID, "%s has changed beneath its mount, so its list is kept",
					files->source.name),
				   "blake3ctl scrub names damaged files.  To seal a new version, unmount it first.");
	return error ?: files_write_list(files, text);
}

/* With @keep, the list and the trees that hashing makes are written for the next time. */
struct error *files_find_list(struct files *files, bool keep, bool *hashed)
{
	char hex[DIGEST_HEX_SIZE];
	u8 real[BLAKE3_DIGEST_SIZE];
	__autofree char *text = NULL;
	struct error *error;

	*hashed = false;
	if (files->source.single && files->named_list)
		return fail(EXIT_INVALID, "%s is no folder, so it takes no list", files->source.name);
	if (files->source.single) {
		error = files_add(files, strdup(files->source.single), 1);
		if (!error)
			memcpy(files->list->digest, files->digest, sizeof(files->digest));
		return error;
	}
	error = files_read_list(files);
	if (error || files->count)
		return error;

	*hashed = true;
	error = files_hash_all(files, keep) ?: files_format_list(files, &text, real);
	if (error)
		return error;
	if (memcmp(real, files->digest, sizeof(real)))
		return with_advice(fail(EXIT_INVALID,
					"wrong digest, or a folder that has changed: %s has the digest %s",
					files->source.name, format_hex(hex, real, sizeof(real))),
				   "A file may have been changed, added or removed.  With the publisher's " LIST_NAME
				   " in the folder, \"blake3ctl files verify\" names the damaged files.");
	return (keep ? files_write_list(files, text) : NULL) ?: files_sort(files, LIST_NAME);
}
