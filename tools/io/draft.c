// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A new file that gets its name only when it is whole
 *
 * With O_TMPFILE it has no name until then, so not even SIGKILL leaves litter.  Where
 * that is missing, as on NFS and FAT, it has an alias, which a fatal signal removes.
 */

#include <unistd.h>

#include "base/signals.h"
#include "io/draft.h"

#define ALIAS_PREFIX	".blake3ctl-"

/* It changes only while signals are held. */
static struct draft *aliased;

/* At exit too, since a lack of memory ends the program wherever it is */
__attribute__((__destructor__)) static void remove_aliases(void)
{
	for (struct draft *draft = aliased; draft; draft = draft->next)
		unlinkat(draft->folder.fd, draft->alias, 0);
}

static void die_of(int number)
{
	remove_aliases();
	signal(number, SIG_DFL);
	raise(number);
}

static void catch_fatal_signals(void)
{
	static const int fatal[] = {
		SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU,
	};
	struct sigaction old;

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++) {
		if (!sigaction(fatal[i], NULL, &old) && old.sa_handler == SIG_DFL)
			signal(fatal[i], die_of);
	}
}

/* Give the alias to the file at @path, or else to a new one. */
static int take_alias(struct draft *draft, const char *path, mode_t mode)
{
	__autorelease sigset_t held = hold_signals();
	char hex[RANDOM_HEX_SIZE];
	int result;

	catch_fatal_signals();
	snprintf(draft->alias, sizeof(draft->alias), ALIAS_PREFIX "%s", random_hex(hex));
	if (path)
		result = linkat(AT_FDCWD, path, draft->folder.fd, draft->alias, AT_SYMLINK_FOLLOW);
	else
		result = openat(draft->folder.fd, draft->alias,
				O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (result < 0) {
		*draft->alias = 0;
		return -1;
	}
	draft->next = aliased;
	aliased = draft;
	return result;
}

int open_draft(struct draft *draft, int folder, const char *name, mode_t mode)
{
	char path[DESCRIPTOR_PATH_SIZE];
	int fd = -1;

	draft->folder.fd = fcntl(folder, F_DUPFD_CLOEXEC, 0);
	draft->name = xstrdup(name);
	if (draft->folder.fd < 0)
		return -1;
	/* Only by way of /proc can any user link a file that has no name. */
	if (path_of_descriptor(path, folder))
		fd = openat(folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	return fd >= 0 ? fd : take_alias(draft, NULL, mode);
}

int publish_draft(struct draft *draft, int fd)
{
	char path[DESCRIPTOR_PATH_SIZE];
	int folder = draft->folder.fd;

	draft->is_whole = true;
	if (!*draft->alias) {
		path_of_descriptor(path, fd);
		if (!linkat(AT_FDCWD, path, folder, draft->name, AT_SYMLINK_FOLLOW))
			return 0;
		/* A link can't replace a file, as a rename can. */
		if (errno != EEXIST || take_alias(draft, path, 0))
			return -1;
	}
	return renameat(folder, draft->alias, folder, draft->name);
}

static void drop_alias(struct draft *draft)
{
	__autorelease sigset_t held = hold_signals();

	for (struct draft **link = &aliased; *link; link = &(*link)->next) {
		if (*link != draft)
			continue;
		/* After a rename, this finds nothing. */
		unlinkat(draft->folder.fd, draft->alias, 0);
		*link = draft->next;
		break;
	}
}

void close_draft(struct draft *draft, struct file *file)
{
	/* rclone stores a file that was never written only after close() and unlink() are over. */
	if (*draft->alias && !draft->is_whole && !lseek(file->fd, 0, SEEK_END))
		free_error(write_at(file, "", 1, 0));
	close_file(file);
	drop_alias(draft);
	close_file(&draft->folder);
	free(draft->name);
	*draft = NO_DRAFT;
}

static bool is_numbered(const char *name, const char *prefix, size_t digits)
{
	size_t len = strlen(prefix);

	return !strncmp(name, prefix, len) && strspn(name + len, "0123456789abcdef") == digits &&
	       !name[len + digits];
}

bool is_draft_name(const char *name)
{
	return is_numbered(name, ALIAS_PREFIX, RANDOM_HEX_SIZE - 1) ||
	       is_numbered(name, ".fuse_hidden", 16) || is_numbered(name, ".nfs", 24);
}
