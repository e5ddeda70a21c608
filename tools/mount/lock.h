/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Locks between mounts that run at the same time
 *
 * Any text names a lock.  A mount point's is its real path, and is taken before any
 * other.  A lock lasts until @lock is closed, or its process ends.  Where /run can't
 * hold the lock file, each lock is granted at once, and excludes nobody.
 */
#ifndef BLAKE3CTL_LOCK_H
#define BLAKE3CTL_LOCK_H

#include "io/file.h"

void take_lock(struct file *lock, const char *name);
/* Return false if another process has it. */
bool try_lock(struct file *lock, const char *name);

/* The first 64 bits of the digest of some bytes */
u64 fingerprint(const void *bytes, size_t len);

#endif /* BLAKE3CTL_LOCK_H */
