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
 * struct outcome - what the first pass has made of a file
 * @error: why it failed, or NULL
 * @is_large: it is left for the second pass
 */
struct outcome {
	struct error *error;
	bool is_large;
};

/**
 * struct hashing - the passes over the files
 * @folder: whose
 * @are_known: the files must have the digests that are listed
 * @outcomes: one for each file
 * @hashers: one for each thread
 */
struct hashing {
	struct folder *folder;
	bool are_known;
	struct outcome *outcomes;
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

/* List the @real digest of the file that was just found, or compare it with the listed one. */
static struct error *take_digest(const struct hashing *hashing, const struct finder *finder,
				 struct listed *listed, const u8 real[BLAKE3_DIGEST_SIZE])
{
	if (hashing->are_known && memcmp(listed->digest, real, sizeof(listed->digest)))
		return fail(EXIT_INVALID, "wrong digest, or a damaged file: %s has the digest %s",
			    finder->shown_name, digest_hex(real));
	memcpy(listed->digest, real, sizeof(listed->digest));
	return NULL;
}

static struct error *hash_if_small(const struct hashing *hashing, struct hasher *hasher, size_t i)
{
	struct listed *listed = &hashing->folder->files[i];
	__autoclose struct file file = NO_FILE;
	u8 real[BLAKE3_DIGEST_SIZE];
	struct stat before;

	try(find_file(hasher->finder, listed->path));
	narrow_audience(&hasher->audience, hasher->finder);
	hashing->outcomes[i].is_large = hasher->finder->size > BLAKE3FS_SMALL_SIZE;
	if (hashing->outcomes[i].is_large)
		return NULL;
	try(open_found(hasher->finder, &file));
	try(watch_file(&file, &before));
	try(hash_small_file(&file, hasher->buffer, real));
	if (!hashing->are_known)
		try(require_unchanged(&file, &before));
	return take_digest(hashing, hasher->finder, listed, real);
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
		hashing->outcomes[i].error = hash_if_small(hashing, hasher, i);
	return NULL;
}

static void hash_small_files(struct hashing *hashing)
{
	struct folder *folder = hashing->folder;

	run_pool(&(struct pool){
		hashing, DIV_ROUND_UP(folder->count, RUN), pool_threads(MAX_THREADS), .work = hash_run
	});
	for (struct hasher *each = hashing->hashers; each < hashing->hashers + MAX_THREADS; each++) {
		folder->audience.lacks_owner |= each->audience.lacks_owner;
		folder->audience.lacks_group |= each->audience.lacks_group;
		folder->audience.lacks_others |= each->audience.lacks_others;
		free_finder(&each->finder);
		free(each->buffer);
	}
}

/* Return what stops all hashing.  A wrong digest is only the file's own @fault. */
static struct error *hash_large(const struct hashing *hashing, struct finder *finder,
				struct listed *listed, bool make_tree, struct error **fault)
{
	struct folder *folder = hashing->folder;
	__cleanup(close_tree) struct tree tree = new_tree(folder->observer, &file_words);

	*fault = folder_open_file(finder, listed, &tree);
	if (*fault)
		return NULL;
	/* It may have been replaced since the threads saw it. */
	narrow_audience(&folder->audience, finder);
	/* A tree that its digest names replaces no other, and can be taken back. */
	if (make_tree)
		try(store_add_tree(folder_store(folder), &tree,
				   hashing->are_known && folder->source.single));
	else
		try(tree_hash(&tree, &(struct tree_pass){ "Hashing" }, tree.digest));
	*fault = take_digest(hashing, finder, listed, tree.digest);
	return NULL;
}

struct error *folder_hash(struct folder *folder, bool are_known, bool make_trees)
{
	__autofree struct outcome *outcomes = xzalloc(folder->count * sizeof(*outcomes));

	__autofinder struct finder *finder = new_finder(&folder->source);
	struct hashing hashing = { folder, are_known, outcomes };
	struct tally tally = {};

	hash_small_files(&hashing);
	for (size_t i = 0; i < folder->count; i++) {
		if (folder->source.single)
			try(outcomes[i].error);
		folder_tally(folder, &tally, outcomes[i].error);
	}
	/* After a failure, the large files are read only to name those that are damaged too. */
	for (size_t i = 0; i < folder->count && (are_known || !tally.count); i++) {
		struct error *fault = NULL;

		if (outcomes[i].is_large)
			try(hash_large(&hashing, finder, &folder->files[i], make_trees && !tally.count,
				       &fault));
		if (folder->source.single)
			return fault;
		folder_tally(folder, &tally, fault);
	}
	return folder_verdict(folder, &tally, are_known);
}
