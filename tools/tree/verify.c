// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Checking all of some data and its tree.  The digest gives the verdict; the tree says where. */

#include "tree/tree.h"

/**
 * struct check - a check in progress
 * @reader: of the tree
 * @has_tree: there is one, and it claims the user's digest
 * @is_scrub: the data is mounted
 * @first: where the latest run of damaged data blocks starts
 * @end: the block after it
 * @tree_is_damaged: some tree block is
 */
struct check {
	struct tree_reader reader;
	bool has_tree, is_scrub;
	u64 first, end;
	bool tree_is_damaged;
};

static void end_run(struct check *check)
{
	const struct tree *tree = check->reader.tree;

	if (check->end == check->first + 1)
		tree->observer->notice(fail(0, "%s: data block %" PRIu64 " is damaged",
					    tree->data.name, check->first));
	else if (check->end > check->first)
		tree->observer->notice(fail(0, "%s: data blocks %" PRIu64 " to %" PRIu64
					    " are damaged", tree->data.name, check->first,
					    check->end - 1));
	check->first = check->end;
}

static void note_damage(struct check *check, u64 block)
{
	if (block != check->end) {
		end_run(check);
		check->first = block;
	}
	check->end = block + 1;
}

static struct error *compare(void *arg, unsigned int level, u64 index,
			     const struct tree_block *real)
{
	struct check *check = arg;
	const struct tree *tree = check->reader.tree;
	const struct tree_block *wanted;
	struct error *error;

	/* The reader checks the other levels on its way down. */
	if (level || !check->has_tree)
		return NULL;
	error = tree_read_block(&check->reader, 0, index, &wanted);
	/* The data of a mount gets its verdict even if its tree can't be read. */
	if (error && check->is_scrub) {
		tree->observer->notice(error);
		check->has_tree = false;
		check->tree_is_damaged = true;
		return NULL;
	}
	if (check->reader.damaged) {
		tree->observer->notice(fail(0, "%s: tree block %" PRIu64 " is damaged",
					    tree->file.name,
					    check->reader.damaged + tree->shift));
		check->reader.damaged = 0;
		check->tree_is_damaged = true;
	}
	for (unsigned int i = 0; wanted && i < TREE_FANOUT; i++) {
		if (memcmp(&wanted->cvs[i], &real->cvs[i], sizeof(real->cvs[i])))
			note_damage(check, index * TREE_FANOUT + i);
	}
	if (check->end < (index + 1) * TREE_FANOUT)
		end_run(check);
	return error;
}

struct error *tree_verify(struct tree *tree, bool claims_digest)
{
	struct check check = { .reader.tree = tree, .has_tree = claims_digest };
	struct tree_pass pass = { "Verifying", compare, &check };
	const char *name = tree->data.name;
	u8 real[BLAKE3_DIGEST_SIZE];
	struct error *error = tree_hash(tree, &pass, real);
	bool differs = !error && memcmp(real, tree->digest, sizeof(real));

	if (differs && claims_digest && !tree->shape.levels)
		note_damage(&check, 0);
	end_run(&check);
	tree->is_damaged = check.tree_is_damaged;
	try(error);
	if (differs && !check.end)
		return tree_require_digest(tree, real);
	if (differs)
		return fail(EXIT_CORRUPT, "%s is damaged%s", name,
			    check.tree_is_damaged ? ", and so is its tree" : "");
	if (check.tree_is_damaged)
		return with_advice(fail(EXIT_CORRUPT, "%s is intact, but its tree is damaged", name),
				   tree->words->new_tree);
	return NULL;
}

struct error *tree_blame_data(const struct tree *tree, bool tree_too)
{
	return with_advice(fail(EXIT_CORRUPT, "%s: the data is damaged%s", tree->data.name,
				tree_too ? ", and so is its tree" : ""), tree->words->mend_data);
}

struct error *tree_scrub(struct tree *tree)
{
	struct check check = { .reader.tree = tree, .has_tree = tree->file.fd >= 0, .is_scrub = true };
	struct tree_pass pass = { "Scrubbing", compare, &check, true };
	u8 label[BLAKE3_DIGEST_SIZE], real[BLAKE3_DIGEST_SIZE];
	struct error *error = NULL;

	drop_cache(&tree->data);
	drop_cache(&tree->file);
	/*
	 * The next mount will need the header.  It also tells if a file's size has changed, in which
	 * case the tree only seems damaged.  A table from dmsetup may have a tree with no header.
	 */
	if (check.has_tree && !tree->shift)
		error = tree_read_header(tree, label);
	if (error) {
		tree->observer->notice(error);
		check.has_tree = tree->is_device;
		check.tree_is_damaged = tree->is_device;
	}
	error = tree_hash(tree, &pass, real);
	end_run(&check);
	tree->is_damaged = check.tree_is_damaged;
	drop_cache(&tree->data);
	drop_cache(&tree->file);
	if (error && !check.end)
		return error;
	if (error)
		tree->observer->notice(error);
	if (error || memcmp(real, tree->digest, sizeof(real)))
		return tree_blame_data(tree, check.tree_is_damaged);
	if (check.has_tree && !check.tree_is_damaged)
		return NULL;
	return with_advice(fail(EXIT_CORRUPT, "%s: the data is intact, but its tree is %s",
				tree->data.name, tree->file.fd < 0 ? "missing" : "damaged"),
			   tree->words->mend_tree);
}
