// SPDX-License-Identifier: GPL-2.0-only
/* A file's fs-verity digest, without the kernel */

#include <endian.h>

#include "fsverity.h"

/* The hash's own block, to which the salt is padded */
#define PADDED_SALT_SIZE	64

static u64 tree_size(struct area level)
{
	u64 size = 0;

	while (area_blocks(&level) > 1) {
		level.size = merkle_level_size(&level, level.block_size);
		size += level.size;
	}
	return size;
}

void fsverity_digest(struct fsverity_header *header, const struct file *data,
		     const struct file *tree, u8 digest[DIGEST_SIZE])
{
	struct area level = { data, 0, file_size(data, EXIT_INVALID), 1 << header->log_block_size };
	struct salt salt = { .size = header->salt_size ? PADDED_SALT_SIZE : 0 };
	struct file scratch = { "a temporary file" };
	u64 offset = tree_size(level);
	FILE *stream = NULL;

	memcpy(salt.bytes, header->salt, header->salt_size);
	header->data_size = htole64(level.size);

	if (offset && !tree) {
		stream = tmpfile();
		if (!stream)
			err(EXIT_INVALID, "can't make %s", scratch.name);
		scratch.fd = fileno(stream);
		tree = &scratch;
	}
	/* The level nearest the root comes first. */
	while (offset) {
		u64 size = merkle_level_size(&level, level.block_size);
		struct area above = { tree, offset -= size, size, level.block_size };

		merkle_write(&salt, &level, &above);
		level = above;
	}
	memset(header->root, 0, sizeof(header->root));
	if (level.size)
		merkle_root(&salt, &level, header->root);
	if (stream)
		fclose(stream);

	salt.size = 0;
	hash_blocks(&salt, (u8 *)header, sizeof(*header), 1, (void *)digest);
}
