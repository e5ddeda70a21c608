/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * User-Mode Linux builds none of x86's SHA-256 code.  The benchmark's kernel includes
 * this as its architecture's code instead, and links x86's assembly.  So dm-verity,
 * fs-verity and IMA get SHA-NI there, and a parameter says whether it is two-way.
 */

#include <asm/cpufeature.h>

asmlinkage void sha256_ni_transform(struct sha256_block_state *state, const u8 *data,
				    size_t blocks);
asmlinkage void sha256_ni_finup2x(const struct __sha256_ctx *ctx, const u8 *data1, const u8 *data2,
				  int len, u8 *out1, u8 *out2);

/* dm-verity looks when it loads a table, and fs-verity at each read. */
static bool two_way;
module_param(two_way, bool, 0644);

static void sha256_blocks(struct sha256_block_state *state, const u8 *data, size_t blocks)
{
	if (boot_cpu_has(X86_FEATURE_SHA_NI))
		sha256_ni_transform(state, data, blocks);
	else
		sha256_blocks_generic(state, data, blocks);
}

#define sha256_finup_2x_is_optimized_arch()	two_way
#define sha256_finup_2x_arch(args...) \
	(boot_cpu_has(X86_FEATURE_SHA_NI) && (sha256_ni_finup2x(args), true))
