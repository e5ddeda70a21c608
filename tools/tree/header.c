// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The header of a tree's file */

#include "tree/header.h"

#define TREE_MAGIC	"b3tree\0"
#define TREE_VERSION	1

/* Numbers are little-endian. */
struct header {
	char magic[8];
	u32 version, block_size;
	u64 size;
	u8 label[BLAKE3_DIGEST_SIZE];
	u8 zeroes[TREE_BLOCK_SIZE - 56];
};

static_assert(sizeof(struct header) == TREE_BLOCK_SIZE, "the header is one block");

const char *tree_parse_header(const u8 bytes[TREE_BLOCK_SIZE], u64 *size,
			      u8 label[BLAKE3_DIGEST_SIZE])
{
	struct header header;

	memcpy(&header, bytes, sizeof(header));
	if (memcmp(header.magic, TREE_MAGIC, sizeof(header.magic)))
		return "is not an image's tree";
	if (le32toh(header.version) != TREE_VERSION)
		return "is a tree of another version than 1";
	if (le32toh(header.block_size) != TREE_BLOCK_SIZE)
		return "is a tree of another block size than 4096";
	*size = le64toh(header.size);
	if (!is_zero(header.zeroes, sizeof(header.zeroes)) || !*size || *size > INT64_MAX)
		return "has a damaged header";
	memcpy(label, header.label, sizeof(header.label));
	return NULL;
}

void tree_make_header(u8 bytes[TREE_BLOCK_SIZE], u64 size, const u8 label[BLAKE3_DIGEST_SIZE])
{
	struct header header = {
		.magic = TREE_MAGIC,
		.version = htole32(TREE_VERSION),
		.block_size = htole32(TREE_BLOCK_SIZE),
		.size = htole64(size),
	};

	memcpy(header.label, label, sizeof(header.label));
	memcpy(bytes, &header, sizeof(header));
}
