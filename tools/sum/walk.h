/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The regular files below a folder, in the byte order of their paths */
#ifndef BLAKE3CTL_WALK_H
#define BLAKE3CTL_WALK_H

#include "base/base.h"

/**
 * struct walk - a stack of the paths that are still to come.  That of a folder ends in a slash.
 * @paths: the next is last
 * @count: how many there are
 * @output: the inode of standard output, whose file is left out: it is still being written
 * @top: the length of the first folder's path
 * @any_kind: the caller may set this to get links, pipes and devices too
 * @empty_folders: the caller may set this to get each folder below the first that is empty
 * @leave_out: the caller may set this to a test of each path from the first folder on
 * @arg: its first argument
 */
struct walk {
	char **paths;
	size_t count;
	ino_t output;
	size_t top;
	bool any_kind, empty_folders;
	bool (*leave_out)(void *arg, const char *path);
	void *arg;
};

void start_walk(struct walk *walk, const char *folder);
/*
 * Return the next path, which the caller frees, or NULL at the end.  If it is that of a
 * folder that can't be read, set @error, whose message does not name it.
 */
char *next_path(struct walk *walk, struct error **error);
void end_walk(struct walk *walk);

#endif /* BLAKE3CTL_WALK_H */
