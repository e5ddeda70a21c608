// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The rules for a mount point that may have a verified mount already */

#include "mount/verified.h"

static enum mount_kind mount_kind_of(const struct mount_entry *entry)
{
	char start[sizeof(IMAGE_UUID_PREFIX)];

	if (!strcmp(entry->type, FILES_TYPE))
		return FILES_MOUNT;
	if (read_block_attribute(entry->device, "dm/uuid", start, sizeof(start)) &&
	    !strcmp(start, IMAGE_UUID_PREFIX))
		return IMAGE_MOUNT;
	return OTHER_MOUNT;
}

struct error *mount_refuse_cover(const char *dir, const char *difference)
{
	return fail(EXIT_BUSY, "the mount that is on %s has %s: unmount it first", dir, difference);
}

struct error *mount_find_own(const char *dir, enum mount_kind kind, struct mount_entry *entry,
			     bool *is_there)
{
	enum mount_kind found = mount_find(dir, entry) ? mount_kind_of(entry) : OTHER_MOUNT;

	*is_there = found == kind;
	if (*is_there || found == OTHER_MOUNT)
		return NULL;
	return mount_refuse_cover(dir, found == IMAGE_MOUNT ? "an image" : "verified files");
}

struct error *mount_accept_own(const char *name, const struct mount_entry *entry,
			       const struct mount_request *request, const char *difference)
{
	if (!difference)
		difference = mount_difference(entry, request);
	if (difference)
		return mount_refuse_cover(request->dir, difference);
	if (!request->may_be_there)
		return fail(EXIT_BUSY, "%s is already mounted on %s", name, request->dir);
	return NULL;
}
