// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Following a link
 *
 * A link of root's, or of the user who runs this, may lead anywhere.  Any other must lead to a
 * file of its own owner's, or to one on its file system that everybody can read.  That holds
 * for each link that the path meets, so the path is resolved here and not by the kernel.
 */

#include <unistd.h>

#include "folder/source.h"

/* Cut the last name off a path that ends with a slash. */
static void go_up(char *path)
{
	char *end = strchr(path, 0) - 1;

	while (end > path && *--end != '/')
		;
	end[1] = 0;
}

/* Return 1 if @path is a link, and then get its owner and its @text.  Otherwise 0, or -1. */
static int read_link(const char *path, u32 *owner, char text[PATH_MAX])
{
	/* By one descriptor, so that the owner and the text are of one link. */
	__autoclose struct file link = { path, open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC) };
	struct stat st;
	ssize_t len;

	if (link.fd < 0 || fstat(link.fd, &st))
		return -1;
	if (!S_ISLNK(st.st_mode))
		return 0;
	len = readlinkat(link.fd, "", text, PATH_MAX - 1);
	if (len < 0)
		return -1;
	text[len] = 0;
	*owner = st.st_uid == geteuid() ? 0 : st.st_uid;
	return 1;
}

struct error *resolve_link(const struct finder *finder, char target[PATH_MAX], u32 *owner)
{
	__autofree char *rest = xstrdup(finder->name);
	const char *next = rest;
	char text[PATH_MAX];
	int links = 0;

	*owner = 0;
	errno = ENAMETOOLONG;
	if (strlen(finder->above.path) + 1 >= PATH_MAX)
		goto failed;
	memcpy(target, finder->above.path, strlen(finder->above.path) + 1);

	while (*(next += strspn(next, "/"))) {
		size_t step = strcspn(next, "/"), len = strlen(target);
		char *longer;
		u32 user;
		int found;

		if (step <= 2 && !strncmp(next, "..", step)) {
			if (step == 2)
				go_up(target);
			next += step;
			continue;
		}
		errno = ENAMETOOLONG;
		if (len + step + 3 > PATH_MAX)
			goto failed;
		sprintf(target + len, "%.*s", (int)step, next);
		next += step;
		found = read_link(target, &user, text);
		if (found < 0)
			goto failed;
		if (!found && !*next)
			return NULL;
		if (!found) {
			strcat(target, "/");
			continue;
		}

		if (user)
			*owner = *owner && user != *owner ? OTHER : user;
		errno = ELOOP;
		if (++links > MAX_LINKS)
			goto failed;
		longer = xasprintf("%s%s", text, next);
		free(rest);
		rest = longer;
		next = rest;
		target[*text == '/' ? 1 : len] = 0;
	}
	/* The path ends at a folder. */
	strcat(target, ".");
	return NULL;
failed:
	return fail_errno(EXIT_INVALID, "%s is a link that can't be followed", finder->shown_name);
}
