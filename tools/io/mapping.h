/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Files in memory.  One that shrinks or can't be read there gives an error, not SIGBUS. */
#ifndef BLAKE3CTL_MAPPING_H
#define BLAKE3CTL_MAPPING_H

#include "io/file.h"

struct mapping {
	u8 *bytes;
	size_t len;
};

/* On a struct mapping variable: unmap it at the end of its scope. */
#define __autounmap	__cleanup(unmap)

/* Return false, with errno set, if the file can't be mapped. */
bool try_to_map(struct mapping *mapping, int fd, u64 offset, u64 len);
void unmap(struct mapping *mapping);

typedef struct error *consume_t(void *arg, const u8 *bytes, size_t len);

/*
 * Touch a mapping only within this call.  @consume may read with threads.  They can't
 * be stopped, so after a fault they see zeroes.
 */
struct error *read_mapping(const struct mapping *mapping, consume_t *consume, void *arg);

#endif /* BLAKE3CTL_MAPPING_H */
