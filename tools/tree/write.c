// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writing a tree's file */

#include "tree/tree.h"

/* Level 0, which is nearly all of a tree, is written this many blocks at a time. */
#define RUN_BLOCKS	64

struct writer {
	const struct blake3_stored *shape;
	const struct file *file;
	bool has_failed;
	struct tree_block run[RUN_BLOCKS];
};

static struct error *put(struct writer *writer, const void *bytes, size_t len, u64 end)
{
	struct error *error = write_at(writer->file, bytes, len, end - len);

	writer->has_failed = error;
	return error;
}

static struct error *write_block(void *arg, unsigned int level, u64 index,
				 const struct tree_block *block)
{
	struct writer *writer = arg;
	u64 end = (tree_file_block(writer->shape, level, index) + 1) * sizeof(*block);
	size_t len = (index % RUN_BLOCKS + 1) * sizeof(*block);

	if (level)
		return put(writer, block, sizeof(*block), end);
	writer->run[index % RUN_BLOCKS] = *block;
	if (len < sizeof(writer->run) && end < tree_file_size(writer->shape))
		return NULL;
	try(put(writer, writer->run, len, end));
	/* The disk then works while we hash, and the commit has little to wait for. */
	sync_file_range(writer->file->fd, end - len, len, SYNC_FILE_RANGE_WRITE);
	return NULL;
}

static struct error *hash_into(struct writer *writer, struct tree *tree, bool is_known)
{
	struct tree_pass pass = { "Hashing", write_block, writer };
	u8 digest[BLAKE3_DIGEST_SIZE];
	struct stat before;

	try(watch_file(&tree->data, &before));
	try(tree_hash(tree, &pass, digest));
	try(is_known ? tree_require_digest(tree, digest) : require_unchanged(&tree->data, &before));
	memcpy(tree->digest, digest, sizeof(digest));
	return NULL;
}

struct error *tree_write(struct tree *tree, const struct output *output, bool is_known,
			 bool *blames_data)
{
	__autofree struct writer *writer = xzalloc(sizeof(*writer));
	u8 header[TREE_BLOCK_SIZE];
	struct error *error;

	writer->shape = &tree->shape;
	writer->file = &output->file;
	try(reserve_output(output, tree_file_size(&tree->shape)));
	error = hash_into(writer, tree, is_known);
	*blames_data = error && !writer->has_failed;
	try(error);
	tree_make_header(header, tree->shape.size, tree->digest);
	return put(writer, header, sizeof(header), sizeof(header));
}
