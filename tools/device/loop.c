// SPDX-License-Identifier: GPL-2.0-only
/* Files as block devices */

#include <linux/loop.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "device/loop.h"

static struct error *attach_loop(const struct file *file, struct file *loop)
{
	struct loop_config config = {
		.fd = file->fd,
		.info.lo_flags = LO_FLAGS_READ_ONLY | LO_FLAGS_AUTOCLEAR,
	};
	__autoclose struct file control = NO_FILE;
	struct error *error = open_file(&control, "/dev/loop-control", O_RDWR, EXIT_DEVICE);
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
