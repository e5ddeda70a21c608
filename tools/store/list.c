// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding a folder's list, and writing it */

#include "store/places.h"

static char *name_list(const struct store *store, enum place place,
		       const u8 digest[BLAKE3_DIGEST_SIZE])
{
	if (place == BESIDE_DATA)
		return xasprintf("%s" LIST_NAME, store->top);
	return name_by_digest(store, place, digest, ".b3sums");
}

bool store_find_list(const struct store *store, const u8 digest[BLAKE3_DIGEST_SIZE],
		     struct list *list)
{
	for (enum place place = BESIDE_DATA; place < PLACES; place++) {
		__autofree char *name = name_list(store, place, digest);

		__autoclose struct file file = NO_FILE;

		if (succeeds(open_stored(store, place, false, name, &file)) &&
		    succeeds(read_list(list, &file)) &&
		    !memcmp(list->digest, digest, BLAKE3_DIGEST_SIZE))
			return true;
		free_list(list);
	}
	return false;
}

static struct error *write_list(struct store *store, struct attempt *attempt, void *arg)
{
	__autodiscard struct output output = NO_OUTPUT;
	const struct list *list = arg;

	attempt->name = name_list(store, attempt->place, list->digest);
	try(create_stored(store, attempt->place, false, attempt->name, NULL, &output));
	if (attempt->place == BESIDE_DATA)
		copy_access(&output.file, &store->access, 0644);
	try(write_fully(&output.file, list->text, list->size));
	return commit_output(&output);
}

struct error *store_add_list(struct store *store, const struct list *list)
{
	return store_somewhere(store, "list", write_list, (void *)list);
}
