// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opening the files of a Bao job */

#include <unistd.h>

#include "bao/bao.h"

struct error *bao_open(struct file *file, const char *name, int flags)
{
	bool reading = flags == O_RDONLY;

	if (strcmp(name, "-"))
		return open_file(file, name, flags, EXIT_INVALID);
	/* A copy, which the job may close */
	*file = (struct file){ reading ? "standard input" : "standard output",
			       fcntl(reading ? STDIN_FILENO : STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) };
	return file->fd < 0 ? fail_errno(EXIT_INVALID, "%s", file->name) : NULL;
}
