// SPDX-License-Identifier: GPL-2.0-only
/* Making and checking a dm-verity volume's tree, with no help from the kernel */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "progress.h"
#include "verity.h"

/* Lay the volume out by the options.  By default it takes all of the data device. */
static void verity_measure(struct verity *v)
{
	u64 size = file_size(&v->data, EXIT_DEVICE);
	bool all = !v->data_blocks;
	const char *problem;

	if (all)
		v->data_blocks = size / v->data_block_size;
	problem = verity_lay_out(v);
	if (problem)
		errx(EXIT_INVALID, "%s: %s", shown(v->data.name), problem);
	if (all && size > v->areas[0].size)
		warnx("warning: the last %" PRIu64 " bytes of %s fill no block, and are left out",
		      size - v->areas[0].size, shown(v->data.name));
}

/* Fill in what the superblock says, or else what the options leave open. */
void verity_load(struct verity *v)
{
	u8 sector[VERITY_SUPERBLOCK_SIZE];
	const char *problem;

	if (file_size(&v->hash, EXIT_DEVICE) < v->hash_offset + sizeof(sector) && !v->no_superblock)
		errx(EXIT_INVALID, "%s is too short to have a superblock at byte %" PRIu64,
		     shown(v->hash.name), v->hash_offset);
	if (v->no_superblock) {
		verity_measure(v);
		return;
	}
	read_at(&v->hash, sector, sizeof(sector), v->hash_offset);
	problem = verity_parse_superblock(v, sector);
	if (problem)
		errx(EXIT_INVALID, "%s has no valid verity superblock: %s", shown(v->hash.name),
		     problem);
}

static void require_size(const struct file *file, u64 wanted, const char *what)
{
	u64 size = file_size(file, EXIT_DEVICE);

	if (size < wanted)
		errx(EXIT_INVALID, "%s is truncated or too small: it has %" PRIu64
		     " bytes, and the %s needs %" PRIu64, shown(file->name), size, what, wanted);
}

static void require_apart(const struct verity *v)
{
	u64 start = min(v->hash_offset, v->tree_start);

	if (ranges_overlap(v->data.fd, 0, v->areas[0].size, v->hash.fd, start, v->tree_end))
		errx(EXIT_INVALID, "the data area (%" PRIu64
		     " bytes) overlaps the hash area (from byte %" PRIu64
		     "); check --hash-offset and --data-blocks", v->areas[0].size, start);
}

void verity_require_whole(const struct verity *v)
{
	if (strcmp(v->algorithm, block_hash_name))
		errx(EXIT_INVALID, "%s uses %s, not %s; use veritysetup", shown(v->hash.name),
		     v->algorithm, block_hash_name);
	require_size(&v->data, v->areas[0].size, "data");
	if (v->top)
		require_size(&v->hash, v->tree_end, "hash tree");
	require_apart(v);
}

/* Find out that the disk is full before the work, and before an old tree is lost. */
static void reserve_room(const struct verity *v)
{
	u64 start = min(v->hash_offset, v->tree_start), size = file_size(&v->hash, EXIT_DEVICE);
	struct stat st;

	if (!fstat(v->hash.fd, &st) && S_ISBLK(st.st_mode)) {
		require_size(&v->hash, v->tree_end, "hash tree");
	} else if (v->tree_end > start) {
		int error = posix_fallocate(v->hash.fd, start, v->tree_end - start);

		/* A failure may have taken all the room that there was. */
		if (error && ftruncate(v->hash.fd, size))
			warn("%s", shown(v->hash.name));
		if (error)
			errx(EXIT_INVALID, "can't make %s %" PRIu64 " bytes long: %s",
			     shown(v->hash.name), v->tree_end, strerror(error));
	}
}

static u64 bytes_below_top(const struct verity *v)
{
	return v->areas[0].size + v->tree_end - v->tree_start - v->areas[v->top].size;
}

/* @v->hash need only have its name. */
void verity_format(struct verity *v, u8 root[DIGEST_SIZE])
{
	u8 sector[VERITY_SUPERBLOCK_SIZE];

	verity_measure(v);
	require_size(&v->data, v->areas[0].size, "data");
	v->hash.fd = open(v->hash.name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (v->hash.fd < 0)
		err(EXIT_DEVICE, "%s", shown(v->hash.name));
	require_apart(v);
	reserve_room(v);

	progress_start("Hashing", bytes_below_top(v));
	for (unsigned int i = 0; i < v->top; i++)
		merkle_write(&v->salt, &v->areas[i], &v->areas[i + 1]);
	merkle_root(&v->salt, &v->areas[v->top], root);
	progress_stop();

	if (!v->no_superblock) {
		verity_make_superblock(v, sector);
		write_at(&v->hash, sector, sizeof(sector), v->hash_offset);
	}
	if (fsync(v->hash.fd))
		err(EXIT_INVALID, "can't write %s", shown(v->hash.name));
}

/* A hash block has the number that the kernel's log would give it. */
static int report_corrupt(const struct verity *v, unsigned int level, u64 block)
{
	const struct area *area = &v->areas[level];
	u64 position = area->offset + block * area->block_size;

	progress_stop();
	warnx("%s: %s block %" PRIu64 " is corrupt: verification failed at position %" PRIu64,
	      shown(area->file->name), level ? "hash" : "data", position / area->block_size,
	      position);
	return EXIT_CORRUPT;
}

/* Say what is wrong, if the root hash is not the top block's.  Return an exit status. */
int verity_check_root(const struct verity *v, const u8 root[DIGEST_SIZE])
{
	const struct area *top = &v->areas[v->top];
	u8 digest[DIGEST_SIZE];

	merkle_root(&v->salt, top, digest);
	if (!memcmp(digest, root, sizeof(digest)))
		return 0;
	if (v->top && merkle_check(&v->salt, top - 1, top) != U64_MAX) {
		warnx("%s: hash block %" PRIu64 " is corrupt, or the salt or a size is wrong",
		      shown(v->hash.name), top->offset / top->block_size);
		return EXIT_CORRUPT;
	}
	warnx(v->top ? "the root hash is wrong: the hash tree has another" :
	      "the root hash is wrong, or data block 0, the only one, is corrupt");
	return EXIT_INVALID;
}

/* From the top down, each level is checked against one that is known to be good. */
int verity_verify(const struct verity *v, const u8 root[DIGEST_SIZE])
{
	int status = verity_check_root(v, root);

	if (status)
		return status;
	progress_start("Verifying", bytes_below_top(v));
	for (unsigned int i = v->top; i--; ) {
		u64 wrong = merkle_check(&v->salt, &v->areas[i], &v->areas[i + 1]);

		if (wrong < area_blocks(&v->areas[i]))
			return report_corrupt(v, i, wrong);
		if (wrong != U64_MAX) {
			progress_stop();
			warnx("the hash tree covers more than %" PRIu64 " data blocks",
			      v->data_blocks);
			return EXIT_CORRUPT;
		}
	}
	progress_stop();
	return 0;
}
