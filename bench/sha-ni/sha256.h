/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Linux 7.3's SHA-256 library includes this as its architecture's code.  Linked
 * into a copy of one of its users, that gives User-Mode Linux two-way SHA-NI.
 */

asmlinkage void sha256_ni_transform(struct sha256_block_state *state, const u8 *data,
				    size_t blocks);
asmlinkage void sha256_ni_finup2x(const struct __sha256_ctx *ctx, const u8 *data1, const u8 *data2,
				  int len, u8 *out1, u8 *out2);

#define sha256_blocks			sha256_ni_transform
#define sha256_finup_2x_arch(args...)	(sha256_ni_finup2x(args), true)
#define sha256_finup_2x_is_optimized_arch()	true

/* The kernel exports its own copy already. */
#undef EXPORT_SYMBOL
#undef EXPORT_SYMBOL_GPL
#define EXPORT_SYMBOL(name)
#define EXPORT_SYMBOL_GPL(name)
