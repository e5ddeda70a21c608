// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The Bao verifier
 *
 * Each parent claims two CVs for its children.  Checking a node against its
 * claim needs no other node's result, so nodes wait in queues until they fill
 * the lanes.  Chunks are released only when every node before them has passed,
 * which makes a chain of true claims from the root.
 */

#include "bao.h"

void blake3_bao_init(struct blake3_bao *bao, const u8 root[BLAKE3_DIGEST_SIZE], u64 start,
		     u64 count, blake3_bao_sink_t *sink, void *arg)
{
	memset(bao, 0, offsetof(struct blake3_bao, results));
	blake3_params_plain(&bao->params, blake3_library_backend);
	bao->sink = sink;
	bao->arg = arg;
	bao->start = start;
	bao->count = count;
	memcpy(&bao->claims[bao->depth++], root, BLAKE3_DIGEST_SIZE);
}
EXPORT_SYMBOL_GPL(blake3_bao_init);

/* Compare the results with @queue's claims, and empty it. */
static int blake3_bao_judge(struct blake3_bao *bao, struct blake3_bao_queue *queue)
{
	size_t size = queue->count * sizeof(*queue->claims);

	queue->count = 0;
	return crypto_memneq((u8 *)bao->results, (u8 *)queue->claims, size) ? -EBADMSG : 0;
}

static int blake3_bao_check_parents(struct blake3_bao *bao)
{
	const u8 *parents[BLAKE3_BAO_QUEUE];
	unsigned int i;

	for (i = 0; i < bao->parent_queue.count; i++)
		parents[i] = (u8 *)bao->parents[i];
	if (!i)
		return 0;
	blake3_bao_hash_parents(&bao->params, parents, i, bao->has_root ? 0 : BLAKE3_ROOT,
				bao->results);
	bao->has_root = true;
	return blake3_bao_judge(bao, &bao->parent_queue);
}

/*
 * Check the chunks that the walk has just passed, and release what the range has of them.
 * Meanwhile, fetch the input at @next into the cache, unless that is NULL.
 */
static int blake3_bao_release(struct blake3_bao *bao, const u8 *next)
{
	unsigned int count = bao->chunk_queue.count;
	u64 first = bao->walk.chunk - count, at = first * BLAKE3_CHUNK_SIZE;
	u64 len = min_t(u64, bao->walk.size - at, count * BLAKE3_CHUNK_SIZE);
	u64 skip = min(bao->start - min(bao->start, at), len);
	int err = blake3_bao_check_parents(bao);

	if (err)
		return err;
	blake3_bao_hash_chunks(bao->walk.size, first, bao->chunks, count, next, bao->results);
	err = blake3_bao_judge(bao, &bao->chunk_queue);

	len = min(len - skip, bao->count);
	bao->count -= len;
	return err || !len ? err : bao->sink(bao->arg, bao->chunks + skip, len);
}

/* Queue the node that has just arrived, and go to the next. */
static int blake3_bao_take_node(struct blake3_bao *bao, const u8 *next)
{
	struct blake3_bao_walk *walk = &bao->walk;
	bool is_leaf = walk->chunks == 1;
	struct blake3_bao_queue *queue = is_leaf ? &bao->chunk_queue : &bao->parent_queue;

	queue->claims[queue->count] = bao->claims[--bao->depth];
	if (!is_leaf) {
		u64 middle = walk->chunk + blake3_bao_left_chunks(walk->chunks);

		if (walk->last >= middle)
			bao->claims[bao->depth++] = bao->parents[queue->count][1];
		if (walk->first < middle)
			bao->claims[bao->depth++] = bao->parents[queue->count][0];
	}
	blake3_bao_walk_next(walk);

	if (++queue->count < BLAKE3_BAO_QUEUE && walk->chunks)
		return 0;
	return is_leaf ? blake3_bao_release(bao, next) : blake3_bao_check_parents(bao);
}

static int blake3_bao_take_header(struct blake3_bao *bao)
{
	bao->has_header = true;
	blake3_bao_walk_init(&bao->walk, get_unaligned_le64(bao->header), bao->start, bao->count);
	/* Empty content has a chunk to check too, though no byte of it will come. */
	return bao->walk.size ? 0 : blake3_bao_take_node(bao, NULL);
}

struct blake3_bao_place blake3_bao_wanted(const struct blake3_bao *bao)
{
	struct blake3_bao_place place = { .len = BLAKE3_BAO_HEADER_SIZE };

	if (bao->has_header)
		place = blake3_bao_walk_place(&bao->walk);
	if (place.is_content)
		place.content += bao->filled;
	else
		place.tree += bao->filled;
	place.len -= bao->filled;
	return place;
}
EXPORT_SYMBOL_GPL(blake3_bao_wanted);

int blake3_bao_update(struct blake3_bao *bao, const u8 *in, size_t len)
{
	while (len && !bao->error) {
		struct blake3_bao_place place = blake3_bao_wanted(bao);
		size_t step = min_t(size_t, len, place.len);
		u8 *node;

		if (!place.len) {
			bao->error = -EMSGSIZE;
			break;
		}
		if (!bao->has_header)
			node = bao->header;
		else if (place.is_content)
			node = &bao->chunks[bao->chunk_queue.count * BLAKE3_CHUNK_SIZE];
		else
			node = (u8 *)bao->parents[bao->parent_queue.count];

		memcpy(node + bao->filled, in, step);
		in += step;
		len -= step;
		bao->filled += step;
		if (step == place.len) {
			bao->filled = 0;
			bao->error = bao->has_header ? blake3_bao_take_node(bao, len ? in : NULL) :
						       blake3_bao_take_header(bao);
		}
	}
	return bao->error;
}
EXPORT_SYMBOL_GPL(blake3_bao_update);

int blake3_bao_final(const struct blake3_bao *bao, u64 *size)
{
	int err = bao->error ?: blake3_bao_wanted(bao).len ? -ENODATA : 0;
	bool proven = !err && bao->walk.last == blake3_bao_last_chunk(bao->walk.size);

	if (size)
		*size = proven ? bao->walk.size : BLAKE3_BAO_ALL;
	return err;
}
EXPORT_SYMBOL_GPL(blake3_bao_final);
