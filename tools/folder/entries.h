/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Telling blake3fs of each file and folder that a mount shows */
#ifndef BLAKE3CTL_ENTRIES_H
#define BLAKE3CTL_ENTRIES_H

#include <uapi/blake3fs.h>

#include "folder/folder.h"

/* Look up each file of the list, and see that a large one has its tree.  Tell @context. */
struct error *files_send_entries(struct files *files, const struct file *context);

#endif /* BLAKE3CTL_ENTRIES_H */
