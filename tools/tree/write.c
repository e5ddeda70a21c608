// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writing a tree's file */

#include "tree/tree.h"

/* Level 0, which is nearly all of a tree, is written this many blocks at a time. */
#define RUN_BLOCKS	64

struct writer {
	const struct blake3_stored *shape;
	const struct file *file;
	struct tree_block run[RUN_BLOCKS];
};

static struct error *write_block(void *arg, unsigned int level, u64 index,
				 const struct tree_block *block)
{
	struct writer *writer = arg;
	const struct file *file = writer->file;
	u64 end = (tree_file_block(writer->shape, level, index) + 1) * sizeof(*block);
	size_t len = (index % RUN_BLOCKS + 1) * sizeof(*block);

	if (level)
		return write_at(file, block, sizeof(*block), end - sizeof(*block));
	writer->run[index % RUN_BLOCKS] = *block;
	if (len < sizeof(writer->run) && end < tree_file_size(writer->shape))
		return NULL;
	try(write_at(file, writer->run, len, end - len));
	/* The disk then works while we hash, and the commit has little to wait for. */
	sync_file_range(file->fd, end - len, len, SYNC_FILE_RANGE_WRITE);
	return NULL;
}

struct error *tree_write(struct tree *tree, const struct output *output, bool is_known)
{
	__autofree struct writer *writer = xzalloc(sizeof(*writer));
	struct tree_pass pass = { "Hashing", write_block, writer };
	u8 header[TREE_BLOCK_SIZE], digest[BLAKE3_DIGEST_SIZE];

	writer->shape = &tree->shape;
	writer->file = &output->file;
	try(reserve_output(output, tree_file_size(&tree->shape)));
	try(tree_hash(tree, &pass, digest));
	if (is_known)
		try(tree_require_digest(tree, digest));
	memcpy(tree->digest, digest, sizeof(digest));
	tree_make_header(header, tree->shape.size, digest);
	return write_at(&output->file, header, sizeof(header), 0);
}
