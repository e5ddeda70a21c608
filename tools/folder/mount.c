// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Mounting a folder, or one file, through blake3fs */

#include "folder/folder.h"
#include "kernel/kernel.h"
#include "mount/lock.h"
#include "mount/verified.h"

/*
 * The source in /proc/mounts.  With the bare path there, "mount -a" would take a line of fstab
 * for done, even if its digest had changed.
 */
static void make_label(char label[MOUNT_SOURCE_SIZE], const char *name)
{
	__autofree char *real = realpath(name, NULL);

	snprintf(label, MOUNT_SOURCE_SIZE, FILES_LABEL "%s", real ?: name);
}

struct error *folder_remount(const struct folder *folder, const struct mount_request *request)
{
	struct mount_entry entry;

	if (!mount_find(request->dir, &entry) || strcmp(entry.type, FILES_TYPE) ||
	    strcmp(entry.digest, digest_hex(folder->digest)))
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

/* Tell @context of the files, whose list and trees this writes if they are missing. */
static struct error *describe_files(struct folder *folder, const struct file *context,
				    const char *label)
{
	bool hashed;

	try(folder_find_list(folder, true, &hashed));
	try(mount_give_text(context, "source", label));
	try(mount_give_text(context, "digest", digest_hex(folder->digest)));
	if (folder->source.single)
		try(mount_give_text(context, "single", NULL));
	return folder_send_entries(folder, context);
}

struct error *folder_mount(struct folder *folder, const char *name, bool is_single,
			   const struct mount_request *request)
{
	__autoclose struct file point_lock = NO_FILE, point = NO_FILE, lock = NO_FILE, context = NO_FILE;
	const char *hex = digest_hex(folder->digest);
	char label[MOUNT_SOURCE_SIZE];
	struct mount_entry entry;
	struct error *error;
	bool is_there;

	try(mount_lock_point(request->dir, &point_lock));
	make_label(label, name);
	try(mount_find_own(request->dir, FILES_MOUNT, &entry, &is_there));
	if (is_there && strcmp(entry.digest, hex))
		return mount_refuse_cover(request->dir, "another digest");
	if (is_there)
		return mount_accept_own(name, &entry, request,
					strcmp(entry.source, label) ? "another source" : NULL);

	/* By the end of the hashing, the owner of its folder could have put a link in its place. */
	point.fd = open(request->dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (point.fd < 0)
		return fail_errno(EXIT_INVALID, "can't mount on %s", request->dir);
	/* What is quick to refuse comes first: the list may take a read of every file. */
	try(folder_open(folder, name));
	try(open_context(&context));
	try(mount_give_options(&context, request));
	if (is_single && !folder->source.single)
		return fail(EXIT_INVALID, "%s is a folder, not a single file", name);
	/* Mounts that start together hash the folder once. */
	take_lock(&lock, hex);
	store_hold(&folder->store);
	error = describe_files(folder, &context, label);
	if (!error)
		error = mount_attach(&context, &point, request);
	if (error)
		store_undo(&folder->store);
	return error;
}
