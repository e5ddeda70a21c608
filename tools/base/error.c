// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Making errors */

#include "base/base.h"

static struct error *new_error(int status, int number, const char *format, va_list args)
{
	__autofree char *subject = xvasprintf(format, args);
	const char *cause = number ? strerror(number) : "";
	struct error *error = xzalloc(sizeof(*error) + strlen(subject) + sizeof(": ") + strlen(cause));
	char *text = (char *)(error + 1);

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
	return number ? with_number(fail(EXIT_INVALID, "%s", strerror(number)), number) : NULL;
}

struct error *no_memory(size_t size)
{
	return must_have(NULL);
}

struct error *with_advice(struct error *error, const char *advice)
{
	error->advice = advice;
	return error;
}

struct error *with_number(struct error *error, int number)
{
	error->number = number;
	return error;
}

void free_error(struct error *error)
{
	free(error);
}

bool succeeds(struct error *error)
{
	free_error(error);
	return !error;
}
