/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What blake3ctl verity prints */
#ifndef BLAKE3CTL_CMD_VERITY_H
#define BLAKE3CTL_CMD_VERITY_H

#include "verity/verity.h"

/* @root is NULL if it is not known. */
void print_verity_header(int fd, const struct verity *v, const u8 *root);
void print_verity_json(int fd, const struct verity *v, const u8 *root);
void print_verity_state(const char *name, const struct verity_state *state);

#endif /* BLAKE3CTL_CMD_VERITY_H */
