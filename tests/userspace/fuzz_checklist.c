// SPDX-License-Identifier: GPL-2.0-only
/* The input is parsed as a line of a checksum list, and then listed as a file's name. */

#include "sum/checklist.h"

static void parse(const u8 *data, size_t size)
{
	char *line = calloc(size + 1, 1);
	struct checksum entry;

	memcpy(line, data, size);
	if (!parse_checksum(line, size, &entry) && entry.name) {
		assert(entry.size && entry.size <= MAX_CHECKSUM_SIZE);
		assert(*entry.name && entry.name + strlen(entry.name) <= line + size);
	}
	free(line);
}

static void round_trip(const char *name, const char *before, const char *after)
{
	__autofree char *escaped = escape_name(name);
	struct checksum entry;
	size_t size;
	char *line;
	FILE *out = open_memstream(&line, &size);

	fprintf(out, "%s%s%s%s", name_needs_escapes(name) ? "\\" : "", before, escaped, after);
	fclose(out);

	assert(!strchr(line, '\n') && !parse_checksum(line, size, &entry));
	assert(!strcmp(entry.name, name) && entry.size == 1 && entry.digest[0] == 0xa5);
	free(line);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *name = strndup((const char *)data, size);

	parse(data, size);
	if (*name) {
		round_trip(name, "a5  ", "");
		round_trip(name, "BLAKE3 (", ") = a5");
	}
	free(name);
	return 0;
}
