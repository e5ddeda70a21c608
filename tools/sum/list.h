/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A whole checksum list in memory, so that the bytes that are parsed are those that were hashed */
#ifndef BLAKE3CTL_LIST_H
#define BLAKE3CTL_LIST_H

#include "io/file.h"
#include "sum/checklist.h"

/* Enough for the most files of a mount, with paths of about 450 bytes */
#define MAX_LIST_SIZE	(512 << 20)

/**
 * struct list - a list
 * @name: for messages
 * @text: its bytes, and a NUL
 * @size: how many
 * @digest: their BLAKE3 digest
 * @mode: that of the file from which it was read
 */
struct list {
	char *name, *text;
	size_t size;
	u8 digest[BLAKE3_DIGEST_SIZE];
	mode_t mode;
};

struct error *read_list(struct list *list, const struct file *file);
/* The same for a pipe too, and with a limit of @most bytes */
struct error *read_any_list(struct list *list, const struct file *file, size_t most);
/* Make a list of what is printed to the stream between these two calls. */
FILE *start_list_text(struct list *list);
void end_list_text(struct list *list, FILE *stream);
void free_list(struct list *list);
/* On a struct list variable: free it at the end of its scope. */
#define __autolist	__cleanup(free_list)

/* Gets a line that names a file, and its @number.  An error's message does not name the line. */
typedef struct error *checksum_visitor_t(void *arg, struct checksum *entry, size_t number);

/* Visit each line that has no tag, or a tag that starts with @hash, or with NULL any tag. */
struct error *for_each_checksum(const struct list *list, const char *hash,
				checksum_visitor_t *visit, void *arg);

#endif /* BLAKE3CTL_LIST_H */
