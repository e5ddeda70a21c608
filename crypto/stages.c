// SPDX-License-Identifier: GPL-2.0-only
/*
 * Feeding a long hash
 *
 * Kernel callers hand over a page at a time, which fills only four lanes.  So a
 * stream borrows a stage if it can, and gathers whole batches there: the copy
 * costs far less than the idle lanes.  Without a stage it is only slower.
 */

#include <linux/sizes.h>

#include "pool.h"

/* How often a stream without a stage asks for one */
#define BLAKE3_STAGE_RETRY	SZ_1M

static unsigned int blake3_staged(const struct blake3_slot *slot)
{
	return slot->handle.count - slot->state.count;
}

/* Input has the same place in a stage as in its batch. */
static u8 *blake3_stage_at(const struct blake3_slot *slot, u64 count)
{
	return slot->stage->buf + count % BLAKE3_BATCH_SIZE;
}

static void blake3_unstage(const struct blake3_params *params, struct blake3_slot *slot,
			   unsigned int len)
{
	blake3_tree_update(params, &slot->state, slot->stack,
			   blake3_stage_at(slot, slot->state.count), len);
}

/* Hash what is staged. */
void blake3_stream_flush(const struct blake3_params *params, struct blake3_slot *slot)
{
	if (slot->stage)
		blake3_unstage(params, slot, blake3_staged(slot));
}

/*
 * Give @slot a stage.  If all are lent, take the next in turn from its stream,
 * or abandoned streams would keep them for good.  That stream's owner may come
 * back at any moment, in any context, and can't wait.  So its stage is emptied
 * under the lock, a chunk at a time to keep interrupts waiting no longer than that.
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

		blake3_unstage(params, idle, min_t(u32, blake3_staged(idle), BLAKE3_CHUNK_SIZE));
		if (!blake3_staged(idle)) {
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

	if (!slot->stage || stage->buf)
		return;
	stage->buf = blake3_pool_alloc(pool, BLAKE3_BATCH_SIZE, false);
	if (!stage->buf) {
		raw_spin_lock_irqsave(&pool->lock, flags);
		blake3_return_stage(slot);
		raw_spin_unlock_irqrestore(&pool->lock, flags);
	}
}

/* Add input to a stream that the caller holds. */
void blake3_stream_update(struct blake3_pool *pool, const struct blake3_params *params,
			  struct blake3_slot *slot, const u8 *in, unsigned int len)
{
	if (!slot->stage && len < BLAKE3_BATCH_SIZE && params->backend->lanes > 1 &&
	    slot->handle.count >= slot->stage_retry) {
		slot->stage_retry = slot->handle.count + BLAKE3_STAGE_RETRY;
		blake3_borrow_stage(pool, params, slot);
	}

	while (len) {
		unsigned int room = BLAKE3_BATCH_SIZE - slot->handle.count % BLAKE3_BATCH_SIZE;
		unsigned int step;

		if (slot->stage && (blake3_staged(slot) || len < room)) {
			step = min(len, room);
			memcpy(blake3_stage_at(slot, slot->handle.count), in, step);
			slot->handle.count += step;
			if (step == room)
				blake3_stream_flush(params, slot);
		} else {
			step = slot->stage ? len - (len - room) % BLAKE3_BATCH_SIZE : len;
			blake3_tree_update(params, &slot->state, slot->stack, in, step);
			slot->handle.count += step;
		}
		in += step;
		len -= step;
	}
}

void blake3_stream_finup(struct blake3_pool *pool, const struct blake3_params *params,
			 struct blake3_slot *slot, const u8 *in, unsigned int len, u8 *out)
{
	if (slot->stage) {
		blake3_stream_update(pool, params, slot, in, len);
		in = blake3_stage_at(slot, slot->state.count);
		len = blake3_staged(slot);
	}
	blake3_tree_finup(params, &slot->state, slot->stack, in, len, out);
}
