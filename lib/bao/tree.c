// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Making a Bao encoding, and changing one in place
 *
 * Both hash a range of chunks, and then the parents above it a level at a time.
 * A node is named by its first chunk and its level: it has up to 2^level chunks.
 * Its CV goes straight into its parent, in the encoding.
 */

#include "bao.h"

struct blake3_bao_edit {
	struct blake3_params params;
	const struct blake3_bao_tree *tree;
	u64 size;
	u64 last;	/* the content's last chunk */
	u8 *root;
	struct blake3_cv cvs[BLAKE3_MAX_LANES];
};

/* Below this level, a node at @chunk is on the left of the tree's right edge. */
static unsigned int blake3_bao_edge_level(const struct blake3_bao_edit *e, u64 chunk)
{
	return fls64(chunk ^ e->last);
}

/* Before a node come the parents on its left, and those above it. */
static u8 *blake3_bao_node(const struct blake3_bao_edit *e, u64 chunk, unsigned int level)
{
	unsigned int edge = max(blake3_bao_edge_level(e, chunk), level);
	u64 parents = chunk - hweight64(chunk) + (edge - level) + hweight64(e->last >> edge);

	return e->tree->bytes + BLAKE3_BAO_HEADER_SIZE + parents * BLAKE3_BAO_PARENT_SIZE +
	       (e->tree->combined ? chunk * BLAKE3_CHUNK_SIZE : 0);
}

static void blake3_bao_put_cv(const struct blake3_bao_edit *e, u64 chunk, unsigned int level,
			      const struct blake3_cv *cv)
{
	u8 *place = e->root;

	/* A node on the edge skips the levels at which it has no sibling. */
	if (blake3_bao_edge_level(e, chunk) <= level)
		level = chunk ? __ffs64(chunk) : BLAKE3_MAX_LEVELS;
	if (level < BLAKE3_MAX_LEVELS)
		place = blake3_bao_node(e, chunk & ~(1ULL << level), level + 1) +
			(chunk >> level & 1) * sizeof(*cv);
	memcpy(place, cv, sizeof(*cv));
}

static void blake3_bao_put_chunks(struct blake3_bao_edit *e, u64 first, u64 last, const u8 *in)
{
	while (first <= last) {
		unsigned int count = min_t(u64, last - first + 1, BLAKE3_MAX_LANES), i;

		blake3_bao_hash_chunks(e->size, first, in, count,
				       first + count <= last ? in + BLAKE3_BATCH_SIZE : NULL, e->cvs);
		for (i = 0; i < count; i++, first++) {
			size_t len = min_t(u64, e->size - first * BLAKE3_CHUNK_SIZE,
					   BLAKE3_CHUNK_SIZE);

			if (e->tree->combined)
				memmove(blake3_bao_node(e, first, 0), in, len);
			blake3_bao_put_cv(e, first, 0, &e->cvs[i]);
			in += len;
		}
	}
}

static void blake3_bao_put_level(struct blake3_bao_edit *e, u64 first, u64 last,
				 unsigned int level)
{
	u64 width = 1ULL << level, chunk = first & -width;
	const u8 *parents[BLAKE3_MAX_LANES];
	unsigned int count, i;

	/* Where there is no right child, there is no parent. */
	last = min(last, e->last - width / 2);
	while (chunk <= last) {
		for (count = 0; count < BLAKE3_MAX_LANES && chunk + count * width <= last; count++)
			parents[count] = blake3_bao_node(e, chunk + count * width, level);
		blake3_bao_hash_parents(&e->params, parents, count,
					e->last < width ? BLAKE3_ROOT : 0, e->cvs);
		for (i = 0; i < count; i++, chunk += width)
			blake3_bao_put_cv(e, chunk, level, &e->cvs[i]);
	}
}

/* Whether the parents on the way to @chunk are those of @root */
static bool blake3_bao_path_is_true(struct blake3_bao_edit *e, u64 chunk, const u8 *root)
{
	struct blake3_bao_walk walk;
	const u8 *claim = root;

	blake3_bao_walk_init(&walk, e->size, chunk * BLAKE3_CHUNK_SIZE, 1);
	while (walk.chunks > 1) {
		const u8 *parent = blake3_bao_node(e, walk.chunk, fls64(walk.chunks - 1));
		u64 start = walk.chunk;

		blake3_bao_hash_parents(&e->params, &parent, 1, walk.parents ? 0 : BLAKE3_ROOT,
					e->cvs);
		if (crypto_memneq((u8 *)e->cvs, claim, BLAKE3_DIGEST_SIZE))
			return false;
		blake3_bao_walk_next(&walk);
		claim = parent + (walk.chunk == start ? 0 : BLAKE3_DIGEST_SIZE);
	}
	return true;
}

static bool blake3_bao_fits(const struct blake3_bao_tree *tree, u64 size)
{
	u64 outboard = blake3_bao_outboard_size(size);

	return tree->len >= outboard && tree->len - outboard == (tree->combined ? size : 0);
}

int blake3_bao_overwrite(const struct blake3_bao_tree *tree, u64 offset, const u8 *chunks,
			 size_t len, const u8 *old_root, u8 root[BLAKE3_DIGEST_SIZE])
{
	struct blake3_bao_edit e __uninitialized;
	u64 first = offset / BLAKE3_CHUNK_SIZE, last;
	unsigned int level;

	if (tree->len < BLAKE3_BAO_HEADER_SIZE)
		return -EINVAL;
	e.size = get_unaligned_le64(tree->bytes);
	if (!blake3_bao_fits(tree, e.size) || offset % BLAKE3_CHUNK_SIZE || offset > e.size ||
	    len > e.size - offset || (!len && e.size) ||
	    (len % BLAKE3_CHUNK_SIZE && offset + len != e.size))
		return -EINVAL;

	blake3_params_plain(&e.params, blake3_library_backend);
	e.tree = tree;
	e.last = blake3_bao_last_chunk(e.size);
	e.root = root;
	last = blake3_bao_last_chunk(offset + len);

	/* Every CV that stays and is hashed again is beside one of these two paths. */
	if (old_root && !(blake3_bao_path_is_true(&e, first, old_root) &&
			  blake3_bao_path_is_true(&e, last, old_root)))
		return -EBADMSG;

	blake3_bao_put_chunks(&e, first, last, chunks);
	for (level = 1; level <= fls64(e.last); level++)
		blake3_bao_put_level(&e, first, last, level);
	return 0;
}
EXPORT_SYMBOL_GPL(blake3_bao_overwrite);

int blake3_bao_encode(const struct blake3_bao_tree *tree, const u8 *content, size_t size,
		      u8 root[BLAKE3_DIGEST_SIZE])
{
	if (!blake3_bao_fits(tree, size))
		return -EINVAL;
	put_unaligned_le64(size, tree->bytes);
	return blake3_bao_overwrite(tree, 0, content, size, NULL, root);
}
EXPORT_SYMBOL_GPL(blake3_bao_encode);
