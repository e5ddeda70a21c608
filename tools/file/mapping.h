/* SPDX-License-Identifier: GPL-2.0-only */
/* Files in memory.  If one shrinks or can't be read there, the program ends with a message. */
#ifndef BLAKE3CTL_MAPPING_H
#define BLAKE3CTL_MAPPING_H

#include "cli.h"

/* Return NULL, with errno set, if the file can't be mapped. */
u8 *try_to_map(int fd, u64 offset, u64 len, bool writable);
u8 *map_file(const struct file *file, u64 len, bool writable);

#endif /* BLAKE3CTL_MAPPING_H */
