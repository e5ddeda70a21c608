// SPDX-License-Identifier: GPL-2.0-only
/* Files as block devices */

#include <linux/loop.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "device/loop.h"

#define CONTROL		"/dev/loop-control"
#define CONTROL_NUMBER	makedev(10, 237)

/* Opening the node loads the module.  Without udev, nothing has made it before that. */
static struct error *open_control(struct file *control)
{
	mknod(CONTROL, S_IFCHR | 0600, CONTROL_NUMBER);
	return open_file(control, CONTROL, O_RDWR, EXIT_DEVICE);
}

static struct error *attach_loop(const struct file *file, struct file *loop)
{
	struct loop_config config = {
		.fd = file->fd,
		.block_size = 512,
		.info.lo_flags = LO_FLAGS_READ_ONLY | LO_FLAGS_AUTOCLEAR,
	};
	__autoclose struct file control = NO_FILE;
	struct error *error = open_control(&control);
	char name[32];

	if (error)
		return error;
	for (;;) {
		int number = ioctl(control.fd, LOOP_CTL_GET_FREE);

		if (number < 0)
			break;
		snprintf(name, sizeof(name), "/dev/loop%d", number);
		error = open_file(loop, name, O_RDONLY, EXIT_DEVICE);
		loop->name = file->name;
		if (error || !ioctl(loop->fd, LOOP_CONFIGURE, &config))
			return error;
		/* Another program may have taken it first. */
		if (errno != EBUSY)
			break;
		close_file(loop);
	}
	return fail_errno(EXIT_DEVICE, "can't attach %s to a loop device", file->name);
}

struct error *as_block_device(const struct file *file, struct file *loop, dev_t *number)
{
	struct stat st;

	if (fstat(file->fd, &st))
		return fail_errno(EXIT_DEVICE, "%s", file->name);
	if (S_ISREG(st.st_mode))
		return attach_loop(file, loop) ?: as_block_device(loop, NULL, number);
	*number = st.st_rdev;
	return NULL;
}
