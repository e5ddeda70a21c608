// SPDX-License-Identifier: GPL-2.0-only
/* Making Bao encodings, and changing them in place.  Both need whole files, not pipes. */

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bao.h"
#include "mapping.h"

/* Whether all of the file can be mapped.  Those in /proc and /sys can't, and misstate their size. */
static bool is_mappable(const struct file *file)
{
	struct stat st;
	u8 *bytes;

	if (fstat(file->fd, &st) || !(S_ISBLK(st.st_mode) || (S_ISREG(st.st_mode) && st.st_size)))
		return false;
	bytes = try_to_map(file->fd, 0, 1, false);
	return bytes && !munmap(bytes, 1) && !lseek(file->fd, 0, SEEK_CUR);
}

static struct file temporary_file(void)
{
	FILE *file = tmpfile();

	if (!file)
		err(EXIT_INVALID, "can't make a temporary file");
	return (struct file){ "a temporary file", fileno(file) };
}

static struct file spool(const struct file *from)
{
	struct file to = temporary_file();
	u8 piece[64 * 1024];
	u64 size = 0;
	ssize_t got;

	for (; (got = read_fully(from->fd, piece, sizeof(piece))) > 0; size += got)
		write_at(&to, piece, got, size);
	if (got < 0)
		err(EXIT_INVALID, "%s", shown(from->name));
	return to;
}

static void sync_tree(const struct blake3_bao_tree *tree, const struct file *file)
{
	if (msync(tree->bytes, tree->len, MS_SYNC))
		err(EXIT_INVALID, "can't write %s", shown(file->name));
}

void bao_encode(const struct bao_job *job)
{
	const char *name = job->outboard ?: job->output;
	struct blake3_bao_tree tree = { .combined = !job->outboard };
	struct file input = bao_open_input(job->input), output, room;
	u8 root[BLAKE3_DIGEST_SIZE];
	const u8 *content;
	struct stat st;
	u64 size, len;

	if (!is_mappable(&input))
		input = spool(&input);
	size = file_size(&input, EXIT_INVALID);
	content = map_file(&input, size, false);
	len = blake3_bao_outboard_size(size) + (tree.combined ? size : 0);

	output = bao_open_output(name, O_RDWR | O_CREAT | O_TRUNC);
	room = strcmp(name, "-") && !fstat(output.fd, &st) && S_ISREG(st.st_mode) ?
	       output : temporary_file();
	errno = posix_fallocate(room.fd, 0, len);
	if (errno)
		err(EXIT_INVALID, "can't make %s %" PRIu64 " bytes long", shown(room.name), len);
	tree.bytes = map_file(&room, len, true);
	tree.len = len;
	blake3_bao_encode(&tree, content, size, root);

	if (room.fd == output.fd) {
		sync_tree(&tree, &output);
	} else {
		FILE *to = fdopen(output.fd, "w");

		if (!to || !fwrite(tree.bytes, len, 1, to) || fclose(to))
			err(EXIT_INVALID, "can't write %s", shown(output.name));
	}
}

void bao_update(const struct bao_job *job)
{
	struct file input = bao_open_input(job->input);
	struct file outboard = bao_open_output(job->outboard, O_RDWR);
	u64 size = file_size(&input, EXIT_INVALID), start = job->start, end;
	struct blake3_bao_tree tree = { .len = blake3_bao_outboard_size(size) };
	u8 root[BLAKE3_DIGEST_SIZE];

	if (file_size(&outboard, EXIT_INVALID) == tree.len)
		tree.bytes = map_file(&outboard, tree.len, true);
	if (!tree.bytes || get_unaligned_le64(tree.bytes) != size)
		errx(EXIT_INVALID, "%s is not a tree for %" PRIu64
		     " bytes; if the length of %s has changed, encode it again",
		     shown(outboard.name), size, shown(input.name));
	if (!job->count || start >= size || job->count > size - start)
		errx(EXIT_INVALID, "the range is empty, or is not within the %" PRIu64
		     " bytes of %s", size, shown(input.name));

	end = min(DIV_ROUND_UP(start + job->count, BLAKE3_CHUNK_SIZE) * BLAKE3_CHUNK_SIZE, size);
	start -= start % BLAKE3_CHUNK_SIZE;
	if (blake3_bao_overwrite(&tree, start, map_file(&input, size, false) + start, end - start,
				 job->root, root))
		errx(EXIT_INVALID, "hash mismatch: %s is corrupt, or is not the tree of that hash",
		     shown(outboard.name));
	sync_tree(&tree, &outboard);
	print_hex(stdout, root, sizeof(root));
	putchar('\n');
}
