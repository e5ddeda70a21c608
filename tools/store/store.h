/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Where trees and lists are kept, who may read them, and what happens when a write fails
 *
 * This may run as root in a folder that another user owns.  So a name that we chose
 * is never followed if it is a link, and is only ever replaced by a rename.
 */
#ifndef BLAKE3CTL_STORE_H
#define BLAKE3CTL_STORE_H

#include "sum/list.h"
#include "tree/tree.h"

#define LIST_NAME	"B3SUMS"
#define TREES_NAME	".b3trees"

/* The places, in the order in which they are tried.  Only root can enter the last two. */
enum place { BESIDE_DATA, IN_CACHE, IN_RUN, PLACES };

/**
 * struct store - the places of one image, one file or one folder
 * @observer: hears when a file goes to another place than the first
 * @folder: the folder that has the data, or that is the data
 * @top: in the second case its path, with a slash at the end.  Trees then go in its TREES_NAME.
 * @trusted_uid: a user whose trees are used, besides root, the caller and the data's owner
 * @access: the owner of a list and of TREES_NAME, and the most that any mode beside the data allows
 * @is_secret: no digest may show in a name in @folder
 * @has_trees: for each place, whether store_require_tree() has found a tree there
 */
struct store {
	const struct observer *observer;
	const struct file *folder;
	const char *top;
	uid_t trusted_uid;
	struct stat access;
	bool is_secret, has_trees[PLACES];
};

/* places.c.  The folder of a place, or NULL for BESIDE_DATA */
const char *place_path(enum place place);

/* tree.c.  Write the tree to @name, or with NULL beside the data, and set @tree->digest. */
struct error *store_write_tree(struct store *store, struct tree *tree, const char *name);
/* The same, in the first place that takes it */
struct error *store_add_tree(struct store *store, struct tree *tree);
/* Open a tree that has the digest, building it if it is stale.  A fresh one takes no data read. */
struct error *store_require_tree(struct store *store, struct tree *tree, struct blake3_cv *last);
/* Open the tree that suits the digest best, if there is one.  Return whether it claims the digest. */
bool store_find_tree(const struct store *store, struct tree *tree);

/* list.c.  Read the list that has @digest, and return whether there is one. */
bool store_find_list(const struct store *store, const u8 digest[BLAKE3_DIGEST_SIZE],
		     struct list *list);
/* Make it the folder's list, in the first place that takes it. */
struct error *store_add_list(struct store *store, const struct list *list);

#endif /* BLAKE3CTL_STORE_H */
