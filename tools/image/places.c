// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The places where trees and lists are kept */

#include <sys/stat.h>
#include <unistd.h>

#include "image/places.h"

const char *const tree_places[TREE_PLACES] = { NULL, "/var/cache/blake3", "/run/blake3" };

enum obstacle obstacle_of(const struct error *error)
{
	switch (error ? error->number : 0) {
	case EROFS:
	case EACCES:
	case EPERM:
	case ENOENT:
	case EISDIR:
	case ENOTDIR:
	case ELOOP:
	case ENAMETOOLONG:
		return CLOSED;
	case ENOSPC:
	case EDQUOT:
		return UNFIT;
	}
	return NO_OBSTACLE;
}

struct error *make_place(const char *place)
{
	if (place && mkdir(place, 0700) && errno != EEXIST)
		return fail_errno(EXIT_INVALID, "can't make %s", place);
	return NULL;
}

struct error *store_somewhere(const char *what, store_t store, void *arg,
			      const struct observer *observer)
{
	/* For another user, the error of the only place that could have served says most. */
	size_t last = geteuid() ? 0 : TREE_PLACES - 1;
	bool told = false;

	for (size_t i = 0; ; i++) {
		__autofree char *name = NULL;
		enum obstacle obstacle;
		struct error *error = store(arg, tree_places[i], &name, &obstacle);

		if (!error && told)
			observer->notice(fail(0, "the %s is %s instead", what, name));
		if (obstacle == NO_OBSTACLE || i == last)
			return error;
		if (obstacle == UNFIT) {
			observer->notice(error);
			told = true;
		} else {
			free_error(error);
		}
	}
}
