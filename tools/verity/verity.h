/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A dm-verity volume, in veritysetup's format */
#ifndef BLAKE3CTL_VERITY_H
#define BLAKE3CTL_VERITY_H

#include <limits.h>
#include "device/mapper.h"
#include "merkle/merkle.h"

#define VERITY_TARGET		"verity"
#define UUID_SIZE		16
#define UUID_TEXT_SIZE		37
#define VERITY_SUPERBLOCK_SIZE	512
/* Each level has at most a sixteenth of the blocks below it. */
#define VERITY_MAX_LEVELS	16

/**
 * struct parity - what the kernel corrects errors with; veritysetup calls it FEC
 * @file: where it is, which may be the data or hash device
 * @offset: where it starts there, in bytes
 * @roots: how many of each 255 bytes are parity
 * @follows_tree: from verity_measure_parity(), like the rest: @file is the hash device
 * @covered: how many blocks it protects
 * @blocks: how many it takes, or 0 if the volume has no parity
 * @end: in bytes
 */
struct parity {
	struct file file;
	u64 offset;
	u32 roots;

	bool follows_tree;
	u64 covered, blocks, end;
};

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
 * @parity: if there is any
 * @observer: hears of progress, and of warnings
 * @areas: from verity_lay_out(): the data, then each level of the tree upwards
 * @top: the index of the area that is one block
 * @tree_start: in bytes; the top level comes first
 * @tree_end: in bytes
 */
struct verity {
	struct file data, hash;
	char algorithm[32];
	u8 uuid[UUID_SIZE];
	struct salt salt;
	u32 format;
	u32 data_block_size, hash_block_size;
	u64 data_blocks;
	u64 hash_offset;
	bool no_superblock;
	struct parity parity;
	const struct observer *observer;

	struct area areas[1 + VERITY_MAX_LEVELS];
	unsigned int top;
	u64 tree_start, tree_end;
};

/* layout.c does no I/O.  These return NULL, or what is wrong. */
const char *verity_check_options(const struct verity *v);
const char *verity_lay_out(struct verity *v);
const char *verity_parse_superblock(struct verity *v, const u8 sector[VERITY_SUPERBLOCK_SIZE]);
void verity_make_superblock(const struct verity *v, u8 sector[VERITY_SUPERBLOCK_SIZE]);

/* image.c.  Open the data or hash device for reading.  The caller closes it. */
struct error *verity_open_file(struct file *file, const char *name);
/* Fill in what the superblock says, or else what the options leave open. */
struct error *verity_load(struct verity *v);
struct error *verity_require_whole(const struct verity *v);
/* Lay the volume out by the options.  By default it takes all of the data device. */
struct error *verity_measure(struct verity *v);
struct error *verity_require_size(const struct file *file, u64 wanted, const char *what);
struct error *verity_require_apart(const struct verity *v);
/* Set @mismatch to why @root is not the top block's, or to NULL.  Only I/O makes this fail. */
struct error *verity_check_root(const struct verity *v, const u8 root[DIGEST_SIZE],
				struct error **mismatch);
struct error *verity_verify(const struct verity *v, const u8 root[DIGEST_SIZE]);

/* format.c.  Give @v a random salt. */
struct error *verity_make_salt(struct verity *v);
/* Write the tree to @hash, and the root to @root_name unless that is NULL. */
struct error *verity_format(struct verity *v, const char *hash, const char *root_name,
			    u8 root[DIGEST_SIZE]);

/* parity.c.  These follow verity_load(), once the parity's file is open. */
struct error *verity_measure_parity(struct verity *v);
/* Fail unless all of it is there, apart from what it covers. */
struct error *verity_require_parity(const struct verity *v);

/* uuid.c */
struct error *make_uuid(u8 uuid[UUID_SIZE]);
bool parse_uuid(const char *text, u8 uuid[UUID_SIZE]);
void format_uuid(char text[UUID_TEXT_SIZE], const u8 uuid[UUID_SIZE]);

/* root_hash.c */
struct error *verity_parse_root(const char *text, u8 root[DIGEST_SIZE]);
struct error *verity_read_root(const char *name, u8 root[DIGEST_SIZE]);

/* target.c.  @features are optional arguments of the kernel's target, up to a NULL. */
struct error *verity_open(const struct verity *v, const char *name, const u8 root[DIGEST_SIZE],
			  const char *const *features, const char *signature_file);

/* A device under an open volume, and the file behind it if it is a loop device */
struct verity_device {
	char node[PATH_MAX], loop_file[PATH_MAX];
};

/**
 * struct verity_state - an open volume of any hash, as the kernel has it
 * @mapped: the device.  Its table is cut into words.
 * @corrupted: a block has failed its check
 * @is_signed: the kernel checked a signature of the root hash
 * @format: 1 or 0
 * @data_block_size: in bytes
 * @hash_block_size: in bytes
 * @algorithm: a word of the table
 * @root: another, in hex
 * @salt: another, in hex or "-"
 * @data: the data device
 * @hash: the hash device
 * @parity: the parity's device
 * @tree_start: in bytes
 * @parity_start: in bytes
 * @parity_roots: 0 if there is no parity
 * @features: the other optional arguments, with spaces between
 */
struct verity_state {
	struct mapped_state mapped;
	bool corrupted, is_signed;
	u32 format, data_block_size, hash_block_size;
	const char *algorithm, *root, *salt;
	struct verity_device data, hash, parity;
	u64 tree_start, parity_start;
	u32 parity_roots;
	char features[MAPPER_TEXT_SIZE];
};

/* state.c */
struct error *verity_describe(const char *name, struct verity_state *state);

#endif /* BLAKE3CTL_VERITY_H */
