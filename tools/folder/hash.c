// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Hashing all of a folder
 *
 * Threads share the small files among them.  The large files follow, one at a time, each on
 * every CPU.
 */

#include <crypto/blake3.h>

#include "base/pool.h"
#include "folder/folder.h"
#include "sum/walk.h"

#define MAX_THREADS	16U
/* A job is this many files in a row, which are then mostly in one folder. */
#define RUN		32

/**
 * struct hasher - what one thread has for itself
 * @finder: looks up its files
 * @buffer: holds a small file
 * @audience: who can read the files that it has seen
 */
struct hasher {
	struct finder *finder;
	u8 *buffer;
	struct audience audience;
};

/**
 * struct hashing - the pass over the small files
 * @folder: whose
 * @is_large: for each file, whether it is left for later
 * @hashers: one for each thread
 */
struct hashing {
	struct folder *folder;
	bool *is_large;
	struct hasher hashers[MAX_THREADS];
};

struct error *hash_small_file(const struct file *file, u8 *buffer, u8 digest[BLAKE3_DIGEST_SIZE])
{
	ssize_t len = read_fully(file->fd, buffer, BLAKE3FS_SMALL_SIZE + 1);

	if (len < 0)
		return fail_errno(EXIT_INVALID, "can't read %s", file->name);
	if (len > BLAKE3FS_SMALL_SIZE)
		return fail(EXIT_INVALID, "%s changed its size while it was read", file->name);
	blake3(buffer, len, digest);
	return NULL;
}

static struct error *hash_if_small(struct hasher *hasher, struct listed *listed, bool *is_large)
{
	__autoclose struct file file = NO_FILE;

	try(find_file(hasher->finder, listed->path));
	narrow_audience(&hasher->audience, hasher->finder);
	*is_large = hasher->finder->size > BLAKE3FS_SMALL_SIZE;
	if (*is_large)
		return NULL;
	try(open_found(hasher->finder, &file));
	return hash_small_file(&file, hasher->buffer, listed->digest);
}

static struct error *hash_run(void *arg, unsigned int thread, u64 job)
{
	struct hashing *hashing = arg;
	struct hasher *hasher = &hashing->hashers[thread];
	struct folder *folder = hashing->folder;

	if (!hasher->finder)
		*hasher = (struct hasher){ new_finder(&folder->source),
					   xmalloc_aligned(BLAKE3FS_SMALL_SIZE + 1) };
	for (size_t i = job * RUN; i < min_t(size_t, (job + 1) * RUN, folder->count); i++)
		try(hash_if_small(hasher, &folder->files[i], &hashing->is_large[i]));
	return NULL;
}

static struct error *hash_small_files(struct folder *folder, bool *is_large)
{
	struct hashing hashing = { folder, is_large };
	struct error *error = run_pool(&(struct pool){
		&hashing, DIV_ROUND_UP(folder->count, RUN), pool_threads(MAX_THREADS), .work = hash_run
	});

	for (struct hasher *each = hashing.hashers; each < hashing.hashers + MAX_THREADS; each++) {
		folder->audience.lacks_owner |= each->audience.lacks_owner;
		folder->audience.lacks_group |= each->audience.lacks_group;
		folder->audience.lacks_others |= each->audience.lacks_others;
		free_finder(&each->finder);
		free(each->buffer);
	}
	return error;
}

static struct error *hash_large(struct folder *folder, struct finder *finder, struct listed *listed,
				bool make_tree)
{
	__cleanup(close_tree) struct tree tree = new_tree(folder->observer, &file_words);

	try(folder_open_file(finder, listed, &tree));
	/* It may have been replaced since the threads saw it. */
	narrow_audience(&folder->audience, finder);
	if (make_tree)
		try(store_add_tree(folder_store(folder), &tree));
	else
		try(tree_hash(&tree, &(struct tree_pass){ "Hashing" }, tree.digest));
	memcpy(listed->digest, tree.digest, sizeof(tree.digest));
	return NULL;
}

/* At its top, a folder's list and trees are no part of it. */
static bool is_ours(const char *path)
{
	return !strcmp(path, LIST_NAME) || !strcmp(path, LIST_NAME "/") ||
	       !strcmp(path, TREES_NAME) || !strcmp(path, TREES_NAME "/");
}

static struct error *list_folder(struct folder *folder)
{
	__cleanup(end_walk) struct walk walk = {};

	start_walk(&walk, folder->source.real);
	walk.any_kind = true;
	walk.leave_out = is_ours;
	for (;;) {
		__autofree struct error *error = NULL;
		__autofree char *path = next_path(&walk, &error);

		if (!path)
			break;
		if (error)
			return fail(EXIT_INVALID, "%s: %s", path, error->message);
		try(folder_add(folder, path + walk.top, folder->count + 1, NULL));
	}
	return folder->count ? NULL : fail(EXIT_INVALID, "%s has no files", folder->source.name);
}

struct error *folder_hash_all(struct folder *folder, bool make_trees)
{
	__autofinder struct finder *finder = new_finder(&folder->source);
	__autofree bool *is_large = NULL;

	if (folder->source.single)
		try(folder_add(folder, folder->source.single, 1, NULL));
	else
		try(list_folder(folder));
	is_large = xzalloc(folder->count * sizeof(*is_large));
	try(hash_small_files(folder, is_large));
	for (size_t i = 0; i < folder->count; i++) {
		if (is_large[i])
			try(hash_large(folder, finder, &folder->files[i], make_trees));
	}
	return NULL;
}
