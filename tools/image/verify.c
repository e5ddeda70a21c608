// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Checking all of an image and its tree.  The digest gives the verdict; the tree says where. */

#include "image/image.h"

/**
 * struct check - a check in progress
 * @reader: of the tree
 * @has_tree: there is one, and it claims the user's digest
 * @first: where the latest run of damaged data blocks starts
 * @end: the block after it
 * @tree_is_damaged: some tree block is
 */
struct check {
	struct tree_reader reader;
	bool has_tree;
	u64 first, end;
	bool tree_is_damaged;
};

static void end_run(struct check *check)
{
	const struct image *image = check->reader.image;

	if (check->end == check->first + 1)
		image->observer->notice(fail(0, "%s: data block %" PRIu64 " is damaged",
					     image->data.name, check->first));
	else if (check->end > check->first)
		image->observer->notice(fail(0, "%s: data blocks %" PRIu64 " to %" PRIu64
					     " are damaged", image->data.name, check->first,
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
	const struct image *image = check->reader.image;
	const struct tree_block *wanted;
	struct error *error;

	/* The reader checks the other levels on its way down. */
	if (level || !check->has_tree)
		return NULL;
	error = image_read_tree(&check->reader, 0, index, &wanted);
	/* The data of a mount gets its verdict even if its tree can't be read. */
	if (error && image->is_uncached) {
		image->observer->notice(error);
		check->has_tree = false;
		check->tree_is_damaged = true;
		return NULL;
	}
	if (check->reader.damaged) {
		image->observer->notice(fail(0, "%s: tree block %" PRIu64 " is damaged",
					     image->tree.name,
					     check->reader.damaged + image->tree_shift));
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

static struct error *judge(const struct check *check, const u8 real[BLAKE3_DIGEST_SIZE])
{
	const struct image *image = check->reader.image;
	const char *name = image->data.name;

	if (memcmp(real, image->digest, sizeof(image->digest))) {
		if (!check->end)
			return image_require_digest(image, real);
		return fail(EXIT_CORRUPT, "%s is damaged%s", name,
			    check->tree_is_damaged ? ", and so is its tree" : "");
	}
	if (check->tree_is_damaged)
		return with_advice(fail(EXIT_CORRUPT, "%s is intact, but its tree is damaged", name),
				   image->is_file ? "Once every file is intact, blake3ctl files seal makes it anew." :
						    "blake3ctl image tree makes it anew.");
	/* A mount builds a tree that is missing or stale, and a file is no worse for that. */
	if (image->is_file)
		return NULL;
	if (image->tree.fd < 0)
		image->observer->notice(fail(0, "%s has no tree; only the image was checked", name));
	else if (!check->has_tree)
		return fail(EXIT_INVALID, "%s is intact, but %s is %s", name, image->tree.name,
			    image->named_tree ? "the tree of another image" : "stale");
	return NULL;
}

struct error *image_verify(struct image *image)
{
	u8 label[BLAKE3_DIGEST_SIZE], real[BLAKE3_DIGEST_SIZE];
	struct check check = { .reader.image = image };
	struct error *error = image_find_tree(image);

	if (!error && image->tree.fd >= 0) {
		error = image_read_header(image, label);
		check.has_tree = !error && !memcmp(label, image->digest, sizeof(label));
		/* A bad tree that the user never asked for must not hide the image's state. */
		if (error && !image->named_tree) {
			image->observer->notice(error);
			error = NULL;
		}
	}
	error = error ?: image_hash(image, "Verifying", compare, &check, real);
	if (!error && check.has_tree && !image->shape.levels && memcmp(real, label, sizeof(real)))
		note_damage(&check, 0);
	end_run(&check);
	return error ?: judge(&check, real);
}

struct error *image_blame_data(const struct image *image, bool tree_too)
{
	return with_advice(fail(EXIT_CORRUPT, "%s: the data is damaged%s", image->data.name,
				tree_too ? ", and so is its tree" : ""),
			   image->is_file ?
			   "Put a good copy in the backing file's place.  If the mount covers that file, first unmount it in a shell from \"unshare --mount\"." :
			   "Mend the image with: rsync --inplace --checksum --no-whole-file GOOD IMAGE.  If the image file has been replaced since it was mounted, mount a good copy instead.");
}

struct error *image_scrub(struct image *image)
{
	struct check check = { .reader.image = image, .has_tree = image->tree.fd >= 0 };
	u8 label[BLAKE3_DIGEST_SIZE], real[BLAKE3_DIGEST_SIZE];
	struct error *error = NULL;

	image->is_uncached = true;
	drop_cache(&image->data);
	drop_cache(&image->tree);
	/*
	 * The next mount will need the header.  It also tells if a file's size has changed, in which
	 * case the tree only seems damaged.  A table from dmsetup may have a tree with no header.
	 */
	if (check.has_tree && !image->tree_shift)
		error = image_read_header(image, label);
	if (error) {
		image->observer->notice(error);
		check.has_tree = !image->is_file;
		check.tree_is_damaged = !image->is_file;
	}
	error = image_hash(image, "Scrubbing", compare, &check, real);
	end_run(&check);
	drop_cache(&image->data);
	drop_cache(&image->tree);
	if (error && !check.end)
		return error;
	if (error)
		image->observer->notice(error);
	if (error || memcmp(real, image->digest, sizeof(real)))
		return image_blame_data(image, check.tree_is_damaged);
	if (check.has_tree && !check.tree_is_damaged)
		return NULL;
	return with_advice(fail(EXIT_CORRUPT, "%s: the data is intact, but its tree is %s",
				image->data.name, image->tree.fd < 0 ? "missing" : "damaged"),
			   image->is_file ?
			   "Once every file's data is intact, make the tree anew with: blake3ctl files seal SOURCE" :
			   "Make a tree with: blake3ctl image tree IMAGE NEW.  Copy it over the old one with: rsync --inplace --checksum NEW TREE");
}
