/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Where trees and lists are kept, who may read them, and what happens when a write fails
 *
 * This may run as root in a folder that another user owns.  So a name that we chose
 * is never followed if it is a link, and is only ever replaced by a rename.
 */
#ifndef BLAKE3CTL_STORE_H
#define BLAKE3CTL_STORE_H

#include <pthread.h>

#include "sum/list.h"
#include "tree/tree.h"

#define LIST_NAME	"B3SUMS"
#define RECORD_NAME	".b3meta"
/* A record starts with this and its version.  Another file of that name is an ordinary one. */
#define RECORD_MAGIC	"b3meta "
#define TREES_NAME	".b3trees"

/*
 * The places, in the order in which they are tried.  The first two are there only if the user names
 * a folder: one for what everybody may read, and a private one in it.  Only root can enter the
 * last two.
 */
enum place { IN_NAMED, IN_NAMED_PRIVATE, BESIDE_DATA, IN_CACHE, IN_RUN, PLACES };

/**
 * struct store - the places of one image, one file or one folder
 * @observer: hears when a file goes to another place than the first
 * @folder: the folder that has the data, or that is the data
 * @top: in the second case its path, with a slash at the end.  Trees then go in its TREES_NAME.
 * @named: the paths of the first two places, or NULL.  With those, nothing goes beside the data.
 * @trusted_uid: a user whose trees are used, besides root, the caller and the data's owner
 * @access: the owner of a list and of TREES_NAME, and the most that any mode beside the data allows
 * @is_secret: no digest may show in a name in @folder
 * @is_public: everybody can reach and read all of the data
 * @checks_all: store_require_tree() checks every block of a tree, even of one that has never failed
 * @has_flags: @flags has been read
 * @flags: the kernel's, for each first byte of a digest: see damage.c
 * @has_trees: for each place, whether store_require_tree() has found a tree there
 * @mutex: lets threads call store_add_tree() at once
 * @lock: is open from store_hold() on
 * @added: the files that this process has written, where there were none
 * @added_count: how many there are
 * @made_trees_folder: this process has made TREES_NAME
 * @made_named: for each of the first two places, whether this process has made its folder
 */
struct store {
	const struct observer *observer;
	const struct file *folder;
	const char *top;
	char *named[BESIDE_DATA];
	uid_t trusted_uid;
	struct stat access;
	bool is_secret, is_public, checks_all;

	bool has_flags, flags[256], has_trees[PLACES];
	pthread_mutex_t mutex;
	struct file lock;
	struct added *added;
	size_t added_count;
	bool made_trees_folder, made_named[BESIDE_DATA];
};

static inline struct store new_store(const struct observer *observer, const struct file *folder)
{
	return (struct store){
		observer, folder, .access.st_mode = 0777, .mutex = PTHREAD_MUTEX_INITIALIZER,
		.lock = NO_FILE
	};
}

/* places.c.  Keep everything in the folder @name. */
void store_use_folder(struct store *store, const char *name);
/*
 * The folder of a place, or NULL for BESIDE_DATA and for a place that is not there.  The cache
 * folders need no @store.
 */
const char *place_path(const struct store *store, enum place place);
/* Whether a path in a folder is that of a file that this tool keeps there, or has in the making */
bool store_owns(const char *path);
/* Remove what this process has added. */
void store_undo(struct store *store);
void close_store(struct store *store);

/*
 * tree.c.  Write the tree to @name, or with NULL beside the data.  If the digest @is_known, the
 * data must have it, or nothing is written.  Otherwise this sets @tree->digest.
 */
struct error *store_write_tree(struct store *store, struct tree *tree, const char *name,
			       bool is_known);
/* The same, in the first place that takes it */
struct error *store_add_tree(struct store *store, struct tree *tree, bool is_known);
/* Open a tree that has the digest, building it if it is stale.  A fresh one takes no data read. */
struct error *store_require_tree(struct store *store, struct tree *tree, struct blake3_cv *last);
/* Open the tree that suits the digest best, if any.  Return whether it claims the digest. */
bool store_find_tree(const struct store *store, struct tree *tree);
/* As tree_verify(), and remember it if the tree is damaged. */
struct error *store_verify_tree(struct tree *tree, bool claims_digest);

/* damage.c.  Have store_require_tree() check all of each tree that @digest has now. */
void store_mark_bad(const u8 digest[BLAKE3_DIGEST_SIZE]);
/* The same, if the kernel says that such a tree may have failed a read.  Return whether it does. */
bool store_mark_if_flagged(const u8 digest[BLAKE3_DIGEST_SIZE]);

/* list.c.  Read the list that has @digest, and return whether there is one. */
bool store_find_list(const struct store *store, const u8 digest[BLAKE3_DIGEST_SIZE],
		     struct list *list);
/* The same for a record, which its own digest names */
bool store_find_record(const struct store *store, const u8 digest[BLAKE3_DIGEST_SIZE],
		       struct list *record);
bool is_record(const struct list *file);
/* Read the list that is in the folder as LIST_NAME, and return whether there is one. */
bool store_read_current_list(const struct store *store, struct list *list);
/*
 * Make @list and @record the folder's, in the first place that takes them.  @record may have no
 * text.  What they replace is kept under its digest.  Only a list that @is_plain, that is, from a
 * plain seal, may ever be deleted.
 */
struct error *store_add_list(struct store *store, const struct list *list,
			     const struct list *record, bool is_plain);
/* Keep a list from elsewhere, so that the trees that it names are kept too. */
void store_keep_list(struct store *store, const struct list *list);

/* prune.c.  Until the store is closed, no other process prunes it. */
void store_hold(struct store *store);
/* After a plain seal has written @list, delete from TREES_NAME what nothing needs any more. */
void store_prune(struct store *store, const struct list *list);

#endif /* BLAKE3CTL_STORE_H */
