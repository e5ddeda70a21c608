// SPDX-License-Identifier: GPL-2.0-only
/* Opening the files of a Bao job */

#include <unistd.h>

#include "bao/bao.h"

/* A copy, which the job may close.  If @fd is closed, the first use of @file says so. */
static struct error *open_standard(struct file *file, const char *name, int fd)
{
	*file = (struct file){ name, fcntl(fd, F_DUPFD_CLOEXEC, 3) };
	return NULL;
}

struct error *bao_open_input(struct file *file, const char *name)
{
	if (!strcmp(name, "-"))
		return open_standard(file, "standard input", STDIN_FILENO);
	return open_file(file, name, O_RDONLY, EXIT_INVALID);
}

struct error *bao_require_other(const char *output, const struct file *input)
{
	if (strcmp(output, "-") && is_same_file(output, input))
		return fail(EXIT_INVALID, "%s is both an input and the output", output);
	return NULL;
}

struct error *bao_open_output(struct file *file, const char *name, int flags)
{
	if (!strcmp(name, "-"))
		return open_standard(file, "standard output", STDOUT_FILENO);
	return open_file(file, name, flags, EXIT_INVALID);
}
