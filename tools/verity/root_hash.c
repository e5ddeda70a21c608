// SPDX-License-Identifier: GPL-2.0-only
/* Root hashes as text, and the files that hold them */

#include <ctype.h>

#include "verity/verity.h"

static struct error *parse(const char *source, const char *text, size_t len, u8 root[DIGEST_SIZE])
{
	if (strlen(text) != len)
		return fail(EXIT_INVALID,
			    "%s has a NUL byte; it must be hex in ASCII, not raw or UTF-16", source);
	if (!strncmp(text, UTF8_BOM, strlen(UTF8_BOM))) {
		text += strlen(UTF8_BOM);
		len -= strlen(UTF8_BOM);
	}
	for (; len && isspace((u8)*text); len--)
		text++;
	while (len && isspace((u8)text[len - 1]))
		len--;
	if (parse_hex(text, len, root, DIGEST_SIZE) != DIGEST_SIZE)
		return fail(EXIT_INVALID, "%s is not 64 hex digits", source);
	return NULL;
}

struct error *verity_parse_root(const char *text, u8 root[DIGEST_SIZE])
{
	return parse("the root hash", text, strlen(text), root);
}

struct error *verity_read_root(const char *name, u8 root[DIGEST_SIZE])
{
	char text[4096 + 1];
	size_t len;

	return read_small_file(name, text, sizeof(text) - 1, &len) ?: parse(name, text, len, root);
}

struct error *verity_protect(const struct file *file, const char *name)
{
	__autoclose struct file root = NO_FILE;
	struct error *error = open_file(&root, name, O_PATH, EXIT_INVALID);
	bool overlap;

	/* What is not there yet is no part of the volume. */
	if (error) {
		free_error(error);
		return NULL;
	}
	error = ranges_overlap((struct range){ &root, 0, INT64_MAX },
			       (struct range){ file, 0, INT64_MAX }, &overlap);
	if (!error && overlap)
		return fail(EXIT_INVALID, "--root-hash-file would overwrite %s", file->name);
	return error;
}

struct error *verity_write_root(const char *name, const u8 root[DIGEST_SIZE])
{
	FILE *file = fopen(name, "we");
	char hex[2 * DIGEST_SIZE + 1];

	if (file)
		fputs(format_hex(hex, root, DIGEST_SIZE), file);
	if (!file || fclose(file))
		return fail_errno(EXIT_INVALID, "can't write the root hash to %s", name);
	return NULL;
}
