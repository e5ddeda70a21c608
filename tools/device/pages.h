/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether a file or a device lets go of the pages that it reads into */
#ifndef BLAKE3CTL_PAGES_H
#define BLAKE3CTL_PAGES_H

#include "io/file.h"

/*
 * Return false only if it is known that nothing below @file, a regular file or a block device,
 * can write to a page once a read into that page has ended.  A FUSE server can.
 */
bool may_keep_pages(const struct file *file);

#endif /* BLAKE3CTL_PAGES_H */
