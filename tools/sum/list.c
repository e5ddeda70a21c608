// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A whole checksum list in memory */

#include <crypto/blake3.h>

#include "sum/list.h"

struct error *read_list(struct list *list, const struct file *file)
{
	u64 size;

	try(file_size(file, &size, EXIT_INVALID));
	if (size > MAX_LIST_SIZE)
		return fail(EXIT_INVALID, "%s is longer than %d bytes", file->name, MAX_LIST_SIZE);
	*list = (struct list){ xstrdup(file->name), xzalloc(size + 1), size };
	try(read_at(file, list->text, size, 0));
	blake3((u8 *)list->text, size, list->digest);
	return NULL;
}

void free_list(struct list *list)
{
	free(list->name);
	free(list->text);
	*list = (struct list){};
}

struct error *for_each_checksum(const struct list *list, const char *hash,
				checksum_visitor_t *visit, void *arg)
{
	const char *next = list->text, *end = next + list->size;
	struct checklist state = { hash };
	char line[MAX_LINE_SIZE + 1];
	struct checksum entry;

	for (size_t number = 1, len; next < end; number++, next += len + 1) {
		const char *problem = "it is longer than 16384 bytes";

		__autofree struct error *error = NULL;

		len = ((char *)memchr(next, '\n', end - next) ?: end) - next;
		if (len <= MAX_LINE_SIZE) {
			*(char *)mempcpy(line, next, len) = 0;
			problem = parse_checksum(&state, line, len, &entry);
		}
		if (!problem && entry.name)
			error = visit(arg, &entry, number);
		if (problem || error)
			return fail(EXIT_INVALID, "%s: line %zu: %s", list->name, number,
				    problem ?: error->message);
	}
	return NULL;
}
