// SPDX-License-Identifier: GPL-2.0-only
/* The work that estimate.py traces: each piece lies between two calls of mark(). */

#include <blake3.h>	/* the crate's */
#include <blake3_tree.h>
#include <stdlib.h>

#include "kernel/crate.h"

extern int *const blake3_param_wide;

static u8 message[64 * 1024], ours[BLAKE3_DIGEST_SIZE], theirs[BLAKE3_DIGEST_SIZE];

static noinline_for_stack void mark(void)
{
	asm volatile("" : : : "memory");
}

/* Each side imports its state after the salt, and finishes it, as for dm-verity. */
static bool agree(const struct blake3_params *params, size_t salt, size_t len)
{
	struct blake3_state salted = {}, state;
	struct blake3_cv stack[BLAKE3_MAX_LEVELS];
	blake3_hasher salted_hasher, hasher;

	blake3_tree_update(params, &salted, stack, message, salt, NULL);
	blake3_hasher_init(&salted_hasher);
	blake3_hasher_update(&salted_hasher, message, salt);

	mark();
	state = salted;
	blake3_tree_finup(params, &state, stack, message, len, ours);
	mark();

	mark();
	memcpy(&hasher, &salted_hasher, UPSTREAM_HEAD_SIZE);
	blake3_hasher_update(&hasher, message, len);
	blake3_hasher_finalize(&hasher, theirs, sizeof(theirs));
	mark();
	return !memcmp(ours, theirs, sizeof(ours));
}

/* Usage: estimate SALT LENGTH WIDE */
int main(int argc, char **argv)
{
	const struct blake3_backend *list[BLAKE3_MAX_BACKENDS];
	struct blake3_params params;

	*blake3_param_wide = atoi(argv[3]);
	blake3_params_plain(&params, list[blake3_get_backends(list) - 1]);
	return !agree(&params, strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10));
}
