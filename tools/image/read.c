// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading a tree, and trusting only what the user's digest proves */

#include "image/image.h"

static struct error *require_length(const struct file *tree, u64 wanted)
{
	u64 size;
	struct error *error = file_size(tree, &size, EXIT_INVALID);

	if (!error && size < wanted)
		return fail(EXIT_INVALID, "%s is cut short: it has %" PRIu64
			    " bytes, and the tree needs %" PRIu64, tree->name, size, wanted);
	return error;
}

struct error *image_read_header(const struct image *image, u8 label[BLAKE3_DIGEST_SIZE])
{
	const struct file *tree = &image->tree;
	u8 header[IMAGE_BLOCK_SIZE];
	const char *problem;
	struct error *error;
	u64 size;

	error = require_length(tree, sizeof(header)) ?: read_at(tree, header, sizeof(header), 0);
	if (error)
		return error;
	problem = tree_parse_header(header, &size, label);
	if (problem)
		return fail(EXIT_INVALID, "%s %s", tree->name, problem);
	if (size != image->shape.size)
		return fail(EXIT_INVALID, "%s is the tree of another %s, of %" PRIu64
			    " bytes: %s has %" PRIu64, tree->name,
			    image->is_file ? "file" : "image", size, image->data.name,
			    image->shape.size);
	return require_length(tree, tree_file_size(&image->shape));
}

static bool merges_to(const struct blake3_stored *shape, unsigned int level, u64 index,
		      const struct tree_block *block, const void *wanted)
{
	unsigned int count = blake3_stored_count(shape, level, index);

	return blake3_stored_cvs_are_true(shape, level, index, block->cvs, wanted) &&
	       is_zero(block->cvs + count, (TREE_FANOUT - count) * sizeof(*block->cvs));
}

struct error *image_read_tree(struct tree_reader *reader, unsigned int level, u64 index,
			      const struct tree_block **block)
{
	const struct image *image = reader->image;
	const struct blake3_stored *shape = &image->shape;
	typeof(&reader->path[0]) step = &reader->path[level];
	u64 place = tree_file_block(shape, level, index);
	const void *wanted = image->digest;
	const struct tree_block *above;
	struct error *error;

	*block = NULL;
	if (level < shape->levels - 1) {
		error = image_read_tree(reader, level + 1, index / TREE_FANOUT, &above);
		if (!above)
			return error;
		wanted = &above->cvs[index % TREE_FANOUT];
	}
	if (!step->is_read || step->index != index) {
		error = read_at(&image->tree, &step->block, IMAGE_BLOCK_SIZE,
				(place + image->tree_shift) * IMAGE_BLOCK_SIZE);
		step->is_read = !error;
		if (error)
			return error;
		step->index = index;
		step->is_true = merges_to(shape, level, index, &step->block, wanted);
		if (!step->is_true)
			reader->damaged = place;
	}
	if (step->is_true)
		*block = &step->block;
	return NULL;
}

struct error *image_check_tree(const struct image *image, struct blake3_cv *last)
{
	u64 number = image->shape.blocks - 1;
	struct tree_reader reader = { image };
	const struct tree_block *block;
	u8 label[BLAKE3_DIGEST_SIZE];
	char hex[DIGEST_HEX_SIZE];
	struct error *error = image_read_header(image, label);

	if (error)
		return error;
	if (memcmp(label, image->digest, sizeof(label)))
		return fail(EXIT_INVALID,
			    "wrong digest, or the tree of another image: %s was made for %s",
			    image->tree.name, format_hex(hex, label, sizeof(label)));
	if (!image->shape.levels) {
		memcpy(last, image->digest, sizeof(*last));
		return NULL;
	}
	error = image_read_tree(&reader, 0, blake3_stored_index(number, 0), &block);
	if (block)
		*last = block->cvs[blake3_stored_slot(number, 0)];
	else if (!error)
		return fail(EXIT_CORRUPT, "%s: tree block %" PRIu64 " is damaged", image->tree.name,
			    reader.damaged);
	return error;
}
