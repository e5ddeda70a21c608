/* SPDX-License-Identifier: GPL-2.0-only */
/* A fuzzer's input as a script of choices.  BUDGET is the bytes that one script may hash. */
#ifndef _BLAKE3_SCRIPT_H
#define _BLAKE3_SCRIPT_H

#include "harness.h"

static u8 noise[BUDGET + 256];
static const u8 *script, *script_end;
static size_t budget;

/* The script's next number, which is 0 past its end */
static inline u64 take(unsigned int bytes)
{
	u64 value = 0;

	while (bytes-- && script < script_end)
		value = value << 8 | *script++;
	return value;
}

/* A length to follow @count bytes.  Many end on or beside an edge in the tree. */
static inline size_t take_len(u64 count, unsigned int copies)
{
	unsigned int kind = take(1), unit = BLAKE3_BLOCK_SIZE << take(1) % 11;
	size_t len;

	if (kind % 8 == 0)
		len = 0;
	else if (kind % 8 < 4)
		len = take(2) % unit;
	else if (kind % 8 == 4)
		len = take(1) * (unit < 2048 ? BLAKE3_BLOCK_SIZE : BLAKE3_CHUNK_SIZE);
	else
		len = unit - count % unit + kind % 8 - 6;

	len = min(len, budget / copies);
	budget -= len * copies;
	return len;
}

/* A buffer at any alignment, with noise in it; release() takes it back. */
static inline u8 *take_buffer(size_t len)
{
	unsigned int offset = take(1);
	void *p;

	if (posix_memalign(&p, 64, offset % 64 + len + !(offset % 64 + len)))
		abort();
	return memcpy(p + offset % 64, noise + offset, len);
}

static inline void release(const u8 *buf)
{
	free((u8 *)buf - (uintptr_t)buf % 64);
}

static inline const struct blake3_backend *take_backend(void)
{
	const struct blake3_backend *backend;
	unsigned int i = take(1) % variant_count;

	while (!(backend = use_variant(&variants[i])))
		i--;
	simd_refusals = take(1) % 4 == 3 ? take(4) : 0;
	return backend;
}

static inline void start(struct twin *t)
{
	enum mode mode = take(1) % MODES;
	size_t len = mode == KDF ? take_len(0, 1) : BLAKE3_KEY_SIZE;
	u8 *key = take_buffer(len);
	u64 chunks;

	twin_init(t, take_backend(), mode, key, len);
	release(key);
	if (take(1) % 3 != 2)
		return;

	/* Start deep in a tree, a little before a carry through many levels. */
	chunks = take(1) % 2 ? take(2) + 1 : 1;
	chunks = (chunks << take(1) % BLAKE3_MAX_LEVELS) - take(1) % 64;
	chunks = min_t(u64, chunks % (1ULL << BLAKE3_MAX_LEVELS),
		       (UINT64_MAX - BUDGET) / BLAKE3_CHUNK_SIZE);
	if (chunks & (chunks - 1))
		twin_skip(t, chunks);
}

static inline void open_script(const u8 *data, size_t size)
{
	script = data;
	script_end = data + size;
	budget = BUDGET;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	fill(noise, sizeof(noise));
	return 0;
}

#endif /* _BLAKE3_SCRIPT_H */
