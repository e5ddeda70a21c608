/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The actions of blake3ctl bao.  A file's name may be "-" for standard input or output. */
#ifndef BLAKE3CTL_BAO_H
#define BLAKE3CTL_BAO_H

#include <crypto/blake3_bao.h>

#include "io/output.h"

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

/* Gets the hash of an updated tree, before any signal can end the process. */
typedef void bao_announce_t(const u8 root[BLAKE3_DIGEST_SIZE]);

/* write.c.  Neither's memory grows with the input. */
struct error *bao_encode(const struct bao_job *job);
struct error *bao_update(const struct bao_job *job, bao_announce_t *announce);

enum bao_reading { BAO_DECODE, BAO_DECODE_SLICE, BAO_SLICE };

/* read.c */
struct error *bao_read(const struct bao_job *job, enum bao_reading reading);

/* open.c, for those two.  An input that is "-" is standard input; for O_RDWR, standard output. */
struct error *bao_open(struct file *file, const char *name, int flags);

/* What output.h calls an output */
static inline const char *bao_output_name(const char *name)
{
	return strcmp(name, "-") ? name : NULL;
}

#endif /* BLAKE3CTL_BAO_H */
