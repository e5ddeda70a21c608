// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Where a dm-verity volume keeps what: the superblock and the levels of the tree */

#include <ctype.h>

#include "verity/verity.h"

/* Offsets stay so far below what off_t holds that no sum of them overflows. */
#define MAX_BYTES	(1ULL << 61)

/* Its numbers are little-endian. */
struct superblock {
	char magic[8];
	u32 version;
	u32 format;
	u8 uuid[UUID_SIZE];
	char algorithm[32];
	u32 data_block_size;
	u32 hash_block_size;
	u64 data_blocks;
	uint16_t salt_size;
	u8 unused[6];
	u8 salt[MAX_SALT_SIZE];
	u8 padding[168];
};

static_assert(sizeof(struct superblock) == VERITY_SUPERBLOCK_SIZE, "it has no holes");

static const char magic[8] = "verity";

static bool is_block_size(u32 size)
{
	return size >= 512 && size <= MAX_BLOCK_SIZE && !(size & (size - 1));
}

const char *verity_check_options(const struct verity *v)
{
	if (v->format > 1)
		return "the format (hash type) is not 0 or 1";
	if (!is_block_size(v->data_block_size))
		return "the data block size is not a power of two from 512 to 524288";
	if (!is_block_size(v->hash_block_size))
		return "the hash block size is not a power of two from 512 to 524288";
	if (v->hash_offset % 512 || v->hash_offset > MAX_BYTES)
		return "the hash offset is not a multiple of 512 up to 2^61";
	if (v->data_blocks > MAX_BYTES / v->data_block_size)
		return "the number of data blocks is absurd";
	return NULL;
}

const char *verity_lay_out(struct verity *v)
{
	const char *problem = verity_check_options(v);
	unsigned int block_size = v->hash_block_size;

	if (problem || !v->data_blocks)
		return problem ?: "there is no whole data block";
	v->salt.goes_last = v->format == 0;

	v->areas[0] = (struct area){ &v->data, 0, v->data_blocks * v->data_block_size,
				     v->data_block_size };

	/* With no superblock, veritysetup rounds the offset down. */
	v->tree_start = v->hash_offset / block_size * block_size;
	if (!v->no_superblock)
		v->tree_start += block_size;
	v->tree_end = v->tree_start;
	v->top = merkle_lay_out(v->areas, &v->hash, block_size, &v->tree_end);
	return NULL;
}

const char *verity_parse_superblock(struct verity *v, const u8 sector[VERITY_SUPERBLOCK_SIZE])
{
	struct superblock sb;
	size_t len = 0;

	memcpy(&sb, sector, sizeof(sb));
	if (memcmp(sb.magic, magic, sizeof(magic)))
		return "the signature is missing; does it need --hash-offset or --no-superblock?";
	if (le32toh(sb.version) != 1)
		return "the version is not 1";
	if (le16toh(sb.salt_size) > MAX_SALT_SIZE)
		return "the salt is longer than 256 bytes";
	while (len < sizeof(sb.algorithm) && isgraph((u8)sb.algorithm[len]))
		len++;
	if (!len || len == sizeof(sb.algorithm) || sb.algorithm[len])
		return "the hash algorithm's name is not text";

	memcpy(v->algorithm, sb.algorithm, sizeof(v->algorithm));
	memcpy(v->uuid, sb.uuid, UUID_SIZE);
	v->format = le32toh(sb.format);
	v->data_block_size = le32toh(sb.data_block_size);
	v->hash_block_size = le32toh(sb.hash_block_size);
	v->data_blocks = le64toh(sb.data_blocks);
	v->salt.size = le16toh(sb.salt_size);
	memcpy(v->salt.bytes, sb.salt, v->salt.size);
	return verity_lay_out(v);
}

void verity_make_superblock(const struct verity *v, u8 sector[VERITY_SUPERBLOCK_SIZE])
{
	struct superblock sb = {
		.version = htole32(1),
		.format = htole32(v->format),
		.data_block_size = htole32(v->data_block_size),
		.hash_block_size = htole32(v->hash_block_size),
		.data_blocks = htole64(v->data_blocks),
		.salt_size = htole16(v->salt.size),
	};

	memcpy(sb.magic, magic, sizeof(magic));
	memcpy(sb.uuid, v->uuid, UUID_SIZE);
	memcpy(sb.algorithm, v->algorithm, sizeof(sb.algorithm));
	memcpy(sb.salt, v->salt.bytes, v->salt.size);
	memcpy(sector, &sb, sizeof(sb));
}
