/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What "blake3ctl image", "blake3ctl files" and mount.blake3 share */
#ifndef BLAKE3CTL_CMD_IMAGE_H
#define BLAKE3CTL_CMD_IMAGE_H

#include "cmd/cli.h"
#include "image/mount.h"

/**
 * struct image_request - all that a command line says of an image
 * @image: its digest and its tree
 * @policy: the options that were given
 * @mount: where and how to mount it
 * @digest: the value of --digest, or NULL
 * @given: the keys of the options that a command was given
 */
struct image_request {
	struct image image;
	struct image_policy policy;
	struct image_mount mount;
	const char *digest;
	int given;
};

/* Take one of image_options.  @value is NULL or empty if it has none. */
void take_image_option(struct image_request *request, enum image_option_id id, const char *value);
/* Return true for a @digest of BLAKE3.  One such as sha256:HEX goes to @claim. */
bool parse_any_digest(const char *text, u8 digest[BLAKE3_DIGEST_SIZE], struct claim *claim);
void parse_digest(const char *text, u8 digest[BLAKE3_DIGEST_SIZE]);
/* NULL for "auto" */
const char *parse_type(const char *text);

#endif /* BLAKE3CTL_CMD_IMAGE_H */
