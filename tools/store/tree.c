// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding a tree, and building one that is missing or stale */

#include <unistd.h>

#include "store/places.h"

/* Only beside an image or a single file does a tree go by another name than its digest. */
static void name_tree(const struct store *store, struct tree *tree, enum place place)
{
	close_file(&tree->file);
	free(tree->name);
	if (place == BESIDE_DATA && !store->top)
		tree->name = xasprintf("%s" TREE_SUFFIX, tree->data.name);
	else
		tree->name = name_by_digest(store, place, tree->digest, TREE_SUFFIX);
}

static struct error *open_tree(const struct store *store, struct tree *tree, enum place place)
{
	name_tree(store, tree, place);
	return open_stored(store, place, store->top, tree->name, &tree->file);
}

/* Whoever can change a tree that is in use can fail reads, or by a policy stop the machine. */
static bool has_known_owner(const struct store *store, const struct tree *tree,
			    const struct file *file)
{
	struct stat st, data;

	return !fstat(file->fd, &st) && !fstat(tree->data.fd, &data) &&
	       (!st.st_uid || st.st_uid == geteuid() || st.st_uid == data.st_uid ||
		st.st_uid == store->trusted_uid);
}

/* Open the tree in @place, and fail unless it would pass a load. */
static struct error *open_checked(const struct store *store, struct tree *tree, enum place place,
				  struct blake3_cv *last)
{
	try(open_tree(store, tree, place));
	if (!has_known_owner(store, tree, &tree->file))
		return fail(EXIT_INVALID, "%s belongs to another user", tree->name);
	return tree_check(tree, last);
}

/* Whether a tree that would pass a load is bad further down, if there is cause to look */
static bool is_bad(struct store *store, const struct tree *tree)
{
	bool has_marker = is_marked(tree);
	struct error *error;

	if (!has_marker && !store->checks_all && !is_flagged(store, tree->digest))
		return false;
	error = tree_check_all(tree);
	if (!error)
		return false;
	store->observer->notice(error);
	/* Its folder may be read-only, and it then stays. */
	if (!has_marker)
		store_mark_bad(tree->digest);
	return true;
}

/* Open the first tree that is not stale.  Return its place, or PLACES. */
static enum place open_fresh(struct store *store, struct tree *tree, struct blake3_cv *last)
{
	enum place place;

	for (place = first_place(store); place < PLACES; place++) {
		if (succeeds(open_checked(store, tree, place, last)) && !is_bad(store, tree))
			break;
	}
	return place;
}

bool store_find_tree(const struct store *store, struct tree *tree)
{
	u8 label[BLAKE3_DIGEST_SIZE];
	struct blake3_cv last;
	struct error *error;

	for (enum place place = first_place(store); place < PLACES; place++) {
		if (succeeds(open_checked(store, tree, place, &last)))
			return true;
	}
	error = open_tree(store, tree, BESIDE_DATA);
	if (!error)
		error = tree_read_header(tree, label);
	if (!error)
		return !memcmp(label, tree->digest, sizeof(label));
	/* A bad tree that the user never asked for must not hide the data's state. */
	if (error->number == ENOENT || error->number == ENAMETOOLONG)
		free_error(error);
	else
		store->observer->notice(error);
	return false;
}

struct error *store_verify_tree(struct tree *tree, bool claims_digest)
{
	struct error *error = tree_verify(tree, claims_digest);

	if (tree->is_damaged)
		store_mark_bad(tree->digest);
	return error;
}

/* Start the tree @name, or with NULL that of @place.  It is no more readable than its data. */
static struct error *create_tree(struct store *store, struct tree *tree, enum place place,
				 const char *name, struct output *output)
{
	const struct file *inputs[] = { &tree->data, NULL };
	struct stat st;

	if (fstat(tree->data.fd, &st))
		return fail_errno(EXIT_INVALID, "%s", tree->data.name);
	st.st_mode = (st.st_mode & store->access.st_mode) | 0600;
	/* It will have our group, not the data's. */
	if (name)
		return create_output(output, name, st.st_mode & (st.st_gid == getegid() ? 0666 : 0606),
				     inputs);
	errno = EACCES;
	if (store->is_secret && place == BESIDE_DATA)
		return fail_errno(EXIT_INVALID, "can't put a tree beside %s", tree->data.name);
	name_tree(store, tree, place);
	try(create_stored(store, place, store->top, tree->name, &tree->data, output));
	if (place == BESIDE_DATA)
		copy_access(&output->file, &st, 0644);
	return NULL;
}

/* Get the digest that the tree beside an image or a single file claims, or else zeroes. */
static void read_old_label(const struct store *store, struct tree *tree,
			   u8 label[BLAKE3_DIGEST_SIZE])
{
	u8 header[TREE_BLOCK_SIZE];
	u64 size;

	memset(label, 0, BLAKE3_DIGEST_SIZE);
	if (!store->top && succeeds(open_tree(store, tree, BESIDE_DATA)) &&
	    succeeds(read_at(&tree->file, header, sizeof(header), 0)))
		tree_parse_header(header, &size, label);
}

/* The change may be damage, which the new digest would make look right. */
static void note_change(const struct tree *tree, const u8 label[BLAKE3_DIGEST_SIZE])
{
	if (!is_zero(label, BLAKE3_DIGEST_SIZE) && memcmp(label, tree->digest, BLAKE3_DIGEST_SIZE))
		tree->observer->notice(fail(0, "changed: %s, which had the digest %s",
					    tree->data.name, digest_hex(label)));
}

struct error *store_write_tree(struct store *store, struct tree *tree, const char *name,
			       bool is_known)
{
	__autodiscard struct output output = NO_OUTPUT;
	u8 label[BLAKE3_DIGEST_SIZE] = {}, real[BLAKE3_DIGEST_SIZE];
	bool blames_data;

	if (!name && !is_known)
		read_old_label(store, tree, label);
	try(create_tree(store, tree, BESIDE_DATA, name, &output));
	/* What is written to a device can't be taken back. */
	if ((is_known || tree->claims) && !output.draft.name && output.stream.fd < 0) {
		try(tree_hash(tree, &(struct tree_pass){ "Verifying" }, real));
		try(is_known ? tree_require_digest(tree, real) : NULL);
	}
	try(tree_write(tree, &output, is_known, &blames_data));
	try(commit_output(&output));
	note_change(tree, label);
	if (!name && !has_known_owner(store, tree, &output.file))
		store->observer->notice(fail(0, "%s was given to another user, so %s", tree->name,
					     "open and mount will use it only if it is named"));
	return NULL;
}

struct tree_job {
	struct tree *tree;
	bool is_known;
	enum place place;
};

static struct error *build_tree(struct store *store, struct attempt *attempt, void *arg)
{
	__autodiscard struct output output = NO_OUTPUT;
	struct tree_job *job = arg;
	struct tree *tree = job->tree;
	struct error *error;

	job->place = attempt->place;
	try(create_tree(store, tree, job->place, NULL, &output));
	/* A share may map root to nobody.  The empty file shows that, before any hashing. */
	if (!has_known_owner(store, tree, &output.file))
		return fail(EXIT_INVALID, "%s would belong to another user", tree->name);
	pthread_mutex_unlock(&store->mutex);
	error = tree_write(tree, &output, job->is_known, &attempt->blames_data);
	pthread_mutex_lock(&store->mutex);
	try(error);
	/* The name may have a digest in it that is known only now. */
	name_tree(store, tree, job->place);
	attempt->name = xstrdup(tree->name);
	rename_output(&output, tree->name);
	return commit_stored(store, job->place, store->top, &output);
}

static struct error *build_somewhere(struct store *store, struct tree_job *job)
{
	struct error *error;

	pthread_mutex_lock(&store->mutex);
	error = store_somewhere(store, "tree", build_tree, job);
	pthread_mutex_unlock(&store->mutex);
	return error;
}

struct error *store_add_tree(struct store *store, struct tree *tree, bool is_known)
{
	u8 label[BLAKE3_DIGEST_SIZE] = {};

	if (!is_known)
		read_old_label(store, tree, label);
	try(build_somewhere(store, &(struct tree_job){ tree, is_known }));
	note_change(tree, label);
	return NULL;
}

struct error *store_require_tree(struct store *store, struct tree *tree, struct blake3_cv *last)
{
	struct tree_job job = { tree, true, open_fresh(store, tree, last) };

	if (job.place == PLACES) {
		try(build_somewhere(store, &job));
		try(open_checked(store, tree, job.place, last));
	}
	store->has_trees[job.place] = true;
	return NULL;
}
