// SPDX-License-Identifier: GPL-2.0-only
/*
 * Handing the backing files to root, so that a program can check them all for damage
 *
 * The backing files may have no path that root can reach, as when the mount covers them.  And
 * looking up a damaged file may fail, so these ioctls take an entry's number and not a name.
 */

#include "blake3fs.h"

#include <linux/file.h>
#include <linux/uaccess.h>

static_assert(sizeof_field(struct blake3fs_file, path) >= PATH_MAX);

static int b3fs_next_file(const struct b3fs *fs, struct blake3fs_file __user *to)
{
	u32 number;
	char *path;
	int err = 0;

	if (get_user(number, &to->number))
		return -EFAULT;
	while (number < fs->count && !S_ISREG(fs->entries[number]->mode))
		number++;
	if (number >= fs->count)
		return -ENOENT;
	path = b3fs_path(fs, fs->entries[number], "");
	if (IS_ERR(path))
		return PTR_ERR(path);
	if (put_user(number, &to->number) ||
	    copy_to_user(to->digest, fs->entries[number]->text, sizeof(to->digest)) ||
	    copy_to_user(to->path, path, strlen(path) + 1))
		err = -EFAULT;
	kfree(path);
	return err;
}

static int b3fs_open_backing(const struct b3fs *fs, const struct blake3fs_open __user *from)
{
	const struct blake3fs_entry *entry;
	struct blake3fs_open wanted;
	struct file *backing;
	int fd;

	if (copy_from_user(&wanted, from, sizeof(wanted)))
		return -EFAULT;
	entry = wanted.number < fs->count ? fs->entries[wanted.number] : NULL;
	if (!entry || !S_ISREG(entry->mode) || wanted.what > BLAKE3FS_OPEN_TREE + fs->tree_count)
		return -ERANGE;
	backing = wanted.what == BLAKE3FS_OPEN_DATA ? b3fs_open_data(fs, entry) :
		  b3fs_open_tree(fs, entry, wanted.what - BLAKE3FS_OPEN_TREE);
	if (IS_ERR(backing))
		return PTR_ERR(backing);
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		fput(backing);
	else
		fd_install(fd, backing);
	return fd;
}

long b3fs_ioctl(struct file *filp, unsigned int command, unsigned long arg)
{
	const struct b3fs *fs = file_inode(filp)->i_sb->s_fs_info;

	if (command != BLAKE3FS_IOC_NEXT_FILE && command != BLAKE3FS_IOC_OPEN)
		return -ENOTTY;
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (command == BLAKE3FS_IOC_NEXT_FILE)
		return b3fs_next_file(fs, (void __user *)arg);
	return b3fs_open_backing(fs, (void __user *)arg);
}
