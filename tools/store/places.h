/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the files of store/ share */
#ifndef BLAKE3CTL_PLACES_H
#define BLAKE3CTL_PLACES_H

#include "store/store.h"

#define LIST_SUFFIX	".b3sums"
#define TREE_SUFFIX	".b3tree"

/**
 * struct attempt - an attempt to write a file in one place
 * @place: where
 * @name: receives the file's name, which is freed afterwards
 * @blames_data: is set if the error is the data's fault, so that no other place would do better
 */
struct attempt {
	enum place place;
	char *name;
	bool blames_data;
};

/* Write a file, or leave nothing there. */
typedef struct error *(attempt_t)(struct store *store, struct attempt *attempt, void *arg);

/* The first place to look in */
enum place first_place(const struct store *store);
/* Try each place, until one takes the file.  A notice calls the file @what. */
struct error *store_somewhere(struct store *store, const char *what, attempt_t *write, void *arg);
/* The name of a file that its digest names: in TREES_NAME, if @place is BESIDE_DATA */
char *name_by_digest(const struct store *store, enum place place,
		     const u8 digest[BLAKE3_DIGEST_SIZE], const char *suffix);
/* Open the file @name of @place.  Beside the data, it may be @in_trees, that is, in TREES_NAME. */
struct error *open_stored(const struct store *store, enum place place, bool in_trees,
			  const char *name, struct file *file);
/* Start such a file, and make its folder if need be.  Only in IN_NAMED can others read it. */
struct error *create_stored(struct store *store, enum place place, bool in_trees, const char *name,
			    const struct file *input, struct output *output);
/* Give it its name, and note it for store_undo(). */
struct error *commit_stored(struct store *store, enum place place, bool in_trees,
			    struct output *output);
/* Let @access grant reading to nobody that the owner and mode of @model don't. */
void narrow_access(struct stat *access, const struct stat *model);

/* damage.c.  Whether the kernel's flags, or a marker, say that a tree may be bad */
bool is_flagged(struct store *store, const u8 digest[BLAKE3_DIGEST_SIZE]);
bool is_marked(const struct tree *tree);

/*
 * prune.c.  Record that the list with @digest may be deleted one day, if it @is_plain.  One that
 * @is_kept already, and was not recorded then, is kept for good.
 */
void note_seal(struct store *store, const u8 digest[BLAKE3_DIGEST_SIZE], bool is_plain,
	       bool is_kept);
/* Until @lock is closed, no other process replaces the folder's list, or notes a seal. */
void lock_lists(const struct store *store, struct file *lock);

#endif /* BLAKE3CTL_PLACES_H */
