// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One hash, from its input to its root */

#include "parents.h"

/* Merge the top of a complete tree, now that more input shows it is no root. */
static void blake3_release_top(const struct blake3_backend *backend,
			       const struct blake3_params *params, struct blake3_state *state,
			       struct blake3_cv *stack)
{
	struct blake3_lane lane;

	blake3_parent_lane(&lane, params, state->pair, 0,
			   &stack[__ffs64(state->count / BLAKE3_CHUNK_SIZE)]);
	blake3_compress(backend, &lane, 1, 1, NULL);
}

/* Hold back the last block of the input that ends at @end, and count the input. */
static void blake3_hold_back(struct blake3_state *state, const u8 *end, size_t len)
{
	unsigned int held = blake3_held_len(blake3_open_len(state->count + len));
	unsigned int fresh = min_t(size_t, held, len);

	memcpy(state->buf + held - fresh, end - fresh, fresh);
	state->count += len;
}

/* Add input that closes no chunk.  The work is serial. */
static void blake3_extend_chunk(const struct blake3_backend *backend,
				const struct blake3_params *params, struct blake3_state *state,
				struct blake3_cv *stack, const u8 *in, unsigned int len)
{
	unsigned int open = blake3_open_len(state->count);
	unsigned int blocks = blake3_blocks_done(open + len);
	struct blake3_lane lane;

	if (blake3_is_complete_tree(state->count))
		blake3_release_top(backend, params, state, stack);
	if (blocks > blake3_blocks_done(open)) {
		blake3_resumed_lane(&lane, params, state, state->buf, in, blocks, &state->cv);
		blake3_run_lanes(backend, &lane, 1, 1, NULL);
	}
	blake3_hold_back(state, in + len, len);
}

/*
 * How many chunks, from chunk @index on, go in one batch when @left remain.
 * Batches end where the heap's ring does, which keeps the pipeline in step.
 * Only the last may wrap, and not onto the left sibling that waits there.
 */
static unsigned int blake3_batch_chunks(u64 index, u64 left)
{
	if (left <= BLAKE3_HEAP_LEAVES - (index & 1))
		return left;
	return BLAKE3_HEAP_LEAVES - index % BLAKE3_HEAP_LEAVES;
}

/* Hash a whole batch, from chunk @index on, into the leaves, and fetch the batch at @next. */
static noinline_for_stack void blake3_direct_batch(const struct blake3_backend *backend,
						   struct blake3_parents *p, u64 index,
						   const u8 *in, const u8 *next)
{
	struct blake3_quad quads[BLAKE3_QUADS] __uninitialized;
	struct blake3_ahead ahead __uninitialized;
	unsigned int i;

	for (i = 0; i < BLAKE3_QUADS; i++) {
		quads[i].in = in + i * BLAKE3_QUAD_SIZE;
		quads[i].counter = p->params->first_chunk + index + 4 * i;
	}
	blake3_compress_quads(backend, quads, &p->params->key, p->params->flags, p->leaves,
			      blake3_look_at(&ahead, next));
}

/*
 * Hash any @count chunks, from chunk @index on, into their leaves.  The first has
 * had @open bytes before @in.  After the last come @tail bytes of the next, of which
 * all but the last block go into the state.  Fetch the batch at @next meanwhile.
 */
static noinline_for_stack void blake3_lane_batch(const struct blake3_backend *backend,
						 struct blake3_parents *p, u64 index,
						 unsigned int count, const u8 *in,
						 unsigned int open, unsigned int tail,
						 const u8 *next)
{
	struct blake3_lane lanes[BLAKE3_MAX_LANES + 1] __uninitialized;
	struct blake3_ahead place __uninitialized, *ahead = blake3_look_at(&place, next);
	const struct blake3_params *params = p->params;
	struct blake3_cv *leaves = p->leaves;
	unsigned int i = 0;
	bool spare;

	if (open) {
		blake3_resumed_lane(&lanes[i++], params, p->state, p->state->buf, in,
				    BLAKE3_CHUNK_BLOCKS, blake3_leaf(p, index));
		in += BLAKE3_CHUNK_SIZE - open;
	}
	for (; i < count; i++, in += BLAKE3_CHUNK_SIZE)
		blake3_chunk_lane(&lanes[i], params, index + i, in, BLAKE3_CHUNK_BLOCKS,
				  &leaves[(index + i) % BLAKE3_HEAP_LEAVES]);

	if (tail > BLAKE3_BLOCK_SIZE) {
		blake3_chunk_lane(&lanes[count], params, index + count, in,
				  blake3_blocks_done(tail), &p->state->cv);
		/* If it fits in the time that a resumed chunk leaves over, it needs no lane. */
		spare = count > 1 && lanes[0].blocks + lanes[count].blocks <= BLAKE3_CHUNK_BLOCKS;
		blake3_run_lanes(backend, lanes, count + 1, count + !spare, ahead);
	} else if (open) {
		blake3_run_lanes(backend, lanes, count, count, ahead);
	} else {
		blake3_run_even(backend, lanes, count, BLAKE3_CHUNK_BLOCKS, ahead);
	}
}

enum blake3_goal {
	BLAKE3_FREE_LEAVES,
	BLAKE3_DRAIN,
	BLAKE3_DRAIN_AND_END,	/* also finish the open chunk, into the state's pair[1] */
};

static noinline_for_stack void blake3_lane_passes(const struct blake3_backend *backend,
						  struct blake3_parents *p, enum blake3_goal goal)
{
	struct blake3_lane lanes[BLAKE3_MAX_LANES + 1] __uninitialized;
	unsigned int count = blake3_parents_pass(p, lanes);
	struct blake3_state *state = p->state;

	if (goal == BLAKE3_DRAIN_AND_END)
		blake3_last_block_lane(&lanes[count++], p->params, state->count, &state->cv,
				       state->buf, &state->pair[1]);
	for (; count; count = blake3_parents_pass(p, lanes)) {
		blake3_run_even(backend, lanes, count, 1, NULL);
		if (goal == BLAKE3_FREE_LEAVES && !blake3_parents_leaves_in_use(p))
			break;
	}
}

/* Merge the leaves that have just arrived. */
static __always_inline void blake3_merge_leaves(const struct blake3_backend *backend,
						struct blake3_parents *p, enum blake3_goal goal)
{
	if (!blake3_parents_wide_pass(p, backend) || goal != BLAKE3_FREE_LEAVES)
		blake3_lane_passes(backend, p, goal);
}

/*
 * Add input that closes at least one chunk, with one FPU section for each
 * batch.  The first section is the caller's, and so is the last, which is
 * returned.  If @final, any open chunk is finished too, into @state->pair[1].
 * The last batch fetches the one at @next.
 */
static noinline_for_stack const struct blake3_backend *
blake3_run_batches(const struct blake3_backend *backend, const struct blake3_params *params,
		   struct blake3_state *state, struct blake3_cv *stack, struct blake3_cv *leaves,
		   const u8 *in, size_t len, const u8 *next, bool final)
{
	struct blake3_parents parents __uninitialized;
	unsigned int open = blake3_open_len(state->count), tail = 0, count;
	u64 index = blake3_closed_chunks(state->count);

	if (blake3_is_complete_tree(state->count))
		blake3_release_top(backend, params, state, stack);
	blake3_parents_start(&parents, params, state, stack, leaves, state->count + len);

	for (;; open = 0) {
		const u8 *end, *fetch;

		count = blake3_batch_chunks(index, parents.chunks - index);
		end = in + (count * BLAKE3_CHUNK_SIZE - open);
		fetch = end;
		/* The last batch takes the tail along. */
		if (index + count == parents.chunks) {
			tail = blake3_open_len(state->count + len);
			fetch = next;
		}
		if (backend->has_quads && count == BLAKE3_MAX_LANES && !open &&
		    !((index | params->first_chunk) % BLAKE3_MAX_LANES) &&
		    tail <= BLAKE3_BLOCK_SIZE)
			blake3_direct_batch(backend, &parents, index, in, fetch);
		else
			blake3_lane_batch(backend, &parents, index, count, in, open, tail, fetch);
		blake3_parents_add(&parents, index, count);
		in = end;
		index += count;
		if (index == parents.chunks)
			break;

		blake3_merge_leaves(backend, &parents, BLAKE3_FREE_LEAVES);
		blake3_end(backend);
		backend = blake3_begin(params->backend);
	}
	blake3_hold_back(state, in + tail, len);
	blake3_merge_leaves(backend, &parents, final && tail ? BLAKE3_DRAIN_AND_END : BLAKE3_DRAIN);
	blake3_parents_finish(&parents);
	return backend;
}

/* The lanes, the pipeline and its leaves have a frame each: none may pass 1,024 bytes. */
static noinline_for_stack const struct blake3_backend *
blake3_close_chunks(const struct blake3_backend *backend, const struct blake3_params *params,
		    struct blake3_state *state, struct blake3_cv *stack, const u8 *in, size_t len,
		    const u8 *next, bool final)
{
	struct blake3_cv leaves[BLAKE3_HEAP_LEAVES] __uninitialized;

	return blake3_run_batches(backend, params, state, stack, leaves, in, len, next, final);
}

static bool blake3_closes_chunk(const struct blake3_state *state, size_t len)
{
	return blake3_closed_chunks(state->count + len) != blake3_closed_chunks(state->count);
}

static void blake3_add_input(const struct blake3_params *params, struct blake3_state *state,
			     struct blake3_cv *stack, const u8 *in, size_t len, const u8 *next)
{
	const struct blake3_backend *backend;

	if (!len)
		return;

	if (blake3_closes_chunk(state, len)) {
		backend = blake3_begin(params->backend);
		blake3_end(blake3_close_chunks(backend, params, state, stack, in, len, next,
					       false));
	} else if (blake3_is_complete_tree(state->count) ||
		   blake3_held_len(blake3_open_len(state->count)) + len > BLAKE3_BLOCK_SIZE) {
		backend = blake3_begin(blake3_for_one_lane(params->backend));
		blake3_extend_chunk(backend, params, state, stack, in, len);
		blake3_end(backend);
	} else {
		blake3_hold_back(state, in + len, len);
	}
}

/* Hash the double batch from chunk @index on into the leaves, and fetch the one at @next. */
static noinline_for_stack void blake3_double_batch(const struct blake3_backend *backend,
						   struct blake3_parents *p, u64 index,
						   const u8 *in, const u8 *next)
{
	struct blake3_quad quads[2 * BLAKE3_QUADS] __uninitialized;
	struct blake3_ahead ahead[2] __uninitialized;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(quads); i++) {
		quads[i].in = in + i * BLAKE3_QUAD_SIZE;
		quads[i].counter = p->params->first_chunk + index + 4 * i;
	}
	if (next)
		blake3_look_at(&ahead[1], next + BLAKE3_BATCH_SIZE);
	blake3_run_double(backend, p->params, quads, p->leaves, blake3_look_at(ahead, next));
}

/*
 * Add whole double batches to a hash of whole double batches.  A parent does not know
 * the size of its children, so the pipeline takes pairs of chunks for chunks: it sees
 * a hash of half the length, whose stack starts one level up.
 */
static noinline_for_stack void
blake3_run_doubles(const struct blake3_params *params, struct blake3_state *state,
		   struct blake3_cv *stack, struct blake3_cv *leaves, const u8 *in, size_t len,
		   const u8 *next)
{
	const struct blake3_backend *backend = blake3_begin(params->backend);
	struct blake3_parents parents __uninitialized;
	u64 offset = state->count, end = offset + len;

	if (blake3_is_complete_tree(offset))
		blake3_release_top(backend, params, state, stack);
	state->count = offset / 2;
	blake3_parents_start(&parents, params, state, stack + 1, leaves, end / 2);

	for (;; offset += BLAKE3_DOUBLE_SIZE, in += BLAKE3_DOUBLE_SIZE) {
		bool last = offset + BLAKE3_DOUBLE_SIZE == end;

		blake3_double_batch(backend, &parents, offset / BLAKE3_CHUNK_SIZE, in,
				    last ? next : in + BLAKE3_DOUBLE_SIZE);
		blake3_parents_add(&parents, 0, BLAKE3_HEAP_LEAVES);
		blake3_merge_leaves(backend, &parents, last ? BLAKE3_DRAIN : BLAKE3_FREE_LEAVES);
		blake3_end(backend);
		if (last)
			break;
		backend = blake3_begin(params->backend);
	}
	blake3_parents_finish(&parents);
	state->count = end;
}

static noinline_for_stack void blake3_close_doubles(const struct blake3_params *params,
						    struct blake3_state *state,
						    struct blake3_cv *stack, const u8 *in,
						    size_t len, const u8 *next)
{
	struct blake3_cv leaves[BLAKE3_HEAP_LEAVES] __uninitialized;

	blake3_run_doubles(params, state, stack, leaves, in, len, next);
}

/* Add the input up to the end of its last double batch, if it has one.  Return that length. */
static __always_inline size_t blake3_add_doubles(const struct blake3_params *params,
						 struct blake3_state *state,
						 struct blake3_cv *stack, const u8 *in, size_t len,
						 const u8 *next)
{
	size_t head = -state->count % BLAKE3_DOUBLE_SIZE, end;

	if (len < head + BLAKE3_DOUBLE_SIZE || params->first_chunk % 4 ||
	    !blake3_has_doubles(params->backend))
		return 0;
	end = len - (len - head) % BLAKE3_DOUBLE_SIZE;
	blake3_add_input(params, state, stack, in, head, in + head);
	blake3_close_doubles(params, state, stack, in + head, end - head,
			     end < len ? in + end : next);
	return end;
}

void blake3_tree_update(const struct blake3_params *params, struct blake3_state *state,
			struct blake3_cv *stack, const u8 *in, size_t len, const u8 *next)
{
	size_t done = blake3_add_doubles(params, state, stack, in, len, next);

	blake3_add_input(params, state, stack, in + done, len - done, next);
}

/*
 * Merge the tree's right edge from the bottom up, and leave in @lane the top
 * node, not yet compressed.  The open chunk's CV, if there is one, is in
 * @state->pair[1], or else is @pending: @lane will put it there.
 */
static __always_inline void blake3_climb(const struct blake3_backend *backend,
					 const struct blake3_params *params,
					 struct blake3_state *state, const struct blake3_cv *stack,
					 struct blake3_lane *lane, bool pending)
{
	u64 levels = blake3_closed_chunks(state->count);

	if (!levels)
		return;
	if (pending)
		blake3_compress(backend, lane, 1, 1, NULL);
	blake3_parent_lane(lane, params, state->pair, 0, &state->pair[1]);
	if (blake3_is_complete_tree(state->count))
		return;

	if (!blake3_open_len(state->count)) {
		state->pair[1] = stack[__ffs64(levels)];
		levels &= levels - 1;
	}
	for (;;) {
		state->pair[0] = stack[__ffs64(levels)];
		levels &= levels - 1;
		if (!levels)
			return;
		blake3_compress(backend, lane, 1, 1, NULL);
	}
}

/* Prepare the open chunk's last block, and return whether there is one. */
static bool blake3_end_chunk(const struct blake3_params *params, struct blake3_state *state,
			     struct blake3_lane *lane)
{
	if (state->count && !blake3_open_len(state->count))
		return false;
	blake3_last_block_lane(lane, params, state->count, &state->cv, state->buf, &state->pair[1]);
	return true;
}

void blake3_tree_top(const struct blake3_params *params, const struct blake3_state *state,
		     const struct blake3_cv *stack, struct blake3_node *node)
{
	const struct blake3_backend *backend = blake3_begin(blake3_for_one_lane(params->backend));
	struct blake3_state copy = *state;
	struct blake3_lane lane;

	blake3_climb(backend, params, &copy, stack, &lane, blake3_end_chunk(params, &copy, &lane));
	blake3_end(backend);

	node->backend = params->backend;
	node->counter = lane.counter;
	node->cv = *lane.cv;
	memcpy(node->block, lane.in, BLAKE3_BLOCK_SIZE);
	node->block_len = lane.block_len;
	node->flags = lane.flags & ~BLAKE3_ROOT;
	memzero_explicit(&copy, sizeof(copy));
}

void blake3_tree_finup(const struct blake3_params *params, struct blake3_state *state,
		       struct blake3_cv *stack, const u8 *in, size_t len,
		       u8 out[BLAKE3_DIGEST_SIZE])
{
	size_t done = blake3_add_doubles(params, state, stack, in, len, NULL);
	const struct blake3_backend *backend;
	struct blake3_lane lane;
	bool pending = false;

	in += done;
	len -= done;
	if (blake3_closes_chunk(state, len)) {
		backend = blake3_begin(params->backend);
		backend = blake3_close_chunks(backend, params, state, stack, in, len, NULL, true);
	} else {
		backend = blake3_begin(blake3_for_one_lane(params->backend));
		if (len)
			blake3_extend_chunk(backend, params, state, stack, in, len);
		pending = blake3_end_chunk(params, state, &lane);
	}
	blake3_climb(backend, params, state, stack, &lane, pending);
	lane.flags |= BLAKE3_ROOT;
	blake3_compress(backend, &lane, 1, 1, NULL);
	blake3_end(backend);
	memcpy(out, &state->pair[1], BLAKE3_DIGEST_SIZE);
}

void blake3_tree_push(const struct blake3_params *params, struct blake3_state *state,
		      struct blake3_cv *stack, const struct blake3_cv *cv, unsigned int level)
{
	const struct blake3_backend *backend = blake3_begin(blake3_for_one_lane(params->backend));
	u64 chunks = state->count / BLAKE3_CHUNK_SIZE;
	struct blake3_lane lane;

	if (blake3_is_complete_tree(state->count))
		blake3_release_top(backend, params, state, stack);
	state->count += (u64)BLAKE3_CHUNK_SIZE << level;

	state->pair[1] = *cv;
	blake3_parent_lane(&lane, params, state->pair, 0, &state->pair[1]);
	for (; chunks >> level & 1; level++) {
		state->pair[0] = stack[level];
		if (chunks >> level == 1 && blake3_is_complete_tree(state->count))
			goto out;
		blake3_compress(backend, &lane, 1, 1, NULL);
	}
	stack[level] = state->pair[1];
out:
	blake3_end(backend);
}

static noinline_for_stack void
blake3_feed_parents(const struct blake3_params *params, struct blake3_state *state,
		    struct blake3_cv *stack, struct blake3_cv *leaves, const struct blake3_cv *cvs,
		    unsigned int total)
{
	struct blake3_parents parents __uninitialized;
	unsigned int index, count;

	state->count = 0;
	blake3_parents_start(&parents, params, state, stack, leaves,
			     (u64)total * BLAKE3_CHUNK_SIZE);
	for (index = 0; index < total; index += count) {
		const struct blake3_backend *backend = blake3_begin(params->backend);

		count = blake3_batch_chunks(index, total - index);
		memcpy(leaves, cvs + index, count * sizeof(*cvs));
		blake3_parents_add(&parents, index, count);
		blake3_merge_leaves(backend, &parents,
				    index + count < total ? BLAKE3_FREE_LEAVES : BLAKE3_DRAIN);
		blake3_end(backend);
	}
	blake3_parents_finish(&parents);
	state->count = (u64)total * BLAKE3_CHUNK_SIZE;
}

void blake3_tree_of_chunks(const struct blake3_params *params, struct blake3_state *state,
			   struct blake3_cv *stack, const struct blake3_cv *cvs, unsigned int count)
{
	struct blake3_cv leaves[BLAKE3_HEAP_LEAVES] __uninitialized;

	blake3_feed_parents(params, state, stack, leaves, cvs, count);
}

void blake3_tree_finup_copy(const struct blake3_params *params, const struct blake3_state *state,
			    const struct blake3_cv *stack, const u8 *in, unsigned int len,
			    u8 out[BLAKE3_DIGEST_SIZE])
{
	struct blake3_cv stack_copy[23] __uninitialized;	/* 8 GiB */
	struct blake3_state copy = *state;

	memcpy(stack_copy, stack, blake3_stack_size(state->count));
	blake3_tree_finup(params, &copy, stack_copy, in, len, out);
	memzero_explicit(stack_copy, blake3_stack_size(copy.count));
	memzero_explicit(&copy, sizeof(copy));
}

/* One chunk of whole blocks needs no state. */
static noinline_for_stack void blake3_digest_blocks(const struct blake3_params *params,
						    const u8 *in, unsigned int len,
						    u8 out[BLAKE3_DIGEST_SIZE])
{
	const struct blake3_backend *backend;
	struct blake3_lane lane;
	struct blake3_cv root;

	blake3_chunk_lane(&lane, params, 0, in, len / BLAKE3_BLOCK_SIZE, &root);
	lane.flags |= BLAKE3_CHUNK_END | BLAKE3_ROOT;
	backend = blake3_begin(blake3_for_one_lane(params->backend));
	blake3_compress(backend, &lane, 1, lane.blocks, NULL);
	blake3_end(backend);
	memcpy(out, &root, sizeof(root));
	memzero_explicit(&root, sizeof(root));
}

void blake3_tree_digest(const struct blake3_params *params, const u8 *in, unsigned int len,
			u8 out[BLAKE3_DIGEST_SIZE])
{
	static const struct blake3_state empty;

	if (!len || len > BLAKE3_CHUNK_SIZE || len % BLAKE3_BLOCK_SIZE)
		blake3_tree_finup_copy(params, &empty, &empty.cv, in, len, out);
	else
		blake3_digest_blocks(params, in, len, out);
}
