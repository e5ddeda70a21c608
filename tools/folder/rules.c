// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Which rules of access a file system has beside its files' modes */

#include <pthread.h>

#include "folder/source.h"

static enum rules look_up_rules(dev_t device)
{
	__autofclose FILE *mounts = open_own_proc_file("mountinfo");
	__autofree char *line = NULL;
	unsigned int major, minor;
	size_t size;

	while (mounts && getline(&line, &size, mounts) > 0) {
		if (sscanf(line, "%*u %*u %u:%u", &major, &minor) != 2 ||
		    makedev(major, minor) != device)
			continue;
		/* The type follows a lone dash, and the last word has the file system's options. */
		if (strstr(line, " - fuse") && !strstr(strrchr(line, ' '), ",allow_other"))
			return ONLY_MOUNTER;
		return strstr(line, " - nfs4 ") ? NFS4_ACLS : POSIX_ACLS;
	}
	return POSIX_ACLS;
}

enum rules rules_of(dev_t device)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct known {
		dev_t device;
		enum rules rules;
	} *known;
	static size_t count;
	enum rules rules;
	size_t i = 0;

	pthread_mutex_lock(&lock);
	while (i < count && known[i].device != device)
		i++;
	if (i == count)
		*append(known, count) = (struct known){ device, look_up_rules(device) };
	rules = known[i].rules;
	pthread_mutex_unlock(&lock);
	return rules;
}
