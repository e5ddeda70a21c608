/* SPDX-License-Identifier: GPL-2.0-only */
/* A file's fs-verity digest, without the kernel */
#ifndef BLAKE3CTL_FSVERITY_H
#define BLAKE3CTL_FSVERITY_H

#include "merkle.h"

#define FSVERITY_MAX_SALT_SIZE	32

/* The digest is the hash of this.  Numbers are little-endian. */
struct fsverity_header {
	u8 version;
	u8 algorithm;
	u8 log_block_size;
	u8 salt_size;
	u32 zero;
	u64 data_size;
	u8 root[64];
	u8 salt[FSVERITY_MAX_SALT_SIZE];
	u8 reserved[144];
};

/* Complete @header for @data, and hash it.  Unless it is NULL, @tree receives the tree. */
void fsverity_digest(struct fsverity_header *header, const struct file *data,
		     const struct file *tree, u8 digest[DIGEST_SIZE]);

#endif /* BLAKE3CTL_FSVERITY_H */
