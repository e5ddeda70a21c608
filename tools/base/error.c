// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Making errors */

#include "base/base.h"

struct error *new_error(int status, bool with_errno, const char *format, ...)
{
	__autofree char *subject = NULL;
	int number = with_errno ? errno : 0;
	const char *cause = number ? strerror(number) : "";
	struct error *error;
	va_list args;
	char *text;

	va_start(args, format);
	subject = xvasprintf(format, args);
	va_end(args);
	error = xzalloc(sizeof(*error) + strlen(subject) + sizeof(": ") + strlen(cause));
	text = (char *)(error + 1);
	sprintf(text, "%s%s%s", subject, number ? ": " : "", cause);
	*error = (struct error){ status, number, text };
	return error;
}

struct error *error_of(int number)
{
	return number ? with_number(fail(EXIT_INVALID, "%s", strerror(number)), number) : NULL;
}

struct error *with_subject(const char *subject, struct error *error)
{
	struct error *longer = fail(error->status, "%s: %s", subject, error->message);

	longer->number = error->number;
	longer->advice = error->advice;
	free_error(error);
	return longer;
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
