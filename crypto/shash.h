/* SPDX-License-Identifier: GPL-2.0-only */
/* The shash drivers; see shash.c */
#ifndef _BLAKE3_SHASH_H
#define _BLAKE3_SHASH_H

#include <crypto/internal/hash.h>

#include "marks.h"
#include "pool.h"

/*
 * A hash keeps a stack with one chaining value for each level of its tree.  A descriptor has
 * room for this many levels, which is enough for BLAKE3_SHORT_MAX bytes: 128 KiB.
 */
#define BLAKE3_SHORT_LEVELS	7
#define BLAKE3_SHORT_MAX	(BLAKE3_CHUNK_SIZE << BLAKE3_SHORT_LEVELS)

struct blake3_driver {
	const struct blake3_backend *backend;
	struct shash_alg alg;
};

/**
 * struct blake3_tfm - a tfm's context
 * @params: the mode, key and back end
 * @tag: a number that identifies the mode and key, without revealing the key
 * @marks: the descriptors that must be refused a new hash; see marks.c
 * @pool: the memory for hashes of more than BLAKE3_SHORT_MAX bytes; see pool.h
 */
struct blake3_tfm {
	struct blake3_params params;
	u64 tag;
	struct blake3_marks marks;
	struct blake3_pool pool;
};

/**
 * struct blake3_desc - a descriptor's context, and also the exported state
 * @tag: the tfm's tag when the hash began.  Comparing the two tags detects a state that has
 *	been wiped, or that belongs to another key.
 * @error: why the hash has failed, or 0
 * @is_long: whether @handle is in use, rather than @state and @stack
 * @state: the state of a short hash, which is one of up to BLAKE3_SHORT_MAX bytes
 * @stack: a short hash's stack of chaining values
 * @handle: names a long hash's slot in the pool: a stream in a descriptor, or a snapshot in
 *	an exported state
 */
struct blake3_desc {
	u64 tag;
	s32 error;
	u32 is_long;
	union {
		struct {
			struct blake3_state state;
			struct blake3_cv stack[BLAKE3_SHORT_LEVELS];
		};
		struct blake3_handle handle;
	};
};

void blake3_driver_init(struct blake3_driver *driver, const struct blake3_backend *backend,
			bool kdf, int priority);

#endif /* _BLAKE3_SHASH_H */
