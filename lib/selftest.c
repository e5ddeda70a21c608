// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Known-answer tests, which a back end must pass before it is used */

#include <blake3_tree.h>
#include <crypto/blake3.h>

#include "selftest_vectors.h"

/*
 * The long message's updates end here.  The first leaves a short block, and the
 * others close 1, 2, 4, 8 and 16 chunks, so that every lane of every form runs.
 * The rest of the message ends in the middle of a block.
 */
static const unsigned int blake3_selftest_splits[] __initconst = {
	32, 2 * SZ_1K - 100, 3 * SZ_1K, 7 * SZ_1K + 32, 15 * SZ_1K, 16 * SZ_1K, 32 * SZ_1K,
};

static struct blake3_selftest {
	struct blake3_params params;
	struct blake3_state state;
	struct blake3_cv stack[BLAKE3_MAX_LEVELS];
	struct blake3_xof xof;
	u8 output[BLAKE3_SELFTEST_XOF];
	u8 message[BLAKE3_SELFTEST_LONG];
} blake3_selftest_room __initdata;

static bool __init blake3_passes(struct blake3_selftest *t,
				 const u8 expected[3][BLAKE3_DIGEST_SIZE])
{
	u8 digests[3][BLAKE3_DIGEST_SIZE];
	unsigned int done = 0, i;

	blake3_tree_digest(&t->params, t->message, BLAKE3_SELFTEST_SHORT, digests[0]);

	t->state.count = 0;
	for (i = 0; i < ARRAY_SIZE(blake3_selftest_splits); i++) {
		blake3_tree_update(&t->params, &t->state, t->stack, t->message + done,
				   blake3_selftest_splits[i] - done, t->message);
		done = blake3_selftest_splits[i];
	}

	/* Extended output, long enough for each form, is known by its digest. */
	blake3_tree_top(&t->params, &t->state, t->stack, &t->xof.root);
	blake3_xof_read(&t->xof, 0, t->output, sizeof(t->output));
	blake3_tree_digest(&t->params, t->output, sizeof(t->output), digests[2]);

	blake3_tree_finup(&t->params, &t->state, t->stack, t->message + done,
			  BLAKE3_SELFTEST_LONG - done, digests[1]);

	return !memcmp(digests, expected, sizeof(digests));
}

/*
 * Only two batches in one call have enough parents for quads.  With no input before
 * them, they may be a double batch instead.
 */
static bool __init blake3_passes_in_bulk(struct blake3_selftest *t, unsigned int before)
{
	t->state.count = 0;
	blake3_tree_update(&t->params, &t->state, t->stack, t->message, before, NULL);
	blake3_tree_finup(&t->params, &t->state, t->stack, t->message + before,
			  BLAKE3_SELFTEST_LONG - before, t->output);
	return !memcmp(t->output, blake3_selftest_keyed[1], BLAKE3_DIGEST_SIZE);
}

/* Return whether @backend gives the right digests in each mode. */
bool __init blake3_selftest(const struct blake3_backend *backend)
{
	struct blake3_selftest *t = &blake3_selftest_room;
	unsigned int i;
	bool ok;

	for (i = 0; i < sizeof(t->message); i++)
		t->message[i] = i % 251;

	/* The key, and the context string, are the start of the message. */
	blake3_params_plain(&t->params, backend);
	ok = blake3_passes(t, blake3_selftest_plain);
	blake3_params_keyed(&t->params, backend, t->message);
	ok &= blake3_passes(t, blake3_selftest_keyed);
	ok &= blake3_passes_in_bulk(t, 0) && blake3_passes_in_bulk(t, 1);
	blake3_params_derive(&t->params, backend, t->message, BLAKE3_KEY_SIZE);
	return ok && blake3_passes(t, blake3_selftest_kdf);
}
