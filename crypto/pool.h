/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Room for the hashes that have outgrown their descriptors; see pool.c
 *
 * Pool		All the slots and stages of one tfm.
 * Slot		Memory for the state of one hash of any length.
 * Stream	A slot with a hash in progress, which belongs to one descriptor.
 * Snapshot	A slot with an exported hash.  Each import copies it into a new stream.
 * Handle	What a descriptor or an exported state keeps, to find its slot.
 * Held		A slot is held while a call works on it.  A held slot is never reclaimed.
 * Reclaim	To wipe a slot and take it back.  Its handle is then stale.
 * Stage	A 16 KiB buffer in which a stream gathers small updates; see stages.c.
 * Quota	The bound on the memory of all of one user's pools; see quota.c.
 */
#ifndef _BLAKE3_POOL_H
#define _BLAKE3_POOL_H

#include <blake3_tree.h>
#include <linux/list.h>
#include <linux/rbtree.h>
#include <linux/spinlock.h>

#include "quota.h"

/* The most slots that one pool holds: 16 MiB */
#define BLAKE3_POOL_SLOTS	8192
/* A pool that can get memory reclaims no stream while it has this many streams or fewer. */
#define BLAKE3_POOL_STREAMS	6144
/*
 * Once its user is past BLAKE3_QUOTA_FOR_EXTRAS, a pool with this many snapshots reuses them.
 * This is also how many of the oldest snapshots are searched for one that has been imported.
 */
#define BLAKE3_POOL_SNAPSHOTS	64
/* The reserve: how many free slots a pool keeps for callers that can't allocate */
#define BLAKE3_POOL_RESERVE	4
/* How many streams can stage their input at once */
#define BLAKE3_POOL_STAGES	16

enum blake3_slot_kind {
	BLAKE3_STREAM,		/* a hash in progress, which one descriptor names */
	BLAKE3_SNAPSHOT,	/* an exported hash, which never changes */
	BLAKE3_FREE,
	BLAKE3_SLOT_KINDS
};

/**
 * struct blake3_handle - names a slot, and can be checked without being trusted
 * @generation: a number that is given to one use of one slot, and that the module never reuses
 * @count: the bytes that the hash has taken in.  An update changes it, so that any earlier
 *	copy of the handle goes stale.
 */
struct blake3_handle {
	u64 generation;
	u64 count;
};

/**
 * struct blake3_stage - where a stream gathers its input; see stages.c
 * @owner: the stream that has borrowed the stage, or NULL
 * @buf: BLAKE3_BATCH_SIZE bytes, allocated when the stage is first borrowed
 */
struct blake3_stage {
	struct blake3_slot *owner;
	u8 *buf;
};

/**
 * struct blake3_slot - a hash of any length
 * @node: links the slot into the pool's index, unless the slot is free
 * @generation: the generation that a handle must have to name this slot
 * @lru: links the slot into the pool's list for @kind; empty while a caller holds the slot
 * @kind: whether the slot is a stream, a snapshot or free
 * @imported: the slot is a snapshot that has been imported at least once
 * @stage: the stage that @stream has borrowed, or NULL
 * @stage_retry: the byte count that @stream must reach before it asks for a stage again
 * @stream: the state of the hash, in a snapshot too
 */
struct blake3_slot {
	struct rb_node node;
	u64 generation;
	struct list_head lru;
	enum blake3_slot_kind kind;
	bool imported;
	struct blake3_stage *stage;
	u64 stage_retry;
	struct blake3_stream stream;
};

/**
 * struct blake3_pool - one tfm's slots
 * @lock: guards the pool's other members, and every slot that no caller holds
 * @index: the slots in use, by generation
 * @lists: the slots of each kind, least recently used first
 * @counts: the number of slots of each kind
 * @size: the number of slots, including those being allocated
 * @stages: the stages that the pool lends to its streams
 * @next_stage: picks the stage to take from its borrower next, when all stages are lent
 * @memcg: the memory cgroup of the task that allocated the tfm, which is charged for the pool
 * @quota: the quota of that task's user, which bounds all the pool's memory except the reserve
 */
struct blake3_pool {
	raw_spinlock_t lock;
	struct rb_root index;
	struct list_head lists[BLAKE3_SLOT_KINDS];
	unsigned int counts[BLAKE3_SLOT_KINDS];
	unsigned int size;
	struct blake3_stage stages[BLAKE3_POOL_STAGES];
	unsigned int next_stage;
	struct mem_cgroup *memcg;
	struct blake3_quota *quota;
};

static inline bool blake3_slot_is_held(const struct blake3_slot *slot)
{
	return list_empty(&slot->lru);
}

static inline struct blake3_handle blake3_handle_of(const struct blake3_slot *slot)
{
	return (struct blake3_handle){ slot->generation, slot->stream.count };
}

int blake3_pools_init(void);
void blake3_pools_exit(void);

int blake3_pool_init(struct blake3_pool *pool);
void blake3_pool_clear(struct blake3_pool *pool);
void blake3_pool_destroy(struct blake3_pool *pool);

struct blake3_slot *blake3_pool_new(struct blake3_pool *pool);
struct blake3_slot *blake3_pool_get(struct blake3_pool *pool, const struct blake3_handle *handle);
void blake3_pool_put(struct blake3_pool *pool, struct blake3_slot *slot);
void blake3_pool_release(struct blake3_pool *pool, struct blake3_slot *slot);
int blake3_pool_clone(struct blake3_pool *pool, struct blake3_handle *handle,
		      enum blake3_slot_kind from, enum blake3_slot_kind to);
void *blake3_pool_alloc(struct blake3_pool *pool, size_t size, bool vital);
void blake3_pool_free(struct blake3_pool *pool, void *p, size_t size);

void blake3_lend_stage(struct blake3_pool *pool, const struct blake3_params *params,
		       struct blake3_slot *slot, unsigned int len);
void blake3_return_stage(struct blake3_slot *slot);

#endif /* _BLAKE3_POOL_H */
