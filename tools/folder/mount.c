// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Mounting a folder, or one file, through blake3fs */

#include "folder/entries.h"
#include "image/mount.h"
#include "kernel/kernel.h"
#include "mount/lock.h"

/* Say how the mount that @dir shows differs from the request, or return NULL. */
static const char *difference_from(const struct mount_entry *entry, const char *digest,
				   const char *label, const struct mount_request *request)
{
	if (strcmp(entry->digest, digest))
		return "another digest";
	if (label && strcmp(entry->source, label))
		return "another source";
	return label ? mount_difference(entry, request) : NULL;
}

/*
 * The source in /proc/mounts.  With the bare path there, "mount -a" would take a line of fstab
 * for done, even if its digest had changed.
 */
static void make_label(char label[MOUNT_SOURCE_SIZE], const char *name)
{
	__autofree char *real = realpath(name, NULL);

	snprintf(label, MOUNT_SOURCE_SIZE, FILES_LABEL "%s", real ?: name);
}

static bool find_mounted(const char *dir, struct mount_entry *entry)
{
	return mount_find(dir, entry) && !strcmp(entry->type, FILES_TYPE);
}

struct error *files_remount(const struct files *files, const struct mount_request *request)
{
	char hex[DIGEST_HEX_SIZE];
	struct mount_entry entry;

	format_hex(hex, files->digest, sizeof(files->digest));
	if (!find_mounted(request->dir, &entry) || difference_from(&entry, hex, NULL, request))
		return fail(EXIT_INVALID, "no files with that digest are mounted on %s", request->dir);
	return mount_call("the files again", NULL, request, NULL);
}

static struct error *open_context(struct file *context)
{
	struct error *error = mount_open_context(context, FILES_TYPE);
	const char *problem = NULL;

	/* That call has loaded the module, if it could. */
	if (!error || error->number == ENODEV)
		problem = files_problem();
	if (!problem)
		return error;
	free_error(error);
	return fail(EXIT_INVALID, "can't mount verified files: %s", problem);
}

struct error *files_mount(struct files *files, const char *name, bool is_single,
			  const struct mount_request *request, bool may_be_there)
{
	__autoclose struct file point_lock = NO_FILE, point = NO_FILE, lock = NO_FILE, context = NO_FILE;
	char hex[DIGEST_HEX_SIZE], label[MOUNT_SOURCE_SIZE];
	struct error *error = mount_lock_point(request->dir, &point_lock);
	const char *difference;
	struct mount_entry entry;
	bool hashed;

	if (error)
		return error;
	format_hex(hex, files->digest, sizeof(files->digest));
	make_label(label, name);
	if (image_is_mounted_on(request->dir))
		return mount_refuse_cover(request->dir, "an image");
	if (find_mounted(request->dir, &entry)) {
		difference = difference_from(&entry, hex, label, request);
		if (difference)
			return mount_refuse_cover(request->dir, difference);
		return may_be_there ? NULL :
		       fail(EXIT_BUSY, "%s is already mounted on %s", name, request->dir);
	}

	/* By the end of the hashing, the owner of its folder could have put a link in its place. */
	point.fd = open(request->dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (point.fd < 0)
		return fail_errno(EXIT_INVALID, "can't mount on %s", request->dir);
	/* What is quick to refuse comes first: the list may take a read of every file. */
	error = open_source(&files->source, name) ?: open_context(&context) ?:
		mount_give_options(&context, request);
	if (!error && is_single && !files->source.single)
		return fail(EXIT_INVALID, "%s is a folder, not a single file", name);
	if (error)
		return error;
	/* Mounts that start together hash the folder once. */
	take_lock(&lock, hex);
	return files_find_list(files, true, &hashed) ?: mount_give_text(&context, "source", label) ?:
	       mount_give_text(&context, "digest", hex) ?:
	       (files->source.single ? mount_give_text(&context, "single", NULL) : NULL) ?:
	       files_send_entries(files, &context) ?: mount_attach(&context, &point, request);
}
