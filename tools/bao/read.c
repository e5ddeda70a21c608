// SPDX-License-Identifier: GPL-2.0-only
/* Reading Bao encodings: to verify them, or to cut slices */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bao.h"

#define BUFFER_SIZE	(128 * 1024)

/* A file that is read or written only forwards, so that it may be a pipe */
struct stream {
	const char *name;
	FILE *file;
	u64 position;
};

static struct stream input, outboard, output;

static struct stream stream_of(struct file file, const char *mode)
{
	struct stream stream = { file.name, fdopen(file.fd, mode) };

	if (!stream.file)
		err(EXIT_INVALID, "%s", shown(file.name));
	setvbuf(stream.file, allocate(BUFFER_SIZE), _IOFBF, BUFFER_SIZE);
	return stream;
}

static void open_streams(const struct bao_job *job)
{
	input = stream_of(bao_open_input(job->input), "r");
	if (job->outboard)
		outboard = stream_of(bao_open_input(job->outboard), "r");
	output = stream_of(bao_open_output(job->output, O_WRONLY | O_CREAT | O_TRUNC), "w");
}

static void read_stream(struct stream *stream, u64 offset, u8 *buf, size_t len)
{
	/* A false length may lead anywhere. */
	bool ok = offset >= stream->position && offset <= INT64_MAX;

	if (ok && offset > stream->position &&
	    fseeko(stream->file, offset - stream->position, SEEK_CUR)) {
		for (ok = errno == ESPIPE; ok && stream->position < offset; stream->position++)
			ok = getc_unlocked(stream->file) != EOF;
	}
	if (ok && fread(buf, 1, len, stream->file) == len)
		stream->position = offset + len;
	else if (ferror(stream->file))
		err(EXIT_INVALID, "%s", shown(stream->name));
	else
		errx(EXIT_INVALID, "%s is truncated, or the length in the header is false",
		     shown(stream->name));
}

static void read_place(struct blake3_bao_place place, u8 buf[BLAKE3_CHUNK_SIZE])
{
	if (!outboard.file)
		read_stream(&input, place.content + place.tree, buf, place.len);
	else if (place.is_content)
		read_stream(&input, place.content, buf, place.len);
	else
		read_stream(&outboard, place.tree, buf, place.len);
}

static void require_end(struct stream *stream, u64 end)
{
	u8 last;

	/* The way to the last chunk need not pass the last parent. */
	if (stream->position < end)
		read_stream(stream, end - 1, &last, 1);
	if (getc(stream->file) != EOF)
		errx(EXIT_INVALID, "%s is too long: it should end after %" PRIu64 " bytes",
		     shown(stream->name), stream->position);
}

static int write_output(void *unused, const u8 *bytes, size_t len)
{
	if (fwrite(bytes, 1, len, output.file) != len)
		err(EXIT_INVALID, "can't write %s", shown(output.name));
	output.position += len;
	return 0;
}

static void close_output(void)
{
	if (fclose(output.file))
		err(EXIT_INVALID, "can't write %s", shown(output.name));
}

static void verify(const struct bao_job *job, bool is_slice)
{
	struct blake3_bao *bao = allocate(sizeof(*bao));
	struct blake3_bao_place place;
	u8 node[BLAKE3_CHUNK_SIZE];
	u64 size;

	open_streams(job);
	blake3_bao_init(bao, job->root, job->start, job->count, write_output, NULL);
	while ((place = blake3_bao_wanted(bao)).len) {
		if (is_slice)
			read_stream(&input, input.position, node, place.len);
		else
			read_place(place, node);
		if (blake3_bao_update(bao, node, place.len))
			break;
	}
	if (blake3_bao_final(bao, &size))
		errx(EXIT_INVALID, "hash mismatch: the hash is wrong, or %s%s is corrupt; "
		     "only the first %" PRIu64 " bytes were verified and written",
		     shown(input.name), outboard.file ? " or its tree" : "", output.position);
	close_output();

	if (is_slice || size != BLAKE3_BAO_ALL)
		require_end(&input, input.position);
	if (outboard.file && size != BLAKE3_BAO_ALL)
		require_end(&outboard, blake3_bao_outboard_size(size));
	free(bao);
}

void bao_decode(const struct bao_job *job)
{
	verify(job, false);
}

void bao_decode_slice(const struct bao_job *job)
{
	verify(job, true);
}

void bao_slice(const struct bao_job *job)
{
	struct blake3_bao_place place = { .len = BLAKE3_BAO_HEADER_SIZE };
	struct blake3_bao_walk walk;
	u8 node[BLAKE3_CHUNK_SIZE];

	open_streams(job);
	read_place(place, node);
	write_output(NULL, node, place.len);
	blake3_bao_walk_init(&walk, get_unaligned_le64(node), job->start, job->count);
	for (; walk.chunks; blake3_bao_walk_next(&walk)) {
		place = blake3_bao_walk_place(&walk);
		read_place(place, node);
		write_output(NULL, node, place.len);
	}
	close_output();
}
