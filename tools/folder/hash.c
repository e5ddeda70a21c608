// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Hashing all of a folder
 *
 * Threads share the small files among them.  The large files follow, one at a time, each on
 * every CPU, by the code that makes an image's tree.
 */

#include <crypto/blake3.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "folder/folder.h"
#include "sum/walk.h"

#define MAX_THREADS	16U
/* A thread takes this many files in a row, which are then mostly in one folder. */
#define RUN		32

/**
 * struct hasher_of_small - one thread's part
 * @files: the folder
 * @next: the first file that no thread has taken
 * @is_large: for each file, whether it is left for later
 * @audience: who can read the files that this thread has seen
 * @error: the first that it met
 * @failed: the file that had that error
 * @thread: runs it
 */
struct hasher_of_small {
	struct files *files;
	atomic_size_t *next;
	bool *is_large;
	struct audience audience;
	struct error *error;
	size_t failed;
	pthread_t thread;
};

struct error *files_hash_small(const struct file *file, u8 *buffer, u8 digest[BLAKE3_DIGEST_SIZE])
{
	ssize_t len = read_fully(file->fd, buffer, BLAKE3FS_SMALL_SIZE + 1);

	if (len < 0)
		return fail_errno(EXIT_INVALID, "can't read %s", file->name);
	if (len > BLAKE3FS_SMALL_SIZE)
		return fail(EXIT_INVALID, "%s changed its size while it was read", file->name);
	blake3(buffer, len, digest);
	return NULL;
}

void files_as_image(const struct files *files, struct file *file, u64 size, struct image *image)
{
	*image = NO_IMAGE;
	image->observer = files->observer;
	image->data = *file;
	*file = NO_FILE;
	image->folder.fd = fcntl(files->source.top.fd, F_DUPFD_CLOEXEC, 0);
	image->is_file = true;
	image->top = files->source.single ? NULL : files->source.real;
	image->trees_access = access_for(&files->audience, &files->source);
	/* Whoever owns the folder can always list it, and a tree's name may be a digest. */
	image->is_secret = files->audience.lacks_owner && !geteuid();
	blake3_stored_init(&image->shape, size);
}

static struct error *hash_if_small(struct hasher_of_small *part, struct finder *finder, u8 *buffer,
				   size_t i)
{
	__autoclose struct file file = NO_FILE;
	struct listed *listed = &part->files->list[i];
	struct error *error = finder && buffer ? find_file(finder, listed->path) : error_of(ENOMEM);

	if (error)
		return error;
	narrow_audience(&part->audience, finder);
	part->is_large[i] = finder->size > BLAKE3FS_SMALL_SIZE;
	if (part->is_large[i])
		return NULL;
	return open_found(finder, &file) ?: files_hash_small(&file, buffer, listed->digest);
}

static void *hash_small_files(void *arg)
{
	__autofree void *buffer = allocate(BLAKE3FS_SMALL_SIZE + 1);

	__autofinder struct finder *finder = NULL;
	struct hasher_of_small *part = arg;
	size_t count = part->files->count, first;

	finder = new_finder(&part->files->source);
	while ((first = atomic_fetch_add(part->next, RUN)) < count) {
		for (size_t i = first; i < min(first + RUN, count); i++) {
			part->error = hash_if_small(part, finder, buffer, i);
			part->failed = i;
			if (part->error) {
				*part->next = count;
				return NULL;
			}
		}
	}
	return NULL;
}

/* Of several errors, return that of the first file, as one thread would. */
static struct error *run_threads(struct files *files, bool *is_large)
{
	unsigned int count = min_t(size_t, min(count_cpus(), MAX_THREADS), files->count / RUN + 1);
	struct hasher_of_small parts[MAX_THREADS], *first = parts;
	unsigned int started = 1;
	atomic_size_t next = 0;

	for (unsigned int i = 0; i < count; i++)
		parts[i] = (struct hasher_of_small){ files, &next, is_large };
	/* Fewer threads are only slower. */
	while (started < count &&
	       !pthread_create(&parts[started].thread, NULL, hash_small_files, &parts[started]))
		started++;
	hash_small_files(parts);

	for (struct hasher_of_small *part = parts; part < parts + started; part++) {
		if (part != parts)
			pthread_join(part->thread, NULL);
		files->audience.lacks_owner |= part->audience.lacks_owner;
		files->audience.lacks_group |= part->audience.lacks_group;
		files->audience.lacks_others |= part->audience.lacks_others;
		if (part->error && (!first->error || part->failed < first->failed))
			first = part;
	}
	for (struct hasher_of_small *part = parts; part < parts + started; part++) {
		if (part != first)
			free_error(part->error);
	}
	return first->error;
}

static struct error *ignore_block(void *arg, unsigned int level, u64 index,
				  const struct tree_block *block)
{
	return NULL;
}

static struct error *hash_large(struct files *files, struct finder *finder, struct listed *listed,
				bool make_tree)
{
	__autoclose struct file file = NO_FILE;
	struct error *error = find_file(finder, listed->path) ?: open_found(finder, &file);
	struct image image;

	if (error)
		return error;
	/* It may have been replaced since the threads saw it. */
	narrow_audience(&files->audience, finder);
	files_as_image(files, &file, finder->size, &image);
	if (make_tree)
		error = image_store_tree(&image);
	else
		error = image_hash(&image, "Hashing", ignore_block, NULL, image.digest);
	memcpy(listed->digest, image.digest, sizeof(image.digest));
	image_release(&image);
	return error;
}

/* At its top, a folder's list and trees are no part of it. */
static bool is_ours(const char *path)
{
	return !strcmp(path, LIST_NAME) || !strcmp(path, LIST_NAME "/") ||
	       !strcmp(path, TREES_NAME) || !strcmp(path, TREES_NAME "/");
}

static struct error *list_folder(struct files *files)
{
	size_t top = strlen(files->source.real);
	struct walk walk;
	struct error *error = start_walk(&walk, files->source.real);
	char *path;

	walk.any_kind = true;
	walk.leave_out = is_ours;
	while (!error && (path = next_path(&walk, &error))) {
		if (error) {
			errno = error->number;
			free_error(error);
			error = fail_errno(EXIT_INVALID, "%s", path);
		} else {
			error = files_add(files, strdup(path + top), files->count + 1);
		}
		free(path);
	}
	end_walk(&walk);
	if (!error && !files->count)
		return fail(EXIT_INVALID, "%s has no files", files->source.name);
	return error;
}

struct error *files_hash_all(struct files *files, bool make_trees)
{
	__autofinder struct finder *finder = new_finder(&files->source);
	__autofree bool *is_large = NULL;
	struct error *error;

	files_clear(files);
	error = files->source.single ? files_add(files, strdup(files->source.single), 1) :
				       list_folder(files);
	if (error)
		return error;
	is_large = calloc(files->count, sizeof(*is_large));
	error = is_large && finder ? run_threads(files, is_large) : error_of(ENOMEM);
	for (size_t i = 0; !error && i < files->count; i++) {
		if (is_large[i])
			error = hash_large(files, finder, &files->list[i], make_trees);
	}
	return error;
}
