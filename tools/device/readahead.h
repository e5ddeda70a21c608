/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How far the kernel reads ahead in a file or a device */
#ifndef BLAKE3CTL_READAHEAD_H
#define BLAKE3CTL_READAHEAD_H

#include "io/file.h"

/* In KiB, or 0 if it is not known.  A loop device has at least that of the file behind it. */
unsigned int read_ahead_of(const struct file *file);

#endif /* BLAKE3CTL_READAHEAD_H */
