/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A file's fs-verity digest: computed here, or by the kernel */
#ifndef BLAKE3CTL_FSVERITY_H
#define BLAKE3CTL_FSVERITY_H

#include "merkle/merkle.h"

#define FSVERITY_BLAKE3		179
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

/*
 * digest.c.  Complete @header for the file @name, and hash it.  The tree and the
 * header are also written to the files that are named for them, if any.
 */
struct error *fsverity_digest(struct fsverity_header *header, const char *name,
			      const char *tree_name, const char *header_name,
			      u8 digest[DIGEST_SIZE]);

/* What the kernel has for a file, which may be of any algorithm */
struct fsverity_measurement {
	unsigned int algorithm, size;
	u8 digest[64];
};

/* ioctl.c.  @header gives the algorithm, block size and salt.  @signature_name may be NULL. */
struct error *fsverity_enable(const struct fsverity_header *header, const char *name,
			      const char *signature_name);
struct error *fsverity_measure(const char *name, struct fsverity_measurement *result);
bool fsverity_is_enabled(const struct file *file);

#endif /* BLAKE3CTL_FSVERITY_H */
