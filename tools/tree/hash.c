// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Hashing data into its tree
 *
 * A pool's jobs fill the tree blocks of level 0 in a ring.  Each block is then passed on in
 * order, and added to the levels above, which keep one open block each.
 *
 * A publisher's hash must see the very bytes that BLAKE3 sees, which a mapping or a second read
 * would not ensure.  So each job then reads into a private buffer, and keeps it for that hash.
 */

#include <sys/random.h>

#include "base/pool.h"
#include "io/mapping.h"
#include "tree/tree.h"

/* The bytes of the data that one tree block of level 0 covers */
#define SPAN		(TREE_FANOUT * TREE_BLOCK_SIZE)
/* A job is the spans that a thread maps at once.  All threads together have at most MAX_SPANS. */
#define JOB_SPANS	8U
#define MAX_SPANS	POOL_MAX_THREADS
/* How many spans the other threads can get ahead of a slow one */
#define RING_SIZE	512
/* The blocks that go to the library at once, and that are read at once where mapping fails */
#define BATCH		32
#define PIECE_SIZE	(BATCH * TREE_BLOCK_SIZE)
/* A publisher's hash is serial.  One more thread can read and run BLAKE3 meanwhile. */
#define CHECKER_THREADS	2U
#define CHECKER_BUFFERS	4
/* A scrub gives up after this many blocks that the disk can't read. */
#define MAX_UNREADABLE	256

struct hashing {
	const struct tree *tree;
	const struct tree_pass *pass;
	unsigned int job_size, unreadable;
	struct checker *checker;
	u8 *buffers;
	struct tree_block ring[RING_SIZE], open[BLAKE3_STORED_MAX_LEVELS];
	struct blake3_cv digest;
};

struct job {
	struct hashing *hashing;
	u64 offset, end;
};

static struct job find_job(struct hashing *hashing, u64 number)
{
	u64 offset = number * hashing->job_size;

	return (struct job){ hashing, offset,
			     min(offset + hashing->job_size, hashing->tree->shape.size) };
}

/* The data's bytes from @job->offset, which is a multiple of BATCH blocks */
static struct error *hash_bytes(void *arg, const u8 *bytes, size_t len)
{
	const struct job *job = arg;

	/* The library can't fetch ahead from pages that are not mapped.  A fault maps 64 KiB. */
	for (size_t at = 0; at < len; at += 64 * 1024)
		(void)*(const volatile u8 *)&bytes[at];
	for (size_t done = 0; done < len; ) {
		unsigned int size = min_t(size_t, len - done, TREE_BLOCK_SIZE);
		unsigned int known = min_t(size_t, (len - done) / size, BATCH + BLAKE3_STORED_AHEAD);
		unsigned int count = min_t(unsigned int, known, BATCH);
		u64 block = (job->offset + done) / TREE_BLOCK_SIZE;
		struct tree_block *to = &job->hashing->ring[block / TREE_FANOUT % RING_SIZE];
		struct blake3_range ranges[BATCH + BLAKE3_STORED_AHEAD];

		for (size_t i = 0, at = done; i < known; i++, at += size)
			ranges[i] = (struct blake3_range){ job->offset + at, bytes + at };
		blake3_subtree_ranges(NULL, ranges, size, &to->cvs[block % TREE_FANOUT], count,
				      known - count);
		done += count * size;
	}
	return NULL;
}

/*
 * A scrub goes on past a bad sector.  The block gets random bytes, and so is named as damaged.
 * Many bad blocks mean that the disk or the server has gone, which is an error.
 */
static struct error *read_piece(struct hashing *hashing, u8 *piece, size_t len, u64 offset)
{
	const struct file *data = &hashing->tree->data;
	struct error *error = read_at(data, piece, len, offset);

	if (!error || error->number != EIO || !hashing->pass->is_scrub)
		return error;
	free_error(error);
	for (size_t at = 0; at < len; at += TREE_BLOCK_SIZE) {
		ssize_t size = min_t(size_t, len - at, TREE_BLOCK_SIZE);

		error = read_at(data, piece + at, size, offset + at);
		if (!error)
			continue;
		if (error->number != EIO || getrandom(piece + at, size, 0) != size ||
		    __atomic_add_fetch(&hashing->unreadable, 1, __ATOMIC_RELAXED) > MAX_UNREADABLE)
			return error;
		free_error(error);
	}
	return NULL;
}

static struct error *read_and_hash(struct job job)
{
	__autofree void *piece = xmalloc_aligned(PIECE_SIZE);

	for (; job.offset < job.end; job.offset += PIECE_SIZE) {
		size_t len = min_t(u64, job.end - job.offset, PIECE_SIZE);

		try(read_piece(job.hashing, piece, len, job.offset));
		hash_bytes(&job, piece, len);
	}
	return NULL;
}

static u8 *buffer_of(const struct hashing *hashing, u64 job)
{
	return hashing->buffers + job % CHECKER_BUFFERS * hashing->job_size;
}

static struct error *hash_job(void *arg, unsigned int thread, u64 number)
{
	__autounmap struct mapping mapping = {};
	struct job job = find_job(arg, number);
	const struct tree *tree = job.hashing->tree;
	bool is_scrub = job.hashing->pass->is_scrub;
	size_t len = job.end - job.offset;

	if (job.hashing->checker) {
		try(read_at(&tree->data, buffer_of(arg, number), len, job.offset));
		hash_bytes(&job, buffer_of(arg, number), len);
	} else if (tree->is_device || is_scrub ||
		   !try_to_map(&mapping, tree->data.fd, job.offset, len) ||
		   !succeeds(read_mapping(&mapping, hash_bytes, &job))) {
		/* Mapping saves a copy.  After a fault, a read finds what is wrong, and where. */
		try(read_and_hash(job));
	}
	if (is_scrub)
		posix_fadvise(tree->data.fd, job.offset, len, POSIX_FADV_DONTNEED);
	tree->observer->advance(len);
	return NULL;
}

/* Pass on a block of level 0, and each above that it completes.  They are left zeroed. */
static struct error *pass_on(struct hashing *hashing, u64 index, struct tree_block *block)
{
	const struct blake3_stored *shape = &hashing->tree->shape;
	const struct tree_pass *pass = hashing->pass;

	for (unsigned int level = 0; ; level++, index /= TREE_FANOUT) {
		unsigned int slot = index % TREE_FANOUT;
		struct blake3_cv cv;

		if (pass->sink)
			try(pass->sink(pass->arg, level, index, block));
		blake3_stored_merge(shape, level, index, block->cvs, &cv);
		memset(block, 0, sizeof(*block));
		if (level == shape->levels - 1) {
			hashing->digest = cv;
			return NULL;
		}
		block = &hashing->open[level + 1];
		block->cvs[slot] = cv;
		if (slot + 1 < blake3_stored_count(shape, level + 1, index / TREE_FANOUT))
			return NULL;
	}
}

static struct error *finish_job(void *arg, u64 number)
{
	struct job job = find_job(arg, number);

	if (HAVE_LIBCRYPTO && job.hashing->checker)
		feed_checker(job.hashing->checker, buffer_of(arg, number), job.end - job.offset);
	for (u64 span = job.offset / SPAN; span * SPAN < job.end; span++)
		try(pass_on(job.hashing, span, &job.hashing->ring[span % RING_SIZE]));
	return NULL;
}

static struct error *run_jobs(struct hashing *hashing, unsigned int threads, unsigned int spans,
			      unsigned int window)
{
	hashing->job_size = spans * SPAN;
	return run_pool(&(struct pool){
		hashing, DIV_ROUND_UP(hashing->tree->shape.size, hashing->job_size), threads,
		window, .work = hash_job, .finish = finish_job,
	});
}

static struct error *hash_all(struct hashing *hashing)
{
	unsigned int threads = pool_threads(MAX_SPANS), spans = min(MAX_SPANS / threads, JOB_SPANS);

	if (!hashing->tree->shape.levels)
		return tree_hash_last_block(hashing->tree, &hashing->digest);
	return run_jobs(hashing, threads, spans, RING_SIZE / spans);
}

static inline struct error *hash_and_check_all(struct hashing *hashing)
{
	__cleanup(free_checker) struct checker *checker = start_checker(hashing->tree->claims);
	__autofree u8 *buffers = xmalloc_aligned(CHECKER_BUFFERS * SPAN);
	const struct tree *tree = hashing->tree;

	hashing->checker = checker;
	hashing->buffers = buffers;
	if (tree->shape.levels) {
		try(run_jobs(hashing, pool_threads(CHECKER_THREADS), 1, CHECKER_BUFFERS));
	} else {
		try(read_at(&tree->data, buffers, tree->shape.size, 0));
		blake3_stored_hash(&tree->shape, 0, buffers, &hashing->digest);
		feed_checker(checker, buffers, tree->shape.size);
	}
	return judge_checker(checker, tree->data.name);
}

/* A mapping shows no fault where a file has lost only a part of a page. */
static struct error *require_same_size(const struct tree *tree)
{
	u64 size;

	try(file_size(&tree->data, &size, EXIT_INVALID));
	if (size != tree->shape.size)
		return fail(EXIT_INVALID, "%s changed its size while it was read", tree->data.name);
	return NULL;
}

struct error *tree_hash(const struct tree *tree, const struct tree_pass *pass,
			u8 digest[BLAKE3_DIGEST_SIZE])
{
	__autofree struct hashing *hashing = xzalloc(sizeof(*hashing));
	struct error *error;

	hashing->tree = tree;
	hashing->pass = pass;
	tree->observer->start(pass->label, tree->shape.size);
	error = HAVE_LIBCRYPTO && tree->claims ? hash_and_check_all(hashing) : hash_all(hashing);
	tree->observer->stop();
	try(error);
	memcpy(digest, &hashing->digest, BLAKE3_DIGEST_SIZE);
	return tree->is_device ? NULL : require_same_size(tree);
}

struct error *tree_hash_last_block(const struct tree *tree, struct blake3_cv *cv)
{
	u64 last = tree->shape.blocks - 1;
	u8 block[TREE_BLOCK_SIZE];

	try(read_at(&tree->data, block, blake3_stored_block_len(&tree->shape, last),
		    last * TREE_BLOCK_SIZE));
	blake3_stored_hash(&tree->shape, last, block, cv);
	return NULL;
}

struct error *tree_require_digest(const struct tree *tree, const u8 real[BLAKE3_DIGEST_SIZE])
{
	if (!memcmp(real, tree->digest, sizeof(tree->digest)))
		return NULL;
	return fail(EXIT_INVALID, "wrong digest, or a damaged %s: %s has the digest %s",
		    tree->words->noun, tree->data.name, digest_hex(real));
}
