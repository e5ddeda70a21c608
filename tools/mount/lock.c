// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Locks between mounts that run at the same time
 *
 * Each is one byte of an empty file that only root can open.  A lock on the image or
 * on the mount point would not do, since whoever can read those could hold it for ever.
 */

#include <crypto/blake3.h>
#include <unistd.h>

#include "mount/lock.h"

#define LOCK_FILE	"/run/blake3.lock"

u64 fingerprint(const void *bytes, size_t len)
{
	u8 digest[BLAKE3_DIGEST_SIZE];

	blake3(bytes, len, digest);
	return load_le64(digest);
}

static bool lock_byte(struct file *lock, const char *name, int command)
{
	struct flock range = {
		.l_type = F_WRLCK,
		.l_start = fingerprint(name, strlen(name)) >> 2,
		.l_len = 1,
	};
	struct stat st;

	lock->name = LOCK_FILE;
	lock->fd = geteuid() ? -1 : open(LOCK_FILE, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (lock->fd < 0 || fstat(lock->fd, &st) || st.st_uid || st.st_mode & 0066)
		return true;
	return !fcntl(lock->fd, command, &range) || errno != EAGAIN;
}

void take_lock(struct file *lock, const char *name)
{
	lock_byte(lock, name, F_OFD_SETLKW);
}

bool try_lock(struct file *lock, const char *name)
{
	if (lock_byte(lock, name, F_OFD_SETLK))
		return true;
	close_file(lock);
	return false;
}
