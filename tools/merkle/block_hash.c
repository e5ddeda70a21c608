// SPDX-License-Identifier: GPL-2.0-only
/* BLAKE3 as the hash of a Merkle tree's blocks */

#include <blake3_tree.h>
#include <pthread.h>

#include "block_hash.h"

#define AT_ONCE		64

const char block_hash_name[] = "blake3";

static struct blake3_params params;

static void choose_backend(void)
{
	blake3_params_plain(&params, find_backend(NULL));
}

void hash_blocks(const struct salt *salt, const u8 *blocks, unsigned int size, unsigned int count,
		 u8 (*digests)[DIGEST_SIZE])
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct blake3_cv stack[BLAKE3_MAX_LEVELS];
	struct blake3_state state = {};
	struct blake3_prefix prefix;

	pthread_once(&once, choose_backend);
	if (salt->goes_last && salt->size) {
		for (; count--; blocks += size) {
			state.count = 0;
			blake3_tree_update(&params, &state, stack, blocks, size);
			blake3_tree_finup(&params, &state, stack, salt->bytes, salt->size,
					  *digests++);
		}
		return;
	}

	blake3_prefix_init(&prefix, NULL, salt->bytes, salt->size);
	while (count) {
		const u8 *in[AT_ONCE];
		u8 *out[AT_ONCE];
		unsigned int i;

		for (i = 0; i < AT_ONCE && count; i++, count--, blocks += size) {
			in[i] = blocks;
			out[i] = *digests++;
		}
		blake3_finup_many(&prefix, in, size, out, i);
	}
}
