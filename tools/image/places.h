/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The places where trees and lists are kept, and going on to the next when one won't do */
#ifndef BLAKE3CTL_PLACES_H
#define BLAKE3CTL_PLACES_H

#include "base/observer.h"

#define TREE_PLACES	3

/* The first is NULL, for beside the data.  Only root can enter the others. */
extern const char *const tree_places[TREE_PLACES];

/* What keeps a file out of one place, though it may go to the next */
enum obstacle {
	NO_OBSTACLE,
	CLOSED,		/* The place takes no new file, as is usual for an image's folder. */
	UNFIT,		/* It is full, or gives files away.  The user should hear of that. */
};

enum obstacle obstacle_of(const struct error *error);
/* Make one of tree_places, unless it is there. */
struct error *make_place(const char *place);

/* Write a file in @place, or leave nothing there.  Set its @name, which the caller frees. */
typedef struct error *(*store_t)(void *arg, const char *place, char **name,
				 enum obstacle *obstacle);

/* Call @store for each place, until one has no obstacle.  A notice calls the file @what. */
struct error *store_somewhere(const char *what, store_t store, void *arg,
			      const struct observer *observer);

#endif /* BLAKE3CTL_PLACES_H */
