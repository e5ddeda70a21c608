/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Some data and its tree, as open files.  docs/images.md has a tree's format. */
#ifndef BLAKE3CTL_TREE_H
#define BLAKE3CTL_TREE_H

#include "base/observer.h"
#include "io/output.h"
#include "sum/claim.h"
#include "tree/header.h"

/**
 * struct tree_words - how messages speak of one kind of data
 * @noun: what the data is called
 * @new_tree: advice for a damaged tree
 * @mend_data: advice for damaged data under a mount
 * @mend_tree: advice for a damaged tree under a mount
 */
struct tree_words {
	const char *noun, *new_tree, *mend_data, *mend_tree;
};

/**
 * struct tree - some data and its tree
 * @observer: hears of progress, and of each damaged block
 * @words: for messages
 * @digest: the one that the data should have
 * @claims: the first of a publisher's digests that it must have too, or NULL
 * @data: a regular file or a block device
 * @is_device: which of those
 * @shape: the data's size, and its tree's shape
 * @file: the tree, once it is found
 * @shift: how many blocks further on than in a tree file its levels start
 * @name: holds @file's name, if that was allocated
 * @is_damaged: tree_verify() or tree_scrub() has found @file to be
 */
struct tree {
	const struct observer *observer;
	const struct tree_words *words;
	u8 digest[BLAKE3_DIGEST_SIZE];
	const struct claim *claims;
	struct file data;
	bool is_device;
	struct blake3_stored shape;
	struct file file;
	int64_t shift;
	char *name;
	bool is_damaged;
};

static inline struct tree new_tree(const struct observer *observer, const struct tree_words *words)
{
	return (struct tree){ observer, words, .data = NO_FILE, .file = NO_FILE };
}

static inline void close_tree(struct tree *tree)
{
	close_file(&tree->data);
	close_file(&tree->file);
	free(tree->name);
}

/* hash.c.  This gets each level's tree blocks in order, and from one thread at a time. */
typedef struct error *tree_sink_t(void *arg, unsigned int level, u64 index,
				  const struct tree_block *block);

/**
 * struct tree_pass - one read of all the data
 * @label: for the progress bar
 * @sink: gets the tree, or is NULL
 * @arg: its first argument
 * @is_scrub: read past bad sectors, and leave nothing in the page cache
 */
struct tree_pass {
	const char *label;
	tree_sink_t *sink;
	void *arg;
	bool is_scrub;
};

/* Hash all of the data, on every CPU and in bounded memory. */
struct error *tree_hash(const struct tree *tree, const struct tree_pass *pass,
			u8 digest[BLAKE3_DIGEST_SIZE]);
/* The last block's CV, or the digest if that is the only block */
struct error *tree_hash_last_block(const struct tree *tree, struct blake3_cv *cv);
/* Fail unless @real, which is the digest of the data as it is, is @tree->digest. */
struct error *tree_require_digest(const struct tree *tree, const u8 real[BLAKE3_DIGEST_SIZE]);

/*
 * write.c.  Fill @output.  If the digest @is_known, the data must have it; or else this sets it.
 * An error that is no fault of the output's sets @blames_data.
 */
struct error *tree_write(struct tree *tree, const struct output *output, bool is_known,
			 bool *blames_data);

/**
 * struct tree_reader - a path through the tree, checked from the digest down
 * @tree: which
 * @damaged: a block of the tree file that failed its check, until the caller resets it to 0
 * @path: the latest block of each level
 */
struct tree_reader {
	const struct tree *tree;
	u64 damaged;
	struct {
		struct tree_block block;
		u64 index;
		bool is_read, is_true;
	} path[BLAKE3_STORED_MAX_LEVELS];
};

/* read.c.  Fail unless the tree is whole and of the data's size.  Get the digest that it claims. */
struct error *tree_read_header(const struct tree *tree, u8 label[BLAKE3_DIGEST_SIZE]);
/* Set @block to a tree block, or to NULL if it or one above it is damaged. */
struct error *tree_read_block(struct tree_reader *reader, unsigned int level, u64 index,
			      const struct tree_block **block);
/* Check as much of the tree as a load does, and get the CV that the last block must have. */
struct error *tree_check(const struct tree *tree, struct blake3_cv *last);
/* Check every block of a tree that has passed tree_check().  This reads none of the data. */
struct error *tree_check_all(const struct tree *tree);

/* verify.c.  Check all of the data, and the tree if that is open and @claims_digest. */
struct error *tree_verify(struct tree *tree, bool claims_digest);
/* The same for what is mounted: the digest is known to be right, and the tree is open or missing. */
struct error *tree_scrub(struct tree *tree);
/* The error for mounted data that lacks its digest */
struct error *tree_blame_data(const struct tree *tree, bool tree_too);

#endif /* BLAKE3CTL_TREE_H */
