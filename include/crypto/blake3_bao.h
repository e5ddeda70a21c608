/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Verified streaming, in the Bao format
 *
 * An encoding is the content's length, as 8 bytes, and then the nodes of its
 * BLAKE3 tree, each parent before its children.  A parent is its children's two
 * chaining values (CVs), and a leaf is a 1 KiB chunk of the content.  A combined
 * encoding has both kinds of node, and an outboard tree leaves out the chunks.  A
 * slice has only the nodes on the way from the root to a range of the content.
 *
 * These calls work wherever those of <crypto/blake3.h> do, and never allocate or sleep.
 */
#ifndef _CRYPTO_BLAKE3_BAO_H
#define _CRYPTO_BLAKE3_BAO_H

#include <crypto/blake3_types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BLAKE3_BAO_HEADER_SIZE	8
#define BLAKE3_BAO_PARENT_SIZE	64
/* As a count of bytes, this means "to the end".  As the content's length, it means "not known". */
#define BLAKE3_BAO_ALL		(~0ULL)

/**
 * struct blake3_bao_walk - a cursor that visits the nodes of an encoding or a slice in order
 * @size: the content's length
 * @first: the first chunk to visit
 * @last: the last chunk to visit
 * @chunk: the first chunk below the current node
 * @chunks: the number of chunks below the current node: 1 for a leaf, more for a parent, and
 *	0 once the walk is past the end
 * @parents: how many parents come before the current node in a whole encoding
 */
struct blake3_bao_walk {
	u64 size;
	u64 first, last;
	u64 chunk, chunks;
	u64 parents;
};

/**
 * struct blake3_bao_place - where a run of bytes lies in an encoding
 * @content: how many bytes of the content come before the run
 * @tree: how many bytes of an outboard tree come before the run.  In a combined encoding,
 *	the run starts at @content + @tree.
 * @len: the run's length, or 0 past the end
 * @is_content: whether the run is part of a chunk, and not of the header or a parent
 */
struct blake3_bao_place {
	u64 content, tree;
	unsigned int len;
	bool is_content;
};

/**
 * blake3_bao_walk_init() - go to the first node of a slice, which is the root
 * @walk: the walk
 * @size: the content's length
 * @start: the offset of the range's first byte.  A range that starts at or past the
 *	content's end selects the last chunk.
 * @count: the range's length.  0 gives the same slice as 1.
 */
void blake3_bao_walk_init(struct blake3_bao_walk *walk, u64 size, u64 start, u64 count);

/**
 * blake3_bao_walk_next() - go to the next node of a slice
 * @walk: a walk that is not past the end
 */
void blake3_bao_walk_next(struct blake3_bao_walk *walk);

/**
 * blake3_bao_walk_place() - find the walk's current node in the encoding
 * @walk: the walk
 *
 * Copying each node of a walk in turn makes a slice.
 *
 * Return: where the node is
 */
struct blake3_bao_place blake3_bao_walk_place(const struct blake3_bao_walk *walk);

/*
 * A sink receives content that has been checked.  It returns 0, or a negative error, which ends
 * the stream.
 */
typedef int blake3_bao_sink_t(void *arg, const u8 *content, size_t len);

#define BLAKE3_BAO_QUEUE	16

/* Nodes of one kind that wait to be checked together, and the CVs claimed for them */
struct blake3_bao_queue {
	struct blake3_cv claims[BLAKE3_BAO_QUEUE];
	unsigned int count;
};

/* A verifier.  It is opaque, and at 21 KiB too large for a stack. */
struct blake3_bao {
	struct blake3_params params;
	struct blake3_bao_walk walk;
	blake3_bao_sink_t *sink;
	void *arg;
	u64 start, count;
	int error;
	bool has_header, has_root;
	unsigned int filled;
	unsigned int depth;
	u8 header[BLAKE3_BAO_HEADER_SIZE];
	struct blake3_cv claims[BLAKE3_MAX_LEVELS + 1];
	struct blake3_bao_queue parent_queue, chunk_queue;
	struct blake3_cv results[BLAKE3_BAO_QUEUE];
	struct blake3_cv parents[BLAKE3_BAO_QUEUE][2];
	u8 chunks[BLAKE3_BAO_QUEUE * BLAKE3_CHUNK_SIZE];
};

/**
 * blake3_bao_init() - start to verify an encoding or a slice
 * @bao: the verifier
 * @root: the content's BLAKE3 digest, from a source that is trusted
 * @start: where the slice's range starts in the content, or 0 for the whole content
 * @count: the length of the slice's range, or BLAKE3_BAO_ALL for the rest of the content
 * @sink: gets that range of the content in order, up to 16 KiB at a time, and
 *	never a byte that has not been checked against @root
 * @arg: the first argument of @sink
 */
void blake3_bao_init(struct blake3_bao *bao, const u8 root[BLAKE3_DIGEST_SIZE], u64 start,
		     u64 count, blake3_bao_sink_t *sink, void *arg);

/**
 * blake3_bao_update() - take the next bytes of the encoding, in any split
 * @bao: the verifier
 * @in: the bytes.  They are copied before they are checked.
 * @len: the length of @in
 *
 * Return: 0, -EBADMSG if the encoding does not match the root digest, -EMSGSIZE if it
 * goes on past its end, or the sink's error.  Later calls give the same error.
 */
int blake3_bao_update(struct blake3_bao *bao, const u8 *in, size_t len);

/**
 * blake3_bao_wanted() - say which bytes of the encoding the verifier needs next
 * @bao: the verifier
 *
 * This is for a caller that has an outboard tree, or that reads a range from a
 * whole encoding.  The place is computed from the length in the encoding's header,
 * which may be false.
 *
 * Return: where those bytes are
 */
struct blake3_bao_place blake3_bao_wanted(const struct blake3_bao *bao);

/**
 * blake3_bao_final() - check that the encoding was whole
 * @bao: the verifier
 * @size: if not NULL, receives the content's length.  Only the last chunk proves the length,
 *	so a slice without that chunk gives BLAKE3_BAO_ALL.
 *
 * Return: 0, -ENODATA if the encoding ended early, or an earlier call's error
 */
int blake3_bao_final(const struct blake3_bao *bao, u64 *size);

/**
 * struct blake3_bao_tree - an encoding in memory
 * @bytes: the encoding
 * @len: the length of @bytes
 * @combined: true if the encoding has the content in it, false if it is an outboard tree
 */
struct blake3_bao_tree {
	u8 *bytes;
	size_t len;
	bool combined;
};

/**
 * blake3_bao_outboard_size() - the length of an outboard tree
 * @size: the content's length.  A combined encoding is @size bytes longer than an outboard tree.
 *
 * Return: the outboard tree's length in bytes
 */
u64 blake3_bao_outboard_size(u64 size);

/**
 * blake3_bao_encode() - encode content
 * @tree: receives the encoding
 * @content: the content
 * @size: the content's length
 * @root: receives the content's digest
 *
 * Return: 0, or -EINVAL if @tree->len is not the encoding's length
 */
int blake3_bao_encode(const struct blake3_bao_tree *tree, const u8 *content, size_t size,
		      u8 root[BLAKE3_DIGEST_SIZE]);

/**
 * blake3_bao_overwrite() - bring an encoding up to date with changed chunks
 * @tree: the encoding.  The content's length stays the same.
 * @offset: where the first changed chunk starts in the content
 * @chunks: the changed chunks, whole
 * @len: the length of @chunks: a multiple of 1 KiB, or up to the content's end
 * @old_root: the digest before the change, or NULL if @tree is trusted.  With NULL nothing
 *	is checked, so the new digest vouches for whatever the unchanged nodes say.
 * @root: receives the new digest; may be @old_root
 *
 * Only the changed chunks and the parents above them are hashed.  The length in
 * the header is trusted: @old_root can't prove it without the old last chunk.
 *
 * Return: 0, -EINVAL if the range or @tree->len does not fit the length in the
 * header, or -EBADMSG if the parents above the changed chunks don't match @old_root.
 * An error changes nothing.
 */
int blake3_bao_overwrite(const struct blake3_bao_tree *tree, u64 offset, const u8 *chunks,
			 size_t len, const u8 *old_root, u8 root[BLAKE3_DIGEST_SIZE]);

#ifdef __cplusplus
}
#endif

#endif /* _CRYPTO_BLAKE3_BAO_H */
