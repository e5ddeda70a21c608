// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Two names can lead to the same bytes: through links, loop devices and partitions. */

#include <unistd.h>

#include "io/file.h"

/* A file's device and inode, or a disk's number and 0, and an offset there */
struct place {
	dev_t dev;
	ino_t inode;
	u64 offset;
};

bool read_first_line(const char *path, char *value, size_t size)
{
	__autofclose FILE *file = fopen(path, "re");

	if (!file || !fgets(value, size, file))
		return false;
	value[strcspn(value, "\n")] = 0;
	return true;
}

bool read_block_attribute(dev_t dev, const char *name, char *value, size_t size)
{
	char path[80], number[DEVICE_TEXT_SIZE];

	snprintf(path, sizeof(path), "/sys/dev/block/%s/%s", format_device(number, dev), name);
	return read_first_line(path, value, size);
}

dev_t read_device_number(const char *path)
{
	char text[DEVICE_TEXT_SIZE];

	return read_first_line(path, text, sizeof(text)) ? parse_device(text) : 0;
}

static struct place find_place(struct stat st)
{
	char offset[32], below[4096];
	u64 total = 0;

	while (S_ISBLK(st.st_mode)) {
		if (read_block_attribute(st.st_rdev, "start", offset, sizeof(offset)) &&
		    read_block_attribute(st.st_rdev, "../dev", below, sizeof(below)) &&
		    parse_device(below)) {
			total += 512 * strtoull(offset, NULL, 10);
			st.st_rdev = parse_device(below);
		} else if (read_block_attribute(st.st_rdev, "loop/offset", offset, sizeof(offset)) &&
			   read_block_attribute(st.st_rdev, "loop/backing_file", below,
						sizeof(below)) &&
			   !stat(below, &st)) {
			total += strtoull(offset, NULL, 10);
		} else {
			return (struct place){ st.st_rdev, 0, total };
		}
	}
	return (struct place){ st.st_dev, st.st_ino, total };
}

/* A partition or a loop device ends where it does, though what it lies on may go on. */
static u64 limit_to_device(const struct stat *st, u64 end)
{
	char sectors[32];

	if (!S_ISBLK(st->st_mode) ||
	    !read_block_attribute(st->st_rdev, "size", sectors, sizeof(sectors)))
		return end;
	return min_t(u64, end, 512 * strtoull(sectors, NULL, 10));
}

struct error *ranges_overlap(struct range a, struct range b, bool *overlap)
{
	struct place in_a, in_b;
	struct stat st_a, st_b;

	if (fstat(a.file->fd, &st_a) || fstat(b.file->fd, &st_b))
		return fail_errno(EXIT_DEVICE, "fstat");
	a.end = limit_to_device(&st_a, a.end);
	b.end = limit_to_device(&st_b, b.end);
	in_a = find_place(st_a);
	in_b = find_place(st_b);
	*overlap = in_a.dev == in_b.dev && in_a.inode == in_b.inode &&
		   max(in_a.offset + a.start, in_b.offset + b.start) <
		   min(in_a.offset + a.end, in_b.offset + b.end);
	return NULL;
}

bool is_standard_output(const char *name)
{
	struct stat a, b;

	return !fstat(STDOUT_FILENO, &a) && !stat(name, &b) && is_same_inode(&a, &b) &&
	       !S_ISCHR(a.st_mode) && !S_ISDIR(a.st_mode);
}
