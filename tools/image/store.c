// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Where trees are kept: finding one, and building one that is missing or stale
 *
 * This may run as root in a folder that another user owns.  So a name that we chose
 * is never followed if it is a link, and is only ever replaced by a rename.
 */

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "image/image.h"

/* Set @image->tree_name.  Anywhere but beside the image, its digest names it. */
static struct error *name_tree(struct image *image, const char *place)
{
	char hex[DIGEST_HEX_SIZE];

	format_hex(hex, image->digest, sizeof(image->digest));
	/* A seal learns the digest only when it has written the tree. */
	if (is_zero(image->digest, sizeof(image->digest)))
		snprintf(hex, sizeof(hex), "DIGEST");
	free(image->tree_name);
	if (place)
		image->tree_name = format_text("%s/%s.b3tree", place, hex);
	else if (image->top)
		image->tree_name = format_text("%s" TREES_NAME "/%s.b3tree", image->top, hex);
	else
		image->tree_name = format_text("%s.b3tree", image->data.name);
	return image->tree_name ? NULL : error_of(ENOMEM);
}

/* Name the tree in @place, and open its folder. */
static struct error *enter_place(struct image *image, const char *place, struct file *folder)
{
	struct error *error;

	if (image->is_device)
		return fail(EXIT_INVALID, "%s is a block device, so its tree must be named",
			    image->data.name);
	close_file(&image->tree);
	error = name_tree(image, place);
	if (error || place)
		return error ?: open_folder_of(folder, image->tree_name);
	folder->fd = openat(image->folder.fd, image->top ? TREES_NAME : ".",
			    O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return folder->fd < 0 ? fail_errno(EXIT_INVALID, "%s", image->tree_name) : NULL;
}

/*
 * The top folder's owner could have given any folder that name.  So only one that is that
 * owner's already, or that is empty, may be given away.
 */
static bool is_ours_to_change(const struct image *image, const struct file *folder)
{
	int fd = openat(folder->fd, ".", O_RDONLY | O_CLOEXEC);
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	unsigned int names = 0;
	struct stat st;

	while (dir && names < 3 && readdir(dir))
		names++;
	if (dir)
		closedir(dir);
	return (dir && names < 3) ||
	       (!fstat(folder->fd, &st) && st.st_uid == image->trees_access.st_uid);
}

/* Its names are digests, so it is no more readable than the list. */
static struct error *make_trees_folder(const struct image *image)
{
	__autoclose struct file folder = NO_FILE;

	if (!mkdirat(image->folder.fd, TREES_NAME, 0700) || errno == EEXIST)
		folder.fd = openat(image->folder.fd, TREES_NAME,
				   O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (folder.fd < 0)
		return fail_errno(EXIT_INVALID, "can't make %s" TREES_NAME, image->top);
	if (is_ours_to_change(image, &folder))
		copy_access(&folder, &image->trees_access, 0755);
	return NULL;
}

static struct error *open_in_place(struct image *image, const char *place)
{
	__autoclose struct file folder = NO_FILE;

	return enter_place(image, place, &folder) ?:
	       open_storage(&image->tree, &folder, image->tree_name, false);
}

/* Whoever can change a tree that is in use can fail reads, or by a policy stop the machine. */
static bool has_known_owner(const struct image *image, const struct file *file)
{
	struct stat tree, data, top;

	/* The owner of a folder of files can replace the files themselves. */
	return !fstat(file->fd, &tree) && !fstat(image->data.fd, &data) &&
	       (!tree.st_uid || tree.st_uid == geteuid() || tree.st_uid == data.st_uid ||
		(image->is_file && !fstat(image->folder.fd, &top) && tree.st_uid == top.st_uid));
}

/* Open the tree in @place, and fail unless it would pass a load. */
static struct error *open_checked(struct image *image, const char *place, struct blake3_cv *last)
{
	struct error *error = open_in_place(image, place);

	if (!error && !has_known_owner(image, &image->tree))
		return fail(EXIT_INVALID, "%s belongs to another user", image->tree_name);
	return error ?: image_check_tree(image, last);
}

/* Open the first tree that would pass a load. */
static bool open_fresh(struct image *image, struct blake3_cv *last)
{
	for (size_t i = 0; i < TREE_PLACES; i++) {
		struct error *stale = open_checked(image, tree_places[i], last);

		if (!stale)
			return true;
		free_error(stale);
	}
	return false;
}

/* Level 0, which is nearly all of a tree, is written this many blocks at a time. */
#define RUN_BLOCKS	64

struct writer {
	const struct blake3_stored *shape;
	const struct file *file;
	struct tree_block run[RUN_BLOCKS];
};

static struct error *write_block(void *arg, unsigned int level, u64 index,
				 const struct tree_block *block)
{
	struct writer *writer = arg;
	const struct file *file = writer->file;
	u64 end = (tree_file_block(writer->shape, level, index) + 1) * sizeof(*block);
	size_t len = (index % RUN_BLOCKS + 1) * sizeof(*block);
	struct error *error;

	if (level)
		return write_at(file, block, sizeof(*block), end - sizeof(*block));
	writer->run[index % RUN_BLOCKS] = *block;
	if (len < sizeof(writer->run) && end < tree_file_size(writer->shape))
		return NULL;
	error = write_at(file, writer->run, len, end - len);
	/* The disk then works while we hash, and the commit has little to wait for. */
	sync_file_range(file->fd, end - len, len, SYNC_FILE_RANGE_WRITE);
	return error;
}

/* A tree tells of its image's contents, so it is no more readable. */
static struct error *create_tree(struct image *image, const char *place, struct output *output)
{
	const struct file *inputs[] = { &image->data, NULL };
	__autoclose struct file folder = NO_FILE;
	struct error *error;
	struct stat st;

	if (fstat(image->data.fd, &st))
		return fail_errno(EXIT_INVALID, "%s", image->data.name);
	if (image->is_file)
		st.st_mode &= image->trees_access.st_mode;
	st.st_mode |= 0600;
	errno = EACCES;
	if (image->is_secret && !place)
		return fail_errno(EXIT_INVALID, "can't put a tree beside %s", image->data.name);
	/* It will have our group, not the image's. */
	if (image->named_tree)
		return create_output(output, image->named_tree,
				     st.st_mode & (st.st_gid == getegid() ? 0666 : 0606), inputs);
	error = make_place(place) ?: (!place && image->top ? make_trees_folder(image) : NULL) ?:
		enter_place(image, place, &folder) ?:
		create_output_in(output, &folder, image->tree_name, 0600, inputs);
	if (!error && !place)
		copy_access(&output->file, &st, 0644);
	return error;
}

/* Fill @output.  If the digest @is_known, fail unless the image has it. */
static struct error *build(struct image *image, struct output *output, bool is_known)
{
	__autofree struct writer *writer = malloc(sizeof(*writer));
	u8 header[IMAGE_BLOCK_SIZE], digest[BLAKE3_DIGEST_SIZE];
	struct error *error;

	if (!writer)
		return no_memory(sizeof(*writer));
	writer->shape = &image->shape;
	writer->file = &output->file;
	error = reserve_output(output, tree_file_size(&image->shape)) ?:
		image_hash(image, "Hashing", write_block, writer, digest) ?:
		(is_known ? image_require_digest(image, digest) : NULL);
	if (error)
		return error;
	memcpy(image->digest, digest, sizeof(digest));
	tree_make_header(header, image->shape.size, digest);
	return write_at(&output->file, header, sizeof(header), 0);
}

struct error *image_write_tree(struct image *image)
{
	__autodiscard struct output output = NO_OUTPUT;
	struct error *error = create_tree(image, NULL, &output) ?: build(image, &output, false) ?:
			      commit_output(&output);

	if (!error && !image->named_tree && !has_known_owner(image, &output.file))
		image->observer->notice(fail(0, "%s was given to another user, so %s",
					     image->tree_name,
					     "open and mount will use it only if it is named"));
	return error;
}

struct tree_job {
	struct image *image;
	bool is_known;
	const char *place;
};

static struct error *build_in_place(void *arg, const char *place, char **name,
				    enum obstacle *obstacle)
{
	__autodiscard struct output output = NO_OUTPUT;
	struct tree_job *job = arg;
	struct image *image = job->image;
	struct error *error = create_tree(image, place, &output);

	/* A share may map root to nobody.  The empty file shows that, before any hashing. */
	if (!error && !has_known_owner(image, &output.file)) {
		*obstacle = UNFIT;
		return fail(EXIT_INVALID, "%s would belong to another user", image->tree_name);
	}
	/* The name may have a digest in it that is known only now. */
	error = error ?: build(image, &output, job->is_known) ?: name_tree(image, place) ?:
		rename_output(&output, image->tree_name) ?: commit_output(&output);
	*obstacle = obstacle_of(error);
	*name = strdup(image->tree_name ?: "");
	job->place = place;
	return error;
}

struct error *image_store_tree(struct image *image)
{
	struct tree_job job = { image };

	return store_somewhere("tree", build_in_place, &job, image->observer);
}

/* Open a fresh tree, or else build one in the first place that takes it. */
static struct error *open_or_build(struct image *image, struct blake3_cv *last)
{
	struct tree_job job = { image, true };

	if (open_fresh(image, last))
		return NULL;
	return store_somewhere("tree", build_in_place, &job, image->observer) ?:
	       open_checked(image, job.place, last);
}

struct error *image_require_tree(struct image *image)
{
	struct blake3_cv last;

	return open_or_build(image, &last);
}

struct error *image_find_tree(struct image *image)
{
	struct blake3_cv last;
	struct error *error;

	if (image->named_tree)
		return open_storage(&image->tree, NULL, image->named_tree, true);
	if (open_fresh(image, &last))
		return NULL;
	error = open_in_place(image, NULL);
	if (!error || image->is_device)
		return error;
	/* A tree that the user never asked for must not hide the image's state. */
	close_file(&image->tree);
	if (error->number == ENOENT || error->number == ENAMETOOLONG)
		free_error(error);
	else
		image->observer->notice(error);
	return NULL;
}

/* The kernel checks all this again, but only its log would say what is wrong. */
struct error *image_prepare_tree(struct image *image)
{
	struct blake3_cv wanted, real;
	struct error *error;

	if (image->named_tree)
		error = image_find_tree(image) ?: image_check_tree(image, &wanted);
	else
		error = open_or_build(image, &wanted);
	error = error ?: image_hash_last_block(image, &real);
	/* The digest has proved the CV, so no other tree would help. */
	if (!error && memcmp(&wanted, &real, sizeof(real)))
		return fail(EXIT_CORRUPT, "%s: data block %" PRIu64
			    ", the last, is damaged, or this is another image than the digest's",
			    image->data.name, image->shape.blocks - 1);
	return error;
}
