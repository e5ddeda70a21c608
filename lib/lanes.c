// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The lane scheduler: pieces of chunks of any lengths, side by side */

#include "lanes.h"

/* Make a lane go on from where a run of @blocks has left it. */
static void blake3_advance_lane(struct blake3_lane *lane, unsigned int blocks)
{
	lane->in += blocks * BLAKE3_BLOCK_SIZE;
	if (lane->rest) {
		lane->jump -= blocks;
		if (!lane->jump) {
			lane->in = lane->rest;
			lane->rest = NULL;
		}
	}
	lane->cv = lane->out;
	lane->flags &= ~BLAKE3_FIRST_FLAGS;
	lane->blocks -= blocks;
}

/**
 * blake3_run_lanes() - run each lane to its end
 * @backend: what blake3_begin() returned
 * @lanes: the lanes, which are used up.  A lane's @out also takes its CVs along
 *	the way; it may be an earlier lane's @cv.
 * @count: how many there are
 * @width: how many to run at once, if the back end has that many
 * @ahead: what to fetch meanwhile, or NULL
 *
 * The first @width lanes run until one of them ends or its input jumps.  Each
 * that ends makes room for the next in line.
 */
void blake3_run_lanes(const struct blake3_backend *backend, struct blake3_lane *lanes,
		      unsigned int count, unsigned int width, struct blake3_ahead *ahead)
{
	struct blake3_lane *end = lanes + count;

	width = min(width, backend->lanes);
	while (lanes < end) {
		unsigned int active = min_t(size_t, end - lanes, width);
		unsigned int blocks = BLAKE3_CHUNK_BLOCKS;
		struct blake3_lane *next = lanes + active;
		unsigned int i;

		/* A back end reads in a straight line, so a jump must fall between two runs. */
		for (i = 0; i < active; i++)
			blocks = min_t(unsigned int, blocks,
				       lanes[i].rest ? lanes[i].jump : lanes[i].blocks);
		/* It gives the last flags to a run's last block, which may not be the lane's. */
		for (i = 0; i < active; i++) {
			lanes[i].flags &= ~BLAKE3_LAST_FLAGS;
			if (lanes[i].blocks == blocks)
				lanes[i].flags |= lanes[i].last_flags;
		}

		blake3_compress(backend, lanes, active, blocks, ahead);

		/* Close up the unfinished lanes against those that wait. */
		while (active--) {
			if (lanes[active].blocks == blocks)
				continue;
			if (--next != &lanes[active])
				*next = lanes[active];
			blake3_advance_lane(next, blocks);
		}
		lanes = next;
	}
}

/* As blake3_compress_double(), but also in a section that has found SIMD unusable */
void blake3_run_double(const struct blake3_backend *backend, const struct blake3_params *params,
		       const struct blake3_quad quads[2 * BLAKE3_QUADS], struct blake3_cv *out,
		       struct blake3_ahead *ahead)
{
	struct blake3_cv pair[2] __uninitialized;
	struct blake3_lane lane __uninitialized;
	unsigned int i;

	if (blake3_has_doubles(backend)) {
		blake3_compress_double(quads, &params->key, params->flags, out, ahead);
		return;
	}
	for (i = 0; i < 2 * BLAKE3_MAX_LANES; i++) {
		blake3_chunk_lane(&lane, params, 0, quads[i / 4].in + i % 4 * BLAKE3_CHUNK_SIZE,
				  BLAKE3_CHUNK_BLOCKS, &pair[i % 2]);
		lane.counter = quads[i / 4].counter + i % 4;
		blake3_compress(backend, &lane, 1, BLAKE3_CHUNK_BLOCKS, NULL);
		if (i % 2) {
			blake3_parent_lane(&lane, params, pair, 0, &out[i / 2]);
			blake3_compress(backend, &lane, 1, 1, NULL);
		}
	}
	memzero_explicit(pair, sizeof(pair));
}
