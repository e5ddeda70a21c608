// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opening an image */

#include <sys/stat.h>

#include "image/image.h"

struct error *image_open_data(struct image *image, const char *name)
{
	struct error *error;
	struct stat st;
	u64 size;

	/* The folder comes first, so that a tree can only go where the image was found. */
	error = open_folder_of(&image->folder, name) ?:
		open_storage(&image->data, &image->folder, name, true) ?:
		file_size(&image->data, &size, EXIT_INVALID);
	if (error)
		return error;
	image->is_device = !fstat(image->data.fd, &st) && S_ISBLK(st.st_mode);
	blake3_stored_init(&image->shape, size);
	if (size && size % 512 == 0)
		return NULL;
	error = fail(EXIT_INVALID, "%s has %" PRIu64 " bytes, but an image's size %s", name, size,
		     size ? "must be a multiple of 512" : "can't be 0");
	return size ? with_advice(error, IMAGE_PADDING_ADVICE "  " IMAGE_FILE_ADVICE) : error;
}

void image_release(struct image *image)
{
	close_file(&image->folder);
	close_file(&image->data);
	close_file(&image->tree);
	free(image->tree_name);
	image->tree_name = NULL;
}

struct error *image_require_digest(const struct image *image, const u8 real[BLAKE3_DIGEST_SIZE])
{
	char hex[DIGEST_HEX_SIZE];

	if (!memcmp(real, image->digest, sizeof(image->digest)))
		return NULL;
	return fail(EXIT_INVALID, "wrong digest, or a damaged %s: %s has the digest %s",
		    image->is_file ? "file" : "image", image->data.name,
		    format_hex(hex, real, BLAKE3_DIGEST_SIZE));
}
