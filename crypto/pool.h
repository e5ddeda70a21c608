/* SPDX-License-Identifier: GPL-2.0-only */
/* Room for the hashes that have outgrown their descriptors; see pool.c */
#ifndef _BLAKE3_POOL_H
#define _BLAKE3_POOL_H

#include <blake3_tree.h>
#include <linux/list.h>
#include <linux/rbtree.h>
#include <linux/spinlock.h>

#include "quota.h"

/* The most slots that one pool holds: 16 MiB */
#define BLAKE3_POOL_SLOTS	8192
/* A pool that can get memory reclaims no stream while it has this many or fewer. */
#define BLAKE3_POOL_STREAMS	6144
/* The snapshots that a pool keeps once its user has no room for extras */
#define BLAKE3_POOL_SNAPSHOTS	64
/* Free slots, for callers that can't allocate */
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
 * @generation: given to one use of one slot, and to nothing else in the module
 * @count: the bytes taken in, so that a copy left behind by an update goes stale
 */
struct blake3_handle {
	u64 generation;
	u64 count;
};

/**
 * struct blake3_stage - where a stream gathers its input; see stages.c
 * @owner: the stream that has borrowed it, if any
 * @buf: BLAKE3_BATCH_SIZE bytes, allocated at the first loan
 */
struct blake3_stage {
	struct blake3_slot *owner;
	u8 *buf;
};

/**
 * struct blake3_slot - a hash of any length
 * @node: in the pool's index, unless free
 * @generation: that of the one handle that is good for it
 * @lru: in the pool's list for @kind; empty while a caller holds the slot
 * @kind: what it holds
 * @imported: it is a snapshot, and has been imported
 * @stage: the stage that @stream has borrowed, or NULL
 * @stage_retry: the count at which to ask for a stage again
 * @stream: the hash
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
 * @lock: guards the rest, and every slot that no caller holds
 * @index: the slots in use, by generation
 * @lists: the slots of each kind, least recently used first
 * @counts: the number of slots of each kind
 * @size: the number of slots, including those being allocated
 * @stages: the stages
 * @next_stage: the one to take next when all are lent
 * @memcg: who pays for it all
 * @quota: bounds all that it allocates, but for the reserve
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
