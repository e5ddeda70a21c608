// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: edges [TEST]
 *
 * The edges of lengths, counters and buffers, on every variant.  Prints TAP.
 */

#define _GNU_SOURCE
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "harness.h"
#include "lib/lanes.h"

#define CHUNK	BLAKE3_CHUNK_SIZE
#define DIGEST	BLAKE3_DIGEST_SIZE
/* A multiple of any page size */
#define REGION	(64 * CHUNK)

static const struct blake3_backend *backend;
static u8 message[257 * CHUNK];

static void start(struct twin *t, enum mode mode)
{
	twin_init(t, backend, mode, message + 1, 40);
}

static void expect_finup(const struct twin *t, const u8 *in, size_t len)
{
	struct twin copy = *t;
	u8 digest[DIGEST];

	blake3_tree_finup(&copy.params, &copy.state, copy.stack, in, len, digest);
	expect_digest(t, in, len, digest);
}

static void expect_length(enum mode mode, unsigned int len)
{
	u8 digest[DIGEST];
	struct twin t;

	start(&t, mode);
	blake3_tree_digest(&t.params, message, len, digest);
	expect_digest(&t, message, len, digest);
	twin_update(&t, message, len / 3);
	twin_update(&t, message + len / 3, len - len / 3);
	expect_finup(&t, message, 0);
}

static void test_lengths(void)
{
	unsigned int mode, len, edge;

	for (mode = 0; mode < MODES; mode++) {
		for (len = 0; len <= 2 * CHUNK; len++)
			expect_length(mode, len);
		for (edge = 2 * CHUNK; edge < sizeof(message);
		     edge += edge < 64 * CHUNK ? CHUNK : edge) {
			for (len = edge - 1; len <= edge + 1; len++)
				expect_length(mode, len);
		}
	}
}

/* Check one call of the back end, on @count chunks from chunk @first on. */
static void expect_lanes(const struct twin *t, u64 first, unsigned int count)
{
	struct blake3_cv got[BLAKE3_MAX_LANES] = {}, expected[BLAKE3_MAX_LANES] = {};
	struct blake3_lane lanes[BLAKE3_MAX_LANES];
	unsigned int i;

	for (i = 0; i < count; i++) {
		blake3_chunk_lane(&lanes[i], &t->params, first + i, message + i * CHUNK,
				  BLAKE3_CHUNK_BLOCKS, &got[i]);
		reference_chunk(t, first + i, message + i * CHUNK, &expected[i]);
	}
	blake3_compress(blake3_begin(backend), lanes, count, BLAKE3_CHUNK_BLOCKS, NULL);
	blake3_end(backend);
	assert(!memcmp(got, expected, sizeof(got)));
}

/* The tree ends its batches on powers of two, so only a direct call puts a carry in each lane. */
static void test_carry_in_each_lane(void)
{
	unsigned int bit, count, lane;
	struct twin t;

	start(&t, KEYED);
	for (bit = 31; bit <= 32; bit++) {
		for (count = 1; count <= backend->lanes; count++) {
			for (lane = 0; lane <= count; lane++)
				expect_lanes(&t, (1ULL << bit) - lane, count);
		}
	}
}

/* Hash 31 chunks and a tail from just below a power of two, in updates of every width. */
static void test_carry_in_the_tree(void)
{
	static const unsigned int bits[] = { 22, 31, 32, BLAKE3_MAX_LEVELS - 1 };
	unsigned int i, step, done;
	struct twin t;

	for (i = 0; i < countof(bits); i++) {
		for (step = CHUNK / 2; step <= 31 * CHUNK; step += CHUNK / 2) {
			start(&t, KEYED);
			twin_skip(&t, (1ULL << bits[i]) - 1);
			for (done = 0; done < 31 * CHUNK; done += step) {
				twin_update(&t, message + done, min(step, 31 * CHUNK - done));
				expect_finup(&t, message, 0);
			}
			expect_finup(&t, message, 100);
		}
	}
}

/* A carry that climbs many levels stalls the parents behind it, if the update is long enough. */
static void test_carry_in_a_long_update(void)
{
	unsigned int bit, before;
	struct twin t;

	for (bit = 8; bit < BLAKE3_MAX_LEVELS; bit += 3) {
		for (before = 1; before < 100; before += 15) {
			start(&t, KEYED);
			twin_skip(&t, (1ULL << bit) - before);
			expect_finup(&t, message, sizeof(message) - bit);
		}
	}
}

/* REGION bytes between two that fault */
static u8 *map_guarded(void)
{
	u8 *p = mmap(NULL, 3 * REGION, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (p == MAP_FAILED || mprotect(p + REGION, REGION, PROT_READ | PROT_WRITE))
		abort();
	return p + REGION;
}

/* Hash @in by each call.  @out is in the 128 bytes at @window, which must not change otherwise. */
static void expect_in_bounds(const u8 *in, unsigned int len, u8 *window, unsigned int offset)
{
	u8 *out = window + offset, *outs[] = { out, out, out, out, out };
	const u8 *ins[] = { in, in, in, in, in };
	u8 expected[128] = {};
	struct twin t;

	twin_init(&t, backend, KEYED, len < BLAKE3_KEY_SIZE ? message : in + len - BLAKE3_KEY_SIZE,
		  BLAKE3_KEY_SIZE);
	reference_digest(&t, in, len, expected + offset);
	memset(window, 0, sizeof(expected));
	blake3_tree_digest(&t.params, in, len, out);
	assert(!memcmp(window, expected, sizeof(expected)));

	/* After a salt, the blocks no longer start where the buffer does. */
	twin_update(&t, in, min(len, 32U));
	reference_digest(&t, in, len, expected + offset);
	twin_finup_many(&t.params, &t.state, t.stack, ins, len, outs,
			len <= 5 * CHUNK ? countof(ins) : 1);
	assert(!memcmp(window, expected, sizeof(expected)));

	memset(window, 0, sizeof(expected));
	blake3_tree_update(&t.params, &t.state, t.stack, in, len, NULL);
	blake3_tree_finup(&t.params, &t.state, t.stack, in + len, 0, out);
	assert(!memcmp(window, expected, sizeof(expected)));
}

static void test_guard_pages(void)
{
	static const unsigned int lengths[] = {
		0, 1, 64, 65, CHUNK, 2 * CHUNK, 3 * CHUNK, 4 * CHUNK, 8 * CHUNK, 16 * CHUNK,
		17 * CHUNK + 100, 32 * CHUNK,
	};
	u8 *in = map_guarded(), *out = map_guarded(), *last = out + REGION - 128;
	unsigned int i, gap;

	memcpy(in, message, REGION);
	if (mprotect(in, REGION, PROT_READ))
		abort();
	for (i = 0; i < countof(lengths); i++) {
		for (gap = 0; gap < 64; gap++) {
			unsigned int len = lengths[i];

			expect_in_bounds(in + gap, len, out, gap);
			expect_in_bounds(in + REGION - gap - len, len, last, 128 - DIGEST - gap);
			/* No gap at all, at each alignment */
			expect_in_bounds(in + REGION - gap - len, len + gap, last, 128 - DIGEST);
		}
	}
}

/* Every width of output, across the counter's carry and up to the end, against a guard page */
static void test_extended_output(void)
{
	static const u64 edges[] = { 4096, 1ULL << 37, 1ULL << 38, 0 };
	u8 *end = map_guarded() + REGION, expected[33 * 64];
	unsigned int i, len, before;
	struct blake3_ctx ctx;
	struct blake3_xof xof;
	struct twin t;

	for (i = 0; i < countof(edges); i++) {
		start(&t, i % MODES);
		twin_update(&t, message, 700 * i);
		twin_context(&t, &ctx);
		blake3_xof_init(&xof, &ctx);
		for (len = 0; len < sizeof(expected); len += 63) {
			for (before = len; before <= len; before -= edges[i] ? 59 : -1) {
				end[-1L - len] = 0;
				assert(!blake3_xof_read(&xof, edges[i] - before, end - len, len));
				blake3_hasher_finalize_seek(&t.reference, edges[i] - before,
							    expected, len);
				assert(!memcmp(end - len, expected, len) && !end[-1L - len]);
			}
		}
	}
}

static struct {
	struct twin twin;
	unsigned int len, count;
	u8 digest[DIGEST];
} job;

static void run_library(const struct twin *t)
{
	static struct blake3_subtree subtree;
	static struct blake3_sho sho;
	static struct blake3_ctx ctx;
	static u8 out[31 * 64];

	blake3_library_backend = backend;
	twin_context(t, &ctx);
	blake3_subtree(&ctx, 0, message, job.len, &subtree);
	blake3_final(&ctx, out);
	memcpy(sho.key, &t->params.key, sizeof(sho.key));
	blake3_keyed(sho.key, message, job.len, job.digest);
	/* Its new key is that digest. */
	blake3_sho_step(&sho, message, job.len, out, sizeof(out));
}

static void run_job(void)
{
	const u8 *in[] = { [0 ... 7] = message };
	u8 *out[] = { [0 ... 7] = job.digest };
	const struct twin *t = &job.twin;

	if (job.count == 1)
		run_library(t);
	else if (job.count)
		twin_finup_many(&t->params, &t->state, t->stack, in, job.len, out,
				job.count);
	else
		blake3_tree_digest(&t->params, message, job.len, job.digest);
}

/*
 * Hash on a stack of our own, and look there for the key, the input, the chunks'
 * CVs and the digest.  Single words that the compiler spills are out of C's reach.
 */
static void test_stack_is_wiped(void)
{
	static const unsigned int lengths[] = { 40, CHUNK, 3 * CHUNK + 50, 4 * CHUNK, 40 * CHUNK };
	static const unsigned int counts[] = { 0, 1, 2, 3, 8 };
	static u8 stack[REGION];
	static unsigned int i;
	ucontext_t caller, callee;
	struct blake3_cv cv;
	u64 chunk;

	start(&job.twin, KEYED);
	/* Input of one byte value looks the same when transposed. */
	memset(message, 0xa5, sizeof(message));
	for (i = 0; i < countof(counts) * countof(lengths); i++) {
		job.len = lengths[i / countof(counts)];
		job.count = counts[i % countof(counts)];
		getcontext(&callee);
		callee.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
		callee.uc_link = &caller;
		makecontext(&callee, run_job, 0);
		swapcontext(&caller, &callee);

		expect_digest(&job.twin, message, job.len, job.digest);
		assert(!memmem(stack, sizeof(stack), job.digest, DIGEST));
		assert(!memmem(stack, sizeof(stack), &job.twin.params.key, BLAKE3_KEY_SIZE));
		assert(!memmem(stack, sizeof(stack), message, 32));
		for (chunk = 0; chunk < job.len / CHUNK; chunk++) {
			reference_chunk(&job.twin, chunk, message, &cv);
			assert(!memmem(stack, sizeof(stack), &cv, sizeof(cv)));
		}
	}
}

#ifdef BLAKE3_NEON
typedef void assembly_t(void);

/* Call @function(@a, @b, @c, @d).  Return the bits that it changed in x18-x29 and d8-d15. */
asmlinkage u64 call_holding(const void *a, uintptr_t b, unsigned int c, void *d,
			    assembly_t *function);
asmlinkage assembly_t blake3_x4_neon, blake3_expand_x4_neon, blake3_quads_x8_neon;

static void test_registers_survive(void)
{
	const struct blake3_quad quads[] = { { message }, { message } };
	struct blake3_lane lanes[4];
	u8 out[8 * BLAKE3_BLOCK_SIZE];
	struct blake3_cv cv;
	struct twin t;
	unsigned int i;

	start(&t, KEYED);
	for (i = 0; i < countof(lanes); i++) {
		blake3_chunk_lane(&lanes[i], &t.params, i, message, BLAKE3_CHUNK_BLOCKS, &cv);
		assert(!call_holding(lanes, i + 1, BLAKE3_CHUNK_BLOCKS, NULL, blake3_x4_neon));
	}
	assert(!call_holding(lanes, (uintptr_t)out, 2, NULL, blake3_expand_x4_neon));
	assert(!call_holding(quads, (uintptr_t)&cv, 0, out, blake3_quads_x8_neon));
}
#endif

static const struct {
	const char *name;
	void (*run)(void);
} tests[] = {
	{ "lengths", test_lengths },
	{ "carry_in_each_lane", test_carry_in_each_lane },
	{ "carry_in_the_tree", test_carry_in_the_tree },
	{ "carry_in_a_long_update", test_carry_in_a_long_update },
	{ "guard_pages", test_guard_pages },
	{ "extended_output", test_extended_output },
	{ "stack_is_wiped", test_stack_is_wiped },
#ifdef BLAKE3_NEON
	{ "registers_survive", test_registers_survive },
#endif
};

/* A test fails by crashing, so each has a process of its own. */
static bool passes(void (*test)(void))
{
	int status = -1;

	if (!fork()) {
		test();
		_exit(0);
	}
	wait(&status);
	if (status > 0 && WIFSIGNALED(status))
		printf("# %s\n", strsignal(WTERMSIG(status)));
	return !status;
}

int main(int argc, char **argv)
{
	unsigned int count = 0, i, v;

	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	setlinebuf(stdout);
	dup2(STDOUT_FILENO, STDERR_FILENO);
	fill(message, sizeof(message));

	for (i = 0; i < countof(tests); i++) {
		if (argc > 1 && strcmp(argv[1], tests[i].name))
			continue;
		for (v = 0; v < variant_count; v++) {
			backend = use_variant(&variants[v]);
			printf("%s %u - %s: %s%s\n",
			       !backend || passes(tests[i].run) ? "ok" : "not ok", ++count,
			       tests[i].name, variants[v].name,
			       backend ? "" : " # SKIP this CPU lacks the instructions");
		}
	}
	printf("1..%u\n", count);
	return 0;
}
