// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Loading and checking a dm-verity volume, with no help from the kernel */

#include "verity/verity.h"

/* O_NONBLOCK is so that a named pipe gets an error, and no wait for its writer. */
struct error *verity_open_file(struct file *file, const char *name)
{
	return open_file(file, name, O_RDONLY | O_NONBLOCK, EXIT_DEVICE);
}

struct error *verity_measure(struct verity *v)
{
	bool all = !v->data_blocks;
	const char *problem;
	u64 size;

	try(file_size(&v->data, &size, EXIT_DEVICE));
	if (all)
		v->data_blocks = size / v->data_block_size;
	problem = verity_lay_out(v);
	if (problem)
		return fail(EXIT_INVALID, "%s: %s", v->data.name, problem);
	if (all && size > v->areas[0].size)
		v->observer->notice(fail(0, "warning: the last %" PRIu64
					 " bytes of %s fill no block, and are left out",
					 size - v->areas[0].size, v->data.name));
	return NULL;
}

struct error *verity_load(struct verity *v)
{
	u8 sector[VERITY_SUPERBLOCK_SIZE];
	const char *problem;
	u64 size;

	try(file_size(&v->hash, &size, EXIT_DEVICE));
	if (v->no_superblock)
		return verity_measure(v);
	if (size < v->hash_offset + sizeof(sector))
		return fail(EXIT_INVALID, "%s is too short to have a superblock at byte %" PRIu64,
			    v->hash.name, v->hash_offset);
	try(read_at(&v->hash, sector, sizeof(sector), v->hash_offset));
	problem = verity_parse_superblock(v, sector);
	if (problem)
		return fail(EXIT_INVALID, "%s has no valid verity superblock: %s", v->hash.name,
			    problem);
	return NULL;
}

struct error *verity_require_size(const struct file *file, u64 wanted, const char *what)
{
	u64 size;

	try(file_size(file, &size, EXIT_DEVICE));
	if (size < wanted)
		return fail(EXIT_INVALID, "%s is truncated or too small: it has %" PRIu64
			    " bytes, and the %s needs %" PRIu64, file->name, size, what, wanted);
	return NULL;
}

struct error *verity_require_apart(const struct verity *v)
{
	struct range data = { &v->data, 0, v->areas[0].size };
	struct range hash = { &v->hash, min(v->hash_offset, v->tree_start), v->tree_end };
	bool overlap;

	try(ranges_overlap(data, hash, &overlap));
	if (overlap)
		return fail(EXIT_INVALID, "the data area (%" PRIu64
			    " bytes) overlaps the hash area (from byte %" PRIu64
			    "); check --hash-offset and --data-blocks", data.end, hash.start);
	return NULL;
}

struct error *verity_require_whole(const struct verity *v)
{
	if (strcmp(v->algorithm, block_hash_name))
		return fail(EXIT_INVALID, "%s uses %s, not %s; use veritysetup", v->hash.name,
			    v->algorithm, block_hash_name);
	try(verity_require_size(&v->data, v->areas[0].size, "data"));
	if (v->top)
		try(verity_require_size(&v->hash, v->tree_end, "hash tree"));
	return verity_require_apart(v);
}

static u64 bytes_below_top(const struct verity *v)
{
	return v->areas[0].size + v->tree_end - v->tree_start - v->areas[v->top].size;
}

struct error *verity_check_root(const struct verity *v, const u8 root[DIGEST_SIZE],
				struct error **mismatch)
{
	const struct area *top = &v->areas[v->top];
	u8 digest[DIGEST_SIZE];
	u64 wrong = UINT64_MAX;

	*mismatch = NULL;
	try(merkle_root(&v->salt, top, digest));
	if (!memcmp(digest, root, sizeof(digest)))
		return NULL;
	if (v->top)
		try(merkle_check(&v->salt, top - 1, top, NULL, &wrong));
	if (wrong != UINT64_MAX)
		*mismatch = fail(EXIT_CORRUPT, "%s: hash block %" PRIu64
				 " is corrupt, or the salt or a size is wrong", v->hash.name,
				 top->offset / top->block_size);
	else
		*mismatch = fail(EXIT_INVALID, "the root hash is wrong%s",
				 v->top ? ": the hash tree has another" :
					  ", or data block 0, the only one, is corrupt");
	return NULL;
}

static struct error *verify_level(const struct verity *v, unsigned int level)
{
	const struct area *area = &v->areas[level];
	u64 wrong, position;

	try(merkle_check(&v->salt, area, area + 1, v->observer, &wrong));
	if (wrong == UINT64_MAX)
		return NULL;
	if (wrong >= area_blocks(area))
		return fail(EXIT_CORRUPT, "the hash tree covers more than %" PRIu64 " data blocks",
			    v->data_blocks);

	/* A hash block has the number that the kernel's log would give it. */
	position = area->offset + wrong * area->block_size;
	return fail(EXIT_CORRUPT,
		    "%s: %s block %" PRIu64 " is corrupt: verification failed at position %" PRIu64,
		    area->file->name, level ? "hash" : "data", position / area->block_size,
		    position);
}

/* From the top down, each level is checked against one that is known to be good. */
struct error *verity_verify(const struct verity *v, const u8 root[DIGEST_SIZE])
{
	struct error *mismatch, *error = NULL;

	try(verity_check_root(v, root, &mismatch));
	try(mismatch);
	v->observer->start("Verifying", bytes_below_top(v));
	for (unsigned int i = v->top; !error && i--; )
		error = verify_level(v, i);
	v->observer->stop();
	return error;
}
