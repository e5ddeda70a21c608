// SPDX-License-Identifier: GPL-2.0-only
/*
 * Telling of damage: the log, the counts in /sys/fs/blake3fs/MAJOR:MINOR, and uevents
 *
 * Any user can read the counts and hear the uevents, so only the log names a file.
 */

#include "blake3fs.h"

static struct kset *b3fs_kset;

/* Log a line that starts with the mount's device number and the file's path. */
void b3fs_report(struct b3fs_inode *file, const char *format, ...)
{
	struct b3fs *fs = b3fs_of(file);
	va_list args;
	struct va_format text = { format, &args };
	char *path;

	if (!__ratelimit(&fs->log_limit))
		return;
	path = b3fs_path(fs, file->entry, "");
	va_start(args, format);
	if (IS_ERR(path))
		pr_err("%s: inode %lu: %pV\n", kobject_name(&fs->kobj),
		       (unsigned long)file->vfs.i_ino, &text);
	else
		pr_err("%s: %*pE: %pV\n", kobject_name(&fs->kobj), (int)strlen(path), path, &text);
	va_end(args);
	if (!IS_ERR(path))
		kfree(path);
}

/* Count @blocks that have failed their second read too, and send a uevent. */
void b3fs_corrupted(struct b3fs *fs, enum b3fs_kind kind, unsigned int blocks)
{
	char *what = kind == B3FS_TREE ? "BLAKE3_CORRUPTED=tree" : "BLAKE3_CORRUPTED=data";
	char digest[16 + 2 * BLAKE3_DIGEST_SIZE];

	atomic64_add(blocks, &fs->corrupt);
	if (!__ratelimit(&fs->event_limit))
		return;
	snprintf(digest, sizeof(digest), "BLAKE3_DIGEST=%32phN", fs->digest);
	kobject_uevent_env(&fs->kobj, KOBJ_CHANGE, (char *[]){ what, digest, NULL });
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

static struct kobj_attribute b3fs_corrupt = __ATTR_RO(corrupt);
static struct kobj_attribute b3fs_retried = __ATTR_RO(retried);
static struct attribute *b3fs_attrs[] = { &b3fs_corrupt.attr, &b3fs_retried.attr, NULL };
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
	init_completion(&fs->kobj_gone);
	fs->kobj.kset = b3fs_kset;
	return kobject_init_and_add(&fs->kobj, &b3fs_ktype, NULL, "%u:%u", MAJOR(dev), MINOR(dev));
}

void b3fs_unregister(struct b3fs *fs)
{
	if (!fs->kobj.state_initialized)
		return;
	kobject_put(&fs->kobj);
	wait_for_completion(&fs->kobj_gone);
}

int __init b3fs_report_init(void)
{
	b3fs_kset = kset_create_and_add("blake3fs", NULL, fs_kobj);
	return b3fs_kset ? 0 : -ENOMEM;
}

void b3fs_report_exit(void)
{
	kset_unregister(b3fs_kset);
}
