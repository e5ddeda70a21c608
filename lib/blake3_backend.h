/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The interface between the tree and a back end.  A back end does one thing:
 * it runs the compression function on several independent lanes at once.
 */
#ifndef _BLAKE3_BACKEND_H
#define _BLAKE3_BACKEND_H

#include <blake3_compat.h>
#include <blake3_constants.h>

#define BLAKE3_MAX_LANES	16

/**
 * struct blake3_lane - consecutive blocks of one chunk, or one parent node
 * @in: the blocks, at any alignment; a short one is padded with zeroes
 * @cv: the CV before the first block
 * @out: receives the CV after the last block
 * @counter: the chunk's index, or 0 for a parent
 * @block_len: the length of each block
 * @flags: the domain flags.  Only the first block gets BLAKE3_FIRST_FLAGS, and
 *	only the last gets BLAKE3_LAST_FLAGS.
 * @last_flags: for the scheduler: those of @flags that wait for the lane's end
 * @blocks: for the scheduler: the number of blocks left
 * @jump: for the scheduler: how many of those are at @in, if there is a @rest
 * @rest: for the scheduler: the others, or NULL if all are in a row
 *
 * @counter, @block_len and @flags are in the order of the compression state's
 * last row, so that one load fetches it.
 */
struct blake3_lane {
	const u8 *in;
	const struct blake3_cv *cv;
	struct blake3_cv *out;
	u64 counter;
	u32 block_len;
	u8 flags;
	u8 last_flags;
	u8 blocks;
	u8 jump;
	const u8 *rest;
};

/**
 * struct blake3_quad - four whole chunks in a row, or four parents' blocks
 * @in: the bytes, at any alignment
 * @counter: the first chunk's index, a multiple of four; or 0 for parents
 */
struct blake3_quad {
	const u8 *in;
	u64 counter;
};

#define BLAKE3_QUADS		(BLAKE3_MAX_LANES / 4)
#define BLAKE3_QUAD_SIZE	(4 * BLAKE3_CHUNK_SIZE)

/**
 * struct blake3_ahead - where the next batch lies, for a back end to fetch into the cache
 * @quads: the next byte to fetch in each quarter of it.  Nothing is read through these,
 *	so they may point anywhere.
 *
 * A back end moves each on by a quarter of the bytes that it compresses, up to a batch.
 * So the calls that hash one batch fetch all of the next between them.
 */
struct blake3_ahead {
	const u8 *quads[BLAKE3_QUADS];
};

/**
 * struct blake3_backend - one implementation of the compression function
 * @name: the end of its drivers' names
 * @id: which one it is, for blake3_compress(); 0 is the generic code
 * @lanes: the most lanes that one call takes
 * @has_quads: whether blake3_compress_quads() may be called
 */
struct blake3_backend {
	const char *name;
	unsigned int id;
	unsigned int lanes;
	bool has_quads;
};

extern const struct blake3_backend blake3_generic_backend;

void blake3_compress_generic(const struct blake3_lane *lane, unsigned int blocks);
/* Write blocks of extended output, from the one that @root->counter names. */
void blake3_expand_generic(const struct blake3_lane *root, u8 *out, unsigned int blocks);

#if defined(CONFIG_X86_64) || defined(BLAKE3_NEON)

#define BLAKE3_MAX_BACKENDS	4

/* The assembly reads lanes. */
static_assert(offsetof(struct blake3_lane, in) == BLAKE3_LANE_IN);
static_assert(offsetof(struct blake3_lane, cv) == BLAKE3_LANE_CV);
static_assert(offsetof(struct blake3_lane, out) == BLAKE3_LANE_OUT);
static_assert(offsetof(struct blake3_lane, counter) == BLAKE3_LANE_COUNTER);
static_assert(offsetof(struct blake3_lane, block_len) == BLAKE3_LANE_BLOCK_LEN);
static_assert(offsetof(struct blake3_lane, flags) == BLAKE3_LANE_FLAGS);
static_assert(sizeof(struct blake3_lane) == BLAKE3_LANE_SIZE);
static_assert(offsetof(struct blake3_quad, counter) == 8 && sizeof(struct blake3_quad) == 16);

/**
 * blake3_get_backends() - list the back ends that this machine can run
 * @list: receives them, slowest first, so starting with the generic one
 *
 * Return: how many there are
 */
unsigned int blake3_get_backends(const struct blake3_backend *list[BLAKE3_MAX_BACKENDS]);

/* The back end to ask for when the work is serial: @backend, unless scalar code is faster */
const struct blake3_backend *blake3_for_one_lane(const struct blake3_backend *backend);

/**
 * blake3_begin() - open a section in which blake3_compress() may be called
 * @backend: the back end that the caller would like
 *
 * A section may disable preemption, so it must cover at most 32 KiB of input.
 *
 * Return: the back end to use, and to pass to blake3_end(): @backend, or the
 * generic one in a context that can't use SIMD
 */
const struct blake3_backend *blake3_begin(const struct blake3_backend *backend);
void blake3_end(const struct blake3_backend *backend);

/**
 * blake3_compress() - compress the same number of blocks in each lane
 * @backend: what blake3_begin() returned
 * @lanes: the lanes.  One may write what it or an earlier lane reads.
 * @count: how many, from 1 to @backend->lanes
 * @blocks: the number of blocks, at least 1
 * @ahead: what to fetch meanwhile, or NULL
 */
void blake3_compress(const struct blake3_backend *backend, const struct blake3_lane *lanes,
		     unsigned int count, unsigned int blocks, struct blake3_ahead *ahead);

/**
 * blake3_compress_quads() - get the CVs of 16 whole chunks, or of 16 parents
 * @backend: what blake3_begin() returned, if it has quads
 * @quads: the nodes.  One quad's CVs may overwrite what it or an earlier one reads.
 * @key: the first CV of each
 * @flags: the mode's flag, with BLAKE3_PARENT for parents
 * @out: receives the CVs, in order
 * @ahead: what to fetch meanwhile, or NULL
 *
 * This is the direct way for bulk input, which needs no lanes to be described.
 */
void blake3_compress_quads(const struct blake3_backend *backend,
			   const struct blake3_quad quads[BLAKE3_QUADS],
			   const struct blake3_cv *key, unsigned int flags, struct blake3_cv *out,
			   struct blake3_ahead *ahead);

/**
 * blake3_expand() - write blocks of extended output, as many as suit the lanes
 * @backend: what blake3_begin() returned
 * @root: the root node, with the first block's index as its counter
 * @out: receives the blocks
 * @blocks: the most to write, at least 1.  The counter's low word must not wrap.
 *
 * Return: how many were written, at least 1
 */
unsigned int blake3_expand(const struct blake3_backend *backend, const struct blake3_lane *root,
			   u8 *out, unsigned int blocks);

#else /* no SIMD back end */

#define BLAKE3_MAX_BACKENDS	1

static inline unsigned int blake3_get_backends(const struct blake3_backend *list[])
{
	list[0] = &blake3_generic_backend;
	return 1;
}

static inline const struct blake3_backend *blake3_for_one_lane(const struct blake3_backend *backend)
{
	return backend;
}

static inline const struct blake3_backend *blake3_begin(const struct blake3_backend *backend)
{
	return backend;
}

static inline void blake3_end(const struct blake3_backend *backend)
{
}

static inline void blake3_compress(const struct blake3_backend *backend,
				   const struct blake3_lane *lanes,
				   unsigned int count, unsigned int blocks,
				   struct blake3_ahead *ahead)
{
	blake3_compress_generic(lanes, blocks);
}

static inline void blake3_compress_quads(const struct blake3_backend *backend,
					 const struct blake3_quad quads[BLAKE3_QUADS],
					 const struct blake3_cv *key, unsigned int flags,
					 struct blake3_cv *out, struct blake3_ahead *ahead)
{
}

static inline unsigned int blake3_expand(const struct blake3_backend *backend,
					 const struct blake3_lane *root, u8 *out,
					 unsigned int blocks)
{
	blake3_expand_generic(root, out, blocks);
	return blocks;
}

#endif

#ifdef CONFIG_X86_64

/* Free what blake3_get_backends() allocated. */
void blake3_put_backends(void);

/* Whether blake3_compress_double() may be called in a section of @backend, in this context */
bool blake3_has_doubles(const struct blake3_backend *backend);

/**
 * blake3_compress_double() - hash a double batch: 32 whole chunks, and then their 16 parents
 * @quads: the chunks
 * @key: the first CV of each node
 * @flags: the mode's flag
 * @out: receives the parents' CVs, in order
 * @ahead: the two batches to fetch meanwhile, or NULL
 */
void blake3_compress_double(const struct blake3_quad quads[2 * BLAKE3_QUADS],
			    const struct blake3_cv *key, unsigned int flags, struct blake3_cv *out,
			    struct blake3_ahead *ahead);

#else /* no back end with double batches */

static inline void blake3_put_backends(void)
{
}

static inline bool blake3_has_doubles(const struct blake3_backend *backend)
{
	return false;
}

static inline void blake3_compress_double(const struct blake3_quad quads[2 * BLAKE3_QUADS],
					  const struct blake3_cv *key, unsigned int flags,
					  struct blake3_cv *out, struct blake3_ahead *ahead)
{
}

#endif

/* The back ends that passed the self-test, slowest first, with NULL in place of the others */
extern const struct blake3_backend *blake3_backends[BLAKE3_MAX_BACKENDS];
/* The fastest of them, which the library hashes with */
extern const struct blake3_backend *blake3_library_backend;

/* Find and test the back ends, once.  Return -EBADMSG if the generic one fails. */
int blake3_start(void);
bool blake3_selftest(const struct blake3_backend *backend);

#endif /* _BLAKE3_BACKEND_H */
