/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Turning the tree's nodes into lanes, and running them */
#ifndef _BLAKE3_LANES_H
#define _BLAKE3_LANES_H

#include <blake3_tree.h>

#define BLAKE3_CHUNK_BLOCKS	(BLAKE3_CHUNK_SIZE / BLAKE3_BLOCK_SIZE)

/*
 * The bytes in the open chunk after @count.  A full chunk is closed at once,
 * except for the first, which may yet be the root.
 */
static inline unsigned int blake3_open_len(u64 count)
{
	return count <= BLAKE3_CHUNK_SIZE ? count : count % BLAKE3_CHUNK_SIZE;
}

static inline u64 blake3_closed_chunks(u64 count)
{
	return count <= BLAKE3_CHUNK_SIZE ? 0 : count / BLAKE3_CHUNK_SIZE;
}

/* How many blocks of an open chunk of @len bytes have been compressed */
static inline unsigned int blake3_blocks_done(unsigned int len)
{
	return len ? (len - 1) / BLAKE3_BLOCK_SIZE : 0;
}

/* How many of its bytes are held back: from 1 to 64, unless it is empty */
static inline unsigned int blake3_held_len(unsigned int len)
{
	return len - blake3_blocks_done(len) * BLAKE3_BLOCK_SIZE;
}

/* The first @blocks blocks of chunk @index */
static inline void blake3_chunk_lane(struct blake3_lane *lane, const struct blake3_params *params,
				     u64 index, const u8 *in, unsigned int blocks,
				     struct blake3_cv *out)
{
	u8 end = blocks == BLAKE3_CHUNK_BLOCKS ? BLAKE3_CHUNK_END : 0;

	/* Not a compound literal, which gcc would clear with a slow "rep stos" */
	lane->in = in;
	lane->cv = &params->key;
	lane->out = out;
	lane->counter = params->first_chunk + index;
	lane->block_len = BLAKE3_BLOCK_SIZE;
	lane->flags = params->flags | BLAKE3_CHUNK_START | end;
	lane->last_flags = end;
	lane->blocks = blocks;
	lane->rest = NULL;
}

/*
 * The open chunk of @state, continued with @in until @blocks of its blocks are
 * done; that must be more than now.  @buf holds the bytes held back, and is
 * filled up here.
 */
static inline void blake3_resumed_lane(struct blake3_lane *lane,
				       const struct blake3_params *params,
				       const struct blake3_state *state, u8 *buf, const u8 *in,
				       unsigned int blocks, struct blake3_cv *out)
{
	unsigned int open = blake3_open_len(state->count);
	unsigned int held = blake3_held_len(open);

	blake3_chunk_lane(lane, params, blake3_closed_chunks(state->count), in, blocks, out);
	if (!open)
		return;

	memcpy(buf + held, in, BLAKE3_BLOCK_SIZE - held);
	lane->in = buf;
	lane->jump = 1;
	lane->rest = in + (BLAKE3_BLOCK_SIZE - held);
	if (open > BLAKE3_BLOCK_SIZE) {
		lane->cv = &state->cv;
		lane->flags &= ~BLAKE3_FIRST_FLAGS;
		lane->blocks -= blake3_blocks_done(open);
	}
}

/*
 * The last block of an input of @count bytes, held back in @buf and padded
 * here.  @cv is the CV after the chunk's other blocks, if it has any.
 */
static inline void blake3_last_block_lane(struct blake3_lane *lane,
					  const struct blake3_params *params, u64 count,
					  const struct blake3_cv *cv, u8 *buf,
					  struct blake3_cv *out)
{
	unsigned int open = blake3_open_len(count);

	blake3_chunk_lane(lane, params, blake3_closed_chunks(count), buf, 1, out);
	lane->block_len = blake3_held_len(open);
	memset(buf + lane->block_len, 0, BLAKE3_BLOCK_SIZE - lane->block_len);
	if (open > BLAKE3_BLOCK_SIZE) {
		lane->cv = cv;
		lane->flags = params->flags;
	}
	lane->flags |= BLAKE3_CHUNK_END | (lane->counter ? 0 : BLAKE3_ROOT);
}

/* The parent of the two CVs at @pair, for blake3_run_even() */
static inline void blake3_parent_lane(struct blake3_lane *lane, const struct blake3_params *params,
				      const void *pair, u8 flags, struct blake3_cv *out)
{
	lane->in = pair;
	lane->cv = &params->key;
	lane->out = out;
	lane->counter = 0;
	lane->block_len = BLAKE3_BLOCK_SIZE;
	lane->flags = params->flags | BLAKE3_PARENT | flags;
}

/* Point @ahead to a batch that starts at @next, and return it.  With no @next, return NULL. */
static inline struct blake3_ahead *blake3_look_at(struct blake3_ahead *ahead, const u8 *next)
{
	unsigned int i;

	if (!next)
		return NULL;
	for (i = 0; i < BLAKE3_QUADS; i++)
		ahead->quads[i] = next + i * BLAKE3_QUAD_SIZE;
	return ahead;
}

/* Run lanes that all have @blocks blocks in a row, in order.  This needs no scheduler. */
static inline void blake3_run_even(const struct blake3_backend *backend,
				   const struct blake3_lane *lanes, unsigned int count,
				   unsigned int blocks, struct blake3_ahead *ahead)
{
	unsigned int i;

	for (i = 0; i < count; i += backend->lanes)
		blake3_compress(backend, &lanes[i], min(count - i, backend->lanes), blocks, ahead);
}

/* Replace the 16 CVs at @left with the parents of those and the 16 at @right. */
static inline void blake3_merge_halves(const struct blake3_backend *backend,
				       const struct blake3_params *params, struct blake3_cv *left,
				       const struct blake3_cv *right)
{
	const struct blake3_quad quads[] = {
		{ (const u8 *)&left[0] }, { (const u8 *)&left[8] },
		{ (const u8 *)&right[0] }, { (const u8 *)&right[8] },
	};

	blake3_compress_quads(backend, quads, &params->key, params->flags | BLAKE3_PARENT, left,
			      NULL);
}

void blake3_run_lanes(const struct blake3_backend *backend, struct blake3_lane *lanes,
		      unsigned int count, unsigned int width, struct blake3_ahead *ahead);
void blake3_run_double(const struct blake3_backend *backend, const struct blake3_params *params,
		       const struct blake3_quad quads[2 * BLAKE3_QUADS], struct blake3_cv *out,
		       struct blake3_ahead *ahead);

#endif /* _BLAKE3_LANES_H */
