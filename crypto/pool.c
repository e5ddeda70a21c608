// SPDX-License-Identifier: GPL-2.0-only
/*
 * The slots of one tfm
 *
 * The crypto API tells no driver when a descriptor or an exported state is
 * dropped, so neither can own memory.  The tfm owns it, and at its cap takes
 * back what has gone unused for longest.  A handle to a slot that was taken
 * back finds nothing.
 */

#include <linux/atomic.h>
#include <linux/err.h>
#include <linux/memcontrol.h>
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "pool.h"

static struct kmem_cache *blake3_slot_cache __ro_after_init;
static atomic64_t blake3_generation;

int __init blake3_pools_init(void)
{
	/* An exported state may outlive the module, and meet its next load. */
	atomic64_set(&blake3_generation, get_random_u64());
	blake3_slot_cache = KMEM_CACHE(blake3_slot, SLAB_ACCOUNT);
	return blake3_slot_cache ? 0 : -ENOMEM;
}

void blake3_pools_exit(void)
{
	kmem_cache_destroy(blake3_slot_cache);
}

/* Whether to call the allocator.  On PREEMPT_RT its locks sleep. */
static bool blake3_may_allocate(void)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) ? preemptible() : !irqs_disabled();
}

static void blake3_add_slot(struct blake3_pool *pool, struct blake3_slot *slot,
			    enum blake3_slot_kind kind)
{
	slot->kind = kind;
	pool->counts[kind]++;
	list_add_tail(&slot->lru, &pool->lists[kind]);
}

static void blake3_remove_slot(struct blake3_pool *pool, struct blake3_slot *slot)
{
	pool->counts[slot->kind]--;
	list_del_init(&slot->lru);
}

static struct blake3_slot *blake3_oldest(struct blake3_pool *pool, enum blake3_slot_kind kind)
{
	return list_first_entry_or_null(&pool->lists[kind], struct blake3_slot, lru);
}

/* Allocate a slot or a stage, at the cost of the pool's owner. */
static void *blake3_alloc(struct blake3_pool *pool, bool stage)
{
	size_t size = stage ? BLAKE3_BATCH_SIZE : sizeof(struct blake3_slot);
	const gfp_t gfp = GFP_NOWAIT | __GFP_ACCOUNT | __GFP_NOWARN;
	struct mem_cgroup *old_memcg;
	void *p;

	/* Stages are optional, so they leave most of the quota to slots. */
	if (!blake3_quota_charge(pool->quota, size, BLAKE3_USER_QUOTA / (stage ? 4 : 1)))
		return NULL;
	old_memcg = set_active_memcg(pool->memcg);
	p = stage ? kzalloc(size, gfp) : kmem_cache_zalloc(blake3_slot_cache, gfp);
	set_active_memcg(old_memcg);
	if (!p)
		blake3_quota_uncharge(pool->quota, size);
	return p;
}

u8 *blake3_pool_alloc_stage(struct blake3_pool *pool)
{
	return blake3_may_allocate() ? blake3_alloc(pool, true) : NULL;
}

/* Wipe a stream's stage and take it back.  The caller has the pool's lock. */
void blake3_return_stage(struct blake3_slot *slot)
{
	if (slot->stage->buf)
		memzero_explicit(slot->stage->buf, BLAKE3_BATCH_SIZE);
	slot->stage->owner = NULL;
	slot->stage = NULL;
}

static void blake3_reclaim(struct blake3_pool *pool, struct blake3_slot *slot)
{
	if (slot->stage)
		blake3_return_stage(slot);
	blake3_remove_slot(pool, slot);
	rb_erase(&slot->node, &pool->index);
	memzero_explicit(slot, sizeof(*slot));
	blake3_add_slot(pool, slot, BLAKE3_FREE);
}

/*
 * Lock the pool, and try to have one free slot more than the reserve.  With
 * interrupts off the reserve goes first, but only PREEMPT_RT has to stop there.
 */
static unsigned long blake3_lock_and_grow(struct blake3_pool *pool)
	__acquires(&pool->lock)
{
	unsigned int wanted = blake3_may_allocate() ? BLAKE3_POOL_RESERVE + 1 :
			      !IS_ENABLED(CONFIG_PREEMPT_RT);
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->lock, flags);
	while (pool->counts[BLAKE3_FREE] < wanted && pool->size < BLAKE3_POOL_SLOTS) {
		struct blake3_slot *slot;

		pool->size++;
		raw_spin_unlock_irqrestore(&pool->lock, flags);
		slot = blake3_alloc(pool, false);
		raw_spin_lock_irqsave(&pool->lock, flags);
		if (!slot) {
			pool->size--;
			break;
		}
		blake3_add_slot(pool, slot, BLAKE3_FREE);
	}
	return flags;
}

static int blake3_compare_generation(const void *generation, const struct rb_node *node)
{
	u64 a = *(const u64 *)generation;
	u64 b = rb_entry(node, struct blake3_slot, node)->handle.generation;

	return a < b ? -1 : a > b;
}

static bool blake3_slot_less(struct rb_node *a, const struct rb_node *b)
{
	struct blake3_slot *slot = rb_entry(a, struct blake3_slot, node);

	return blake3_compare_generation(&slot->handle.generation, b) < 0;
}

/*
 * Start a new use of a free slot, or else of an old one.  Every clone of an
 * AF_ALG hash strands a snapshot, so those go first, unless there are too many
 * streams: abandoned ones must not push out a snapshot before its import.
 */
static struct blake3_slot *blake3_take(struct blake3_pool *pool, enum blake3_slot_kind kind)
{
	struct blake3_slot *slot = blake3_oldest(pool, BLAKE3_FREE);

	if (!slot) {
		if (pool->counts[BLAKE3_STREAM] > BLAKE3_POOL_STREAMS)
			slot = blake3_oldest(pool, BLAKE3_STREAM);
		slot = slot ?: blake3_oldest(pool, BLAKE3_SNAPSHOT);
		if (!slot)
			return NULL;
		blake3_reclaim(pool, slot);
	}

	blake3_remove_slot(pool, slot);
	blake3_add_slot(pool, slot, kind);
	slot->handle.generation = atomic64_inc_return(&blake3_generation);
	rb_add(&slot->node, &pool->index, blake3_slot_less);
	return slot;
}

/* Find the slot that @handle names, and hold it. */
static struct blake3_slot *blake3_find(struct blake3_pool *pool,
				       const struct blake3_handle *handle,
				       enum blake3_slot_kind kind)
{
	struct rb_node *node = rb_find(&handle->generation, &pool->index,
				       blake3_compare_generation);
	struct blake3_slot *slot = rb_entry_safe(node, struct blake3_slot, node);

	if (!slot || slot->kind != kind || blake3_slot_is_held(slot) ||
	    slot->handle.count != handle->count)
		return NULL;
	list_del_init(&slot->lru);
	return slot;
}

/* Start a stream, and hold it.  Return NULL if there is no memory. */
struct blake3_slot *blake3_pool_new(struct blake3_pool *pool)
{
	unsigned long flags = blake3_lock_and_grow(pool);
	struct blake3_slot *slot = blake3_take(pool, BLAKE3_STREAM);

	if (slot)
		list_del_init(&slot->lru);
	raw_spin_unlock_irqrestore(&pool->lock, flags);
	return slot;
}

/*
 * Hold the stream that @handle names, or return NULL if it is stale.  Nobody
 * else touches a held slot, so the caller hashes without the lock.
 */
struct blake3_slot *blake3_pool_get(struct blake3_pool *pool, const struct blake3_handle *handle)
{
	struct blake3_slot *slot;
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->lock, flags);
	slot = blake3_find(pool, handle, BLAKE3_STREAM);
	raw_spin_unlock_irqrestore(&pool->lock, flags);
	return slot;
}

/* Let go of a held stream until its next update. */
void blake3_pool_put(struct blake3_pool *pool, struct blake3_slot *slot)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->lock, flags);
	list_add_tail(&slot->lru, &pool->lists[BLAKE3_STREAM]);
	raw_spin_unlock_irqrestore(&pool->lock, flags);
}

/* Wipe a held stream, and give back its slot. */
void blake3_pool_release(struct blake3_pool *pool, struct blake3_slot *slot)
{
	bool may_free = blake3_may_allocate();
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->lock, flags);
	blake3_reclaim(pool, slot);
	if (may_free && pool->counts[BLAKE3_FREE] > BLAKE3_POOL_RESERVE + 1) {
		blake3_remove_slot(pool, slot);
		pool->size--;
	} else {
		slot = NULL;
	}
	raw_spin_unlock_irqrestore(&pool->lock, flags);

	if (slot) {
		kmem_cache_free(blake3_slot_cache, slot);
		blake3_quota_uncharge(pool->quota, sizeof(*slot));
	}
}

/*
 * Copy the slot that @handle names into a new one, and make @handle name that.
 * It must have nothing staged.
 * The copy is made under the lock because many may import one snapshot at once.
 */
int blake3_pool_clone(struct blake3_pool *pool, struct blake3_handle *handle,
		      enum blake3_slot_kind from, enum blake3_slot_kind to)
{
	unsigned long flags = blake3_lock_and_grow(pool);
	struct blake3_slot *slot = blake3_find(pool, handle, from);
	int err = -ESTALE;

	if (slot) {
		struct blake3_slot *copy = blake3_take(pool, to);

		err = copy ? 0 : -ENOMEM;
		if (copy) {
			copy->state = slot->state;
			memcpy(copy->stack, slot->stack, blake3_stack_size(slot->state.count));
			copy->handle.count = handle->count;
			/* Many clones end at once, and would gain nothing from a stage. */
			copy->stage_retry = handle->count + BLAKE3_BATCH_SIZE;
			*handle = copy->handle;
		}
		list_add_tail(&slot->lru, &pool->lists[from]);
	}
	raw_spin_unlock_irqrestore(&pool->lock, flags);
	return err;
}

int blake3_pool_init(struct blake3_pool *pool)
{
	int i;

	memset(pool, 0, sizeof(*pool));
	raw_spin_lock_init(&pool->lock);
	for (i = 0; i < BLAKE3_SLOT_KINDS; i++)
		INIT_LIST_HEAD(&pool->lists[i]);
	pool->quota = blake3_quota_get();
	if (!pool->quota)
		return -ENOMEM;
	pool->memcg = get_mem_cgroup_from_mm(current->mm);

	for (; pool->size < BLAKE3_POOL_RESERVE; pool->size++) {
		struct blake3_slot *slot = kmem_cache_zalloc(blake3_slot_cache, GFP_KERNEL);

		if (!slot) {
			blake3_pool_destroy(pool);
			return -ENOMEM;
		}
		blake3_add_slot(pool, slot, BLAKE3_FREE);
	}
	return 0;
}

/* Reclaim every slot that no caller holds. */
void blake3_pool_clear(struct blake3_pool *pool)
{
	struct blake3_slot *slot;
	unsigned long flags;

	do {
		raw_spin_lock_irqsave(&pool->lock, flags);
		slot = blake3_oldest(pool, BLAKE3_STREAM) ?: blake3_oldest(pool, BLAKE3_SNAPSHOT);
		if (slot)
			blake3_reclaim(pool, slot);
		raw_spin_unlock_irqrestore(&pool->lock, flags);
	} while (slot);
}

/* This must not sleep: a socket may free its tfm from a softirq. */
void blake3_pool_destroy(struct blake3_pool *pool)
{
	struct blake3_slot *slot, *next;
	int i;

	blake3_pool_clear(pool);
	list_for_each_entry_safe(slot, next, &pool->lists[BLAKE3_FREE], lru)
		kmem_cache_free(blake3_slot_cache, slot);
	if (pool->size > BLAKE3_POOL_RESERVE)
		blake3_quota_uncharge(pool->quota,
				      (pool->size - BLAKE3_POOL_RESERVE) * sizeof(*slot));
	for (i = 0; i < BLAKE3_POOL_STAGES; i++) {
		if (pool->stages[i].buf)
			blake3_quota_uncharge(pool->quota, BLAKE3_BATCH_SIZE);
		kfree(pool->stages[i].buf);
	}
	blake3_quota_put(pool->quota);
	mem_cgroup_put(pool->memcg);
}
