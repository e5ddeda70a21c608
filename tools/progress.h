/* SPDX-License-Identifier: GPL-2.0-only */
/* A progress bar on standard error, if that is a terminal */
#ifndef BLAKE3CTL_PROGRESS_H
#define BLAKE3CTL_PROGRESS_H

#include "cli.h"

void progress_start(const char *label, u64 total);
/* Threads may call this at once.  It does nothing outside a start and a stop. */
void progress_add(u64 bytes);
void progress_stop(void);

#endif /* BLAKE3CTL_PROGRESS_H */
