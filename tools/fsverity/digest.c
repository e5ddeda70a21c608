// SPDX-License-Identifier: GPL-2.0-only
/* A file's fs-verity digest, without the kernel */

#include "fsverity/fsverity.h"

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

/* Fill in the size and the root.  If @tree is not open and there is a tree, this opens it. */
static struct error *build_tree(struct fsverity_header *header, const struct file *data,
				struct file *tree)
{
	struct area level = { data, 0, 0, 1 << header->log_block_size };
	struct salt salt = { .size = header->salt_size ? PADDED_SALT_SIZE : 0 };
	struct error *error = file_size(data, &level.size, EXIT_INVALID);
	u64 offset = tree_size(level);

	memcpy(salt.bytes, header->salt, header->salt_size);
	header->data_size = htole64(level.size);
	memset(header->root, 0, sizeof(header->root));
	if (error || !level.size)
		return error;

	if (offset && tree->fd < 0)
		error = open_temporary(tree);
	/* The level nearest the root comes first. */
	while (!error && offset) {
		u64 size = merkle_level_size(&level, level.block_size);
		struct area above = { tree, offset -= size, size, level.block_size };

		error = merkle_write(&salt, &level, &above, NULL);
		level = above;
	}
	return error ?: merkle_root(&salt, &level, header->root);
}

static struct error *create_output(struct file *file, const char *name, const struct file *data,
				   const struct file *tree)
{
	const char *role = is_same_file(name, tree) ? "tree" :
			   is_same_file(name, data) ? "input" : NULL;

	if (role)
		return fail(EXIT_INVALID, "%s is the %s, and would be overwritten", name, role);
	return open_file(file, name, O_RDWR | O_CREAT | O_TRUNC, EXIT_INVALID);
}

struct error *fsverity_digest(struct fsverity_header *header, const char *name,
			      const char *tree_name, const char *header_name,
			      u8 digest[DIGEST_SIZE])
{
	__autoclose struct file data = NO_FILE, tree = NO_FILE, out = NO_FILE;
	struct error *error = open_file(&data, name, O_RDONLY | O_NONBLOCK, EXIT_INVALID);

	if (!error && tree_name)
		error = create_output(&tree, tree_name, &data, &NO_FILE);
	error = error ?: build_tree(header, &data, &tree);
	if (!error && header_name)
		error = create_output(&out, header_name, &data, &tree) ?:
			write_at(&out, header, sizeof(*header), 0);
	if (!error)
		hash_blocks(&(struct salt){}, (u8 *)header, sizeof(*header), 1, (void *)digest);
	return error;
}
