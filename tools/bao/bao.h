/* SPDX-License-Identifier: GPL-2.0-only */
/* The actions of blake3ctl bao.  A file's name may be "-" for standard input or output. */
#ifndef BLAKE3CTL_BAO_H
#define BLAKE3CTL_BAO_H

#include "cli.h"

#include <crypto/blake3_bao.h>

/**
 * struct bao_job - an action's arguments
 * @input: the content or, without @outboard, its encoding
 * @outboard: the outboard tree, or NULL
 * @output: the result
 * @start: the range of the content
 * @count: its length, or BLAKE3_BAO_ALL
 * @root: the content's digest
 */
struct bao_job {
	const char *input, *outboard, *output;
	u64 start, count;
	u8 root[BLAKE3_DIGEST_SIZE];
};

/* bao_write.c */
void bao_encode(const struct bao_job *job);
void bao_update(const struct bao_job *job);

/* bao_read.c */
void bao_decode(const struct bao_job *job);
void bao_decode_slice(const struct bao_job *job);
void bao_slice(const struct bao_job *job);

struct file bao_open_input(const char *name);
/* This refuses a file that is also an input. */
struct file bao_open_output(const char *name, int flags);

#endif /* BLAKE3CTL_BAO_H */
