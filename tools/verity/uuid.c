// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A volume's UUID, without libuuid, which an offline build lacks */

#include <unistd.h>

#include "verity/verity.h"

/* The bytes in each group of digits */
static const unsigned int groups[] = { 4, 2, 2, 2, 6 };

struct error *make_uuid(u8 uuid[UUID_SIZE])
{
	if (getentropy(uuid, UUID_SIZE))
		return fail_errno(EXIT_INVALID, "can't make a UUID");
	/* The version and the variant of a random one */
	uuid[6] = 0x40 | (uuid[6] & 0x0f);
	uuid[8] = 0x80 | (uuid[8] & 0x3f);
	return NULL;
}

bool parse_uuid(const char *text, u8 uuid[UUID_SIZE])
{
	if (strlen(text) != UUID_TEXT_SIZE - 1)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(groups); uuid += groups[i++]) {
		if ((i && *text++ != '-') ||
		    parse_hex(text, 2 * groups[i], uuid, groups[i]) != groups[i])
			return false;
		text += 2 * groups[i];
	}
	return true;
}

void format_uuid(char text[UUID_TEXT_SIZE], const u8 uuid[UUID_SIZE])
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); uuid += groups[i++]) {
		if (i)
			*text++ = '-';
		text = strchr(format_hex(text, uuid, groups[i]), 0);
	}
}
