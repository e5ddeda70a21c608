// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Knowing the file systems that may shut out other users, whatever their files' modes say */

#include <ctype.h>
#include <pthread.h>
#include <sys/vfs.h>

#include "folder/source.h"

#define FUSE_MAGIC	0x65735546

/* In a line of mountinfo, the type follows a lone dash, and the last word has its options. */
static bool says_private(const char *line)
{
	const char *options = strrchr(line, ' '), *access = strstr(options, ",access=");

	if (strstr(line, " - fuse"))
		return !strstr(options, ",allow_other");
	if (strstr(line, " - 9p "))
		return access && isdigit(access[strlen(",access=")]);
	/* Each user has a session of their own, and the modes are made up. */
	return (strstr(line, " - cifs ") || strstr(line, " - smb3 ")) && strstr(options, ",multiuser");
}

static bool look_up(dev_t device, int folder)
{
	__autofclose FILE *mounts = open_own_proc_file("mountinfo");

	__autofree char *line = NULL;
	unsigned int major, minor;
	struct statfs fs;
	size_t size;

	while (mounts && getline(&line, &size, mounts) > 0) {
		if (sscanf(line, "%*u %*u %u:%u", &major, &minor) == 2 &&
		    makedev(major, minor) == device)
			return says_private(line);
	}
	/* A chroot may hide the line.  A btrfs subvolume never has one. */
	return !fstatfs(folder, &fs) && fs.f_type == FUSE_MAGIC;
}

bool is_private_device(dev_t device, int folder)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct known {
		dev_t device;
		bool is_private;
	} *known;
	static size_t count;
	bool is_private;
	size_t i = 0;

	pthread_mutex_lock(&lock);
	while (i < count && known[i].device != device)
		i++;
	if (i == count)
		*append(known, count) = (struct known){ device, look_up(device, folder) };
	is_private = known[i].is_private;
	pthread_mutex_unlock(&lock);
	return is_private;
}
