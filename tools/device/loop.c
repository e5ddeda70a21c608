// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Files as block devices */

#include <limits.h>
#include <linux/loop.h>
#include <linux/major.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device/block.h"
#include "device/loop.h"

#define CONTROL		"/dev/loop-control"
#define CONTROL_NUMBER	makedev(10, 237)
#define SECTOR_SIZE	512
#define LARGE_SECTOR	4096

/* Opening the node loads the module.  Without udev, nothing has made it before that. */
static struct error *open_control(struct file *control)
{
	mknod(CONTROL, S_IFCHR | 0600, CONTROL_NUMBER);
	return open_file(control, CONTROL, O_RDWR, EXIT_DEVICE);
}

/*
 * Open @file again as @direct, with O_DIRECT, if it can be read in that way by sectors of @size
 * bytes.  The loop driver makes direct reads of a file whatever its flags, but Lustre insists that
 * the two agree.
 *
 * The loop driver checks the alignment that direct I/O needs only on a file system with a
 * disk of its own.  On another, such as overlayfs over large sectors, its reads would fail.
 */
static void open_direct(const struct file *file, int size, struct file *direct)
{
	__autofree u8 *page = xmalloc_aligned(2 * size);
	/* A hole reads at any alignment. */
	off_t start = max(lseek(file->fd, 0, SEEK_DATA), 0) / size * size;
	char path[DESCRIPTOR_PATH_SIZE];

	path_of_descriptor(path, file->fd);
	direct->fd = open(path, O_RDONLY | O_DIRECT | O_CLOEXEC);
	if (pread(direct->fd, page + size, size, start) != size ||
	    pread(direct->fd, page + size, size, start + size) < 0)
		close_file(direct);
}

/* Return the size of the loop device's sectors.  Open @direct if they can be read directly. */
static int choose_sectors(const struct file *file, enum loop_mode mode, struct file *direct)
{
	struct stat st;

	if (mode != LOOP_CACHED)
		open_direct(file, SECTOR_SIZE, direct);
	/* A loop device leaves out a last sector that is short. */
	if (direct->fd >= 0 || mode != LOOP_DIRECT_BLOCKS || fstat(file->fd, &st) ||
	    st.st_size % LARGE_SECTOR)
		return SECTOR_SIZE;
	open_direct(file, LARGE_SECTOR, direct);
	return direct->fd >= 0 ? LARGE_SECTOR : SECTOR_SIZE;
}

/* A loop device's minor is its index, unless the module reserves minors for partitions. */
static struct error *open_loop(struct file *loop, int index)
{
	__autofree char *entry = xasprintf("/sys/block/loop%d/dev", index);
	__autofree char *node = xasprintf("/dev/loop%d", index);
	dev_t number = read_device_number(entry);
	struct error *error = number ? open_node(loop, node, number) :
				       open_file(loop, node, O_RDONLY, EXIT_DEVICE);

	loop->name = "a loop device";
	return error;
}

static bool read_loop(const struct file *loop, struct loop_info64 *info)
{
	return loop->fd >= 0 && !ioctl(loop->fd, LOOP_GET_STATUS64, info);
}

/* The kernel drops direct I/O where it knows better, and the file's flags must then follow. */
static void settle_direct(const struct file *direct, const struct file *loop)
{
	struct loop_info64 info;

	if (direct->fd < 0 || !read_loop(loop, &info))
		return;
	/* Making a tree has left the file in the page cache, where a direct device never looks. */
	if (info.lo_flags & LO_FLAGS_DIRECT_IO)
		drop_cache(direct);
	else
		fcntl(direct->fd, F_SETFL, 0);
}

static struct error *attach_loop(const struct file *file, enum loop_mode mode, struct file *loop)
{
	struct loop_config config = {
		.fd = file->fd,
		.info.lo_flags = LO_FLAGS_READ_ONLY | LO_FLAGS_AUTOCLEAR,
	};
	__autoclose struct file control = NO_FILE, direct = NO_FILE;

	try(open_control(&control));
	config.block_size = choose_sectors(file, mode, &direct);
	if (direct.fd >= 0) {
		config.fd = direct.fd;
		config.info.lo_flags |= LO_FLAGS_DIRECT_IO;
	}
	for (;;) {
		int number = ioctl(control.fd, LOOP_CTL_GET_FREE);

		if (number < 0)
			break;
		try(open_loop(loop, number));
		if (!ioctl(loop->fd, LOOP_CONFIGURE, &config)) {
			settle_direct(&direct, loop);
			return NULL;
		}
		/* Another program may have taken it first. */
		if (errno != EBUSY)
			break;
		close_file(loop);
	}
	return fail_errno(EXIT_DEVICE, "can't attach %s to a loop device", file->name);
}

struct error *as_block_device(const struct file *file, enum loop_mode mode, struct file *loop,
			      dev_t *number)
{
	struct stat st;

	if (fstat(file->fd, &st))
		return fail_errno(EXIT_DEVICE, "%s", file->name);
	if (S_ISREG(st.st_mode)) {
		try(attach_loop(file, mode, loop));
		return as_block_device(loop, mode, NULL, number);
	}
	*number = st.st_rdev;
	return NULL;
}

/* Return false unless @number is a loop device. */
static bool read_loop_by_number(dev_t number, struct loop_info64 *info)
{
	__autoclose struct file loop = NO_FILE;
	char text[16];
	int step = 1;

	if (major(number) != LOOP_MAJOR || read_block_attribute(number, "partition", text, sizeof(text)))
		return false;
	if (read_block_attribute(number, "range", text, sizeof(text)))
		step = max(atoi(text), 1);
	free_error(open_loop(&loop, minor(number) / step));
	return read_loop(&loop, info);
}

/* Return false unless @number is a loop device over all of a file. */
static bool read_whole_loop(dev_t number, struct loop_info64 *info)
{
	return read_loop_by_number(number, info) && !info->lo_offset && !info->lo_sizelimit;
}

/* The device keeps its file open, so no other file can have that inode number. */
static bool is_backing_file(const struct loop_info64 *info, const struct stat *file)
{
	return S_ISREG(file->st_mode) && info->lo_device == file->st_dev &&
	       info->lo_inode == file->st_ino;
}

bool device_shows(dev_t number, const struct stat *file)
{
	struct loop_info64 info;

	if (S_ISBLK(file->st_mode))
		return number == file->st_rdev;
	return read_whole_loop(number, &info) && is_backing_file(&info, file);
}

char *file_behind_loop(const char *name, bool only_temporary)
{
	struct loop_info64 info;
	char path[PATH_MAX];
	struct stat st;

	if (stat(name, &st) || !S_ISBLK(st.st_mode) || !read_whole_loop(st.st_rdev, &info) ||
	    (only_temporary && !(info.lo_flags & LO_FLAGS_AUTOCLEAR)) ||
	    !read_block_attribute(st.st_rdev, "loop/backing_file", path, sizeof(path)))
		return NULL;
	return !stat(path, &st) && is_backing_file(&info, &st) ? xstrdup(path) : NULL;
}

int open_behind_loop(dev_t number)
{
	struct loop_info64 info;
	char path[PATH_MAX];
	struct stat st;
	int fd;

	if (!read_loop_by_number(number, &info) ||
	    !read_block_attribute(number, "loop/backing_file", path, sizeof(path)))
		return -1;
	fd = open(path, O_PATH | O_CLOEXEC);
	if (fd < 0 || (!fstat(fd, &st) && is_backing_file(&info, &st)))
		return fd;
	close(fd);
	return -1;
}

/* By sysfs, since to open the device would be to keep it. */
void wait_for_loop(dev_t number)
{
	char text[4];

	for (int i = 0; i < PROBE_PAUSES; i++) {
		if (!read_block_attribute(number, "loop/autoclear", text, sizeof(text)) || *text != '1')
			return;
		usleep(PROBE_PAUSE_US);
	}
}
