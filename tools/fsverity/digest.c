// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A file's fs-verity digest, without the kernel */

#include "io/output.h"
#include "fsverity/fsverity.h"

/* The hash's own block, to which the salt is padded */
#define PADDED_SALT_SIZE	64
/* With the smallest blocks, each level has half as many as the one below. */
#define MAX_LEVELS		64

/* Fill in the size and the root, and write the tree if it has been created. */
static struct error *build_tree(struct fsverity_header *header, const struct file *data, u64 size,
				const struct output *tree)
{
	struct area areas[MAX_LEVELS] = { { data, 0, size, 1 << header->log_block_size } };
	struct salt salt = { .size = header->salt_size ? PADDED_SALT_SIZE : 0 };
	const struct file *file = tree->file.fd >= 0 ? &tree->file : NULL;
	u64 tree_size = 0;

	memcpy(salt.bytes, header->salt, header->salt_size);
	header->data_size = htole64(size);
	memset(header->root, 0, sizeof(header->root));
	if (!size)
		return NULL;

	merkle_lay_out(areas, file, areas->block_size, &tree_size);
	if (file)
		try(reserve_output(tree, tree_size));
	return merkle_build(&salt, areas, NULL, header->root);
}

struct error *fsverity_digest(struct fsverity_header *header, const char *name,
			      const char *tree_name, const char *header_name,
			      u8 digest[DIGEST_SIZE])
{
	__autoclose struct file data = NO_FILE;

	__autodiscard struct output tree = NO_OUTPUT, out = NO_OUTPUT;
	const struct file *inputs[] = { &data, &tree.file, NULL };
	u64 size;

	try(open_file(&data, name, O_RDONLY | O_NONBLOCK, EXIT_INVALID));
	try(file_size(&data, &size, EXIT_INVALID));
	if (tree_name)
		try(create_output(&tree, tree_name, 0666, (const struct file *[]){ &data, NULL }));
	if (header_name)
		try(create_ordered_output(&out, header_name, 0666, inputs));
	try(require_other_output(&out, &tree));
	try(build_tree(header, &data, size, &tree));
	if (header_name)
		try(write_fully(&out.file, header, sizeof(*header)));
	hash_blocks(&(struct salt){}, (u8 *)header, sizeof(*header), 1, (void *)digest);
	try(commit_output(&tree));
	return commit_output(&out);
}
