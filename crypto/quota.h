/* SPDX-License-Identifier: GPL-2.0-only */
/* A bound on what all of one user's pools may grow by; see quota.c */
#ifndef _BLAKE3_QUOTA_H
#define _BLAKE3_QUOTA_H

#include <linux/sizes.h>
#include <linux/types.h>

#define BLAKE3_USER_QUOTA	SZ_128M
/* Slots leave room for marks, which are needed most when the slots have run out. */
#define BLAKE3_QUOTA_FOR_SLOTS	(BLAKE3_USER_QUOTA - SZ_2M)
/* Stages, and snapshots beyond a few, leave most of the quota to streams. */
#define BLAKE3_QUOTA_FOR_EXTRAS	(BLAKE3_USER_QUOTA / 4)

struct blake3_quota;

struct blake3_quota *blake3_quota_get(void);
void blake3_quota_put(struct blake3_quota *quota);
bool blake3_quota_exceeds(const struct blake3_quota *quota, size_t limit);
bool blake3_quota_charge(struct blake3_quota *quota, size_t bytes, size_t limit);
void blake3_quota_uncharge(struct blake3_quota *quota, size_t bytes);

#endif /* _BLAKE3_QUOTA_H */
