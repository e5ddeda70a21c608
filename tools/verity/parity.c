// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Where a volume's parity is, and what it covers.  veritysetup writes it and the
 * kernel decodes it.  No superblock records these numbers, so they are worked out
 * again from the sizes of the files.
 *
 *   covered:  | data blocks | tree | whatever follows the tree |
 *
 * The last part ends with the hash device, or at the parity if that is there too.
 */

#include "verity/verity.h"

/* The bytes of a Reed-Solomon code word, of which the roots are parity */
#define CODE_WORD_SIZE	255

/* Not through loop devices, since veritysetup did not look there either. */
static bool is_same_file(const struct file *a, const struct file *b)
{
	struct stat x, y;

	if (fstat(a->fd, &x) || fstat(b->fd, &y))
		return false;
	if (S_ISBLK(x.st_mode) && S_ISBLK(y.st_mode))
		return x.st_rdev == y.st_rdev;
	return is_same_inode(&x, &y);
}

struct error *verity_measure_parity(struct verity *v)
{
	struct parity *parity = &v->parity;
	u32 block_size = v->data_block_size;
	u64 end = parity->offset;

	if (v->hash_block_size != block_size)
		return fail(EXIT_INVALID,
			    "--fec-device needs data and hash blocks of one size, not %u and %u",
			    block_size, v->hash_block_size);
	if (parity->roots < 2 || parity->roots > 24)
		return fail(EXIT_INVALID, "--fec-roots is from 2 to 24, not %u", parity->roots);
	if (parity->offset % block_size)
		return fail(EXIT_INVALID, "--fec-offset is not a multiple of the block size, %u",
			    block_size);

	parity->follows_tree = is_same_file(&v->hash, &parity->file);
	if (parity->follows_tree && end < v->tree_end)
		return fail(EXIT_INVALID,
			    "--fec-offset must be past the hash area of %s, which ends at byte %"
			    PRIu64, v->hash.name, v->tree_end);
	if (!parity->follows_tree)
		try(file_size(&v->hash, &end, EXIT_DEVICE));
	parity->covered = v->data_blocks + (max(end, v->tree_end) - v->tree_start) / block_size;
	parity->blocks = DIV_ROUND_UP(parity->covered, CODE_WORD_SIZE - parity->roots) *
			 parity->roots;
	parity->end = parity->offset + parity->blocks * block_size;
	return NULL;
}

struct error *verity_require_parity(const struct verity *v)
{
	const struct parity *parity = &v->parity;
	struct range range = { &parity->file, parity->offset, parity->end };
	struct range data = { &v->data, 0, v->areas[0].size };
	struct range hash = { &v->hash, min(v->hash_offset, v->tree_start), v->tree_start +
			      (parity->covered - v->data_blocks) * v->hash_block_size };
	bool on_data, on_hash;

	try(ranges_overlap(range, data, &on_data));
	try(ranges_overlap(range, hash, &on_hash));
	if (on_data || on_hash)
		return fail(EXIT_INVALID, "the parity (from byte %" PRIu64
			    " of %s) overlaps the %s area; check --fec-offset", parity->offset,
			    parity->file.name, on_data ? "data" : "hash");
	return verity_require_size(&parity->file, parity->end, "parity");
}
