// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Checking every file of a list, and every tree, with no kernel */

#include "folder/folder.h"

static struct error *verify_file(const struct files *files, struct finder *finder, u8 *buffer,
				 const struct listed *listed)
{
	__autoclose struct file file = NO_FILE;
	struct error *error = find_file(finder, listed->path) ?: open_found(finder, &file);
	u8 real[BLAKE3_DIGEST_SIZE];
	struct image image;

	if (error)
		return error;
	files_as_image(files, &file, finder->size, &image);
	memcpy(image.digest, listed->digest, sizeof(image.digest));
	if (finder->size > BLAKE3FS_SMALL_SIZE)
		error = image_verify(&image);
	else
		error = files_hash_small(&image.data, buffer, real) ?:
			image_require_digest(&image, real);
	image_release(&image);
	return error;
}

struct error *files_verify(struct files *files)
{
	__autofree void *buffer = allocate(BLAKE3FS_SMALL_SIZE + 1);

	__autofinder struct finder *finder = new_finder(&files->source);
	size_t failed = 0;
	bool hashed;
	struct error *error = finder && buffer ? files_find_list(files, false, &hashed) :
						 error_of(ENOMEM);

	if (error || hashed)
		return error;
	if (files->source.single)
		return verify_file(files, finder, buffer, files->list);
	for (size_t i = 0; i < files->count; i++) {
		error = verify_file(files, finder, buffer, &files->list[i]);
		if (error) {
			files->observer->notice(error);
			failed++;
		}
	}
	return failed ? fail(EXIT_CORRUPT, "%s: %zu of %zu files did not pass", files->source.name,
			     failed, files->count) : NULL;
}
