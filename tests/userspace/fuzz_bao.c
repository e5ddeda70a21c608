// SPDX-License-Identifier: GPL-2.0-only
/*
 * The verifier on slices that the script has damaged, and encodings made and
 * changed in place.  Every true node comes from the crate's compression.
 */

#define BUDGET	(40 * BLAKE3_CHUNK_SIZE)
#define ROOM	(2 * BUDGET)

#include "script.h"

static u8 content[BUDGET], root[BLAKE3_DIGEST_SIZE], truth[ROOM];
static u64 size, position, limit;

/* Put a slice in @truth and the digest in @root, and return the slice's length. */
static size_t make_slice(u64 start, u64 count)
{
	u64 end = start + (count ?: 1) < start ? U64_MAX : start + (count ?: 1);
	struct slice slice = {
		.first = min(start, size - !!size) / BLAKE3_CHUNK_SIZE,
		.last = (end - 1) / BLAKE3_CHUNK_SIZE,
		.end = truth + BLAKE3_BAO_HEADER_SIZE,
	};
	struct twin t;

	twin_init(&t, blake3_library_backend, PLAIN, NULL, 0);
	put_unaligned_le64(size, truth);
	reference_subtree(&t, 0, content, size, true, root, &slice);
	position = min(start, size);
	limit = count ? min(end, size) : position;
	return slice.end - truth;
}

static int sink(void *unused, const u8 *bytes, size_t len)
{
	assert(len && len <= limit - position && !memcmp(bytes, content + position, len));
	position += len;
	return 0;
}

static size_t damage(u8 *stream, size_t len)
{
	size_t from = take(2) % (len + 1), to = take(2) % (len + 1);

	switch (take(1) % 7) {
	case 0:
		stream[to] ^= take(1);
		return len;
	case 1:
		put_unaligned_le64(size + take(2) - 0x8000, stream);
		return len;
	case 2:
		put_unaligned_le64((take(1) << take(1) % 64) - take(1) % 2, stream);
		return len;
	case 3:
		memmove(stream + to, stream + from, min(take(2) % 2200, len - max(from, to)));
		return len;
	case 4:
		return to;
	case 5:
		/* It has the shape of a whole encoding, of one chunk. */
		len = take(2) % (BLAKE3_CHUNK_SIZE + 1) >> take(1) % 16;
		put_unaligned_le64(len, stream);
		return BLAKE3_BAO_HEADER_SIZE + len;
	default:
		return min_t(size_t, len + take(2) % 4096, ROOM - 1);
	}
}

static void verify(void)
{
	bool whole = take(1) % 2;
	u64 start = whole ? 0 : take(1) % 8 == 7 ? take(8) : take(2) % (size + 2);
	u64 count = whole ? BLAKE3_BAO_ALL : take(1) % 8 == 7 ? take(8) : take(2);
	size_t true_len = make_slice(start, count), len = true_len, at, step;
	struct blake3_bao *bao = malloc(sizeof(*bao));
	static u8 stream[ROOM];
	bool same_nodes;
	u64 proven;
	int err;

	memcpy(memset(stream, 0, ROOM), truth, len);
	for (int i = take(1) % 4; i; i--)
		len = damage(stream, len);

	blake3_bao_init(bao, root, start, count, sink, NULL);
	for (at = 0; at < len; at += step) {
		u8 *piece;

		step = script < script_end ? min(take(2) >> take(1) % 16, len - at) : len - at;
		piece = memcpy(malloc(step), stream + at, step);
		blake3_bao_update(bao, piece, step);
		free(piece);
	}
	err = blake3_bao_final(bao, &proven);
	free(bao);

	/* A false length may pass, unproven, if it leads to the same nodes. */
	same_nodes = len == true_len && !memcmp(stream + 8, truth + 8, len - 8);
	if (err)
		assert(proven == BLAKE3_BAO_ALL && !(same_nodes && !memcmp(stream, truth, 8)));
	else
		assert(same_nodes && position == limit &&
		       (proven == size || (proven == BLAKE3_BAO_ALL && !whole)));
}

static void overwrite(void)
{
	size_t len = blake3_bao_outboard_size(size) + size;
	struct blake3_bao_tree tree = { malloc(len), len, true };
	u64 at = take(1) * BLAKE3_CHUNK_SIZE % (size ?: 1) & -BLAKE3_CHUNK_SIZE;
	size_t changed = min((take(1) % 32 + 1) * BLAKE3_CHUNK_SIZE, size - at);
	u8 *chunks = memcpy(take_buffer(changed), noise + 1, changed), ours[BLAKE3_DIGEST_SIZE];

	assert(!blake3_bao_encode(&tree, content, size, ours));
	assert(!blake3_bao_overwrite(&tree, at, chunks, changed, ours, ours));
	memcpy(content + at, chunks, changed);
	assert(make_slice(0, BLAKE3_BAO_ALL) == len);
	assert(!memcmp(tree.bytes, truth, len) && !memcmp(ours, root, sizeof(root)));
	release(chunks);
	free(tree.bytes);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t data_size)
{
	open_script(data, data_size);
	blake3_library_backend = take_backend();
	size = take_len(0, 1);
	memcpy(content, noise, size);
	if (take(1) % 4 == 3)
		overwrite();
	else
		verify();
	return 0;
}
