// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What is mounted on a folder */

#include <libmount/libmount.h>
#include <sched.h>
#include <unistd.h>

#include "mount/lock.h"
#include "mount/mount.h"

/* The flags that belong to one mount, and that the kernel shows as they were given */
#define POINT_FLAGS \
	(MS_NOSUID | MS_NODEV | MS_NOEXEC | MS_NOATIME | MS_NODIRATIME | FLAG_NOSYMFOLLOW)

struct error *mount_enter_namespace(const char *name)
{
	__autoclose struct file space = NO_FILE;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%.20s/ns/mnt", name);
	space.fd = open(name[strspn(name, "0123456789")] ? name : path, O_RDONLY | O_CLOEXEC);
	if (space.fd < 0 || own_proc_folder() < 0 || setns(space.fd, CLONE_NEWNS))
		return fail_errno(EXIT_INVALID, "can't enter the mount namespace %s", name);
	return NULL;
}

struct error *mount_lock_point(const char *dir, struct file *lock)
{
	__autofree char *path = realpath(dir, NULL);

	if (!path)
		return fail_errno(EXIT_INVALID, "can't mount on %s", dir);
	take_lock(lock, path);
	return NULL;
}

/* Not by statx(), which musl has had in full only lately */
static int mount_id_of(const char *dir)
{
	__autoclose struct file folder = { dir, open(dir, O_PATH | O_CLOEXEC) };

	__autofclose FILE *info = NULL;
	char line[64];
	int id = -1;

	snprintf(line, sizeof(line), "fdinfo/%d", folder.fd);
	info = open_own_proc_file(line);
	while (info && fgets(line, sizeof(line), info) && sscanf(line, "mnt_id: %d", &id) != 1)
		;
	return id;
}

/* The mounts of this namespace, and a place among them */
struct mounts {
	struct libmnt_table *table;
	struct libmnt_iter *iter;
};

static struct mounts read_mounts(void)
{
	struct libmnt_table *table = must_have(mnt_new_table());
	__autofclose FILE *stream = open_own_proc_file("mountinfo");

	if (stream)
		mnt_table_parse_stream(table, stream, "mountinfo");
	return (struct mounts){ table, must_have(mnt_new_iter(MNT_ITER_FORWARD)) };
}

static void free_mounts(struct mounts *mounts)
{
	mnt_free_iter(mounts->iter);
	mnt_unref_table(mounts->table);
}

static dev_t device_of(struct libmnt_fs *fs)
{
	const char *source = mnt_fs_get_srcpath(fs);
	struct stat st;

	if (major(mnt_fs_get_devno(fs)))
		return mnt_fs_get_devno(fs);
	/* btrfs gives a mount a device number of its own.  Any user can forge the source of FUSE. */
	return source && mnt_fs_match_fstype(fs, "btrfs") && !stat(source, &st) &&
	       S_ISBLK(st.st_mode) ? st.st_rdev : 0;
}

/* The top of a btrfs mount is its subvolume. */
static bool is_part(struct libmnt_fs *fs)
{
	const char *root = mnt_fs_get_root(fs) ?: "/";
	char *top = "/";
	size_t len = 1;

	mnt_fs_get_option(fs, "subvol", &top, &len);
	return strlen(root) != len || memcmp(root, top, len);
}

static void describe(struct libmnt_fs *fs, struct mount_entry *entry)
{
	char *digest = "";
	size_t len = 0;

	mnt_fs_get_option(fs, "digest", &digest, &len);
	*entry = (struct mount_entry){
		.number = mnt_fs_get_devno(fs), .device = device_of(fs), .is_part = is_part(fs)
	};
	snprintf(entry->type, sizeof(entry->type), "%s", mnt_fs_get_fstype(fs) ?: "");
	snprintf(entry->source, sizeof(entry->source), "%s", mnt_fs_get_source(fs) ?: "");
	snprintf(entry->digest, sizeof(entry->digest), "%.*s", (int)len, digest ?: "");
	entry->flags = mount_apply_flags(mnt_fs_get_vfs_options(fs), 0);
}

bool mount_find(const char *dir, struct mount_entry *found)
{
	__autofree char *path = realpath(dir, NULL);

	__cleanup(free_mounts) struct mounts mounts = read_mounts();
	struct libmnt_fs *top;

	top = path ? mnt_table_find_target(mounts.table, path, MNT_ITER_BACKWARD) : NULL;
	/* A mount on a folder above hides it, but leaves it in the table. */
	if (!top || mount_id_of(path) != mnt_fs_get_id(top))
		return false;
	describe(top, found);
	return true;
}

bool mount_is_remote(const char *path)
{
	/* libmount's own list lacks the file systems of clusters and object stores. */
	static const char types[] =
		"nfs,nfs4,cifs,smb3,afs,ceph,lustre,beegfs,gpfs,gfs2,ocfs2,pvfs2,fuse.ceph-fuse,fuse.glusterfs,fuse.sshfs,fuse.rclone,fuse.s3fs,fuse.gcsfuse";
	__cleanup(free_mounts) struct mounts mounts = read_mounts();
	int id = mount_id_of(path);
	struct libmnt_fs *fs;

	while (!mnt_table_next_fs(mounts.table, mounts.iter, &fs)) {
		if (mnt_fs_get_id(fs) == id)
			return mnt_fs_match_fstype(fs, types);
	}
	return false;
}

struct error *mount_for_each(mount_visitor_t visit, void *arg)
{
	__cleanup(free_mounts) struct mounts mounts = read_mounts();
	struct mount_entry entry;
	struct libmnt_fs *fs;

	if (mnt_table_is_empty(mounts.table))
		return fail(EXIT_INVALID, "can't read /proc/self/mountinfo");
	while (!mnt_table_next_fs(mounts.table, mounts.iter, &fs)) {
		describe(fs, &entry);
		try(visit(arg, mnt_fs_get_target(fs), &entry));
	}
	return NULL;
}

const char *mount_difference(const struct mount_entry *entry, const struct mount_request *request)
{
	/* A flag that the request does not speak of may be either way. */
	unsigned long wanted = mount_apply_flags(request->options, entry->flags);

	if (request->type && strcmp(request->type, entry->type))
		return "another type of file system";
	if (entry->is_part && !strstr(request->options ?: "", "X-mount.subdir="))
		return "only one of the folders";
	return (wanted ^ entry->flags) & POINT_FLAGS ? "other mount options" : NULL;
}
