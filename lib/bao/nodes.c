// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The nodes of a Bao encoding: their order, their places and their CVs */

#include "bao.h"

static_assert(BLAKE3_BAO_QUEUE == BLAKE3_MAX_LANES);

void blake3_bao_walk_init(struct blake3_bao_walk *walk, u64 size, u64 start, u64 count)
{
	u64 last_byte = start + min(count ? count - 1 : 0, ~start);
	u64 last_chunk = blake3_bao_last_chunk(size);

	walk->size = size;
	walk->first = min(start / BLAKE3_CHUNK_SIZE, last_chunk);
	walk->last = min(last_byte / BLAKE3_CHUNK_SIZE, last_chunk);
	walk->chunk = 0;
	walk->chunks = last_chunk + 1;
	walk->parents = 0;
}
EXPORT_SYMBOL_GPL(blake3_bao_walk_init);

void blake3_bao_walk_next(struct blake3_bao_walk *walk)
{
	u64 left;

	/* After a leaf comes the largest subtree that starts at the next. */
	if (walk->chunks == 1) {
		left = blake3_bao_last_chunk(walk->size) - walk->chunk++;
		walk->chunks = walk->chunk > walk->last ? 0 : min(walk->chunk & -walk->chunk, left);
		return;
	}

	left = blake3_bao_left_chunks(walk->chunks);
	if (walk->first < walk->chunk + left) {
		walk->parents++;
		walk->chunks = left;
	} else {
		walk->parents += left;
		walk->chunk += left;
		walk->chunks -= left;
	}
}
EXPORT_SYMBOL_GPL(blake3_bao_walk_next);

struct blake3_bao_place blake3_bao_walk_place(const struct blake3_bao_walk *walk)
{
	struct blake3_bao_place place;

	place.content = walk->chunk * BLAKE3_CHUNK_SIZE;
	place.tree = BLAKE3_BAO_HEADER_SIZE + walk->parents * BLAKE3_BAO_PARENT_SIZE;
	place.is_content = walk->chunks == 1;
	if (place.is_content)
		place.len = min_t(u64, walk->size - place.content, BLAKE3_CHUNK_SIZE);
	else
		place.len = walk->chunks ? BLAKE3_BAO_PARENT_SIZE : 0;
	return place;
}
EXPORT_SYMBOL_GPL(blake3_bao_walk_place);

u64 blake3_bao_outboard_size(u64 size)
{
	return BLAKE3_BAO_HEADER_SIZE + blake3_bao_last_chunk(size) * BLAKE3_BAO_PARENT_SIZE;
}
EXPORT_SYMBOL_GPL(blake3_bao_outboard_size);

void blake3_bao_hash_chunks(u64 size, u64 first, const u8 *in, unsigned int count,
			    const u8 *next, struct blake3_cv *cvs)
{
	const u8 *chunks[BLAKE3_BAO_QUEUE];
	u64 offsets[BLAKE3_BAO_QUEUE];
	struct blake3_params params;
	struct blake3_row row = { &params, NULL, chunks, offsets, next };
	unsigned int i, last_len;

	if (size <= BLAKE3_CHUNK_SIZE) {
		blake3(in, size, (u8 *)cvs);
		return;
	}
	for (i = 0; i < count; i++) {
		chunks[i] = in + i * BLAKE3_CHUNK_SIZE;
		offsets[i] = (first + i) * BLAKE3_CHUNK_SIZE;
	}

	/* The content's last chunk may be short. */
	last_len = min_t(u64, size - offsets[count - 1], BLAKE3_CHUNK_SIZE);
	if (last_len < BLAKE3_CHUNK_SIZE) {
		count--;
		blake3_subtree_many(NULL, &chunks[count], &offsets[count], last_len,
				    &cvs[count], 1);
	}
	blake3_params_of(&params, NULL);
	row.known = count;
	blake3_hash_row(&row, cvs, count);
}

void blake3_bao_hash_parents(const struct blake3_params *params, const u8 *const parents[],
			     unsigned int count, u8 flags, struct blake3_cv *cvs)
{
	const struct blake3_backend *backend = blake3_begin(params->backend);
	struct blake3_lane lanes[BLAKE3_MAX_LANES] __uninitialized;
	unsigned int i;

	for (i = 0; i < count; i++)
		blake3_parent_lane(&lanes[i], params, parents[i], i ? 0 : flags, &cvs[i]);
	blake3_run_even(backend, lanes, count, 1, NULL);
	blake3_end(backend);
}
