// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pool: the memory in which one tfm keeps its long hashes.  pool.h defines the terms.
 *
 * The crypto API tells no driver when a descriptor or an exported state is dropped, so neither
 * can own memory.  The tfm's pool owns the slots instead.  When the pool can't grow, it
 * reclaims a slot that has long gone unused.  A handle to a slot that was reclaimed finds
 * nothing.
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
	/*
	 * Start at random: an exported state may outlive the module, and its handle must not
	 * match a slot of the module's next load.
	 */
	atomic64_set(&blake3_generation, get_random_u64());
	blake3_slot_cache = KMEM_CACHE(blake3_slot, SLAB_ACCOUNT);
	return blake3_slot_cache ? 0 : -ENOMEM;
}

void blake3_pools_exit(void)
{
	kmem_cache_destroy(blake3_slot_cache);
}

/* Whether this context should call the allocator.  On PREEMPT_RT the allocator's locks sleep. */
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

/*
 * Allocate zeroed memory from @cache, or with kzalloc() if @cache is NULL.  Charge it to the
 * cgroup and the user that own the pool, and fail if that would take the user past @limit
 * bytes.
 */
static void *blake3_alloc(struct blake3_pool *pool, struct kmem_cache *cache, size_t size,
			  size_t limit, gfp_t gfp)
{
	struct mem_cgroup *old_memcg;
	void *p;

	if (!blake3_quota_charge(pool->quota, size, limit))
		return NULL;
	gfp |= __GFP_ACCOUNT | __GFP_NOWARN;
	old_memcg = set_active_memcg(pool->memcg);
	p = cache ? kmem_cache_zalloc(cache, gfp) : kzalloc(size, gfp);
	set_active_memcg(old_memcg);
	if (!p)
		blake3_quota_uncharge(pool->quota, size);
	return p;
}

/*
 * No shash call says whether it may sleep, so this allocation can't wait to reclaim a full
 * cgroup's page cache.  A GFP_ATOMIC charge may exceed memory.max instead, and leaves the
 * reclaiming to the cgroup's next ordinary allocation.
 */
static struct blake3_slot *blake3_alloc_slot(struct blake3_pool *pool)
{
	return blake3_alloc(pool, blake3_slot_cache, sizeof(struct blake3_slot),
			    BLAKE3_QUOTA_FOR_SLOTS, GFP_ATOMIC);
}

/* Allocate zeroed memory for a block of marks, which is @vital, or for a stage, which is not. */
void *blake3_pool_alloc(struct blake3_pool *pool, size_t size, bool vital)
{
	if (!blake3_may_allocate())
		return NULL;
	return blake3_alloc(pool, NULL, size, vital ? BLAKE3_USER_QUOTA : BLAKE3_QUOTA_FOR_EXTRAS,
			    vital ? GFP_ATOMIC : GFP_NOWAIT);
}

void blake3_pool_free(struct blake3_pool *pool, void *p, size_t size)
{
	if (p)
		blake3_quota_uncharge(pool->quota, size);
	kfree(p);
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
 * Lock the pool, and try to have one free slot more than the reserve.  A caller that should not
 * allocate uses up the reserve first.  Once the reserve is empty, such a caller allocates one
 * slot after all, except on PREEMPT_RT.  Return the saved interrupt flags.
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
		slot = blake3_alloc_slot(pool);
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
	u64 b = rb_entry(node, struct blake3_slot, node)->generation;

	return a < b ? -1 : a > b;
}

static bool blake3_slot_less(struct rb_node *a, const struct rb_node *b)
{
	struct blake3_slot *slot = rb_entry(a, struct blake3_slot, node);

	return blake3_compare_generation(&slot->generation, b) < 0;
}

/*
 * Choose a snapshot to reclaim.  AF_ALG clones a hash by an export and an import, which leaves
 * behind a snapshot that nobody will use again.  So among the oldest snapshots, prefer one that
 * has been imported: any other may still be waiting for its import.
 */
static struct blake3_slot *blake3_spare_snapshot(struct blake3_pool *pool)
{
	unsigned int tries = BLAKE3_POOL_SNAPSHOTS;
	struct blake3_slot *slot;

	list_for_each_entry(slot, &pool->lists[BLAKE3_SNAPSHOT], lru) {
		if (slot->imported)
			return slot;
		if (!--tries)
			break;
	}
	return blake3_oldest(pool, BLAKE3_SNAPSHOT);
}

/* Choose the slot for a new use.  Return NULL only if callers hold every slot. */
static struct blake3_slot *blake3_choose(struct blake3_pool *pool, enum blake3_slot_kind kind)
{
	struct blake3_slot *slot = NULL;

	/* Snapshots that clones have left behind must not fill the user's quota. */
	if (kind == BLAKE3_SNAPSHOT && pool->counts[BLAKE3_SNAPSHOT] >= BLAKE3_POOL_SNAPSHOTS &&
	    blake3_quota_exceeds(pool->quota, BLAKE3_QUOTA_FOR_EXTRAS))
		slot = blake3_spare_snapshot(pool);
	slot = slot ?: blake3_oldest(pool, BLAKE3_FREE);

	/* In a full pool, abandoned streams must not push out a snapshot before its import. */
	if (!slot && pool->counts[BLAKE3_STREAM] > BLAKE3_POOL_STREAMS)
		slot = blake3_oldest(pool, BLAKE3_STREAM);

	/*
	 * Abandoned streams and snapshots must never stop a new hash.  So the last resort is
	 * the least recently used stream, although it may be idle and not abandoned.
	 */
	return slot ?: blake3_spare_snapshot(pool) ?: blake3_oldest(pool, BLAKE3_STREAM);
}

/* Start a new use of a free slot, or else of a slot that this call reclaims. */
static struct blake3_slot *blake3_take(struct blake3_pool *pool, enum blake3_slot_kind kind)
{
	struct blake3_slot *slot = blake3_choose(pool, kind);

	if (!slot)
		return NULL;
	if (slot->kind != BLAKE3_FREE)
		blake3_reclaim(pool, slot);

	blake3_remove_slot(pool, slot);
	blake3_add_slot(pool, slot, kind);
	slot->generation = atomic64_inc_return(&blake3_generation);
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
	    slot->stream.count != handle->count)
		return NULL;
	list_del_init(&slot->lru);
	return slot;
}

/* Start a stream, and hold it.  Return NULL if no slot can be had. */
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
 * Hold the stream that @handle names, or return NULL if the handle is stale.  Nobody else
 * touches a held slot, so the caller hashes without the pool's lock.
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
 * Copy the slot that @handle names, of kind @from, into a new slot of kind @to, and make
 * @handle name the copy.  The original must have no input waiting in a stage.  The copy is made
 * under the lock because many callers may import one snapshot at once.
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
			copy->stream.count = handle->count;
			copy->stream.state = slot->stream.state;
			memcpy(copy->stream.stack, slot->stream.stack,
			       blake3_stack_size(handle->count));
			/*
			 * Many clones are finalized straight away, and would not gain from a
			 * stage.
			 */
			copy->stage_retry = handle->count + BLAKE3_BATCH_SIZE;
			*handle = blake3_handle_of(copy);
			slot->imported = from == BLAKE3_SNAPSHOT;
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
	for (i = 0; i < BLAKE3_POOL_STAGES; i++)
		blake3_pool_free(pool, pool->stages[i].buf, BLAKE3_BATCH_SIZE);
	blake3_quota_put(pool->quota);
	mem_cgroup_put(pool->memcg);
}
