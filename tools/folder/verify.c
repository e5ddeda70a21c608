// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Checking every file of a list, and every tree, with no kernel */

#include "folder/folder.h"

static struct error *verify_file(const struct folder *folder, struct finder *finder, u8 *buffer,
				 const struct listed *file)
{
	__cleanup(close_tree) struct tree tree = new_tree(folder->observer, &file_words);
	u8 real[BLAKE3_DIGEST_SIZE];

	if (file->kind != KIND_FILE)
		return NULL;
	try(folder_open_file(finder, file, &tree));
	/* A mount builds a tree that is missing or stale, and a file is no worse for that. */
	if (finder->size > BLAKE3FS_SMALL_SIZE)
		return store_verify_tree(&tree, store_find_tree(&folder->store, &tree));
	try(hash_small_file(&tree, buffer, real));
	return tree_require_digest(&tree, real);
}

/* b3sum's lines and sha256sum's look alike. */
static bool is_really_sha256(const struct folder *folder, struct finder *finder)
{
	__cleanup(close_tree) struct tree tree = new_tree(folder->observer, &file_words);
	struct claim claim = { .end = WHOLE_FILE, .hash = CLAIM_SHA256 };

	memcpy(claim.digest, folder->files->digest, BLAKE3_DIGEST_SIZE);
	if (!HAVE_LIBCRYPTO || !succeeds(folder_open_file(finder, folder->files, &tree)))
		return false;
	tree.claims = &claim;
	return succeeds(tree_hash(&tree, &(struct tree_pass){ "Verifying" }, tree.digest));
}

struct error *folder_verify(struct folder *folder, bool is_strict)
{
	__autofree void *buffer = xmalloc_aligned(BLAKE3FS_SMALL_SIZE + 1);

	__autofinder struct finder *finder = new_finder(&folder->source);
	struct tally tally = {};
	size_t differences, unlisted;
	bool hashed;

	try(folder_find_list(folder, false, &hashed));
	if (folder->source.single)
		return verify_file(folder, finder, buffer, folder->files);
	for (size_t i = 0; !hashed && i < folder->count; i++)
		folder_tally(folder, &tally, verify_file(folder, finder, buffer, &folder->files[i]));
	if (tally.count && tally.count == folder->count && is_really_sha256(folder, finder))
		return with_advice(fail(EXIT_INVALID, "%s is a list of SHA-256, not of BLAKE3",
					folder->named_list ?: LIST_NAME),
				   "Give it to blake3ctl files seal --from, which prints the digest to use.");
	differences = folder_name_differences(folder);
	unlisted = folder_count_unlisted(folder, true);
	if (unlisted && is_strict && !tally.is_damaged)
		return fail(EXIT_CORRUPT, "%s has files that are not listed", folder->source.name);
	if (differences && is_strict && !tally.is_damaged)
		return fail(EXIT_CORRUPT, "%s differs from its record", folder->source.name);
	return folder_verdict(folder, &tally, true);
}
