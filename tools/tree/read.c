// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading a tree, and trusting only what the user's digest proves */

#include "tree/tree.h"

static struct error *require_length(const struct file *file, u64 wanted)
{
	u64 size;

	try(file_size(file, &size, EXIT_INVALID));
	if (size < wanted)
		return fail(EXIT_INVALID, "%s is cut short: it has %" PRIu64
			    " bytes, and the tree needs %" PRIu64, file->name, size, wanted);
	return NULL;
}

struct error *tree_read_header(const struct tree *tree, u8 label[BLAKE3_DIGEST_SIZE])
{
	const struct file *file = &tree->file;
	u8 header[TREE_BLOCK_SIZE];
	const char *problem;
	u64 size;

	try(require_length(file, sizeof(header)));
	try(read_at(file, header, sizeof(header), 0));
	problem = tree_parse_header(header, &size, label);
	if (problem)
		return fail(EXIT_INVALID, "%s %s", file->name, problem);
	if (size != tree->shape.size)
		return fail(EXIT_INVALID, "%s is the tree of another %s, of %" PRIu64
			    " bytes: %s has %" PRIu64, file->name, tree->words->noun, size,
			    tree->data.name, tree->shape.size);
	return require_length(file, tree_file_size(&tree->shape));
}

static bool merges_to(const struct blake3_stored *shape, unsigned int level, u64 index,
		      const struct tree_block *block, const void *wanted)
{
	unsigned int count = blake3_stored_count(shape, level, index);

	return blake3_stored_cvs_are_true(shape, level, index, block->cvs, wanted) &&
	       is_zero(block->cvs + count, (TREE_FANOUT - count) * sizeof(*block->cvs));
}

struct error *tree_read_block(struct tree_reader *reader, unsigned int level, u64 index,
			      const struct tree_block **block)
{
	const struct tree *tree = reader->tree;
	const struct blake3_stored *shape = &tree->shape;
	typeof(&reader->path[0]) step = &reader->path[level];
	u64 place = tree_file_block(shape, level, index);
	const void *wanted = tree->digest;
	const struct tree_block *above;

	*block = NULL;
	if (level < shape->levels - 1) {
		try(tree_read_block(reader, level + 1, index / TREE_FANOUT, &above));
		if (!above)
			return NULL;
		wanted = &above->cvs[index % TREE_FANOUT];
	}
	if (!step->is_read || step->index != index) {
		step->is_read = false;
		try(read_at(&tree->file, &step->block, TREE_BLOCK_SIZE,
			    (place + tree->shift) * TREE_BLOCK_SIZE));
		step->is_read = true;
		step->index = index;
		step->is_true = merges_to(shape, level, index, &step->block, wanted);
		if (!step->is_true)
			reader->damaged = place;
	}
	if (step->is_true)
		*block = &step->block;
	return NULL;
}

static struct error *require_block(struct tree_reader *reader, u64 index,
				   const struct tree_block **block)
{
	try(tree_read_block(reader, 0, index, block));
	if (!*block)
		return fail(EXIT_CORRUPT, "%s: tree block %" PRIu64 " is damaged",
			    reader->tree->file.name, reader->damaged);
	return NULL;
}

struct error *tree_check(const struct tree *tree, struct blake3_cv *last)
{
	u64 number = tree->shape.blocks - 1;
	struct tree_reader reader = { tree };
	const struct tree_block *block;
	u8 label[BLAKE3_DIGEST_SIZE];

	try(tree_read_header(tree, label));
	if (memcmp(label, tree->digest, sizeof(label)))
		return fail(EXIT_INVALID,
			    "wrong digest, or the tree of another image: %s was made for %s",
			    tree->file.name, digest_hex(label));
	if (!tree->shape.levels) {
		memcpy(last, tree->digest, sizeof(*last));
		return NULL;
	}
	try(require_block(&reader, blake3_stored_index(number, 0), &block));
	*last = block->cvs[blake3_stored_slot(number, 0)];
	return NULL;
}

struct error *tree_check_all(const struct tree *tree)
{
	struct tree_reader reader = { tree };
	const struct tree_block *block;

	/* The page cache may hide damage on the disk. */
	drop_cache(&tree->file);
	for (u64 i = 0; tree->shape.levels && i < blake3_stored_width(&tree->shape, 0); i++)
		try(require_block(&reader, i, &block));
	return NULL;
}
