/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Finding the files of a folder, and who may read them
 *
 * This may run as root in a folder that another user owns and keeps changing.  So a path is
 * opened one name at a time, and a link is followed only by the rule in link.c.
 */
#ifndef BLAKE3CTL_SOURCE_H
#define BLAKE3CTL_SOURCE_H

#include <limits.h>

#include "io/acl.h"

/* The length that no path in a folder reaches.  The kernel may add a tree's suffix. */
#define MAX_PATH_SIZE	(PATH_MAX - sizeof(".b3tree"))

/**
 * struct rights - who may do what with a file or a folder, and when it was modified
 * @uid: its owner
 * @gid: its group
 * @mode: grants no more than an ACL beside it does
 * @most: withholds nothing that an ACL grants
 * @mtime: its modification time, in seconds since 1970
 * @mtime_nsec: the nanoseconds of that time
 * @device: its file system's
 * @is_private: perhaps only the caller can reach it, whatever its mode says
 * @has_pass_only: as in struct acl_summary
 */
struct rights {
	u32 uid, gid;
	mode_t mode, most;
	int64_t mtime;
	u32 mtime_nsec;
	dev_t device;
	bool is_private, has_pass_only;
};

/**
 * struct source - a folder, or the folder of a single file
 * @name: as the user gave it
 * @top: the folder
 * @real: its path, with no links in it and with a slash at the end
 * @single: the name in it of the single file, or NULL
 * @rights: the folder's
 * @follows_no_link: find_file() refuses every link
 */
struct source {
	const char *name;
	struct file top;
	char *real, *single;
	struct rights rights;
	bool follows_no_link;
};

/**
 * struct ancestors - the folders on a path, from a base folder down
 * @path: the real path of the last, with a slash at the end
 * @folder: the last
 * @base: the length of @path up to the last mount point on the way, or else the base folder
 * @base_folder: the folder that is there
 * @depth: how many folders there are, with the base folder
 * @steps: the rights of each
 */
struct ancestors {
	char path[2 * PATH_MAX];
	struct file folder, base_folder;
	size_t base;
	unsigned int depth;
	struct rights steps[PATH_MAX];
};

/**
 * struct finder - looks up files for one thread, and is quickest in sorted order
 * @source: where
 * @above: down to the folder of the latest file
 * @beyond: if that file is a link, down to the folder of its target
 * @actual: whichever of those two has the regular file
 * @name: the regular file's name in that folder
 * @shown_name: the latest file, for messages
 * @rights: the regular file's
 * @size: its size
 * @is_mounted: it is itself a mount point
 * @absent: how many files it has not found
 */
struct finder {
	const struct source *source;
	struct ancestors above, beyond;
	const struct ancestors *actual;
	char name[NAME_MAX + 1], shown_name[2 * PATH_MAX];
	struct rights rights;
	u64 size;
	bool is_mounted;
	unsigned int absent;
};

/* source.c.  A @name that is no folder is a single file. */
struct error *open_source(struct source *source, const char *name);
/* Whether everybody may reach and read its folder */
bool is_public_source(const struct source *source);
void close_source(struct source *source);

struct finder *new_finder(const struct source *source);
void free_finder(struct finder **finder);
/* On a finder's pointer: free it at the end of its scope. */
#define __autofinder	__cleanup(free_finder)

/* Look up @path, which must be a regular file or a link to one.  This opens only folders. */
struct error *find_file(struct finder *finder, const char *path);
/* Look up whatever has @path, without following it. */
struct error *find_entry(struct finder *finder, const char *path);
/* The same for a recorded entry of @type.  What is absent of its path gets its parent's rights. */
struct error *find_recorded(struct finder *finder, const char *path, mode_t type);
/* Open the file that was just found. */
struct error *open_found(const struct finder *finder, struct file *file);

/* near.c.  A path that exists, and that a person would take for @path, or NULL */
char *find_near_match(const struct source *source, const char *path);

/* private.c.  Whether a file system may shut out all but the caller.  It has or lies in @folder. */
bool is_private_device(dev_t device, int folder);

/* Stands for any user or group that a file does not name.  No file can have this number. */
#define OTHER		UINT32_MAX

/*
 * link.c.  Get the real path of a link's target, and the user whose links lead there.  That is 0
 * if they are all root's or the caller's, and OTHER if they belong to several users.
 */
struct error *resolve_link(const struct finder *finder, char target[PATH_MAX], u32 *owner);

/**
 * struct audience - who can read each of some files
 * @lacks_owner: not the owner of the source's folder
 * @lacks_group: not all of that folder's group
 * @lacks_others: not everybody
 */
struct audience {
	bool lacks_owner, lacks_group, lacks_others;
};

/* rights.c.  Whether everybody can read the file that was just found, from its first ancestor */
bool everybody_can_read(const struct finder *finder);
/* Leave in @audience only those who can read the file that was just found. */
void narrow_audience(struct audience *audience, const struct finder *finder);
/* The owner and mode for a list, which tells of the files' names and contents */
struct stat access_for(const struct audience *audience, const struct source *source);
/* Put in the owner and mode what @rights.is_private says.  The caller is root. */
struct rights with_privacy(struct rights rights);
/* The owner and mode that a mount may show for the file that was just found */
struct rights shown_rights(const struct finder *finder);
/* Who should open that file for the mount: a user and a group, or user 0 for the mounter */
struct rights opener_of(const struct finder *finder);

#endif /* BLAKE3CTL_SOURCE_H */
