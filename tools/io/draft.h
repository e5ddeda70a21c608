/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A new file that gets its name only when it is whole.  Commands use it through output.h. */
#ifndef BLAKE3CTL_DRAFT_H
#define BLAKE3CTL_DRAFT_H

#include "io/file.h"

/**
 * struct draft - where a new file will go.  It must not move in memory, and is for one thread.
 * @folder: held open, so that no change to the path can lead elsewhere
 * @name: within it
 * @alias: the hidden name that the file has meanwhile, or "" if it has none
 * @is_whole: publish_draft() has been called
 * @next: in the list of those that have one
 */
struct draft {
	struct file folder;
	char *name;
	char alias[32];
	bool is_whole;
	struct draft *next;
};

#define NO_DRAFT	((struct draft){ .folder = NO_FILE })

/* These return -1, with errno set, if they fail.  This one returns the file's descriptor. */
int open_draft(struct draft *draft, int folder, const char *name, mode_t mode);
int publish_draft(struct draft *draft, int fd);
/* This closes the draft's @file too. */
void close_draft(struct draft *draft, struct file *file);
/* Whether @name is an alias, or what NFS or FUSE calls a file that is deleted while it is open */
bool is_draft_name(const char *name);

#endif /* BLAKE3CTL_DRAFT_H */
