/* SPDX-License-Identifier: GPL-2.0-only */
/* Files as block devices */
#ifndef BLAKE3CTL_LOOP_H
#define BLAKE3CTL_LOOP_H

#include "file/file.h"

/*
 * Get the number of @file, or of a read-only loop device over it if it is a
 * regular file.  @loop, which starts as NO_FILE, then holds that device.  It goes
 * away by itself once @loop is closed and nothing else has it open.
 */
struct error *as_block_device(const struct file *file, struct file *loop, dev_t *number);

#endif /* BLAKE3CTL_LOOP_H */
