// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Bytes as hex digits */

#include <ctype.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "base/base.h"

/* Drop what a text file, or a copy from one, leaves around a value.  Return the new length. */
static size_t trim(const char **text, size_t len)
{
	const char *start = *text, *end = start + len;

	if (len >= strlen(UTF8_BOM) && !memcmp(start, UTF8_BOM, strlen(UTF8_BOM)))
		start += strlen(UTF8_BOM);
	while (start < end && isspace((u8)*start))
		start++;
	while (start < end && isspace((u8)end[-1]))
		end--;
	*text = start;
	return end - start;
}

ssize_t parse_hex(const char *text, size_t len, u8 *out, size_t most)
{
	if (!len)
		return 0;
	len = trim(&text, len);
	if (!len || len % 2 || len / 2 > most)
		return -1;
	for (size_t i = 0; i < len; i += 2) {
		char pair[] = { text[i], text[i + 1], 0 };

		if (!isxdigit((u8)pair[0]) || !isxdigit((u8)pair[1]))
			return -1;
		out[i / 2] = strtoul(pair, NULL, 16);
	}
	return len / 2;
}

char *format_hex(char *text, const u8 *bytes, size_t len)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < len; i++) {
		text[2 * i] = digits[bytes[i] >> 4];
		text[2 * i + 1] = digits[bytes[i] & 15];
	}
	text[2 * len] = 0;
	return text;
}

char *random_hex(char text[RANDOM_HEX_SIZE])
{
	struct timespec now;
	u64 value;

	/* Early in a boot there may be no entropy, and a name is not worth the wait. */
	if (getrandom(&value, sizeof(value), GRND_NONBLOCK) != sizeof(value)) {
		clock_gettime(CLOCK_MONOTONIC, &now);
		value = (u64)getpid() << 42 ^ (u64)now.tv_sec << 30 ^ now.tv_nsec;
	}
	return format_hex(text, (const u8 *)&value, sizeof(value));
}
