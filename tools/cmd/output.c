// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Printing results, names and errors */

#include <ctype.h>

#include "cmd/cli.h"
#include "io/file.h"

void print_result(int fd, const char *format, ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	must(write_fully(&(struct file){ "the output", fd }, text, strlen(text)));
}

void finish(int status)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_INVALID, "can't write the output");
	exit(status);
}

char *escape_text(const char *text, const char *also)
{
	char *escaped = xzalloc(4 * strlen(text) + 1);

	for (char *to = escaped; *text; text++)
		to += sprintf(to, iscntrl((u8)*text) || strchr(also, *text) ? "\\x%02x" : "%c",
			      (u8)*text);
	return escaped;
}

const char *shown(const char *text)
{
	static __thread char *results[4];
	static __thread unsigned int next;
	char **result = &results[next++ % ARRAY_SIZE(results)];
	int saved = errno;

	free(*result);
	*result = escape_text(text, "");
	errno = saved;
	return *result;
}

void report(struct error *error)
{
	warnx("%s%s%s", shown(error->message), error->advice ? "\n" : "", error->advice ?: "");
	free_error(error);
}

bool reports_success(struct error *error, int *status)
{
	if (!error)
		return true;
	*status = error->status;
	report(error);
	return false;
}

void must(struct error *error)
{
	int status;

	if (!reports_success(error, &status))
		exit(status);
}
