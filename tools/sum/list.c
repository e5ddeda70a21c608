// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A whole checksum list in memory */

#include <crypto/blake3.h>

#include "sum/list.h"

struct error *read_any_list(struct list *list, const struct file *file, size_t most)
{
	struct stat st;
	size_t room;

	if (fstat(file->fd, &st))
		return fail_errno(EXIT_INVALID, "%s", file->name);
	*list = (struct list){ xstrdup(file->name), .mode = st.st_mode };
	/* A read that fills the room shows that there is more. */
	room = min_t(u64, st.st_size, most) + 1;
	for (;; room = min(2 * room + COPY_SIZE, most + 1)) {
		ssize_t got;

		if (max_t(u64, st.st_size, list->size) > most)
			return fail(EXIT_INVALID, "%s is longer than %zu bytes", file->name, most);
		list->text = must_have(realloc(list->text, room));
		got = read_fully(file->fd, list->text + list->size, room - list->size);
		if (got < 0)
			return fail_errno(EXIT_INVALID, "can't read %s", file->name);
		list->size += got;
		if (list->size < room)
			break;
	}
	list->text[list->size] = 0;
	blake3((u8 *)list->text, list->size, list->digest);
	return NULL;
}

struct error *read_list(struct list *list, const struct file *file)
{
	return read_any_list(list, file, MAX_LIST_SIZE);
}

FILE *start_list_text(struct list *list)
{
	return must_have(open_memstream(&list->text, &list->size));
}

void end_list_text(struct list *list, FILE *stream)
{
	/* Only a lack of memory can fail such a stream. */
	if (ferror(stream) | fclose(stream))
		must_have(NULL);
	blake3((u8 *)list->text, list->size, list->digest);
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
