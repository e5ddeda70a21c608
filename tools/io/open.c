// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opening files in a folder whose owner may change it at any moment */

#include <unistd.h>

#include "io/file.h"

const char *last_part(const char *name)
{
	const char *slash = strrchr(name, '/');

	if (!slash)
		return name;
	return slash[1] ? slash + 1 : ".";
}

struct error *open_folder_of(struct file *folder, const char *name)
{
	__autofree char *path = NULL;
	const char *slash = strrchr(name, '/');

	path = slash ? xstrndup(name, slash + 1 - name) : xstrdup(".");
	*folder = (struct file){ name, open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) };
	return folder->fd < 0 ? fail_errno(EXIT_INVALID, "%s", name) : NULL;
}

bool path_of_descriptor(char path[DESCRIPTOR_PATH_SIZE], int fd)
{
	snprintf(path, DESCRIPTOR_PATH_SIZE, DESCRIPTOR_FOLDER "/%d", fd);
	return !access(path, F_OK);
}

struct error *open_storage(struct file *file, const struct file *folder, const char *name,
			   bool follow)
{
	int at = folder ? folder->fd : AT_FDCWD, flags = O_CLOEXEC | (follow ? 0 : O_NOFOLLOW);
	const char *part = folder ? last_part(name) : name;
	/* Look before opening: a pipe would wait for its writer, and a watchdog would start. */
	__autoclose struct file found = { name, openat(at, part, flags | O_PATH) };
	char path[DESCRIPTOR_PATH_SIZE];
	struct stat st;

	*file = (struct file){ name, -1 };
	if (found.fd < 0 || fstat(found.fd, &st))
		return fail_errno(EXIT_INVALID, "%s", name);
	if (!follow && !S_ISREG(st.st_mode))
		return fail(EXIT_INVALID, "%s is not a regular file", name);
	if (!S_ISREG(st.st_mode) && !S_ISBLK(st.st_mode))
		return fail(EXIT_INVALID, "%s is neither a regular file nor a block device", name);

	if (path_of_descriptor(path, found.fd))
		file->fd = open(path, O_RDONLY | O_CLOEXEC);
	else
		file->fd = openat(at, part, flags | O_RDONLY | O_NONBLOCK | O_NOCTTY);
	return file->fd < 0 ? fail_errno(EXIT_INVALID, "%s", name) : NULL;
}

int own_proc_folder(void)
{
	static int fd = -1;

	if (fd < 0)
		fd = open("/proc/self", O_PATH | O_CLOEXEC);
	return fd;
}

FILE *open_own_proc_file(const char *name)
{
	int fd = openat(own_proc_folder(), name, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? NULL : must_have(fdopen(fd, "r"));
}
