// SPDX-License-Identifier: GPL-2.0-only
/* Opening an image */

#include <sys/stat.h>

#include "image/image.h"

struct error *image_open_data(struct image *image, const char *name)
{
	const char *problem;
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
	problem = image_lay_out(&image->layout, size);
	if (problem)
		error = fail(EXIT_INVALID, "%s has %" PRIu64 " bytes, but %s", name, size, problem);
	return error && size % 512 ? with_advice(error, IMAGE_PADDING_ADVICE) : error;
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
	return fail(EXIT_INVALID, "wrong digest, or a damaged image: that of %s is %s",
		    image->data.name, format_hex(hex, real, BLAKE3_DIGEST_SIZE));
}
