// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where trees are kept: finding one, and building one that is missing or stale
 *
 * This may run as root in a folder that another user owns.  So a name that we chose
 * is never followed if it is a link, and is only ever replaced by a rename.
 */

#include <sys/stat.h>
#include <unistd.h>

#include "image/image.h"

/* The first is beside the image.  In the others, which only root can enter, its digest names it. */
static const char *const places[] = { NULL, "/var/cache/blake3", "/run/blake3" };

/* Set @image->tree_name, and open its folder. */
static struct error *enter_place(struct image *image, const char *place, struct file *folder)
{
	char hex[DIGEST_HEX_SIZE];

	if (image->is_device)
		return fail(EXIT_INVALID, "%s is a block device, so its tree must be named",
			    image->data.name);
	close_file(&image->tree);
	free(image->tree_name);
	if (place)
		image->tree_name = format_text("%s/%s.b3tree", place,
					       format_hex(hex, image->digest, sizeof(image->digest)));
	else
		image->tree_name = format_text("%s.b3tree", image->data.name);
	if (!image->tree_name)
		return error_of(ENOMEM);
	if (place)
		return open_folder_of(folder, image->tree_name);
	folder->fd = fcntl(image->folder.fd, F_DUPFD_CLOEXEC, 0);
	return folder->fd < 0 ? fail_errno(EXIT_INVALID, "%s", image->tree_name) : NULL;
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
	struct stat tree, data;

	return !fstat(file->fd, &tree) && !fstat(image->data.fd, &data) &&
	       (!tree.st_uid || tree.st_uid == geteuid() || tree.st_uid == data.st_uid);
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
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		struct error *stale = open_checked(image, places[i], last);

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
	st.st_mode |= 0600;
	/* It will have our group, not the image's. */
	if (image->named_tree)
		return create_output(output, image->named_tree,
				     st.st_mode & (st.st_gid == getegid() ? 0666 : 0606), inputs);
	if (place && mkdir(place, 0700) && errno != EEXIST)
		return fail_errno(EXIT_INVALID, "can't make %s", place);
	error = enter_place(image, place, &folder) ?:
		create_output_in(output, &folder, image->tree_name, 0600, inputs);
	if (!error && !place)
		copy_access(&output->file, &st, 0644);
	return error;
}

/* If the digest @is_known, the tree is kept only for an image that has it. */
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
	return write_at(&output->file, header, sizeof(header), 0) ?: commit_output(output);
}

struct error *image_write_tree(struct image *image)
{
	__autodiscard struct output output = NO_OUTPUT;
	struct error *error = create_tree(image, NULL, &output) ?: build(image, &output, false);

	if (!error && !image->named_tree && !has_known_owner(image, &output.file))
		image->observer->notice(fail(0, "%s was given to another user, so %s",
					     image->tree_name,
					     "open and mount will use it only if it is named"));
	return error;
}

/* What keeps a tree out of one place, though it may go to the next */
enum obstacle {
	NO_OBSTACLE,
	CLOSED,		/* The place takes no new file, as is usual for an image's folder. */
	UNFIT,		/* It is full, or gives files away.  The user should hear of that. */
};

static enum obstacle obstacle_of(const struct error *error)
{
	switch (error ? error->number : 0) {
	case EROFS:
	case EACCES:
	case EPERM:
	case ENOENT:
	case EISDIR:
	case ENAMETOOLONG:
		return CLOSED;
	case ENOSPC:
	case EDQUOT:
		return UNFIT;
	}
	return NO_OBSTACLE;
}

/* A failure leaves nothing in @place. */
static struct error *build_in_place(struct image *image, const char *place, enum obstacle *obstacle)
{
	__autodiscard struct output output = NO_OUTPUT;
	struct error *error = create_tree(image, place, &output);

	/* A share may map root to nobody.  The empty file shows that, before any hashing. */
	if (!error && !has_known_owner(image, &output.file)) {
		*obstacle = UNFIT;
		return fail(EXIT_INVALID, "%s would belong to another user", image->tree_name);
	}
	error = error ?: build(image, &output, true);
	*obstacle = obstacle_of(error);
	return error;
}

/* Build the tree in the first place that takes it, and open it. */
static struct error *rebuild(struct image *image, struct blake3_cv *last)
{
	bool told = false;

	for (size_t i = 0; ; i++) {
		enum obstacle obstacle;
		struct error *error = build_in_place(image, places[i], &obstacle);

		if (!error && told)
			image->observer->notice(fail(0, "the tree is %s instead", image->tree_name));
		if (obstacle == NO_OBSTACLE || i == ARRAY_SIZE(places) - 1)
			return error ?: open_checked(image, places[i], last);
		if (obstacle == UNFIT) {
			image->observer->notice(error);
			told = true;
		} else {
			free_error(error);
		}
	}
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
	struct error *error = NULL;

	if (image->named_tree)
		error = image_find_tree(image) ?: image_check_tree(image, &wanted);
	else if (!open_fresh(image, &wanted))
		error = rebuild(image, &wanted);
	error = error ?: image_hash_last_block(image, &real);
	/* The digest has proved the CV, so no other tree would help. */
	if (!error && memcmp(&wanted, &real, sizeof(real)))
		return fail(EXIT_CORRUPT, "%s: data block %" PRIu64
			    ", the last, is damaged, or this is another image than the digest's",
			    image->data.name, image->shape.blocks - 1);
	return error;
}
