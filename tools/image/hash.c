// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Hashing an image into its tree
 *
 * Threads fill the tree blocks of level 0 in a ring.  Whichever completes the oldest
 * passes it on, and adds it to the levels above, which keep one open block each.
 */

#include <pthread.h>
#include <sys/random.h>

#include "io/mapping.h"
#include "image/image.h"

/* The bytes of the image that one tree block of level 0 covers */
#define SPAN		(TREE_FANOUT * IMAGE_BLOCK_SIZE)
/* A job is the spans that a thread maps at once.  All jobs together have at most MAX_SPANS. */
#define JOB_SPANS	8U
#define MAX_SPANS	64U
/* How many spans the other threads can get ahead of a slow one */
#define RING_SIZE	512
/* The blocks that go to the library at once, and that are read at once where mapping fails */
#define BATCH		32
#define PIECE_SIZE	(BATCH * IMAGE_BLOCK_SIZE)
/* A scrub gives up after this many blocks that the disk can't read. */
#define MAX_UNREADABLE	256

struct hashing {
	const struct image *image;
	tree_sink_t *sink;
	void *arg;
	unsigned int job_spans, unreadable;

	/* It guards what follows, but for the blocks of @ring that a thread has taken. */
	pthread_mutex_t lock;
	pthread_cond_t room;
	struct error *error;
	u64 taken, passed;
	bool ready[RING_SIZE];
	struct tree_block ring[RING_SIZE], open[BLAKE3_STORED_MAX_LEVELS];
	struct blake3_cv digest;
};

struct job {
	struct hashing *hashing;
	u64 offset;
};

/* The image's bytes from @job->offset, which is a multiple of BATCH blocks */
static struct error *hash_bytes(void *arg, const u8 *bytes, size_t len)
{
	const struct job *job = arg;

	/* The library can't fetch ahead from pages that are not mapped.  A fault maps 64 KiB. */
	for (size_t at = 0; at < len; at += 64 * 1024)
		(void)*(const volatile u8 *)&bytes[at];
	for (size_t done = 0; done < len; ) {
		unsigned int size = min_t(size_t, len - done, IMAGE_BLOCK_SIZE);
		unsigned int known = min_t(size_t, (len - done) / size, BATCH + BLAKE3_STORED_AHEAD);
		unsigned int count = min_t(unsigned int, known, BATCH);
		u64 block = (job->offset + done) / IMAGE_BLOCK_SIZE;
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
	const struct file *data = &hashing->image->data;
	struct error *error = read_at(data, piece, len, offset);

	if (!error || error->number != EIO || !hashing->image->is_uncached)
		return error;
	free_error(error);
	for (size_t at = 0; at < len; at += IMAGE_BLOCK_SIZE) {
		ssize_t size = min_t(size_t, len - at, IMAGE_BLOCK_SIZE);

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

static struct error *hash_range(struct hashing *hashing, u64 offset, u64 end)
{
	__autofree void *piece = NULL;

	__autounmap struct mapping mapping = {};
	const struct image *image = hashing->image;
	struct job job = { hashing, offset };
	struct error *error = NULL;

	/* Mapping saves a copy.  After a fault, reading finds out what is wrong, and where. */
	if (!image->is_device && !image->is_uncached &&
	    try_to_map(&mapping, image->data.fd, offset, end - offset)) {
		error = read_mapping(&mapping, hash_bytes, &job);
		if (!error)
			return NULL;
		free_error(error);
		error = NULL;
	}
	piece = allocate(PIECE_SIZE);
	if (!piece)
		return no_memory(PIECE_SIZE);
	for (; !error && job.offset < end; job.offset += PIECE_SIZE) {
		size_t len = min_t(u64, end - job.offset, PIECE_SIZE);

		error = read_piece(hashing, piece, len, job.offset) ?: hash_bytes(&job, piece, len);
	}
	if (image->is_uncached)
		posix_fadvise(image->data.fd, offset, end - offset, POSIX_FADV_DONTNEED);
	return error;
}

/* Pass on a block of level 0, and each above that it completes.  They are left zeroed. */
static struct error *pass_on(struct hashing *hashing, u64 index, struct tree_block *block)
{
	const struct blake3_stored *shape = &hashing->image->shape;

	for (unsigned int level = 0; ; level++, index /= TREE_FANOUT) {
		struct error *error = hashing->sink(hashing->arg, level, index, block);
		unsigned int slot = index % TREE_FANOUT;
		struct blake3_cv cv;

		blake3_stored_merge(shape, level, index, block->cvs, &cv);
		memset(block, 0, sizeof(*block));
		if (error || level == shape->levels - 1) {
			hashing->digest = cv;
			return error;
		}
		block = &hashing->open[level + 1];
		block->cvs[slot] = cv;
		if (slot + 1 < blake3_stored_count(shape, level + 1, index / TREE_FANOUT))
			return NULL;
	}
}

static u64 count_spans(const struct hashing *hashing)
{
	return blake3_stored_width(&hashing->image->shape, 0);
}

/* With the lock, which this drops while it hashes */
static void run_job(struct hashing *hashing)
{
	const struct image *image = hashing->image;
	u64 first = hashing->taken, offset = first * SPAN;
	u64 end = min(offset + hashing->job_spans * SPAN, image->shape.size);
	struct error *error;

	hashing->taken = DIV_ROUND_UP(end, SPAN);
	pthread_mutex_unlock(&hashing->lock);
	error = hash_range(hashing, offset, end);
	image->observer->advance(end - offset);
	pthread_mutex_lock(&hashing->lock);

	if (hashing->error)
		free_error(error);
	else
		hashing->error = error;
	for (u64 span = first; span * SPAN < end; span++)
		hashing->ready[span % RING_SIZE] = true;
	while (!hashing->error && hashing->ready[hashing->passed % RING_SIZE]) {
		u64 span = hashing->passed++;

		hashing->ready[span % RING_SIZE] = false;
		hashing->error = pass_on(hashing, span, &hashing->ring[span % RING_SIZE]);
	}
	pthread_cond_broadcast(&hashing->room);
}

static void *run_jobs(void *arg)
{
	struct hashing *hashing = arg;

	pthread_mutex_lock(&hashing->lock);
	while (!hashing->error && hashing->taken < count_spans(hashing)) {
		if (hashing->taken + hashing->job_spans > hashing->passed + RING_SIZE)
			pthread_cond_wait(&hashing->room, &hashing->lock);
		else
			run_job(hashing);
	}
	pthread_mutex_unlock(&hashing->lock);
	return NULL;
}

static void run_threads(struct hashing *hashing)
{
	u64 spans = count_spans(hashing);
	unsigned int count = min_t(u64, min(count_cpus(), MAX_SPANS), spans), started = 0;
	pthread_t threads[MAX_SPANS];

	hashing->job_spans = min(MAX_SPANS / count, JOB_SPANS);
	/* Fewer threads are only slower. */
	while (started < count - 1 && !pthread_create(&threads[started], NULL, run_jobs, hashing))
		started++;
	run_jobs(hashing);
	while (started)
		pthread_join(threads[--started], NULL);
}

/* A mapping shows no fault where a file has lost only a part of a page. */
static struct error *require_same_size(const struct image *image)
{
	u64 size;
	struct error *error = file_size(&image->data, &size, EXIT_INVALID);

	if (!error && size != image->shape.size)
		return fail(EXIT_INVALID, "%s changed its size while it was read", image->data.name);
	return error;
}

struct error *image_hash(const struct image *image, const char *label, tree_sink_t *sink, void *arg,
			 u8 digest[BLAKE3_DIGEST_SIZE])
{
	__autofree struct hashing *hashing = calloc(1, sizeof(*hashing));

	if (!hashing)
		return no_memory(sizeof(*hashing));
	hashing->image = image;
	hashing->sink = sink;
	hashing->arg = arg;
	pthread_mutex_init(&hashing->lock, NULL);
	pthread_cond_init(&hashing->room, NULL);

	image->observer->start(label, image->shape.size);
	if (image->shape.levels)
		run_threads(hashing);
	else
		hashing->error = image_hash_last_block(image, &hashing->digest);
	image->observer->stop();
	memcpy(digest, &hashing->digest, BLAKE3_DIGEST_SIZE);
	return hashing->error ?: image->is_device ? NULL : require_same_size(image);
}

struct error *image_hash_last_block(const struct image *image, struct blake3_cv *cv)
{
	u64 last = image->shape.blocks - 1;
	u8 block[IMAGE_BLOCK_SIZE];
	struct error *error = read_at(&image->data, block,
				      blake3_stored_block_len(&image->shape, last),
				      last * IMAGE_BLOCK_SIZE);

	if (!error)
		blake3_stored_hash(&image->shape, last, block, cv);
	return error;
}
