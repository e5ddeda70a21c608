/* SPDX-License-Identifier: GPL-2.0-only */
/* What "blake3ctl image" and mount.blake3 share */
#ifndef BLAKE3CTL_CMD_IMAGE_H
#define BLAKE3CTL_CMD_IMAGE_H

#include "cmd/cli.h"
#include "image/mount.h"

void parse_image_digest(const char *text, struct image *image);
unsigned int parse_partition(const char *option, const char *text);
/* NULL for "auto" */
const char *parse_type(const char *text);

#endif /* BLAKE3CTL_CMD_IMAGE_H */
