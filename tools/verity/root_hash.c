// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Root hashes as text, and the files that hold them */

#include "verity/verity.h"

static struct error *parse(const char *source, const char *text, size_t len, u8 root[DIGEST_SIZE])
{
	if (strlen(text) != len)
		return fail(EXIT_INVALID,
			    "%s has a NUL byte; it must be hex in ASCII, not raw or UTF-16", source);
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

	try(read_small_file(name, text, sizeof(text) - 1, &len));
	return parse(name, text, len, root);
}
