// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Remembering that a tree was bad, so that all of it is checked before it is used again
 *
 * Each module has a flag for each first byte of a digest, which a read sets when a tree fails it.
 * A marker outlasts a reboot.  It is an empty file in a cache folder, named by the digest.  Other
 * copies of the data may have trees of their own, so it stays, and covers each that is older.
 */

#include <time.h>

#include "store/places.h"

#define MARKER_SUFFIX	".bad"

static void read_flags(const char *path, bool flags[256])
{
	/* As in "N,Y,N,...\n" */
	char text[2 * 256 + 1];
	size_t len;

	if (!succeeds(read_small_file(path, text, sizeof(text) - 1, &len)))
		return;
	for (size_t i = 0; i < len; i += 2)
		flags[i / 2] |= text[i] == 'Y';
}

static void read_all_flags(bool flags[256])
{
	read_flags("/sys/module/dm_blake3/parameters/bad_trees", flags);
	read_flags("/sys/module/blake3fs/parameters/bad_trees", flags);
}

bool is_flagged(struct store *store, const u8 digest[BLAKE3_DIGEST_SIZE])
{
	if (!store->has_flags)
		read_all_flags(store->flags);
	store->has_flags = true;
	return store->flags[*digest];
}

bool is_marked(const struct tree *tree)
{
	for (enum place place = IN_CACHE; place < PLACES; place++) {
		__autofree char *name = name_by_digest(NULL, place, tree->digest, MARKER_SUFFIX);
		struct stat marker, st;

		/* A time in the future does not show when the tree was written. */
		if (!lstat(name, &marker) &&
		    (fstat(tree->file.fd, &st) || st.st_mtime <= marker.st_mtime ||
		     st.st_mtime > time(NULL)))
			return true;
	}
	return false;
}

void store_mark_bad(const u8 digest[BLAKE3_DIGEST_SIZE])
{
	for (enum place place = IN_CACHE; place < PLACES; place++) {
		__autofree char *name = name_by_digest(NULL, place, digest, MARKER_SUFFIX);

		__autoclose struct file marker = NO_FILE;

		mkdir(place_path(NULL, place), 0700);
		marker.fd = open(name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
				 0600);
		if (marker.fd >= 0 && !futimens(marker.fd, NULL))
			return;
	}
}

bool store_mark_if_flagged(const u8 digest[BLAKE3_DIGEST_SIZE])
{
	bool flags[256] = {};

	read_all_flags(flags);
	if (flags[*digest])
		store_mark_bad(digest);
	return flags[*digest];
}
