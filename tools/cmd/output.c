// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Printing results, names and errors */

#include <ctype.h>
#include <stdarg.h>

#include "cmd/cli.h"
#include "io/file.h"

void print_result(int fd, const char *format, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, format);
	len = vasprintf(&text, format, args);
	va_end(args);
	must(len < 0 ? error_of(ENOMEM) : write_fully(&(struct file){ "the output", fd }, text, len));
	free(text);
}

void finish(int status)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_INVALID, "can't write the output");
	exit(status);
}

const char *shown(const char *text)
{
	static __thread char *results[4];
	static __thread unsigned int next;
	char **result = &results[next++ % ARRAY_SIZE(results)], *to;
	size_t size = 4 * strlen(text) + 1;
	int saved = errno;

	free(*result);
	*result = malloc(size);
	/* Not must(), which would come back here. */
	if (!*result)
		err(EXIT_NO_MEMORY, "can't get %zu bytes of memory", size);
	for (to = *result; *text; text++)
		to += sprintf(to, iscntrl((u8)*text) ? "\\x%02x" : "%c", (u8)*text);
	*to = 0;
	errno = saved;
	return *result;
}

void report(struct error *error)
{
	warnx("%s%s%s", shown(error->message), error->advice ? "\n" : "", error->advice ?: "");
	free_error(error);
}

void must(struct error *error)
{
	int status;

	if (!error)
		return;
	status = error->status;
	report(error);
	exit(status);
}
