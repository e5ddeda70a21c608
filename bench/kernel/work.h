/* SPDX-License-Identifier: GPL-2.0-only */
/* The work that the timer times; see work.c */
#ifndef _BENCH_WORK_H
#define _BENCH_WORK_H

#include <crypto/hash.h>

/* The most digests that one piece of work gives */
#define WORK_MAX_DIGESTS	32

/**
 * struct work - one way to call a hash, on one size of input
 * @run: does it once, and leaves the digests in @out
 * @prefix: the length of a salt that comes first
 * @len: the bytes after that, in all
 * @step: the bytes in each update, or in each block of many
 * @window: updates go round this many cached bytes; 0 for cold memory
 * @salted: the exported state after the salt, for the hash about to run
 * @out: the digests
 */
struct work {
	int (*run)(struct work *work, struct shash_desc *desc);
	unsigned int prefix, len, step, window;
	u8 salted[512] __aligned(64);
	u8 out[WORK_MAX_DIGESTS][HASH_MAX_DIGESTSIZE];
};

int work_setup(struct work *work, const char *method);
int work_crowd(struct work *work, struct shash_desc *desc);
int work_prepare(struct work *work, struct shash_desc *desc);
void work_exit(void);

/* sha.c: a driver that takes many blocks two at a time, and the call that does it */
#define TWO_WAY_DRIVER	"sha256-ni-2x"

void bench_sha256_pairs(struct shash_desc *desc, const u8 *const in[], unsigned int len,
			u8 *const out[], unsigned int count);

/* Linux 7.3's assembly.  @ctx has the layout of 6.12's struct sha256_state. */
asmlinkage void sha256_ni_finup2x(const void *ctx, const u8 *data1, const u8 *data2, int len,
				  u8 *out1, u8 *out2);

#endif /* _BENCH_WORK_H */
