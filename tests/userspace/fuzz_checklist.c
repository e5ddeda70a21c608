// SPDX-License-Identifier: GPL-2.0-only
/* The input is parsed as a checksum list, and then listed as a file's name. */

#include "sum/checklist.h"

/* Each line gets memory of its own size, so that ASan sees a read past it. */
static void parse(const u8 *data, size_t size, int armour)
{
	struct checklist list = { "BLAKE3", armour };
	struct checksum entry;

	for (size_t at = 0, len; at < size; at += len + 1) {
		__autofree char *line = NULL;
		const u8 *end = memchr(data + at, '\n', size - at) ?: data + size;

		len = end - data - at;
		line = calloc(len + 1, 1);
		memcpy(line, data + at, len);
		if (!parse_checksum(&list, line, len, &entry) && entry.name) {
			assert(entry.size && entry.size <= MAX_CHECKSUM_SIZE);
			assert(*entry.name && entry.name + strlen(entry.name) <= line + len);
		}
	}
}

static void round_trip(const char *name, const char *before, const char *after, int armour)
{
	struct checklist list = { "BLAKE3", armour };
	__autofree char *escaped = escape_name(name);
	struct checksum entry;
	size_t size;
	char *line;
	FILE *out = open_memstream(&line, &size);

	fprintf(out, "%s%s%s%s", name_needs_escapes(name) ? "\\" : "", before, escaped, after);
	fclose(out);

	assert(!strchr(line, '\n') && !parse_checksum(&list, line, size, &entry));
	assert(!strcmp(entry.name, name) && entry.size == 1 && entry.digest[0] == 0xa5);
	free(line);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *name = strndup((const char *)data, size);

	for (int armour = NO_ARMOUR; armour <= ARMOUR_SIGNATURE; armour++) {
		parse(data, size, armour);
		if (!*name)
			continue;
		round_trip(name, "a5  ", "", armour);
		round_trip(name, "BLAKE3 (", ") = a5", armour);
		round_trip(name, "BLAKE3-8(", ")= a5", armour);
	}
	free(name);
	return 0;
}
