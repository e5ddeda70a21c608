/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The rules for a mount point that may have a verified mount already */
#ifndef BLAKE3CTL_VERIFIED_H
#define BLAKE3CTL_VERIFIED_H

#include "mount/mount.h"

/* In /proc/mounts, this comes before the path of the source of verified files. */
#define FILES_LABEL		"blake3:"
/* The UUID of an image's mapped device starts with this. */
#define IMAGE_UUID_PREFIX	"BLAKE3-"

enum mount_kind { OTHER_MOUNT, IMAGE_MOUNT, FILES_MOUNT };

/* Say if @dir shows a mount of @kind, and get its @entry.  Refuse to cover the other kind. */
struct error *mount_find_own(const char *dir, enum mount_kind kind, struct mount_entry *entry,
			     bool *is_there);
/* Fail unless that mount meets @request for @name.  The caller may have found a @difference. */
struct error *mount_accept_own(const char *name, const struct mount_entry *entry,
			       const struct mount_request *request, const char *difference);
/* The error for a mount that would cover one of ours, which has that @difference */
struct error *mount_refuse_cover(const char *dir, const char *difference);

#endif /* BLAKE3CTL_VERIFIED_H */
