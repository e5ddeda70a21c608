/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What every part of the tool uses */
#ifndef BLAKE3CTL_BASE_H
#define BLAKE3CTL_BASE_H

#include <assert.h>
#include <crypto/blake3_types.h>
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/types.h>

#include "base/error.h"

#define min(a, b)		({ __auto_type _a = (a); __auto_type _b = (b); _a < _b ? _a : _b; })
#define max(a, b)		({ __auto_type _c = (a); __auto_type _d = (b); _c > _d ? _c : _d; })
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define max_t(type, a, b)	max((type)(a), (type)(b))
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define DIV_ROUND_UP(n, d)	(((n) + (d) - 1) / (d))

#define DIGEST_HEX_SIZE		(2 * BLAKE3_DIGEST_SIZE + 1)
#define UTF8_BOM		"\xef\xbb\xbf"

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

/* On a pointer variable: free it at the end of its scope. */
#define __autofree		__cleanup(free_pointer)

static inline u64 load_le64(const u8 *bytes)
{
	u64 value;

	memcpy(&value, bytes, sizeof(value));
	return le64toh(value);
}

static inline bool is_zero(const void *bytes, size_t len)
{
	return !len || (!*(const u8 *)bytes && !memcmp(bytes, bytes + 1, len - 1));
}

#define DEVICE_TEXT_SIZE	sizeof("4294967295:4294967295")

/* Write a device's number as MAJOR:MINOR.  Return @text. */
static inline char *format_device(char text[DEVICE_TEXT_SIZE], dev_t number)
{
	snprintf(text, DEVICE_TEXT_SIZE, "%u:%u", major(number), minor(number));
	return text;
}

/* The number that @text starts with, as MAJOR:MINOR, or 0 if there is none */
static inline dev_t parse_device(const char *text)
{
	unsigned int high, low;

	return sscanf(text, "%u:%u", &high, &low) == 2 ? makedev(high, low) : 0;
}

/* memory.c.  These end the program if there is no memory.  The first takes any call's result. */
void *must_have(void *memory);
#define xzalloc(size)		must_have(calloc(1, max((size_t)(size), (size_t)1)))
#define xstrdup(text)		((char *)must_have(strdup(text)))
#define xstrndup(text, len)	((char *)must_have(strndup(text, len)))
/* On a page boundary, which splice and the lanes both like */
void *xmalloc_aligned(size_t size);
__printf(1, 2) char *xasprintf(const char *format, ...);
__printf(1, 0) char *xvasprintf(const char *format, va_list args);
void *grow_array(void *array, size_t count, size_t size);
/* Add an element, as in "*append(array, count) = value".  The array starts as NULL. */
#define append(array, count) \
	((array) = grow_array(array, count, sizeof(*(array))), &(array)[(count)++])

/*
 * hex.c.  Return how many bytes @len characters of @text hold, or -1 if that is over @most or
 * not hex.  The digits may have white space around them, and a byte order mark before.
 */
ssize_t parse_hex(const char *text, size_t len, u8 *out, size_t most);
/* Write 2 * @len digits and a NUL.  Return @text. */
char *format_hex(char *text, const u8 *bytes, size_t len);
/* A BLAKE3 digest's digits, which last to the end of the enclosing block */
#define digest_hex(digest)	format_hex((char[DIGEST_HEX_SIZE]){}, digest, BLAKE3_DIGEST_SIZE)

#define RANDOM_HEX_SIZE		17

/* Write digits that make a name unique.  They are no secret.  Return @text. */
char *random_hex(char text[RANDOM_HEX_SIZE]);

#endif /* BLAKE3CTL_BASE_H */
