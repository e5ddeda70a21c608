// SPDX-License-Identifier: GPL-2.0-only
/* Making Bao encodings, and changing them in place.  Both need whole files, not pipes. */

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bao/bao.h"
#include "file/mapping.h"

/* A job in progress.  @tree is mapped from @output, or else from @scratch. */
struct writer {
	const struct bao_job *job;
	struct file input, output, scratch;
	struct mapping content, tree;
	u64 size;
	u8 root[BLAKE3_DIGEST_SIZE];
};

static void release_writer(struct writer *w)
{
	unmap(&w->tree);
	unmap(&w->content);
	close_file(&w->scratch);
	close_file(&w->output);
	close_file(&w->input);
}

#define __autorelease	__cleanup(release_writer)

/* Whether all of the file can be mapped.  Those in /proc and /sys can't, and misstate their size. */
static bool is_mappable(const struct file *file)
{
	__autounmap struct mapping first = {};
	struct stat st;

	if (fstat(file->fd, &st) || !(S_ISBLK(st.st_mode) || (S_ISREG(st.st_mode) && st.st_size)))
		return false;
	return try_to_map(&first, file->fd, 0, 1, false) && !lseek(file->fd, 0, SEEK_CUR);
}

/* Replace @file with a temporary copy of the rest of it. */
static struct error *spool(struct file *file)
{
	__autoclose struct file from = *file;
	struct error *error = open_temporary(file);
	u8 piece[64 * 1024];
	ssize_t got;

	for (u64 size = 0; !error; size += got) {
		got = read_fully(from.fd, piece, sizeof(piece));
		if (got <= 0)
			return got ? fail_errno(EXIT_INVALID, "%s", from.name) : NULL;
		error = write_at(file, piece, got, size);
	}
	return error;
}

static struct error *sync_tree(struct writer *w)
{
	if (msync(w->tree.bytes, w->tree.len, MS_SYNC))
		return fail_errno(EXIT_INVALID, "can't write %s", w->output.name);
	return NULL;
}

/* The kernel reads the mapping here, so a fault is an errno and no signal. */
static struct error *copy_tree(struct writer *w)
{
	ssize_t put;

	for (size_t done = 0; done < w->tree.len; done += put) {
		put = write(w->output.fd, w->tree.bytes + done, w->tree.len - done);
		if (put < 0)
			return fail_errno(EXIT_INVALID, "can't write %s", w->output.name);
	}
	return NULL;
}

static struct error *map_new_tree(struct writer *w, const struct file *room)
{
	u64 len = blake3_bao_outboard_size(w->size) + (w->job->outboard ? 0 : w->size);

	errno = posix_fallocate(room->fd, 0, len);
	if (errno)
		return fail_errno(EXIT_INVALID, "can't make %s %" PRIu64 " bytes long", room->name,
				  len);
	return map_file(&w->tree, room, len, true);
}

static struct error *encode(void *arg)
{
	struct writer *w = arg;
	struct blake3_bao_tree tree = { w->tree.bytes, w->tree.len, !w->job->outboard };

	blake3_bao_encode(&tree, w->content.bytes, w->size, w->root);
	return NULL;
}

struct error *bao_encode(const struct bao_job *job)
{
	__autorelease struct writer w = { job, NO_FILE, NO_FILE, NO_FILE };
	const char *name = job->outboard ?: job->output;
	struct error *error;
	struct stat st;

	/* Once it is spooled, the input can no longer be compared with the output. */
	error = bao_open_input(&w.input, job->input) ?: bao_require_other(name, &w.input);
	if (!error && !is_mappable(&w.input))
		error = spool(&w.input);
	error = error ?: file_size(&w.input, &w.size, EXIT_INVALID) ?:
		map_file(&w.content, &w.input, w.size, false) ?:
		bao_open_output(&w.output, name, O_RDWR | O_CREAT | O_TRUNC);
	if (error)
		return error;

	if (strcmp(name, "-") && !fstat(w.output.fd, &st) && S_ISREG(st.st_mode))
		return map_new_tree(&w, &w.output) ?: use_mappings(encode, &w) ?: sync_tree(&w);
	return open_temporary(&w.scratch) ?: map_new_tree(&w, &w.scratch) ?:
	       use_mappings(encode, &w) ?: copy_tree(&w);
}

static struct error *update(void *arg)
{
	struct writer *w = arg;
	struct blake3_bao_tree tree = { w->tree.bytes, w->tree.len };
	u64 size = w->size, start = w->job->start, count = w->job->count, end;
	struct error *error;

	if (!tree.bytes || load_le64(tree.bytes) != size)
		return fail(EXIT_INVALID, "%s is not a tree for %" PRIu64
			    " bytes; if the length of %s has changed, encode it again",
			    w->output.name, size, w->input.name);
	if (!count || start >= size || count > size - start)
		return fail(EXIT_INVALID, "the range is empty, or is not within the %" PRIu64
			    " bytes of %s", size, w->input.name);

	end = min(DIV_ROUND_UP(start + count, BLAKE3_CHUNK_SIZE) * BLAKE3_CHUNK_SIZE, size);
	start -= start % BLAKE3_CHUNK_SIZE;
	error = map_file(&w->content, &w->input, size, false);
	if (!error && blake3_bao_overwrite(&tree, start, w->content.bytes + start, end - start,
					   w->job->root, w->root))
		return fail(EXIT_INVALID,
			    "hash mismatch: %s is corrupt, or is not the tree of that hash",
			    w->output.name);
	return error;
}

struct error *bao_update(const struct bao_job *job, u8 new_root[BLAKE3_DIGEST_SIZE])
{
	__autorelease struct writer w = { job, NO_FILE, NO_FILE, NO_FILE };
	struct error *error;
	u64 len = 0;

	error = bao_open_input(&w.input, job->input) ?:
		bao_require_other(job->outboard, &w.input) ?:
		bao_open_output(&w.output, job->outboard, O_RDWR) ?:
		file_size(&w.input, &w.size, EXIT_INVALID) ?:
		file_size(&w.output, &len, EXIT_INVALID);
	if (!error && len == blake3_bao_outboard_size(w.size))
		error = map_file(&w.tree, &w.output, len, true);
	error = error ?: use_mappings(update, &w) ?: sync_tree(&w);
	memcpy(new_root, w.root, sizeof(w.root));
	return error;
}
