// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Mounting and unmounting, through libmount */

#include <libmount/libmount.h>

#include "mount/lock.h"
#include "mount/mount.h"

#define SUPERBLOCK_FLAGS	(MS_SYNCHRONOUS | MS_DIRSYNC | MS_LAZYTIME | MS_MANDLOCK)

struct error *mount_superblock_options(const struct mount_request *request, u64 *tag)
{
	__autofree char *own = NULL, *text = NULL;
	unsigned long flags = mount_apply_flags(request->options, 0);

	if (mnt_split_optstr(request->options ?: "", NULL, NULL, &own, 0, 0))
		return mount_bad_options(request);
	text = xasprintf("%lx,%s", flags & SUPERBLOCK_FLAGS, own ?: "");
	*tag = fingerprint(text, strlen(text));
	return NULL;
}

static void free_context(struct libmnt_context **context)
{
	mnt_free_context(*context);
}

/* With the new mount API, the status may be that of only an early step. */
static bool succeeded(struct libmnt_context *context, int result, char *cause, size_t size)
{
	return mnt_context_get_excode(context, result, cause, size) == MNT_EX_SUCCESS &&
	       mnt_context_get_status(context) == 1;
}

struct error *mount_call(const char *what, const char *source, const struct mount_request *request,
			 const char *extra)
{
	__cleanup(free_context) struct libmnt_context *context = must_have(mnt_new_context());
	__autofree char *options = xstrdup(request->options ?: "");
	char cause[256] = "";
	struct error *error;

	/* It would put a loop device between the source and the file system. */
	while (!mnt_optstr_remove_option(&options, "loop"))
		;
	/* Neither fstab nor another helper has a say, and the last of "rw" and "ro" wins. */
	if (mnt_context_set_optsmode(context, MNT_OMODE_NOTAB) ||
	    mnt_context_disable_helpers(context, true) ||
	    mnt_context_enable_sloppy(context, request->sloppy) ||
	    mnt_context_disable_mtab(context, request->no_mtab) ||
	    mnt_context_set_source(context, source ?: "none") ||
	    mnt_context_set_fstype(context, source ? request->type : NULL) ||
	    mnt_context_set_target(context, request->dir) ||
	    (*options && mnt_context_append_options(context, options)) ||
	    (extra && mnt_context_append_options(context, extra)) ||
	    mnt_context_append_options(context, "ro"))
		return mount_bad_options(request);

	if (succeeded(context, mnt_context_mount(context), cause, sizeof(cause)))
		return NULL;
	error = fail(EXIT_INVALID, "can't mount %s on %s: %s", what, request->dir, cause);
	return with_number(error, mnt_context_get_syscall_errno(context));
}

struct error *unmount_call(const struct unmount_request *request)
{
	__cleanup(free_context) struct libmnt_context *context = must_have(mnt_new_context());
	char cause[256] = "";

	mnt_context_disable_helpers(context, true);
	mnt_context_enable_lazy(context, request->lazy);
	mnt_context_enable_force(context, request->force);
	mnt_context_enable_rdonly_umount(context, request->read_only);
	mnt_context_disable_mtab(context, request->no_mtab);
	must_have(mnt_context_set_target(context, request->dir) ? NULL : context);
	if (succeeded(context, mnt_context_umount(context), cause, sizeof(cause)))
		return NULL;
	return fail(EXIT_INVALID, "%s: %s", request->dir, cause);
}
