// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * One large buffer on several CPUs
 *
 * The buffer is cut into equal subtrees, which the caller and its helpers take
 * in turn.  So the caller never waits for a helper that has not started.
 */

#include "node.h"

#include <crypto/blake3.h>

/* The fuzzer makes these smaller. */
#ifndef PIECE_LEVEL
#define PIECE_LEVEL	8
#define ROUND_PIECES	512
#endif

#define PIECE_SIZE	(BLAKE3_CHUNK_SIZE << PIECE_LEVEL)
/* Waking a helper takes about as long as a piece, so each must have a few to do. */
#define PIECES_PER_CPU	3
#define MAX_CPUS	64U

struct blake3_helper {
	struct work_struct work;
	struct blake3_round *round;
};

struct blake3_round {
	const struct blake3_ctx *ctx;
	const u8 *in;
	int pieces, cpus;
	atomic_t next;
	struct blake3_helper helpers[MAX_CPUS - 1];
	struct blake3_cv cvs[ROUND_PIECES];
};

/*
 * A prefetch skips a page that is not mapped, and a process's file is mapped only by its
 * faults, 64 KiB at each.  So take the faults of some input before hashing any of it.
 */
static void blake3_fault_in(const u8 *in, size_t len)
{
	size_t at;

	for (at = 0; at < len; at += 64 * SZ_1K)
		READ_ONCE(in[at]);
}

static void blake3_take_pieces(struct blake3_round *round)
{
	struct blake3_params params = round->ctx->params;
	u64 first = params.first_chunk + round->ctx->state.count / BLAKE3_CHUNK_SIZE;
	struct blake3_node node;
	int i, next;

	for (i = atomic_fetch_inc(&round->next); i < round->pieces; i = next) {
		/* To fetch the next piece, take it early, unless another CPU might then go idle. */
		bool early = i + 2 * round->cpus < round->pieces;
		const u8 *in = round->in + i * PIECE_SIZE, *later = NULL;

		next = early ? atomic_fetch_inc(&round->next) : round->pieces;
		blake3_fault_in(in, PIECE_SIZE);
		if (next < round->pieces) {
			later = round->in + next * PIECE_SIZE;
			blake3_fault_in(later, 1);
		}
		params.first_chunk = first + (i << PIECE_LEVEL);
		blake3_node_of(&params, in, PIECE_SIZE, later, &node);
		blake3_node_finish(&node, 0, (u8 *)&round->cvs[i]);
		cond_resched();
		if (!early)
			next = atomic_fetch_inc(&round->next);
	}
	memzero_explicit(&params, sizeof(params));
}

static void blake3_help(struct work_struct *work)
{
	blake3_take_pieces(container_of(work, struct blake3_helper, work)->round);
}

static void blake3_run_round(struct blake3_ctx *ctx, struct blake3_round *round, const u8 *in,
			     unsigned int pieces, unsigned int cpus)
{
	unsigned int i, cpu = raw_smp_processor_id();

	round->ctx = ctx;
	round->in = in;
	round->pieces = pieces;
	round->cpus = cpus;
	atomic_set(&round->next, 0);
	for (i = 0; i < cpus - 1; i++) {
		round->helpers[i].round = round;
		INIT_WORK(&round->helpers[i].work, blake3_help);
		/* Only a hint.  Without it, all start on CPUs that share our cache, if any do. */
		cpu = cpumask_next(cpu, cpu_online_mask);
		if (cpu >= nr_cpu_ids)
			cpu = cpumask_first(cpu_online_mask);
		queue_work_on(cpu, system_dfl_wq, &round->helpers[i].work);
	}
	blake3_take_pieces(round);
	while (i--)
		cancel_work_sync(&round->helpers[i].work);

	for (i = 0; i < pieces; i++)
		blake3_tree_push(&ctx->params, &ctx->state, ctx->stack, &round->cvs[i],
				 PIECE_LEVEL);
	memzero_explicit(round->cvs, pieces * sizeof(*round->cvs));
}

void blake3_update_parallel(struct blake3_ctx *ctx, const u8 *in, size_t len,
			    unsigned int max_cpus)
{
	struct blake3_round *round = NULL;
	size_t step;

	might_sleep();
	if (len >= 2 * PIECES_PER_CPU * PIECE_SIZE) {
		max_cpus = min(max_cpus ?: MAX_CPUS, num_online_cpus());
		max_cpus = min(max_cpus, MAX_CPUS);
		/* Without the memory, it is only slower. */
		if (max_cpus > 1)
			round = kmalloc(sizeof(*round), GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);
	}

	for (; len; in += step, len -= step) {
		unsigned int pieces = min_t(size_t, len / PIECE_SIZE, ROUND_PIECES);
		unsigned int cpus = min(max_cpus, pieces / PIECES_PER_CPU);
		unsigned int started = ctx->state.count % PIECE_SIZE;

		/* The first piece might be the whole input, so it can't be a subtree. */
		if (round && cpus > 1 && ctx->state.count && !started) {
			step = pieces * PIECE_SIZE;
			blake3_run_round(ctx, round, in, pieces, cpus);
		} else {
			step = min_t(size_t, len, PIECE_SIZE - started);
			blake3_fault_in(in, min(step + 1, len));
			blake3_update(ctx, in, step);
			cond_resched();
		}
	}
	kfree(round);
}
EXPORT_SYMBOL_GPL(blake3_update_parallel);
