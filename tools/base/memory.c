// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Allocation that ends the program if there is no memory, so that no caller has to check */

#include <err.h>

#include "base/base.h"

void *must_have(void *memory)
{
	if (!memory)
		errx(EXIT_NO_MEMORY, "out of memory");
	return memory;
}

void *xmalloc_aligned(size_t size)
{
	void *memory;

	return must_have(posix_memalign(&memory, 4096, size) ? NULL : memory);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return must_have(vasprintf(&text, format, args) < 0 ? NULL : text);
}

/* An array has room for the next power of two, so nobody needs to keep its capacity. */
void *grow_array(void *array, size_t count, size_t size)
{
	if (count & (count - 1))
		return array;
	return must_have(reallocarray(array, count ? 2 * count : 1, size));
}
