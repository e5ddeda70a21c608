// SPDX-License-Identifier: GPL-2.0-only
/* The shape of an image's tree, and the header of its file */

#include <crypto/blake3.h>

#include "image/layout.h"

#define TREE_MAGIC	"b3tree\0"
#define TREE_VERSION	1

/* Numbers are little-endian. */
struct header {
	char magic[8];
	u32 version, block_size;
	u64 size;
	u8 label[BLAKE3_DIGEST_SIZE];
	u8 zeroes[IMAGE_BLOCK_SIZE - 56];
};

static_assert(sizeof(struct header) == IMAGE_BLOCK_SIZE, "the header is one block");
static_assert(sizeof(struct tree_block) == IMAGE_BLOCK_SIZE, "CVs fill a block");

const char *image_lay_out(struct image_layout *layout, u64 size)
{
	u64 end = TREE_START, *cvs = layout->cvs;

	if (!size)
		return "an image's size can't be 0";
	if (size % 512)
		return "an image's size must be a multiple of 512";
	if (size > INT64_MAX)
		return "an image's size must be under 2^63";

	*layout = (struct image_layout){ .size = size };
	for (*cvs = DIV_ROUND_UP(size, IMAGE_BLOCK_SIZE); *cvs > 1; cvs++, layout->levels++)
		cvs[1] = DIV_ROUND_UP(*cvs, TREE_FANOUT);
	for (unsigned int level = layout->levels; level--; ) {
		layout->start[level] = end;
		end += layout->cvs[level + 1];
	}
	layout->tree_size = end * IMAGE_BLOCK_SIZE;
	return NULL;
}

const char *tree_parse_header(const u8 bytes[IMAGE_BLOCK_SIZE], struct image_layout *layout,
			      u8 label[BLAKE3_DIGEST_SIZE])
{
	struct header header;

	memcpy(&header, bytes, sizeof(header));
	if (memcmp(header.magic, TREE_MAGIC, sizeof(header.magic)))
		return "is not an image's tree";
	if (le32toh(header.version) != TREE_VERSION)
		return "is a tree of another version than 1";
	if (le32toh(header.block_size) != IMAGE_BLOCK_SIZE)
		return "is a tree of another block size than 4096";
	if (!is_zero(header.zeroes, sizeof(header.zeroes)) ||
	    image_lay_out(layout, le64toh(header.size)))
		return "has a damaged header";
	memcpy(label, header.label, sizeof(header.label));
	return NULL;
}

void tree_make_header(u8 bytes[IMAGE_BLOCK_SIZE], const struct image_layout *layout,
		      const u8 label[BLAKE3_DIGEST_SIZE])
{
	struct header header = {
		.magic = TREE_MAGIC,
		.version = htole32(TREE_VERSION),
		.block_size = htole32(IMAGE_BLOCK_SIZE),
		.size = htole64(layout->size),
	};

	memcpy(header.label, label, sizeof(header.label));
	memcpy(bytes, &header, sizeof(header));
}

void tree_merge(const struct image_layout *layout, unsigned int level, u64 index,
		const struct tree_block *block, struct blake3_cv *cv)
{
	unsigned int count = tree_block_cvs(layout, level, index);

	if (level == layout->levels - 1)
		blake3_merge_root(NULL, block->cvs, count, (u8 *)cv);
	else
		blake3_merge(NULL, block->cvs, count, cv);
}
