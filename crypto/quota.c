// SPDX-License-Identifier: GPL-2.0-only
/*
 * The quota: a bound on the memory that all of one user's pools (see pool.h) may allocate
 *
 * Anyone can make tfms through AF_ALG, and most cgroups have no memory limit.  One bound for
 * the whole module would let one user's abandoned hashes starve another user's hashes, so each
 * user has a separate quota.  Root has no limit.
 */

#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "quota.h"

struct blake3_quota {
	struct hlist_node node;
	kuid_t uid;
	unsigned long pools;
	atomic_long_t bytes;
};

static DEFINE_HASHTABLE(blake3_quotas, 6);
/* A raw spinlock, because a tfm may be freed in any context. */
static DEFINE_RAW_SPINLOCK(blake3_quotas_lock);

/* The user to charge.  Every uid in a user namespace that a user owns counts as that user. */
static kuid_t blake3_current_user(void)
{
	struct user_namespace *ns;
	kuid_t uid = current_euid();

	for (ns = current_user_ns(); ns; ns = ns->parent) {
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			uid = ns->owner;
	}
	return uid;
}

static struct blake3_quota *blake3_quota_find(kuid_t uid)
{
	struct blake3_quota *quota;

	hash_for_each_possible(blake3_quotas, quota, node, __kuid_val(uid)) {
		if (uid_eq(quota->uid, uid))
			return quota;
	}
	return NULL;
}

/* Get a reference to the current user's quota, for a new pool.  Return NULL if out of memory. */
struct blake3_quota *blake3_quota_get(void)
{
	struct blake3_quota *quota, *spare = kzalloc(sizeof(*spare), GFP_KERNEL_ACCOUNT);
	unsigned long flags;

	if (!spare)
		return NULL;
	spare->uid = blake3_current_user();

	raw_spin_lock_irqsave(&blake3_quotas_lock, flags);
	quota = blake3_quota_find(spare->uid);
	if (!quota) {
		swap(quota, spare);
		hash_add(blake3_quotas, &quota->node, __kuid_val(quota->uid));
	}
	quota->pools++;
	raw_spin_unlock_irqrestore(&blake3_quotas_lock, flags);

	kfree(spare);
	return quota;
}

void blake3_quota_put(struct blake3_quota *quota)
{
	unsigned long flags;
	bool last;

	raw_spin_lock_irqsave(&blake3_quotas_lock, flags);
	last = !--quota->pools;
	if (last)
		hash_del(&quota->node);
	raw_spin_unlock_irqrestore(&blake3_quotas_lock, flags);

	if (last) {
		WARN_ON_ONCE(atomic_long_read(&quota->bytes));
		kfree(quota);
	}
}

bool blake3_quota_exceeds(const struct blake3_quota *quota, size_t limit)
{
	return atomic_long_read(&quota->bytes) > limit && !uid_eq(quota->uid, GLOBAL_ROOT_UID);
}

/* Add @bytes to the user's total, unless that takes it past @limit.  Return whether it did. */
bool blake3_quota_charge(struct blake3_quota *quota, size_t bytes, size_t limit)
{
	if (atomic_long_add_return(bytes, &quota->bytes) <= limit ||
	    uid_eq(quota->uid, GLOBAL_ROOT_UID))
		return true;
	blake3_quota_uncharge(quota, bytes);
	return false;
}

void blake3_quota_uncharge(struct blake3_quota *quota, size_t bytes)
{
	atomic_long_sub(bytes, &quota->bytes);
}
