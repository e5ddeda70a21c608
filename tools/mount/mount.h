/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Mount points and libmount.  Nothing here knows what kind of thing is mounted. */
#ifndef BLAKE3CTL_MOUNT_H
#define BLAKE3CTL_MOUNT_H

#include "io/file.h"

/**
 * struct mount_request - where and how to mount
 * @dir: where
 * @type: the file system's, or NULL if it is to be found out
 * @options: those of mount(8), or NULL.  It is read-only whatever they say.
 * @sloppy: let the file system ignore options that it does not know
 * @no_mtab: don't record the mount in /run/mount
 * @may_be_there: succeed if such a mount is there already
 */
struct mount_request {
	const char *dir, *type, *options;
	bool sloppy, no_mtab, may_be_there;
};

/* The file system of verified files */
#define FILES_TYPE		"blake3fs"

/* nosymfollow, which older headers lack */
#define FLAG_NOSYMFOLLOW	256

/* The most that the kernel takes in one value */
#define MOUNT_SOURCE_SIZE	256

/**
 * struct mount_entry - the mount that a folder shows
 * @type: its file system's
 * @source: as /proc/mounts has it
 * @digest: the value of its option digest=, or ""
 * @number: the device number of its file system
 * @device: the block device that it is on, or 0
 * @flags: MS_NODEV and the like
 * @is_part: it shows only one folder of its file system, as a bind mount may
 */
struct mount_entry {
	char type[64], source[MOUNT_SOURCE_SIZE], digest[2 * BLAKE3_DIGEST_SIZE + 1];
	dev_t number, device;
	unsigned long flags;
	bool is_part;
};

/* @value has lost its quotes, or is NULL.  @whole is as it was written.  None outlasts the call. */
typedef struct error *(*option_visitor_t)(void *arg, const char *name, const char *value,
					  const char *whole);

/* options.c.  Visit each of @options, which may be NULL, until one gives an error. */
struct error *mount_for_each_option(const char *options, option_visitor_t visit, void *arg);
/* Return @flags, which are MS_NODEV and the like, as @options change them. */
unsigned long mount_apply_flags(const char *options, unsigned long flags);
struct error *mount_bad_options(const struct mount_request *request);

/* point.c.  Move this process to the mount namespace of a process ID, or of a file. */
struct error *mount_enter_namespace(const char *name);
/* Wait until no other process of ours is mounting on @dir, and keep it so while @lock is open. */
struct error *mount_lock_point(const char *dir, struct file *lock);
/* Return false if @dir is not the top of a mount. */
bool mount_find(const char *dir, struct mount_entry *found);
/* Whether a file or a folder lies on a network file system */
bool mount_is_remote(const char *path);

typedef struct error *(*mount_visitor_t)(void *arg, const char *dir, const struct mount_entry *entry);

/* Visit each mount of this namespace, hidden or not, until one gives an error. */
struct error *mount_for_each(mount_visitor_t visit, void *arg);
/* Say how @entry's type or flags fall short of @request, or return NULL. */
const char *mount_difference(const struct mount_entry *entry, const struct mount_request *request);

/* call.c.  Get a fingerprint of those options that all mounts of a superblock have in common. */
struct error *mount_superblock_options(const struct mount_request *request, u64 *tag);
/*
 * Mount @source, or with NULL change the mount that is there.  @what is its name in an error,
 * whose number is the kernel's.  @extra has options that follow those of @request, or is NULL.
 */
struct error *mount_call(const char *what, const char *source, const struct mount_request *request,
			 const char *extra);

/* context.c.  Start a read-only mount of @type, give it parameters, and then attach it. */
struct error *mount_open_context(struct file *context, const char *type);
/* With no @value, it is a flag. */
struct error *mount_give_text(const struct file *context, const char *key, const char *value);
struct error *mount_give_bytes(const struct file *context, const char *key, const void *bytes,
			       size_t len);
struct error *mount_give_file(const struct file *context, const char *key, const struct file *file);
/* Give those of @request's options that are the file system's. */
struct error *mount_give_options(const struct file *context, const struct mount_request *request);
struct error *mount_attach(const struct file *context, const struct file *point,
			   const struct mount_request *request);

/**
 * struct unmount_request - what umount(8) was asked
 * @dir: the mount point
 * @lazy: detach it now, and let go of it when it is no longer busy
 * @force: abort requests, if the file system can
 * @read_only: if it is busy, only make it read-only
 * @no_mtab: leave /run/mount as it is
 */
struct unmount_request {
	const char *dir;
	bool lazy, force, read_only, no_mtab;
};

struct error *unmount_call(const struct unmount_request *request);

#endif /* BLAKE3CTL_MOUNT_H */
