// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A hash that is fed in small pieces
 *
 * A page fills only four lanes.  So a stream that has a stage gathers whole
 * batches there: the copy costs far less than the idle lanes.  Without a stage
 * it is only slower.
 */

#include <blake3_tree.h>

/* Input has the same place in a stage as in its batch. */
static u8 *blake3_stage_at(const struct blake3_stream *stream, u64 count)
{
	return stream->stage + count % BLAKE3_BATCH_SIZE;
}

static void blake3_hash_staged(const struct blake3_params *params, struct blake3_stream *stream,
			       unsigned int len, const u8 *next)
{
	blake3_tree_update(params, &stream->state, stream->stack,
			   blake3_stage_at(stream, stream->state.count), len, next);
}

void blake3_stream_flush(const struct blake3_params *params, struct blake3_stream *stream,
			 unsigned int most)
{
	if (stream->stage)
		blake3_hash_staged(params, stream, min(blake3_staged(stream), most), NULL);
}

void blake3_stream_update(const struct blake3_params *params, struct blake3_stream *stream,
			  const u8 *in, unsigned int len)
{
	while (len) {
		unsigned int room = BLAKE3_BATCH_SIZE - stream->count % BLAKE3_BATCH_SIZE;
		unsigned int step;

		if (stream->stage && (blake3_staged(stream) || len < room)) {
			step = min(len, room);
			memcpy(blake3_stage_at(stream, stream->count), in, step);
			stream->count += step;
			if (step == room)
				blake3_hash_staged(params, stream, blake3_staged(stream),
						   in + step);
		} else {
			step = stream->stage ? len - (len - room) % BLAKE3_BATCH_SIZE : len;
			blake3_tree_update(params, &stream->state, stream->stack, in, step,
					   in + step);
			stream->count += step;
		}
		in += step;
		len -= step;
	}
}

void blake3_stream_finup(const struct blake3_params *params, struct blake3_stream *stream,
			 const u8 *in, unsigned int len, u8 out[BLAKE3_DIGEST_SIZE])
{
	if (stream->stage) {
		blake3_stream_update(params, stream, in, len);
		in = blake3_stage_at(stream, stream->state.count);
		len = blake3_staged(stream);
	}
	blake3_tree_finup(params, &stream->state, stream->stack, in, len, out);
}
