/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Files as block devices */
#ifndef BLAKE3CTL_LOOP_H
#define BLAKE3CTL_LOOP_H

#include "io/file.h"

/**
 * enum loop_mode - how a loop device reads its file
 * @LOOP_CACHED: through the file's page cache
 * @LOOP_DIRECT: past that cache, if the file system can read sectors of 512 bytes so
 * @LOOP_DIRECT_BLOCKS: the same, but the device gets sectors of 4,096 bytes if only those can be
 *	read directly, and the file is a whole number of them
 */
enum loop_mode { LOOP_CACHED, LOOP_DIRECT, LOOP_DIRECT_BLOCKS };

/*
 * Get the number of @file, or of a read-only loop device over it if it is a
 * regular file.  @loop, which starts as NO_FILE, then holds that device.  It goes
 * away by itself once @loop is closed and nothing else has it open.
 */
struct error *as_block_device(const struct file *file, enum loop_mode mode, struct file *loop,
			      dev_t *number);
/* Whether device @number is what @file describes, or a loop device over all of that */
bool device_shows(dev_t number, const struct stat *file);
/*
 * If @name is a loop device over all of a file that still has its path, return that path,
 * which the caller frees.  With @only_temporary, it must be one that goes with its last user.
 */
char *file_behind_loop(const char *name, bool only_temporary);
/* Open the file behind loop device @number, with O_PATH.  Return -1 if it has lost its path. */
int open_behind_loop(dev_t number);
/* If @number is a loop device that goes with its last user, give it a moment to do so. */
void wait_for_loop(dev_t number);

#endif /* BLAKE3CTL_LOOP_H */
