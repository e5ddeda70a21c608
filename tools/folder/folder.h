/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Ordinary files that are verified against their list of digests.  docs/files.md has the format. */
#ifndef BLAKE3CTL_FOLDER_H
#define BLAKE3CTL_FOLDER_H

#include "folder/source.h"
#include "image/image.h"
#include "mount/mount.h"

/*
 * <uapi/blake3fs.h> needs the kernel's headers, which a build with OFFLINE=1 may lack.  The files
 * that include both make the compiler check that these agree.
 */
#define BLAKE3FS_MAX_FILES	1048576
#define BLAKE3FS_SMALL_SIZE	262144

#define LIST_NAME	"B3SUMS"
/* In /proc/mounts, this comes before the path of a mount's source. */
#define FILES_LABEL	"blake3:"

/**
 * struct listed - one file of a list
 * @path: relative to the folder
 * @line: where the list has it, counting from 1
 * @digest: the file's
 */
struct listed {
	char *path;
	size_t line;
	u8 digest[BLAKE3_DIGEST_SIZE];
};

/**
 * struct files - a folder, or one file, and its list
 * @observer: hears of progress, and of each damaged file
 * @digest: the one that the user trusts
 * @named_list: the list that the user named, or NULL
 * @covering_digest: in hex, that of a mount of the source over itself, or ""
 * @source: where the files are
 * @list: the files, once they are known
 * @count: how many there are
 * @audience: who can read every one of them
 */
struct files {
	const struct observer *observer;
	u8 digest[BLAKE3_DIGEST_SIZE];
	const char *named_list;
	char covering_digest[DIGEST_HEX_SIZE];

	struct source source;
	struct listed *list;
	size_t count;
	struct audience audience;
};

#define NO_FILES	((struct files){ .source.top = NO_FILE })

/* list.c.  Add a file, and take over its @path, which is NULL if there was no memory. */
struct error *files_add(struct files *files, char *path, size_t line);
void files_clear(struct files *files);
void files_release(struct files *files);
/*
 * Read the list that has the digest.  If the list is not named, and none has the digest, that
 * is no error, and no file is listed.
 */
struct error *files_read_list(struct files *files);
/* Sort the list so that each folder's files are together, and drop repeats. */
struct error *files_sort(struct files *files, const char *list_name);
/* Get the text of the list, which the caller frees, and its digest. */
struct error *files_format_list(const struct files *files, char **text,
				u8 digest[BLAKE3_DIGEST_SIZE]);
/* Write that text where it can be kept. */
struct error *files_write_list(struct files *files, const char *text);

/* hash.c.  Hash a file that is open.  @buffer has room for one byte more than a small file. */
struct error *files_hash_small(const struct file *file, u8 *buffer, u8 digest[BLAKE3_DIGEST_SIZE]);
/* Make a file that is open into an image, for the code that deals with trees. */
void files_as_image(const struct files *files, struct file *file, u64 size, struct image *image);
/* List and hash all that is in the folder.  With @make_trees, also write the large files' trees. */
struct error *files_hash_all(struct files *files, bool make_trees);

/* seal.c.  Write the trees and the list, and set @files->digest. */
struct error *files_seal(struct files *files);
/* Get the list that has the digest, if need be by hashing.  Say if @hashed. */
struct error *files_find_list(struct files *files, bool keep, bool *hashed);

/* verify.c */
struct error *files_verify(struct files *files);

/* uncover.c.  If @name lies under a mount of itself, take that away for this process alone. */
struct error *files_uncover(struct files *files, const char *name);

/* scrub.c.  Check all the backing files and trees of the mount that @point is in. */
struct error *files_scrub(const struct file *point, const struct observer *observer);

/* mount.c.  This opens the source @name.  With @may_be_there, such a mount is no error. */
struct error *files_mount(struct files *files, const char *name, bool is_single,
			  const struct mount_request *request, bool may_be_there);
struct error *files_remount(const struct files *files, const struct mount_request *request);

#endif /* BLAKE3CTL_FOLDER_H */
