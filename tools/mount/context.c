// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Mounting by the kernel's file system contexts, which take more than a line of options */

#include <libmount/libmount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "mount/mount.h"

/* From <linux/mount.h>, which clashes with some C libraries' <sys/mount.h> */
enum { SET_FLAG, SET_STRING, SET_BINARY, SET_FD = 5, CREATE };

#define CONTEXT_CLOEXEC		1
#define FROM_EMPTY_PATH		0x04
#define TO_EMPTY_PATH		0x40

/* The flags of mount(2), and the attributes that stand for them. */
static const unsigned int attributes[][2] = {
	{ MS_RDONLY, 0x1 }, { MS_NOSUID, 0x2 }, { MS_NODEV, 0x4 }, { MS_NOEXEC, 0x8 },
	{ MS_NOATIME, 0x10 }, { MS_NODIRATIME, 0x80 }, { FLAG_NOSYMFOLLOW, 0x200000 },
};

/* The kernel leaves its reason in the context, after a letter and a space. */
static struct error *refusal(const struct file *context, const char *what)
{
	int number = errno;
	char reason[256];
	ssize_t len = read(context->fd, reason, sizeof(reason) - 1);

	errno = number;
	if (len <= 2)
		return fail_errno(EXIT_INVALID, "the kernel refused %s", what);
	reason[len] = 0;
	return fail(EXIT_INVALID, "the kernel refused %s: %.*s", what, (int)strcspn(reason + 2, "\n"),
		    reason + 2);
}

static struct error *configure(const struct file *context, const char *what, int command,
			       const char *key, const void *value, int aux)
{
	return syscall(SYS_fsconfig, context->fd, command, key, value, aux) ?
	       refusal(context, what) : NULL;
}

struct error *mount_open_context(struct file *context, const char *type)
{
	*context = (struct file){ type, syscall(SYS_fsopen, type, CONTEXT_CLOEXEC) };
	if (context->fd < 0 && errno == EPERM)
		return fail(EXIT_INVALID, "can't mount %s: this needs root", type);
	if (context->fd < 0)
		return fail_errno(EXIT_INVALID, "can't mount %s", type);
	return mount_give_text(context, "ro", NULL);
}

struct error *mount_give_text(const struct file *context, const char *key, const char *value)
{
	return configure(context, key, value ? SET_STRING : SET_FLAG, key, value, 0);
}

struct error *mount_give_bytes(const struct file *context, const char *key, const void *bytes,
			       size_t len)
{
	return configure(context, key, SET_BINARY, key, bytes, len);
}

struct error *mount_give_file(const struct file *context, const char *key, const struct file *file)
{
	return configure(context, file->name, SET_FD, key, NULL, file->fd);
}

static struct error *give_option(void *context, const char *name, const char *value,
				 const char *whole)
{
	return mount_give_text(context, name, value);
}

static struct error *offer_option(void *context, const char *name, const char *value,
				  const char *whole)
{
	free_error(mount_give_text(context, name, value));
	return NULL;
}

struct error *mount_give_options(const struct file *context, const struct mount_request *request)
{
	__autofree char *own = NULL;

	if (mnt_split_optstr(request->options ?: "", NULL, NULL, &own, 0, 0))
		return mount_bad_options(request);
	return mount_for_each_option(own, request->sloppy ? offer_option : give_option,
				     (void *)context);
}

struct error *mount_attach(const struct file *context, const struct file *point,
			   const struct mount_request *request)
{
	__autoclose struct file mount = NO_FILE;
	unsigned long flags = mount_apply_flags(request->options, 0) | MS_RDONLY;
	unsigned int wanted = 0;

	try(configure(context, "the mount", CREATE, NULL, NULL, 0));
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++)
		wanted |= flags & attributes[i][0] ? attributes[i][1] : 0;
	mount.fd = syscall(SYS_fsmount, context->fd, CONTEXT_CLOEXEC, wanted);
	if (mount.fd < 0 ||
	    syscall(SYS_move_mount, mount.fd, "", point->fd, "", FROM_EMPTY_PATH | TO_EMPTY_PATH))
		return fail_errno(EXIT_INVALID, "can't mount on %s", request->dir);
	return NULL;
}
