/* SPDX-License-Identifier: GPL-2.0-only */
/* The shash drivers; see shash.c */
#ifndef _BLAKE3_SHASH_H
#define _BLAKE3_SHASH_H

#include <crypto/internal/hash.h>

#include "marks.h"
#include "pool.h"

/* A descriptor has room for this many levels of the stack. */
#define BLAKE3_SHORT_LEVELS	7
#define BLAKE3_SHORT_MAX	(BLAKE3_CHUNK_SIZE << BLAKE3_SHORT_LEVELS)

struct blake3_driver {
	const struct blake3_backend *backend;
	struct shash_alg alg;
};

/**
 * struct blake3_tfm - a tfm's context
 * @params: the mode, key and back end
 * @tag: stands for the mode and key, without revealing the key
 * @marks: the descriptors that may not start a hash yet
 * @pool: the long hashes
 */
struct blake3_tfm {
	struct blake3_params params;
	u64 tag;
	struct blake3_marks marks;
	struct blake3_pool pool;
};

/**
 * struct blake3_desc - a descriptor's context, and also the exported state
 * @tag: the tfm's when the hash began.  It refuses a state that is wiped or
 *	that belongs to another key.
 * @error: why the hash has failed, or 0
 * @is_long: whether @handle is in use, rather than @state and @stack
 * @state: a hash of up to BLAKE3_SHORT_MAX bytes
 * @stack: its stack
 * @handle: the stream, or in an exported state the snapshot, of a longer one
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
