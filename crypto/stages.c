// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lending a pool's stages to its streams
 *
 * Kernel callers hand over a page at a time, and a page is too little to fill the SIMD lanes.
 * So a stream borrows a stage: a 16 KiB buffer in which it gathers small updates, to hash them
 * together.  Without a stage, a stream is only slower.  pool.h defines the other terms.
 */

#include <linux/sizes.h>

#include "pool.h"

/* A stream without a stage asks for one again after this many more bytes of input. */
#define BLAKE3_STAGE_RETRY	SZ_1M

/* Wipe a stream's stage and take it back.  The caller has the pool's lock. */
void blake3_return_stage(struct blake3_slot *slot)
{
	if (slot->stage->buf)
		memzero_explicit(slot->stage->buf, BLAKE3_BATCH_SIZE);
	slot->stage->owner = NULL;
	slot->stage = NULL;
	slot->stream.stage = NULL;
}

/*
 * Try to give @slot a stage.  If all stages are lent, take the next in turn from the stream
 * that has it, or abandoned streams would keep their stages for good.  That stream's user may
 * come back at any moment, in any context, and can't wait.  So the input in the stage is hashed
 * under the pool's lock, 1 KiB at a time, to keep interrupts waiting no longer than 1 KiB
 * takes.
 */
static void blake3_borrow_stage(struct blake3_pool *pool, const struct blake3_params *params,
				struct blake3_slot *slot)
{
	unsigned int tries = BLAKE3_MAX_LANES;
	struct blake3_stage *stage = pool->stages;
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->lock, flags);
	while (stage < pool->stages + BLAKE3_POOL_STAGES && stage->owner)
		stage++;
	if (stage == pool->stages + BLAKE3_POOL_STAGES)
		stage = &pool->stages[pool->next_stage++ % BLAKE3_POOL_STAGES];

	while (stage->owner && !blake3_slot_is_held(stage->owner) && tries--) {
		struct blake3_slot *idle = stage->owner;

		blake3_stream_flush(params, &idle->stream, BLAKE3_CHUNK_SIZE);
		if (!blake3_staged(&idle->stream)) {
			blake3_return_stage(idle);
			break;
		}
		raw_spin_unlock_irqrestore(&pool->lock, flags);
		raw_spin_lock_irqsave(&pool->lock, flags);
	}
	if (!stage->owner) {
		stage->owner = slot;
		slot->stage = stage;
	}
	raw_spin_unlock_irqrestore(&pool->lock, flags);

	if (!slot->stage)
		return;
	if (!stage->buf)
		stage->buf = blake3_pool_alloc(pool, BLAKE3_BATCH_SIZE, false);
	slot->stream.stage = stage->buf;
	if (!stage->buf) {
		raw_spin_lock_irqsave(&pool->lock, flags);
		blake3_return_stage(slot);
		raw_spin_unlock_irqrestore(&pool->lock, flags);
	}
}

/* Try to find a stage for a held stream, if an update of @len bytes would gain from one. */
void blake3_lend_stage(struct blake3_pool *pool, const struct blake3_params *params,
		       struct blake3_slot *slot, unsigned int len)
{
	if (!slot->stage && len < BLAKE3_BATCH_SIZE && params->backend->lanes > 1 &&
	    slot->stream.count >= slot->stage_retry) {
		slot->stage_retry = slot->stream.count + BLAKE3_STAGE_RETRY;
		blake3_borrow_stage(pool, params, slot);
	}
}
