// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Making errors */

#include <stdarg.h>

#include "base/base.h"

/* Stands in for an error that there is no room to describe.  Threads share it. */
static struct error exhausted = { EXIT_NO_MEMORY, 0, "out of memory" };

static struct error *new_error(int status, int number, const char *format, va_list args)
{
	__autofree char *subject = NULL;
	const char *cause = number ? strerror(number) : "";
	struct error *error;
	char *text;

	if (vasprintf(&text, format, args) < 0)
		return &exhausted;
	subject = text;
	error = malloc(sizeof(*error) + strlen(subject) + sizeof(": ") + strlen(cause));
	if (!error)
		return &exhausted;
	text = (char *)(error + 1);
	sprintf(text, "%s%s%s", subject, number ? ": " : "", cause);
	*error = (struct error){ status, number, text };
	return error;
}

struct error *fail(int status, const char *format, ...)
{
	struct error *error;
	va_list args;

	va_start(args, format);
	error = new_error(status, 0, format, args);
	va_end(args);
	return error;
}

struct error *fail_errno(int status, const char *format, ...)
{
	struct error *error;
	va_list args;

	va_start(args, format);
	error = new_error(status, errno, format, args);
	va_end(args);
	return error;
}

struct error *error_of(int number)
{
	struct error *error = number ? fail(EXIT_INVALID, "%s", strerror(number)) : NULL;

	if (error && error != &exhausted)
		error->number = number;
	return error;
}

struct error *no_memory(size_t size)
{
	return fail(EXIT_NO_MEMORY, "can't get %zu bytes of memory: %s", size, strerror(ENOMEM));
}

struct error *with_advice(struct error *error, const char *advice)
{
	if (error != &exhausted)
		error->advice = advice;
	return error;
}

struct error *with_number(struct error *error, int number)
{
	if (error != &exhausted)
		error->number = number;
	return error;
}

void free_error(struct error *error)
{
	if (error != &exhausted)
		free(error);
}
