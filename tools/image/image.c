// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An image and its tree, with no kernel */

#include "image/image.h"

const struct tree_words image_words = {
	.noun = "image",
	.new_tree = "Make it anew with: blake3ctl image tree --digest=DIGEST IMAGE",
	.mend_data = "Mend the image with: rsync --inplace --checksum --no-whole-file GOOD IMAGE.  If the image file has been replaced since it was mounted, mount a good copy instead.",
	.mend_tree = "Make a tree with: blake3ctl image tree --digest=DIGEST IMAGE NEW.  Copy it over the old one with: rsync --inplace --checksum NEW TREE",
};

void image_init(struct image *image, const struct observer *observer)
{
	*image = (struct image){
		.tree = new_tree(observer, &image_words),
		.folder = NO_FILE,
		.store = new_store(observer, &image->folder),
	};
}

struct error *image_open_data(struct image *image, const char *name)
{
	struct tree *tree = &image->tree;
	struct stat st;
	u64 size;

	/* The folder comes first, so that a tree can only go where the image was found. */
	try(open_folder_of(&image->folder, name));
	try(open_storage(&tree->data, &image->folder, name, true));
	try(file_size(&tree->data, &size, EXIT_INVALID));
	tree->is_device = !fstat(tree->data.fd, &st) && S_ISBLK(st.st_mode);
	blake3_stored_init(&tree->shape, size);
	if (!size)
		return fail(EXIT_INVALID, "%s has 0 bytes, but an image's size can't be 0", name);
	if (size % 512)
		return with_advice(fail(EXIT_INVALID, "%s has %" PRIu64
					" bytes, but an image's size must be a multiple of 512",
					name, size), IMAGE_PADDING_ADVICE
				   "  If it is no disk image, use blake3ctl files, or the mount option \"file\".");
	if (tree->is_device && !image->named_tree)
		return fail(EXIT_INVALID, "%s is a block device, so its tree must be named", name);
	return NULL;
}

void image_release(struct image *image)
{
	close_file(&image->folder);
	close_tree(&image->tree);
	close_store(&image->store);
}

struct error *image_write_tree(struct image *image, bool is_known)
{
	return store_write_tree(&image->store, &image->tree, image->named_tree, is_known);
}

/* The kernel checks all this again, but only its log would say what is wrong. */
struct error *image_prepare_tree(struct image *image)
{
	struct tree *tree = &image->tree;
	struct blake3_cv wanted, real;

	if (image->named_tree) {
		try(open_storage(&tree->file, NULL, image->named_tree, true));
		try(tree_check(tree, &wanted));
	} else {
		try(store_require_tree(&image->store, tree, &wanted));
	}
	try(tree_hash_last_block(tree, &real));
	/* The digest has proved the CV, so no other tree would help. */
	if (memcmp(&wanted, &real, sizeof(real)))
		return fail(EXIT_CORRUPT, "%s: data block %" PRIu64
			    ", the last, is damaged, or this is another image than the digest's",
			    tree->data.name, tree->shape.blocks - 1);
	return NULL;
}

struct error *image_verify(struct image *image)
{
	struct tree *tree = &image->tree;
	const char *name = tree->data.name;
	u8 label[BLAKE3_DIGEST_SIZE];
	bool claims_digest;

	if (image->named_tree) {
		try(open_storage(&tree->file, NULL, image->named_tree, true));
		try(tree_read_header(tree, label));
		claims_digest = !memcmp(label, tree->digest, sizeof(label));
	} else {
		claims_digest = store_find_tree(&image->store, tree);
	}
	try(store_verify_tree(tree, claims_digest));
	if (tree->file.fd < 0)
		tree->observer->notice(fail(0, "%s has no tree; only the image was checked", name));
	else if (!claims_digest)
		return fail(EXIT_INVALID, "%s is intact, but %s is %s", name, tree->file.name,
			    image->named_tree ? "the tree of another image" : "stale");
	return NULL;
}
