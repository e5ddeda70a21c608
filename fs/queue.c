// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sharing out workers and read-ahead, so that no reader or file holds up another
 *
 * A worker sleeps for as long as its store stalls or its reader's cgroup is throttled, and its
 * pages stay locked.  So each piece is counted in three accounts:
 *
 *	by_file		what the reader's cgroup has under way in this file
 *	by_store	the same, in all of this mount's files that lie on the same store
 *	by_memory	the read-ahead, in all mounts, within the cgroup that limits its memory
 *
 * Read-ahead that does not fit is dropped.  It never waits, and it leaves some workers for
 * demanded pieces.  A demanded piece that does not fit waits, but only for other pieces of the
 * same cgroup on the same store.
 */

#include "blake3fs.h"

#include <linux/cgroup.h>
#include <linux/hashtable.h>
#include <linux/ioprio.h>
#include <linux/kthread.h>
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>

#include "trace.h"

/*
 * On one store, a cgroup may have half of the SHARED_WORKERS that others have left, and at most
 * STORE_WORKERS.  One file may have half of that.  However few are left, it may have one worker
 * for each of ASSURED_FILES files, from the rest of the mount's workers.
 */
#define SHARED_WORKERS	(MOUNT_WORKERS * 3 / 4)
#define ASSURED_FILES	4

/* Read-ahead may lock an eighth of a cgroup's memory, and at most this.  One file may lock half. */
#define AHEAD_MAX_PAGES	(SZ_256M / PAGE_SIZE)

/**
 * struct b3fs_account - what some pieces have under way.  It lasts while it has any pieces.
 * @node: links it into b3fs_accounts
 * @subject: the file or the store.  This pointer and the next two are only compared.
 * @io_cgroup: the cgroup that is charged for the I/O
 * @memcg: the cgroup that is charged for the memory
 * @pieces: how many pieces point to it
 * @workers: how many of them have a worker
 * @files: for a store, how many files those workers read
 * @started: for a file, how many workers it has had
 * @ahead: the pages of read-ahead in the pieces
 * @waiting: for a file, its pieces that wait for a worker; for a store, the accounts that have such
 * @turn: for a file, links it into its store's @waiting
 */
struct b3fs_account {
	struct hlist_node node;
	const void *subject, *io_cgroup, *memcg;
	unsigned int pieces, workers, files, started;
	unsigned long ahead;
	struct list_head waiting, turn;
};

static DEFINE_HASHTABLE(b3fs_accounts, 8);
/* Protects all accounts, and each mount's count of workers */
static DEFINE_SPINLOCK(b3fs_accounts_lock);

static struct b3fs_account *b3fs_get_account(const void *subject, const void *io_cgroup,
					     const void *memcg, gfp_t gfp)
{
	unsigned long hash = (unsigned long)subject + (unsigned long)io_cgroup + (unsigned long)memcg;
	struct b3fs_account *account, *new = kzalloc(sizeof(*new), gfp);

	spin_lock(&b3fs_accounts_lock);
	hash_for_each_possible(b3fs_accounts, account, node, hash) {
		if (account->subject == subject && account->io_cgroup == io_cgroup &&
		    account->memcg == memcg)
			break;
	}
	if (!account && new) {
		swap(account, new);
		account->subject = subject;
		account->io_cgroup = io_cgroup;
		account->memcg = memcg;
		INIT_LIST_HEAD(&account->waiting);
		INIT_LIST_HEAD(&account->turn);
		hash_add(b3fs_accounts, &account->node, hash);
	}
	if (account)
		account->pieces++;
	spin_unlock(&b3fs_accounts_lock);
	kfree(new);
	return account;
}

static void b3fs_put_account(struct b3fs_account *account)
{
	if (account && !--account->pieces) {
		hash_del(&account->node);
		kfree(account);
	}
}

/* Return how many pages of read-ahead @memcg may lock.  Change it to the cgroup that limits it. */
static unsigned long b3fs_ahead_budget(struct mem_cgroup **memcg)
{
	unsigned long limit = totalram_pages();

#ifdef CONFIG_MEMCG
	struct mem_cgroup *at;

	for (at = *memcg; at; at = parent_mem_cgroup(at)) {
		unsigned long own = min(READ_ONCE(at->memory.max), READ_ONCE(at->memory.high));

		if (own <= limit) {
			limit = own;
			*memcg = at;
		}
	}
#endif
	return min(limit / 8, AHEAD_MAX_PAGES);
}

/* How many pages of read-ahead the current task may lock */
unsigned long b3fs_current_budget(void)
{
	struct mem_cgroup *own = get_mem_cgroup_from_mm(NULL), *limiter = own;
	unsigned long budget = b3fs_ahead_budget(&limiter);

	mem_cgroup_put(own);
	return budget;
}

static bool b3fs_can_have_worker(const struct b3fs_piece *piece)
{
	const struct b3fs_account *by_file = piece->by_file, *by_store = piece->by_store;
	int others = piece->file->fs->workers - by_store->workers;
	unsigned int most = clamp((SHARED_WORKERS - others) / 2, 0, STORE_WORKERS);

	if (!by_file->workers && by_store->files < ASSURED_FILES)
		return true;
	/* Each lower need leaves a further eighth of the workers to the higher ones. */
	most -= most / 8 * piece->need;
	return by_store->workers < most && by_file->workers < most / 2;
}

static bool b3fs_can_lock_ahead(const struct b3fs_piece *piece, unsigned long budget)
{
	/* A stalled store must not leave the cgroup to read all others a page at a time. */
	if (!piece->by_store->ahead)
		return true;
	if (piece->need == B3FS_LIKELY)
		budget *= 2;
	return piece->by_memory->ahead + piece->count <= budget &&
	       piece->by_file->ahead + piece->count <= budget / 2;
}

/*
 * A workqueue starts a worker within the cache domain of the CPU that it is given.  So a file's
 * pieces take turns on the CPUs from the reader's on: on as many as the file has workers.
 */
static void b3fs_spread(struct b3fs_piece *piece)
{
	struct b3fs_account *by_file = piece->by_file;
	unsigned int cpu = (piece->cpu + by_file->started++ % (by_file->workers + 1)) % nr_cpu_ids;

	if (cpu_online(cpu))
		piece->cpu = cpu;
}

/* A workqueue shares its workers out among the NUMA nodes, by their numbers of CPUs. */
static bool b3fs_node_has_room(const struct b3fs *fs, int node)
{
	return fs->node_workers[node] * num_online_cpus() < MOUNT_WORKERS * nr_cpus_node(node);
}

/* Move a piece off a node whose workers are all taken, where it would wait for them. */
static void b3fs_find_room(struct b3fs_piece *piece)
{
	unsigned int cpu;

	if (b3fs_node_has_room(piece->file->fs, cpu_to_node(piece->cpu)))
		return;
	for_each_online_cpu(cpu) {
		if (b3fs_node_has_room(piece->file->fs, cpu_to_node(cpu))) {
			piece->cpu = cpu;
			return;
		}
	}
}

/* Count a worker that @piece gets (@change is 1) or gives up (-1). */
static void b3fs_count_worker(struct b3fs_piece *piece, int change)
{
	struct b3fs *fs = piece->file->fs;

	if (change > 0) {
		b3fs_spread(piece);
		b3fs_find_room(piece);
	}
	fs->node_workers[cpu_to_node(piece->cpu)] += change;
	piece->by_store->files -= !!piece->by_file->workers;
	piece->by_file->workers += change;
	piece->by_store->files += !!piece->by_file->workers;
	piece->by_store->workers += change;
	WRITE_ONCE(fs->workers, fs->workers + change);
	piece->has_worker = change > 0;
}

static void b3fs_count_ahead(struct b3fs_piece *piece, long pages)
{
	piece->ahead += pages;
	piece->by_file->ahead += pages;
	piece->by_store->ahead += pages;
	piece->by_memory->ahead += pages;
}

/* Start one waiting piece of a store, if any fits.  The files take turns. */
static bool b3fs_start_next(struct b3fs_account *by_store)
{
	struct b3fs_account *by_file;

	list_for_each_entry(by_file, &by_store->waiting, turn) {
		struct b3fs_piece *piece = list_first_entry(&by_file->waiting, struct b3fs_piece,
							    waiting_node);

		if (!b3fs_can_have_worker(piece))
			continue;
		list_del(&piece->waiting_node);
		if (list_empty(&by_file->waiting))
			list_del_init(&by_file->turn);
		else
			list_move_tail(&by_file->turn, &by_store->waiting);
		b3fs_count_worker(piece, 1);
		queue_work_on(piece->cpu, piece->file->fs->wq, &piece->work);
		return true;
	}
	return false;
}

void b3fs_free_piece(struct b3fs_piece *piece)
{
	spin_lock(&b3fs_accounts_lock);
	if (piece->ahead)
		b3fs_count_ahead(piece, -(long)piece->ahead);
	if (piece->has_worker) {
		b3fs_count_worker(piece, -1);
		while (b3fs_start_next(piece->by_store))
			;
	}
	b3fs_put_account(piece->by_file);
	b3fs_put_account(piece->by_store);
	b3fs_put_account(piece->by_memory);
	spin_unlock(&b3fs_accounts_lock);

#ifdef CONFIG_BLK_CGROUP
	css_put(piece->io_cgroup);
#endif
	mem_cgroup_put(piece->memcg);
	b3fs_put_memory(piece->file);
	kfree(piece);
}

/* Count a piece of read-ahead and its worker, unless they don't fit. */
static bool b3fs_admit(struct b3fs_piece *piece, gfp_t gfp)
{
	struct mem_cgroup *limiter = piece->memcg;
	unsigned long budget = b3fs_ahead_budget(&limiter);
	bool fits;

	piece->by_memory = b3fs_get_account(NULL, NULL, limiter, gfp);
	if (!piece->by_memory)
		return false;
	spin_lock(&b3fs_accounts_lock);
	fits = b3fs_can_have_worker(piece) && b3fs_can_lock_ahead(piece, budget);
	if (fits) {
		b3fs_count_worker(piece, 1);
		b3fs_count_ahead(piece, piece->count);
	}
	spin_unlock(&b3fs_accounts_lock);
	return fits;
}

/*
 * Make a piece with room for @count pages, on the current task's behalf.  Return NULL if there is
 * no memory, or if it is read-ahead that does not fit.  Otherwise start it, or free it.
 */
struct b3fs_piece *b3fs_new_piece(struct b3fs_inode *file, unsigned int count, enum b3fs_need need,
				  gfp_t gfp)
{
	const void *store = &file->fs->backing[file->entry->backing];
	struct b3fs_piece *piece = kzalloc(struct_size(piece, pages, count), gfp);

	if (!piece)
		return NULL;
	refcount_inc(&file->refs);
	piece->file = file;
	piece->tree = &file->tree;
	piece->need = need;
	piece->count = count;
	piece->cpu = raw_smp_processor_id();
#ifdef CONFIG_BLK_CGROUP
	piece->io_cgroup = task_get_css(current, io_cgrp_id);
#endif
	piece->memcg = get_mem_cgroup_from_mm(NULL);
	piece->ioprio = get_current_ioprio();
	if (trace_blake3fs_piece_enabled())
		piece->stamp = ktime_get_ns();
	piece->by_file = b3fs_get_account(file, piece->io_cgroup, piece->memcg, gfp);
	piece->by_store = b3fs_get_account(store, piece->io_cgroup, piece->memcg, gfp);
	if (piece->by_file && piece->by_store && (need == B3FS_DEMANDED || b3fs_admit(piece, gfp)))
		return piece;
	b3fs_free_piece(piece);
	return NULL;
}

/* Charge this worker's I/O to the cgroup of @piece's reader, or with NULL to nobody. */
void b3fs_charge_io(const struct b3fs_piece *piece)
{
#ifdef CONFIG_BLK_CGROUP
	kthread_associate_blkcg(piece ? piece->io_cgroup : NULL);
#endif
}

static void b3fs_work(struct work_struct *work)
{
	struct b3fs_piece *piece = container_of(work, struct b3fs_piece, work);
	struct mem_cgroup *old = set_active_memcg(piece->memcg);
	struct b3fs *fs = piece->file->fs;

	b3fs_charge_io(piece);
	b3fs_end_phase(piece, B3FS_QUEUED);
	piece->step(piece);
	b3fs_put_path(piece);
	b3fs_drop_backing_cache(piece);
	b3fs_charge_io(NULL);
	set_active_memcg(old);
	b3fs_free_piece(piece);
	/* The mount lasts until its workqueue is destroyed, which waits for this function. */
	wake_up(&fs->progress);
}

/* Have a worker run @step, and then free the piece. */
void b3fs_start(struct b3fs_piece *piece, void (*step)(struct b3fs_piece *piece))
{
	struct b3fs_account *by_file = piece->by_file;
	bool must_wait = false;

	piece->step = step;
	INIT_WORK(&piece->work, b3fs_work);
	if (!piece->has_worker) {
		spin_lock(&b3fs_accounts_lock);
		must_wait = !list_empty(&by_file->waiting) || !b3fs_can_have_worker(piece);
		if (must_wait) {
			list_add_tail(&piece->waiting_node, &by_file->waiting);
			if (list_empty(&by_file->turn))
				list_add_tail(&by_file->turn, &piece->by_store->waiting);
		} else {
			b3fs_count_worker(piece, 1);
		}
		spin_unlock(&b3fs_accounts_lock);
	}
	if (!must_wait)
		queue_work_on(piece->cpu, piece->file->fs->wq, &piece->work);
}
