// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Hashing all of a folder
 *
 * Threads share the small files among them.  The large files follow, one at a time, each on
 * every CPU.  But a publisher's hash is serial, so with that the large files are shared out too.
 */

#include <crypto/blake3.h>

#include "base/pool.h"
#include "folder/folder.h"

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
 * struct outcome - what has come of a file
 * @error: why it failed, or NULL
 * @large_size: its size if it is left for the second pass, or else 0
 */
struct outcome {
	struct error *error;
	u64 large_size;
};

/**
 * struct hashing - the passes over the files
 * @folder: whose
 * @are_known: the files must have the digests that are listed
 * @makes_trees: the large files' trees are written
 * @part: hears of one large file's progress, which is part of the whole pass's
 * @outcomes: one for each file
 * @large: the number of each large file
 * @large_count: how many there are
 * @hashers: one for each thread
 */
struct hashing {
	struct folder *folder;
	bool are_known, makes_trees;
	struct observer part;
	struct outcome *outcomes;
	size_t *large, large_count;
	struct hasher hashers[POOL_MAX_THREADS];
};

static inline struct error *check_claims(const struct claim *claims, const u8 *bytes, size_t len,
					 const char *name)
{
	__cleanup(free_checker) struct checker *checker = start_checker(claims);

	feed_checker(checker, bytes, len);
	return judge_checker(checker, name);
}

struct error *hash_small_file(const struct tree *tree, u8 *buffer, u8 digest[BLAKE3_DIGEST_SIZE])
{
	const struct file *file = &tree->data;
	ssize_t len = read_fully(file->fd, buffer, BLAKE3FS_SMALL_SIZE + 1);

	if (len < 0)
		return fail_errno(EXIT_INVALID, "can't read %s", file->name);
	if (len > BLAKE3FS_SMALL_SIZE)
		return fail(EXIT_INVALID, "%s changed its size while it was read", file->name);
	blake3(buffer, len, digest);
	return HAVE_LIBCRYPTO && tree->claims ? check_claims(tree->claims, buffer, len, file->name) : NULL;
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

static struct hasher *hasher_of(struct hashing *hashing, unsigned int thread)
{
	struct hasher *hasher = &hashing->hashers[thread];

	if (!hasher->finder)
		*hasher = (struct hasher){ new_finder(&hashing->folder->source),
					   xmalloc_aligned(BLAKE3FS_SMALL_SIZE + 1) };
	return hasher;
}

/* Look up @listed.  The walk may have been led through a link, so a new entry must be there. */
static struct error *find_listed(const struct hashing *hashing, struct finder *finder,
				 struct listed *listed)
{
	bool is_new = !hashing->are_known;

	if (is_new && hashing->folder->is_exact)
		try(examine_entry(finder, listed));
	if (listed->kind == KIND_FILE)
		return find_file(finder, listed->path);
	if (!is_new)
		return find_recorded(finder, listed->path, recorded_type(listed));
	return hashing->folder->is_exact ? NULL : find_entry(finder, listed->path);
}

static struct error *hash_if_small(const struct hashing *hashing, struct hasher *hasher, size_t i)
{
	__cleanup(close_tree) struct tree tree = new_tree(NULL, &file_words);
	struct listed *listed = &hashing->folder->files[i];
	u8 real[BLAKE3_DIGEST_SIZE];
	struct stat before;

	try(find_listed(hashing, hasher->finder, listed));
	narrow_audience(&hasher->audience, hasher->finder);
	if (listed->kind != KIND_FILE)
		return NULL;
	if (hasher->finder->size > BLAKE3FS_SMALL_SIZE) {
		hashing->outcomes[i].large_size = hasher->finder->size;
		return NULL;
	}
	tree.claims = listed->claims;
	try(open_found(hasher->finder, &tree.data));
	try(watch_file(&tree.data, &before));
	try(hash_small_file(&tree, hasher->buffer, real));
	if (!hashing->are_known)
		try(require_unchanged(&tree.data, &before));
	return take_digest(hashing, hasher->finder, listed, real);
}

static struct error *hash_run(void *arg, unsigned int thread, u64 job)
{
	struct hashing *hashing = arg;
	size_t first = job * RUN, end = min_t(size_t, first + RUN, hashing->folder->count);

	for (size_t i = first; i < end; i++)
		hashing->outcomes[i].error = hash_if_small(hashing, hasher_of(hashing, thread), i);
	hashing->folder->observer->advance(end - first);
	return NULL;
}

static void hash_small_files(struct hashing *hashing)
{
	unsigned int threads = pool_threads(POOL_MAX_THREADS);
	struct folder *folder = hashing->folder;

	folder->observer->start("Reading", folder->count);
	run_pool(&(struct pool){ hashing, DIV_ROUND_UP(folder->count, RUN), threads, .work = hash_run });
	folder->observer->stop();
	for (const struct hasher *each = hashing->hashers; each < hashing->hashers + threads; each++) {
		folder->audience.lacks_owner |= each->audience.lacks_owner;
		folder->audience.lacks_group |= each->audience.lacks_group;
		folder->audience.lacks_others |= each->audience.lacks_others;
	}
}

static struct error *hash_large(struct hashing *hashing, struct finder *finder, struct listed *listed)
{
	__cleanup(close_tree) struct tree tree = new_tree(&hashing->part, &file_words);
	struct folder *folder = hashing->folder;
	struct audience audience = folder->audience;

	try(folder_open_file(finder, listed, &tree));
	narrow_audience(&audience, finder);
	if (memcmp(&audience, &folder->audience, sizeof(audience)))
		return fail(EXIT_INVALID, "%s was replaced while it was read", tree.data.name);
	/* A tree that its digest names replaces no other, and can be taken back. */
	if (hashing->makes_trees)
		try(store_add_tree(&folder->store, &tree, hashing->are_known && folder->source.single));
	else
		try(tree_hash(&tree, &(struct tree_pass){}, tree.digest));
	return take_digest(hashing, finder, listed, tree.digest);
}

static struct error *hash_nth_large(void *arg, unsigned int thread, u64 job)
{
	struct hashing *hashing = arg;
	size_t i = hashing->large[job];
	struct error *error = hash_large(hashing, hasher_of(hashing, thread)->finder,
					 &hashing->folder->files[i]);

	/* A failed call, as on a full disk, would fail for the other files too. */
	if (error && error->number && error->number != EIO && error->number != ENOENT)
		return error;
	hashing->outcomes[i].error = error;
	return NULL;
}

static void start_nothing(const char *label, u64 total)
{
}

static void stop_nothing(void)
{
}

static struct error *hash_large_files(struct hashing *hashing, bool are_checked)
{
	struct folder *folder = hashing->folder;
	const struct observer *whole = folder->observer;
	unsigned int threads = folder->claims.count ? pool_threads(POOL_MAX_THREADS) : 1;
	struct error *error;
	u64 total = 0;

	for (size_t i = 0; i < folder->count; i++) {
		/* After a failure, they are read only to name those that are damaged too. */
		if (hashing->outcomes[i].error && !are_checked)
			return NULL;
		hashing->makes_trees &= !hashing->outcomes[i].error;
		total += hashing->outcomes[i].large_size;
		if (hashing->outcomes[i].large_size)
			*append(hashing->large, hashing->large_count) = i;
	}
	folder_store(folder);
	hashing->part = (struct observer){ start_nothing, whole->advance, stop_nothing, whole->notice };
	whole->start("Hashing", total);
	error = run_pool(&(struct pool){ hashing, hashing->large_count, threads, .work = hash_nth_large });
	whole->stop();
	return error;
}

static void free_hashing(struct hashing *hashing)
{
	for (struct hasher *each = hashing->hashers; each < hashing->hashers + POOL_MAX_THREADS; each++) {
		free_finder(&each->finder);
		free(each->buffer);
	}
	free(hashing->outcomes);
	free(hashing->large);
}

struct error *folder_hash(struct folder *folder, bool are_known, bool make_trees)
{
	__cleanup(free_hashing) struct hashing hashing = { folder, are_known, make_trees };
	bool are_checked = are_known || folder->claims.count;
	struct tally tally = {};

	hashing.outcomes = xzalloc(folder->count * sizeof(*hashing.outcomes));
	hash_small_files(&hashing);
	try(hash_large_files(&hashing, are_checked));
	if (folder->source.single)
		return hashing.outcomes->error;
	for (size_t i = 0; i < folder->count; i++)
		folder_tally(folder, &tally, hashing.outcomes[i].error);
	return folder_verdict(folder, &tally, are_checked);
}
