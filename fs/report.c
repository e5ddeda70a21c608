// SPDX-License-Identifier: GPL-2.0-only
/*
 * Telling of damage: the log, the counts in /sys/fs/blake3fs/MAJOR:MINOR, and uevents
 *
 * Any user can read the counts and hear the uevents, so only the log names a file.
 */

#include "blake3fs.h"

#include <linux/module.h>

static struct kset *b3fs_kset;

static bool bad_trees[256];
module_param_array(bad_trees, bool, NULL, 0400);
MODULE_PARM_DESC(bad_trees, "For each first byte of a digest, whether its tree has failed a read");

/* Have blake3ctl check all of the file's tree before it uses it for another mount. */
void b3fs_flag_tree(const struct b3fs_inode *file)
{
	WRITE_ONCE(bad_trees[*(const u8 *)b3fs_digest(file)], true);
}

/* Log a line that starts with the mount's device number and the file's path. */
void b3fs_report(struct b3fs_inode *file, const char *format, ...)
{
	struct b3fs *fs = file->fs;
	va_list args;
	struct va_format text = { format, &args };
	char *path;

	if (!__ratelimit(&fs->log_limit))
		return;
	path = b3fs_path(fs, file->entry, "");
	va_start(args, format);
	if (IS_ERR(path))
		pr_err("%u:%u: inode %lu: %pV\n", MAJOR(fs->dev), MINOR(fs->dev),
		       (unsigned long)file->vfs.i_ino, &text);
	else
		pr_err("%u:%u: %*pE: %pV\n", MAJOR(fs->dev), MINOR(fs->dev), (int)strlen(path),
		       path, &text);
	va_end(args);
	if (!IS_ERR(path))
		kfree(path);
}

static void b3fs_send_event(struct b3fs *fs, const char *state, enum b3fs_kind kind)
{
	char what[32], digest[16 + 2 * BLAKE3_DIGEST_SIZE];

	if (!__ratelimit(&fs->event_limit))
		return;
	snprintf(what, sizeof(what), "BLAKE3_%s=%s", state, kind == B3FS_TREE ? "tree" : "data");
	snprintf(digest, sizeof(digest), "BLAKE3_DIGEST=%32phN", fs->digest);
	/* A worker may outlast the unmount. */
	mutex_lock(&fs->kobj_lock);
	if (fs->kobj.state_in_sysfs)
		kobject_uevent_env(&fs->kobj, KOBJ_CHANGE, (char *[]){ what, digest, NULL });
	mutex_unlock(&fs->kobj_lock);
}

/* Count @blocks that have failed their second read too, and send a uevent. */
void b3fs_corrupted(struct b3fs *fs, enum b3fs_kind kind, unsigned int blocks)
{
	atomic64_add(blocks, &fs->corrupt);
	b3fs_send_event(fs, "CORRUPTED", kind);
}

/* Log and count a read that has failed with @err, and not by corruption.  Send a uevent. */
void b3fs_unreadable(struct b3fs_inode *file, enum b3fs_kind kind, int err)
{
	b3fs_report(file, "can't read its %s: %pe", kind == B3FS_TREE ? "tree" : "backing file",
		    ERR_PTR(err));
	atomic64_inc(&file->fs->unreadable);
	b3fs_send_event(file->fs, "UNREADABLE", kind);
}

static ssize_t corrupt_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	return sysfs_emit(page, "%lld\n",
			  atomic64_read(&container_of(kobj, struct b3fs, kobj)->corrupt));
}

static ssize_t retried_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	return sysfs_emit(page, "%lld\n",
			  atomic64_read(&container_of(kobj, struct b3fs, kobj)->retried));
}

static ssize_t unreadable_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	return sysfs_emit(page, "%lld\n",
			  atomic64_read(&container_of(kobj, struct b3fs, kobj)->unreadable));
}

static ssize_t digest_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	return sysfs_emit(page, "%32phN\n", container_of(kobj, struct b3fs, kobj)->digest);
}

/* By this, "blake3ctl files seal" knows which mounts use the trees in its folder. */
static ssize_t source_inode_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	const struct b3fs *fs = container_of(kobj, struct b3fs, kobj);
	bool has_folder = fs->backing_count && !fs->is_single;

	return sysfs_emit(page, "%llu\n",
			  has_folder ? (u64)d_inode(fs->backing[0]->mnt_root)->i_ino : 0);
}

static ssize_t interface_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	return sysfs_emit(page, "%d\n", BLAKE3FS_INTERFACE);
}

static struct kobj_attribute b3fs_attr_interface = __ATTR_RO(interface);
static struct kobj_attribute b3fs_attr_digest = __ATTR_RO(digest);
static struct kobj_attribute b3fs_attr_source_inode = __ATTR_RO(source_inode);
static struct kobj_attribute b3fs_attr_corrupt = __ATTR_RO(corrupt);
static struct kobj_attribute b3fs_attr_retried = __ATTR_RO(retried);
static struct kobj_attribute b3fs_attr_unreadable = __ATTR_RO(unreadable);
static struct attribute *b3fs_attrs[] = {
	&b3fs_attr_digest.attr, &b3fs_attr_corrupt.attr, &b3fs_attr_retried.attr,
	&b3fs_attr_unreadable.attr, &b3fs_attr_source_inode.attr, NULL
};
ATTRIBUTE_GROUPS(b3fs);

static void b3fs_release(struct kobject *kobj)
{
	complete(&container_of(kobj, struct b3fs, kobj)->kobj_gone);
}

static const struct kobj_type b3fs_ktype = {
	.release	= b3fs_release,
	.sysfs_ops	= &kobj_sysfs_ops,
	.default_groups	= b3fs_groups,
};

/* The caller must call b3fs_unregister() even if this fails. */
int b3fs_register(struct b3fs *fs, dev_t dev)
{
	ratelimit_default_init(&fs->log_limit);
	ratelimit_default_init(&fs->event_limit);
	/* Don't log how many uevents were suppressed: the log already says that there is more. */
	ratelimit_set_flags(&fs->event_limit, RATELIMIT_MSG_ON_RELEASE);
	fs->dev = dev;
	mutex_init(&fs->kobj_lock);
	init_completion(&fs->kobj_gone);
	fs->kobj.kset = b3fs_kset;
	return kobject_init_and_add(&fs->kobj, &b3fs_ktype, NULL, "%u:%u", MAJOR(dev), MINOR(dev));
}

void b3fs_unregister(struct b3fs *fs)
{
	if (!fs->kobj.state_initialized)
		return;
	mutex_lock(&fs->kobj_lock);
	/* If it could not be added, it has left the kset already. */
	if (fs->kobj.state_in_sysfs)
		kobject_del(&fs->kobj);
	mutex_unlock(&fs->kobj_lock);
	kobject_put(&fs->kobj);
	wait_for_completion(&fs->kobj_gone);
}

int __init b3fs_report_init(void)
{
	int err;

	b3fs_kset = kset_create_and_add("blake3fs", NULL, fs_kobj);
	if (!b3fs_kset)
		return -ENOMEM;
	err = sysfs_create_file(&b3fs_kset->kobj, &b3fs_attr_interface.attr);
	if (err)
		kset_unregister(b3fs_kset);
	return err;
}

void b3fs_report_exit(void)
{
	kset_unregister(b3fs_kset);
}
