// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Making a dm-verity volume's tree, with no help from the kernel */

#include <sys/random.h>
#include <unistd.h>

#include "io/output.h"
#include "verity/verity.h"

struct error *verity_make_salt(struct verity *v)
{
	v->salt.size = 32;
	if (getentropy(v->salt.bytes, v->salt.size))
		return fail_errno(EXIT_INVALID, "can't make a salt");
	return NULL;
}

/* Find out that the disk is full before the work, and before an old tree is lost. */
static struct error *reserve_room(const struct verity *v)
{
	u64 start = min(v->hash_offset, v->tree_start), size;
	struct stat st;
	int number;

	try(file_size(&v->hash, &size, EXIT_DEVICE));
	if (!fstat(v->hash.fd, &st) && S_ISBLK(st.st_mode))
		return verity_require_size(&v->hash, v->tree_end, "hash tree");
	number = v->tree_end > start ? posix_fallocate(v->hash.fd, start, v->tree_end - start) : 0;
	if (!number)
		return NULL;
	/* A failure may have taken all the room that there was. */
	if (ftruncate(v->hash.fd, size))
		v->observer->notice(fail_errno(0, "%s", v->hash.name));
	return fail(EXIT_INVALID, "can't make %s %" PRIu64 " bytes long: %s", v->hash.name,
		    v->tree_end, strerror(number));
}

/* Like veritysetup, keep what the old file has after the tree.  Holes stay holes. */
static struct error *keep_rest(const struct file *old, const struct file *new, u64 at)
{
	__autofree u8 *piece = xmalloc_aligned(COPY_SIZE);
	u64 size = 0;

	if (old->fd >= 0)
		try(file_size(old, &size, EXIT_DEVICE));
	if (ftruncate(new->fd, max(size, at)))
		return fail_errno(EXIT_INVALID, "can't write %s", new->name);
	for (; at < size; at += COPY_SIZE) {
		size_t len = min_t(u64, size - at, COPY_SIZE);

		try(read_at(old, piece, len, at));
		if (!is_zero(piece, len))
			try(write_at(new, piece, len, at));
	}
	return NULL;
}

/* A disk, or a file that has something before the tree or has the data, is changed in place. */
static struct error *open_hash(struct verity *v, const char *name, struct output *output)
{
	const struct file *inputs[] = { &v->data, NULL };
	struct error *error;
	bool has_data;
	struct stat st;

	if (!stat(name, &st) && (S_ISREG(st.st_mode) || S_ISBLK(st.st_mode))) {
		try(open_file(&v->hash, name, O_RDWR, EXIT_DEVICE));
		try(verity_require_apart(v));
		try(ranges_overlap(whole_range(&v->data), whole_range(&v->hash), &has_data));
		if (S_ISBLK(st.st_mode) || v->hash_offset || has_data)
			return reserve_room(v);
	}
	v->hash.name = name;
	error = create_output(output, name, 0600, inputs);
	if (error) {
		error->status = EXIT_DEVICE;
		return error;
	}
	if (output->draft.name || output->stream.fd >= 0)
		return keep_rest(&v->hash, &output->file, v->tree_end);
	return NULL;
}

static struct error *write_tree(const struct verity *v, const struct file *to, u8 root[DIGEST_SIZE])
{
	struct area areas[ARRAY_SIZE(v->areas)];
	u8 sector[VERITY_SUPERBLOCK_SIZE];
	struct error *error;

	memcpy(areas, v->areas, sizeof(areas));
	for (unsigned int i = 1; i <= v->top; i++)
		areas[i].file = to;
	v->observer->start("Hashing", areas[0].size);
	error = merkle_build(&v->salt, areas, v->observer, root);
	v->observer->stop();
	if (error || v->no_superblock)
		return error;
	verity_make_superblock(v, sector);
	return write_at(to, sector, sizeof(sector), v->hash_offset);
}

struct error *verity_format(struct verity *v, const char *hash, const char *root_name,
			    u8 root[DIGEST_SIZE])
{
	__autodiscard struct output tree = NO_OUTPUT, root_file = NO_OUTPUT;
	const struct file *inputs[] = { &v->data, &v->hash, NULL };
	char hex[2 * DIGEST_SIZE + 1];
	bool in_place;

	try(verity_measure(v));
	try(verity_require_size(&v->data, v->areas[0].size, "data"));
	try(open_hash(v, hash, &tree));
	if (root_name)
		try(create_ordered_output(&root_file, root_name, 0666, inputs));
	try(require_other_output(&root_file, &tree));
	in_place = tree.file.fd < 0;
	/* Before an offset, a new file has a hole, which must not be filled. */
	if (!in_place && !v->hash_offset)
		try(reserve_output(&tree, v->tree_end));
	try(write_tree(v, in_place ? &v->hash : &tree.file, root));
	if (in_place && fsync(v->hash.fd))
		return fail_errno(EXIT_INVALID, "can't write %s", hash);
	if (root_name)
		try(write_fully(&root_file.file, format_hex(hex, root, DIGEST_SIZE),
				2 * DIGEST_SIZE));
	try(commit_output(&tree));
	return commit_output(&root_file);
}
