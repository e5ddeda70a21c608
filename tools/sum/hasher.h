/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The checksums of files, by any of our hashes */
#ifndef BLAKE3CTL_HASHER_H
#define BLAKE3CTL_HASHER_H

#include <crypto/blake2b_ext.h>

#include "io/mapping.h"

/**
 * struct hasher - a hash, for one file after another.  Each kind has this as its first member.
 * @size: of the digest.  But for the kernel's, it may be changed between files.
 * @no_mmap: read the files, and don't map them
 * @threads: the most to use on a mapped file, or 0 for a hash that can use only one
 * @size_limit: if not 0, a larger file that would be mapped fails with EFBIG, and is not read
 * @piece: feed_file()'s buffer
 * @hash: hash an open file
 * @output: read from the latest digest
 * @copy: make another of the same kind, for another thread
 * @release: if not NULL, give up what the hasher holds
 */
struct hasher {
	u64 size;
	bool no_mmap;
	unsigned int threads;
	off_t size_limit;
	u8 *piece;
	struct error *(*hash)(struct hasher *hasher, int fd);
	void (*output)(struct hasher *hasher, u64 offset, u8 *out, size_t len);
	struct error *(*copy)(const struct hasher *hasher, struct hasher **copy);
	void (*release)(struct hasher *hasher);
};

/**
 * struct blake3_choice - which BLAKE3 to compute, and how
 * @key: for the keyed mode, or NULL
 * @context: for the key derivation mode, or NULL
 * @driver: a driver's or a back end's name, or NULL for the fastest
 * @length: of the output
 * @seek: where it starts in the extended output
 * @threads: the most to use, or 0 for one on each CPU
 *
 * The kernel has no use for the last three.  All of it must outlive the hasher.
 */
struct blake3_choice {
	const u8 *key;
	const char *context, *driver;
	u64 length, seek;
	unsigned int threads;
};

struct error *new_kernel_hasher(struct hasher **hasher, const struct blake3_choice *choice);
struct error *new_blake3_hasher(struct hasher **hasher, const struct blake3_choice *choice);
/* @parallel asks for BLAKE2bp. */
struct error *new_blake2b_hasher(struct hasher **hasher, const struct blake2b_ext_params *params,
				 bool parallel);
void free_hasher(struct hasher *hasher);

/*
 * Hash a file, which is opened with @flags, or for "-" standard input.  An error is that
 * file's alone: its message does not name the file, and the hasher can go on.
 */
struct error *hash_file(struct hasher *hasher, const char *name, int flags);

/* Takes over a file's @error, or else has its @digest.  Calls come in order, one at a time. */
typedef void file_sink_t(void *arg, const char *path, const u8 *digest, struct error *error);

/* folder.c.  Hash each regular file below @folder, on up to @threads in all.  0 is every CPU. */
struct error *hash_folder(struct hasher *hasher, const char *folder, unsigned int threads,
			  file_sink_t *sink, void *arg);

/* For the hashers: pass a file to @update in pieces, with @hasher as its argument. */
struct error *feed_file(struct hasher *hasher, int fd, consume_t *update);
/* "avx2" for "blake3-avx2", "blake3-kdf-avx2" or "avx2" */
const char *backend_name(const char *driver);

#endif /* BLAKE3CTL_HASHER_H */
