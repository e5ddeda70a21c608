// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading Bao encodings: to verify them, or to cut slices */

#include "bao/bao.h"

#define BUFFER_SIZE	(128 * 1024)

/* A file that is read or written only forwards, so that it may be a pipe */
struct stream {
	const char *name;
	FILE *file;
	u64 position;
	char buffer[BUFFER_SIZE];
};

/* A job in progress.  The verifier's sink can return only a number, so its error waits here. */
struct reader {
	const struct bao_job *job;
	struct stream input, outboard, output;
	struct output result;
	struct blake3_bao bao;
	struct error *sink_error;
};

/* The stream takes the file over. */
static struct error *open_stream(struct stream *stream, struct file *file, const char *mode)
{
	stream->name = file->name;
	stream->file = fdopen(file->fd, mode);
	if (!stream->file)
		return fail_errno(EXIT_INVALID, "%s", file->name);
	file->fd = -1;
	setvbuf(stream->file, stream->buffer, _IOFBF, BUFFER_SIZE);
	return NULL;
}

/* Return whether all went well. */
static bool close_stream(struct stream *stream)
{
	FILE *file = stream->file;

	stream->file = NULL;
	return !file || !fclose(file);
}

static struct error *open_streams(struct reader *r)
{
	__autoclose struct file input = NO_FILE, outboard = NO_FILE, output = NO_FILE;
	const struct file *inputs[] = { &input, &outboard, NULL };
	const struct bao_job *job = r->job;

	if (job->outboard && !strcmp(job->outboard, "-") && !strcmp(job->input, "-"))
		return fail(EXIT_INVALID, "INPUT and --outboard can't both be standard input");
	try(bao_open(&input, job->input, O_RDONLY));
	if (job->outboard)
		try(bao_open(&outboard, job->outboard, O_RDONLY));
	try(create_ordered_output(&r->result, bao_output_name(job->output), 0666, inputs));
	output = (struct file){ r->result.file.name, fcntl(r->result.file.fd, F_DUPFD_CLOEXEC, 0) };
	if (job->outboard)
		try(open_stream(&r->outboard, &outboard, "r"));
	try(open_stream(&r->input, &input, "r"));
	return open_stream(&r->output, &output, "w");
}

static struct error *read_stream(struct stream *stream, u64 offset, u8 *buf, size_t len)
{
	/* A false length may lead anywhere. */
	bool ok = offset >= stream->position && offset <= INT64_MAX;

	if (ok && offset > stream->position &&
	    fseeko(stream->file, offset - stream->position, SEEK_CUR)) {
		for (ok = errno == ESPIPE; ok && stream->position < offset; stream->position++)
			ok = getc_unlocked(stream->file) != EOF;
	}
	if (ok && fread(buf, 1, len, stream->file) == len) {
		stream->position = offset + len;
		return NULL;
	}
	if (ferror(stream->file))
		return fail_errno(EXIT_INVALID, "%s", stream->name);
	return fail(EXIT_INVALID, "%s is truncated, or the length in the header is false",
		    stream->name);
}

static struct error *read_place(struct reader *r, struct blake3_bao_place place, u8 *buf)
{
	if (!r->outboard.file)
		return read_stream(&r->input, place.content + place.tree, buf, place.len);
	if (place.is_content)
		return read_stream(&r->input, place.content, buf, place.len);
	return read_stream(&r->outboard, place.tree, buf, place.len);
}

static struct error *require_end(struct stream *stream, u64 end)
{
	u8 last;

	/* The way to the last chunk need not pass the last parent. */
	if (stream->position < end)
		try(read_stream(stream, end - 1, &last, 1));
	if (getc(stream->file) != EOF)
		return fail(EXIT_INVALID, "%s is too long: it should end after %" PRIu64 " bytes",
			    stream->name, stream->position);
	return NULL;
}

static struct error *write_stream(struct stream *stream, const u8 *bytes, size_t len)
{
	if (fwrite(bytes, 1, len, stream->file) != len)
		return fail_errno(EXIT_INVALID, "can't write %s", stream->name);
	stream->position += len;
	return NULL;
}

static struct error *flush_output(struct reader *r)
{
	if (!close_stream(&r->output))
		return fail_errno(EXIT_INVALID, "can't write %s", r->output.name);
	return NULL;
}

static int sink(void *arg, const u8 *bytes, size_t len)
{
	struct reader *r = arg;

	r->sink_error = write_stream(&r->output, bytes, len);
	return r->sink_error ? -EIO : 0;
}

static struct error *verify(struct reader *r, bool is_slice)
{
	struct blake3_bao_place place;
	u8 node[BLAKE3_CHUNK_SIZE];
	u64 size;

	blake3_bao_init(&r->bao, r->job->root, r->job->start, r->job->count, sink, r);
	while ((place = blake3_bao_wanted(&r->bao)).len) {
		try(is_slice ? read_stream(&r->input, r->input.position, node, place.len) :
			       read_place(r, place, node));
		if (blake3_bao_update(&r->bao, node, place.len))
			break;
	}
	if (blake3_bao_final(&r->bao, &size)) {
		try(r->sink_error);
		return fail(EXIT_INVALID, "hash mismatch: the hash is wrong, or %s%s is corrupt; "
			    "only the first %" PRIu64 " bytes were verified%s",
			    r->input.name, r->outboard.file ? " or its tree" : "",
			    r->output.position, r->result.draft.name ? "" : " and written");
	}
	try(flush_output(r));

	if (is_slice || size != BLAKE3_BAO_ALL)
		try(require_end(&r->input, r->input.position));
	if (r->outboard.file && size != BLAKE3_BAO_ALL)
		try(require_end(&r->outboard, blake3_bao_outboard_size(size)));
	return NULL;
}

static struct error *copy_place(struct reader *r, struct blake3_bao_place place, u8 *buf)
{
	try(read_place(r, place, buf));
	return write_stream(&r->output, buf, place.len);
}

static struct error *slice(struct reader *r)
{
	struct blake3_bao_place header = { .len = BLAKE3_BAO_HEADER_SIZE };
	struct blake3_bao_walk walk;
	u8 node[BLAKE3_CHUNK_SIZE];

	try(copy_place(r, header, node));
	blake3_bao_walk_init(&walk, load_le64(node), r->job->start, r->job->count);
	for (; walk.chunks; blake3_bao_walk_next(&walk))
		try(copy_place(r, blake3_bao_walk_place(&walk), node));
	return flush_output(r);
}

static struct error *write_result(struct reader *r, enum bao_reading reading)
{
	try(open_streams(r));
	try(reading == BAO_SLICE ? slice(r) : verify(r, reading == BAO_DECODE_SLICE));
	return commit_output(&r->result);
}

struct error *bao_read(const struct bao_job *job, enum bao_reading reading)
{
	__autofree struct reader *r = xzalloc(sizeof(*r));
	struct error *error;

	r->job = job;
	r->result = NO_OUTPUT;
	error = write_result(r, reading);
	/* After an error too, a pipe gets what was verified. */
	close_stream(&r->output);
	close_stream(&r->outboard);
	close_stream(&r->input);
	close_output(&r->result);
	return error;
}
