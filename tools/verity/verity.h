/* SPDX-License-Identifier: GPL-2.0-only */
/* A dm-verity volume, in veritysetup's format */
#ifndef BLAKE3CTL_VERITY_H
#define BLAKE3CTL_VERITY_H

#include <uuid/uuid.h>

#include "merkle.h"

#define VERITY_SUPERBLOCK_SIZE	512
/* Each level has at most a sixteenth of the blocks below it. */
#define VERITY_MAX_LEVELS	16

/**
 * struct verity - a volume
 * @data: the data device
 * @hash: the hash device, which may be the same
 * @algorithm: the hash's name
 * @uuid: from the superblock
 * @salt: and where it goes
 * @format: 1, or 0 for Chrome OS's, which hashes the salt last
 * @data_block_size: in bytes
 * @hash_block_size: in bytes
 * @data_blocks: how many are protected
 * @hash_offset: where the superblock is, or the tree if there is none
 * @no_superblock: whether that is so
 * @areas: from verity_lay_out(): the data, then each level of the tree upwards
 * @top: the index of the area that is one block
 * @tree_start: in bytes; the top level comes first
 * @tree_end: in bytes
 */
struct verity {
	struct file data, hash;
	char algorithm[32];
	uuid_t uuid;
	struct salt salt;
	u32 format;
	u32 data_block_size, hash_block_size;
	u64 data_blocks;
	u64 hash_offset;
	bool no_superblock;

	struct area areas[1 + VERITY_MAX_LEVELS];
	unsigned int top;
	u64 tree_start, tree_end;
};

/* verity_layout.c does no I/O.  These return NULL, or what is wrong. */
const char *verity_check_options(const struct verity *v);
const char *verity_lay_out(struct verity *v);
const char *verity_parse_superblock(struct verity *v, const u8 sector[VERITY_SUPERBLOCK_SIZE]);
void verity_make_superblock(const struct verity *v, u8 sector[VERITY_SUPERBLOCK_SIZE]);

/* verity_image.c */
void verity_load(struct verity *v);
void verity_require_whole(const struct verity *v);
void verity_format(struct verity *v, u8 root[DIGEST_SIZE]);
int verity_check_root(const struct verity *v, const u8 root[DIGEST_SIZE]);
int verity_verify(const struct verity *v, const u8 root[DIGEST_SIZE]);

/* verity_dm.c.  @features are optional arguments of the kernel's target, up to a NULL. */
void verity_open(const struct verity *v, const char *name, const u8 root[DIGEST_SIZE],
		 const char *const *features, const char *signature_file);
void verity_close(const char *name, bool deferred);

/* Whether bytes of one file or device are also bytes of another; see overlap.c */
bool ranges_overlap(int fd_a, u64 start_a, u64 end_a, int fd_b, u64 start_b, u64 end_b);

#endif /* BLAKE3CTL_VERITY_H */
