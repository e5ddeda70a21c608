/* SPDX-License-Identifier: GPL-2.0-only */
/* A bound on the memory that all of one user's pools may allocate; see quota.c */
#ifndef _BLAKE3_QUOTA_H
#define _BLAKE3_QUOTA_H

#include <linux/sizes.h>
#include <linux/types.h>

#define BLAKE3_USER_QUOTA	SZ_128M
/*
 * Slots stop short of the quota, to leave room for marks (see marks.c), which are needed most
 * when the slots have run out.
 */
#define BLAKE3_QUOTA_FOR_SLOTS	(BLAKE3_USER_QUOTA - SZ_2M)
/*
 * The extras are stages, and a pool's snapshots beyond BLAKE3_POOL_SNAPSHOTS.  They are added
 * only while the user's total is within this limit, which leaves most of the quota to streams.
 */
#define BLAKE3_QUOTA_FOR_EXTRAS	(BLAKE3_USER_QUOTA / 4)

struct blake3_quota;

struct blake3_quota *blake3_quota_get(void);
void blake3_quota_put(struct blake3_quota *quota);
bool blake3_quota_exceeds(const struct blake3_quota *quota, size_t limit);
bool blake3_quota_charge(struct blake3_quota *quota, size_t bytes, size_t limit);
void blake3_quota_uncharge(struct blake3_quota *quota, size_t bytes);

#endif /* _BLAKE3_QUOTA_H */
