// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Making Bao encodings, and changing them in place
 *
 * The encoding of a subtree is one run of bytes.  So a small subtree is encoded in
 * memory and written at once, and each parent above it is written after its children.
 */

#include <crypto/blake3.h>
#include <unistd.h>

#include "bao/bao.h"
#include "base/signals.h"
#include "io/mapping.h"

#define PIECE_CHUNKS	256
#define PIECE_SIZE	(PIECE_CHUNKS * BLAKE3_CHUNK_SIZE)

/* A subtree: its bytes of the content, where its encoding starts, and its distance from the root */
struct subtree {
	u64 offset, len, place;
	unsigned int depth;
};

/**
 * struct writer - a job in progress
 * @input: the content
 * @tree: the encoding
 * @combined: it has the content in it
 * @start: the range to hash, in whole chunks
 * @end: its end
 * @paths: by depth, the old parents on the ways to its first and last chunks
 * @content: the piece that is being encoded
 * @cvs: those of its chunks
 * @encoding: the result
 */
struct writer {
	const struct file *input, *tree;
	bool combined;
	u64 start, end;
	struct blake3_cv paths[2][BLAKE3_MAX_LEVELS][2];
	u8 content[PIECE_SIZE];
	struct blake3_cv cvs[PIECE_CHUNKS];
	u8 encoding[PIECE_SIZE + PIECE_CHUNKS * BLAKE3_BAO_PARENT_SIZE];
};

static u64 encoded_size(const struct writer *w, u64 len)
{
	return blake3_bao_outboard_size(len) - BLAKE3_BAO_HEADER_SIZE + (w->combined ? len : 0);
}

static struct subtree child(const struct writer *w, struct subtree parent, bool right)
{
	u64 left = 1ULL << (63 - __builtin_clzll(parent.len - 1));
	u64 place = parent.place + BLAKE3_BAO_PARENT_SIZE;

	if (!right)
		return (struct subtree){ parent.offset, left, place, parent.depth + 1 };
	return (struct subtree){ parent.offset + left, parent.len - left,
				 place + encoded_size(w, left), parent.depth + 1 };
}

static void merge(struct subtree node, const struct blake3_cv children[2], struct blake3_cv *cv)
{
	if (node.depth)
		blake3_merge(NULL, children, 2, cv);
	else
		blake3_merge_root(NULL, children, 2, (u8 *)cv);
}

static void hash_chunks(struct writer *w, struct subtree piece)
{
	unsigned int whole = piece.len / BLAKE3_CHUNK_SIZE, rest = piece.len % BLAKE3_CHUNK_SIZE;
	const u8 *chunks[PIECE_CHUNKS];
	u64 offsets[PIECE_CHUNKS];

	if (!piece.depth && piece.len <= BLAKE3_CHUNK_SIZE) {
		blake3(w->content, piece.len, (u8 *)w->cvs);
		return;
	}
	for (unsigned int i = 0; i < PIECE_CHUNKS; i++) {
		chunks[i] = w->content + i * BLAKE3_CHUNK_SIZE;
		offsets[i] = piece.offset + i * BLAKE3_CHUNK_SIZE;
	}
	blake3_subtree_many(NULL, chunks, offsets, BLAKE3_CHUNK_SIZE, w->cvs, whole);
	if (rest)
		blake3_subtree_many(NULL, &chunks[whole], &offsets[whole], rest, &w->cvs[whole], 1);
}

/* Here, the offset and the place of @node count from the start of the piece. */
static void encode_piece(struct writer *w, struct subtree node, struct blake3_cv *cv)
{
	struct blake3_cv children[2];

	if (node.len <= BLAKE3_CHUNK_SIZE) {
		if (w->combined)
			memcpy(w->encoding + node.place, w->content + node.offset, node.len);
		*cv = w->cvs[node.offset / BLAKE3_CHUNK_SIZE];
		return;
	}
	encode_piece(w, child(w, node, false), &children[0]);
	encode_piece(w, child(w, node, true), &children[1]);
	memcpy(w->encoding + node.place, children, sizeof(children));
	merge(node, children, cv);
}

/* Write what the range changes of @node.  If that is nothing, @cv stays as it is. */
static struct error *write_node(struct writer *w, struct subtree node, struct blake3_cv *cv)
{
	u64 end = node.offset + node.len;
	struct blake3_cv children[2];

	if (node.depth && (end <= w->start || node.offset >= w->end))
		return NULL;
	if (node.offset >= w->start && end <= w->end && node.len <= PIECE_SIZE) {
		try(read_at(w->input, w->content, node.len, node.offset));
		hash_chunks(w, node);
		encode_piece(w, (struct subtree){ 0, node.len, 0, node.depth }, cv);
		return write_at(w->tree, w->encoding, encoded_size(w, node.len), node.place);
	}
	/* A parent that keeps a child's CV is on one of the two paths. */
	memcpy(children, w->paths[node.offset > w->start][node.depth], sizeof(children));
	try(write_node(w, child(w, node, false), &children[0]));
	try(write_node(w, child(w, node, true), &children[1]));
	merge(node, children, cv);
	return write_at(w->tree, children, sizeof(children), node.place);
}

static struct subtree root_node(u64 size)
{
	return (struct subtree){ 0, size, BLAKE3_BAO_HEADER_SIZE, 0 };
}

/* Files in /proc and /sys misstate their size.  Unlike those on a disk, they can't be mapped. */
static bool has_true_size(const struct file *file)
{
	__autounmap struct mapping first = {};
	struct stat st;

	if (fstat(file->fd, &st) || !(S_ISBLK(st.st_mode) || (S_ISREG(st.st_mode) && st.st_size)))
		return false;
	return try_to_map(&first, file->fd, 0, 1) && !lseek(file->fd, 0, SEEK_CUR);
}

/* Replace @file with a temporary copy of the rest of it. */
static struct error *spool(struct file *file)
{
	__autofree void *piece = xmalloc_aligned(COPY_SIZE);

	__autoclose struct file from = *file;
	ssize_t got;

	try(open_temporary(file));
	for (u64 size = 0; (got = read_fully(from.fd, piece, COPY_SIZE)) > 0; size += got)
		try(write_at(file, piece, got, size));
	return got ? fail_errno(EXIT_INVALID, "%s", from.name) : NULL;
}

struct error *bao_encode(const struct bao_job *job)
{
	__autofree struct writer *w = xzalloc(sizeof(*w));
	__autoclose struct file input = NO_FILE;

	__autodiscard struct output output = NO_OUTPUT;
	const struct file *inputs[] = { &input, NULL };
	struct blake3_cv root;
	u64 header;

	w->input = &input;
	w->tree = &output.file;
	w->combined = !job->outboard;
	/* Once it is spooled, the input can no longer be compared with the output. */
	try(bao_open(&input, job->input, O_RDONLY));
	try(create_output(&output, bao_output_name(job->outboard ?: job->output), 0666, inputs));
	if (!has_true_size(&input))
		try(spool(&input));
	try(file_size(&input, &w->end, EXIT_INVALID));
	header = htole64(w->end);
	try(reserve_output(&output, sizeof(header) + encoded_size(w, w->end)));
	try(write_at(w->tree, &header, sizeof(header), 0));
	try(write_node(w, root_node(w->end), &root));
	return commit_output(&output);
}

/* Read the parents on the way to byte @target, which must be those of @root. */
static struct error *load_path(struct writer *w, struct subtree node, u64 target, const void *root,
			       struct blake3_cv (*path)[2])
{
	for (const void *claim = root; node.len > BLAKE3_CHUNK_SIZE; path++) {
		bool right = target >= child(w, node, true).offset;
		struct blake3_cv cv;

		try(read_at(w->tree, *path, sizeof(*path), node.place));
		merge(node, *path, &cv);
		if (memcmp(&cv, claim, sizeof(cv)))
			return fail(EXIT_INVALID,
				    "hash mismatch: %s is corrupt, or is not the tree of that hash",
				    w->tree->name);
		claim = &(*path)[right];
		node = child(w, node, right);
	}
	return NULL;
}

static struct error *require_tree_for(const struct writer *w, u64 size)
{
	u8 header[BLAKE3_BAO_HEADER_SIZE];
	u64 len;

	try(file_size(w->tree, &len, EXIT_INVALID));
	if (len == blake3_bao_outboard_size(size)) {
		try(read_at(w->tree, header, sizeof(header), 0));
		if (load_le64(header) == size)
			return NULL;
	}
	return fail(EXIT_INVALID, "%s is not a tree for %" PRIu64
		    " bytes; if the length of %s has changed, encode it again",
		    w->tree->name, size, w->input->name);
}

/* Signals wait: half of a change is the tree of no hash, and all of it needs the new hash. */
static struct error *rewrite(struct writer *w, u64 size, bao_announce_t *announce)
{
	__autorelease sigset_t held = hold_signals();
	struct blake3_cv root;

	try(write_node(w, root_node(size), &root));
	if (fsync(w->tree->fd))
		return fail_errno(EXIT_INVALID, "can't write %s", w->tree->name);
	announce((const u8 *)&root);
	return NULL;
}

struct error *bao_update(const struct bao_job *job, bao_announce_t *announce)
{
	__autofree struct writer *w = xzalloc(sizeof(*w));
	__autoclose struct file input = NO_FILE, tree = NO_FILE;
	const struct file *inputs[] = { &input, NULL };
	u64 size, start = job->start, count = job->count;

	if (!strcmp(job->outboard, "-"))
		return fail(EXIT_INVALID, "update changes --outboard in place, so it can't be -");
	w->input = &input;
	w->tree = &tree;
	try(bao_open(&input, job->input, O_RDONLY));
	try(bao_open(&tree, job->outboard, O_RDWR));
	try(protect_inputs(&tree, inputs));
	try(file_size(&input, &size, EXIT_INVALID));
	try(require_tree_for(w, size));
	if (!count || start >= size || count > size - start)
		return fail(EXIT_INVALID, "the range is empty, or is not within the %" PRIu64
			    " bytes of %s", size, input.name);

	w->start = start - start % BLAKE3_CHUNK_SIZE;
	w->end = min(DIV_ROUND_UP(start + count, BLAKE3_CHUNK_SIZE) * BLAKE3_CHUNK_SIZE, size);
	try(load_path(w, root_node(size), w->start, job->root, w->paths[0]));
	try(load_path(w, root_node(size), w->end - 1, job->root, w->paths[1]));
	return rewrite(w, size, announce);
}
