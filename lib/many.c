// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Many short messages of one length after a common prefix.  One has too few
 * chunks to fill the lanes, so they go in groups, and since all their trees
 * have the same shape, a group climbs them a level at a time.
 */

#include "lanes.h"

/* The most messages in a group, and the most nodes: its chunks and its tails */
#define GROUP_MESSAGES	8
#define GROUP_NODES	(BLAKE3_MAX_LANES + GROUP_MESSAGES)

/* A message of 4 KiB with no prefix is a quad, and this many are a double batch. */
#define DOUBLE_MESSAGES	(2 * BLAKE3_QUADS)

/**
 * struct blake3_group - messages that are hashed together
 * @params: the mode
 * @prefix: the hash that each message continues
 * @in: the messages
 * @count: how many there are
 * @later: how many more @in has, to be fetched meanwhile
 * @len: the length of each
 * @closed: the closed chunks in each, with the prefix
 * @tail: the bytes after those
 * @stride: the nodes in each
 * @nodes: those of message 0, then those of message 1, and so on
 * @blocks: for each message, its first block and later its last
 */
struct blake3_group {
	const struct blake3_params *params;
	const struct blake3_state *prefix;
	const u8 *const *in;
	unsigned int count;
	unsigned int later;
	unsigned int len;
	unsigned int closed;
	unsigned int tail;
	unsigned int stride;
	struct blake3_cv *nodes;
	u8 blocks[GROUP_MESSAGES][BLAKE3_BLOCK_SIZE];
};

/* Point @ahead to the quarters of the next group.  Return it, or NULL if none comes. */
static struct blake3_ahead *blake3_look_past(struct blake3_ahead *ahead,
					     const struct blake3_group *g)
{
	unsigned int count = min(g->later, g->count), i;

	if (!count)
		return NULL;
	for (i = 0; i < BLAKE3_QUADS; i++)
		ahead->quads[i] = g->in[g->count + i * count / BLAKE3_QUADS] +
				  i * count % BLAKE3_QUADS * g->len / BLAKE3_QUADS;
	return ahead;
}

/* Compress everything but the last block of each tail. */
static void blake3_group_chunks(const struct blake3_backend *backend, struct blake3_group *g,
				struct blake3_lane *lanes)
{
	unsigned int tail_blocks = blake3_blocks_done(g->tail);
	struct blake3_ahead ahead __uninitialized;
	unsigned int count = 0, chunk, i;

	for (i = 0; i < g->count; i++) {
		memcpy(g->blocks[i], g->prefix->buf, BLAKE3_BLOCK_SIZE);
		blake3_resumed_lane(&lanes[count++], g->params, g->prefix, g->blocks[i], g->in[i],
				    g->closed ? BLAKE3_CHUNK_BLOCKS : tail_blocks,
				    &g->nodes[i * g->stride]);
	}
	for (chunk = 1; chunk < g->closed; chunk++) {
		for (i = 0; i < g->count; i++)
			blake3_chunk_lane(&lanes[count++], g->params, chunk,
					  g->in[i] + (chunk * BLAKE3_CHUNK_SIZE - g->prefix->count),
					  BLAKE3_CHUNK_BLOCKS, &g->nodes[i * g->stride + chunk]);
	}
	blake3_run_lanes(backend, lanes, count, count, blake3_look_past(&ahead, g));

	if (!g->closed || !tail_blocks)
		return;
	for (i = 0; i < g->count; i++)
		blake3_chunk_lane(&lanes[i], g->params, g->closed, g->in[i] + (g->len - g->tail),
				  tail_blocks, &g->nodes[i * g->stride + g->closed]);
	blake3_run_even(backend, lanes, g->count, tail_blocks, NULL);
}

static void blake3_group_last_blocks(struct blake3_group *g, struct blake3_lane *lanes)
{
	unsigned int held = blake3_held_len(g->tail), i;

	for (i = 0; i < g->count; i++) {
		struct blake3_cv *node = &g->nodes[i * g->stride + g->closed];

		memcpy(g->blocks[i], g->in[i] + (g->len - held), held);
		blake3_last_block_lane(&lanes[i], g->params, g->prefix->count + g->len, node,
				       g->blocks[i], node);
	}
}

/* Leave each message's digest in its first node. */
static noinline_for_stack void blake3_hash_group(struct blake3_group *g)
{
	const struct blake3_backend *backend = blake3_begin(g->params->backend);
	struct blake3_lane lanes[BLAKE3_MAX_LANES] __uninitialized;
	unsigned int count = 0, width, pair, i;

	blake3_group_chunks(backend, g, lanes);

	/* A tail that has no sibling among the chunks can end beside their parents. */
	if (g->tail) {
		blake3_group_last_blocks(g, lanes);
		if (g->closed && g->closed % 2 == 0)
			count = g->count;
		else
			blake3_run_even(backend, lanes, g->count, 1, NULL);
	}

	for (width = g->stride; width > 1; width -= width / 2, count = 0) {
		for (i = 0; i < g->count * g->stride; i += g->stride) {
			for (pair = 0; pair < width / 2; pair++)
				blake3_parent_lane(&lanes[count++], g->params,
						   &g->nodes[i + 2 * pair],
						   width == 2 ? BLAKE3_ROOT : 0,
						   &g->nodes[i + pair]);
		}
		blake3_run_even(backend, lanes, count, 1, NULL);

		/* An odd node moves up a level as it is. */
		for (i = 0; width % 2 && i < g->count * g->stride; i += g->stride)
			g->nodes[i + width / 2] = g->nodes[i + width - 1];
	}
	blake3_end(backend);
}

static noinline_for_stack void blake3_hash_groups(struct blake3_group *g, u8 *const out[],
						  unsigned int count)
{
	unsigned int most = g->closed > 1 ? BLAKE3_MAX_LANES / g->closed : GROUP_MESSAGES;
	struct blake3_cv nodes[GROUP_NODES] __uninitialized;
	unsigned int i;

	g->nodes = nodes;
	for (; count; count -= g->count, g->in += g->count) {
		g->count = min(count, most);
		g->later -= g->count;
		blake3_hash_group(g);
		for (i = 0; i < g->count; i++)
			memcpy(*out++, &nodes[i * g->stride], BLAKE3_DIGEST_SIZE);
	}
	memzero_explicit(nodes, sizeof(nodes));
}

static noinline_for_stack void
blake3_finup_grouped(const struct blake3_params *params, const struct blake3_state *prefix,
		     const u8 *const in[], unsigned int len, u8 *const out[], unsigned int count,
		     unsigned int ahead)
{
	struct blake3_group g __uninitialized;

	g.params = params;
	g.prefix = prefix;
	g.in = in;
	g.later = count + ahead;
	g.len = len;
	g.closed = blake3_closed_chunks(prefix->count + len);
	g.tail = blake3_open_len(prefix->count + len);
	g.stride = g.closed + !!g.tail;
	blake3_hash_groups(&g, out, count);
	memzero_explicit(g.blocks, sizeof(g.blocks));
}

/*
 * Whether the first of @count messages can go as a double batch.  With only part of another
 * to fetch meanwhile, groups wait less for memory.
 */
static bool blake3_can_double(const struct blake3_prefix *prefix, unsigned int len,
			      unsigned int count, unsigned int ahead)
{
	return count >= DOUBLE_MESSAGES && len == BLAKE3_QUAD_SIZE && !prefix->state.count &&
	       (count + ahead == DOUBLE_MESSAGES || count + ahead >= 2 * DOUBLE_MESSAGES) &&
	       blake3_has_doubles(prefix->params.backend);
}

/* Put the two children of each message's root in @nodes.  @more says that a double batch follows. */
static noinline_for_stack void blake3_double_children(const struct blake3_backend *backend,
						      const struct blake3_params *params,
						      const u8 *const in[], bool more,
						      struct blake3_cv *nodes)
{
	struct blake3_quad quads[DOUBLE_MESSAGES] __uninitialized;
	struct blake3_ahead ahead[2] __uninitialized;
	unsigned int i;

	for (i = 0; i < DOUBLE_MESSAGES; i++) {
		quads[i].in = in[i];
		quads[i].counter = params->first_chunk;
		if (more)
			ahead[i / BLAKE3_QUADS].quads[i % BLAKE3_QUADS] = in[DOUBLE_MESSAGES + i];
	}
	blake3_run_double(backend, params, quads, nodes, more ? ahead : NULL);
}

static noinline_for_stack void blake3_double_roots(const struct blake3_backend *backend,
						   const struct blake3_params *params,
						   struct blake3_cv *nodes)
{
	struct blake3_lane lanes[DOUBLE_MESSAGES] __uninitialized;
	unsigned int i;

	for (i = 0; i < DOUBLE_MESSAGES; i++)
		blake3_parent_lane(&lanes[i], params, &nodes[2 * i], BLAKE3_ROOT, &nodes[i]);
	blake3_run_even(backend, lanes, DOUBLE_MESSAGES, 1, NULL);
}

static noinline_for_stack void blake3_digest_double(const struct blake3_params *params,
						    const u8 *const in[], u8 *const out[], bool more)
{
	const struct blake3_backend *backend = blake3_begin(params->backend);
	struct blake3_cv nodes[2 * DOUBLE_MESSAGES] __uninitialized;
	unsigned int i;

	blake3_double_children(backend, params, in, more, nodes);
	blake3_double_roots(backend, params, nodes);
	blake3_end(backend);
	for (i = 0; i < DOUBLE_MESSAGES; i++)
		memcpy(out[i], &nodes[i], BLAKE3_DIGEST_SIZE);
	memzero_explicit(nodes, sizeof(nodes));
}

int blake3_prefix_init(struct blake3_prefix *prefix, const struct blake3_ctx *mode, const u8 *in,
		       size_t len)
{
	if (len > BLAKE3_PREFIX_MAX)
		return -E2BIG;
	blake3_params_of(&prefix->params, mode);
	memset(&prefix->state, 0, sizeof(prefix->state));
	/* One chunk has no stack. */
	blake3_tree_update(&prefix->params, &prefix->state, NULL, in, len, NULL);
	return 0;
}
EXPORT_SYMBOL_GPL(blake3_prefix_init);

void blake3_finup_ahead(const struct blake3_prefix *prefix, const u8 *const data[],
			unsigned int len, u8 *const outs[], unsigned int count, unsigned int ahead)
{
	const struct blake3_state *state = &prefix->state;

	while (blake3_can_double(prefix, len, count, ahead)) {
		count -= DOUBLE_MESSAGES;
		blake3_digest_double(&prefix->params, data, outs, count + ahead >= DOUBLE_MESSAGES);
		data += DOUBLE_MESSAGES;
		outs += DOUBLE_MESSAGES;
	}
	if (blake3_can_group(state->count, len, count)) {
		blake3_finup_grouped(&prefix->params, state, data, len, outs, count, ahead);
		return;
	}
	while (count--)
		blake3_tree_finup_copy(&prefix->params, state, &state->cv, *data++, len, *outs++);
}
EXPORT_SYMBOL_GPL(blake3_finup_ahead);

void blake3_finup_many(const struct blake3_prefix *prefix, const u8 *const data[],
		       unsigned int len, u8 *const outs[], unsigned int count)
{
	blake3_finup_ahead(prefix, data, len, outs, count, 0);
}
EXPORT_SYMBOL_GPL(blake3_finup_many);
