// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading, dropping and copying ACLs */

#include <sys/xattr.h>

#include "io/acl.h"

#define POSIX_NAME	"system.posix_acl_access"
#define NFS4_NAME	"system.nfs4_acl"

/* The kernel allocates as much as it is asked for, so start small. */
#define USUAL_SIZE	1024
#define MAX_SIZE	(64 * 1024)

/* An ACL as its attribute @name has it.  @len is 0 if there is none, and -1 if it is unreadable. */
struct acl {
	const char *name;
	u8 *bytes;
	ssize_t len;
};

/* After a header of four bytes, a POSIX ACL is a row of these, in little-endian. */
struct posix_entry {
	uint16_t tag, permissions;
	u32 id;
};

enum { POSIX_NAMED_USER = 0x02, POSIX_OWNING_GROUP = 0x04, POSIX_NAMED_GROUP = 0x08 };

/* After a count, an NFSv4 ACL is a row of these, in big-endian.  A name is padded to four bytes. */
struct nfs4_entry {
	u32 type, flags, mask, name_len;
	char name[];
};

enum { NFS4_ALLOW = 0, NFS4_DENY = 1 };

#define NFS4_INHERIT_ONLY	0x08
#define NFS4_READ		0x01
#define NFS4_EXECUTE		0x20
/* To write, to add or delete entries, or to change the ACL or the owner */
#define NFS4_CHANGE		0xd0046
#define NFS4_ALL		0x1f01ff

static void free_acl(struct acl *acl)
{
	free(acl->bytes);
}

static void fetch(struct acl *acl, const struct file *file, const char *path, const char *name)
{
	acl->name = name;
	for (size_t size = USUAL_SIZE; size <= MAX_SIZE; size *= MAX_SIZE / USUAL_SIZE) {
		free(acl->bytes);
		acl->bytes = xzalloc(size);
		acl->len = file ? fgetxattr(file->fd, name, acl->bytes, size) :
				  lgetxattr(path, name, acl->bytes, size);
		if (acl->len >= 0 || errno != ERANGE)
			break;
	}
}

/* rclone answers EIO for the ACL of a file, and admits only for a folder that it has no ACLs. */
static bool lacks_acls(const char *path)
{
	const char *slash = strrchr(path, '/');

	__autofree char *folder = slash ? xstrndup(path, slash - path + 1) : xstrdup(".");

	return lgetxattr(folder, POSIX_NAME, NULL, 0) < 0 && errno == EOPNOTSUPP;
}

static struct acl get_acl(const struct file *file, const char *path, dev_t device)
{
	struct acl acl = {};

	fetch(&acl, file, path, POSIX_NAME);
	if (acl.len < 0 && errno == EIO && lacks_acls(path))
		acl.len = 0;
	/* Spare a call on a disk: the other kind comes from network stores, which have no device. */
	if (acl.len < 0 && errno == EOPNOTSUPP && !major(device))
		fetch(&acl, file, path, NFS4_NAME);
	/* For a file with no ACL, some NFS servers send one with no entries. */
	if (acl.len < 0 ? errno == ENODATA || errno == EOPNOTSUPP : acl.len <= sizeof(u32))
		acl.len = 0;
	return acl;
}

static void note_added(struct acl_summary *summary, mode_t bits)
{
	summary->added |= bits;
	summary->has_pass_only |= (bits & (PASS | READ)) == PASS;
}

/*
 * With an ACL, the group's bits are a mask on the three kinds of entry below.  Without the ACL,
 * a named user would get the group's bits or the others'.  A named group's member would get the
 * others' bits, or else is in the owning group too, and has that group's rights already.
 */
static void apply_posix(struct acl_summary *summary, const struct acl *acl)
{
	const struct posix_entry *entry = (const void *)(acl->bytes + sizeof(u32));
	mode_t mask = summary->mode >> 3 & 07;

	for (; (const u8 *)(entry + 1) <= acl->bytes + acl->len; entry++) {
		mode_t bits = le16toh(entry->permissions) & mask, withheld = 07 & ~bits;
		unsigned int tag = le16toh(entry->tag);

		if (tag == POSIX_NAMED_USER || tag == POSIX_OWNING_GROUP)
			summary->mode &= ~(withheld << 3);
		if (tag == POSIX_NAMED_USER || tag == POSIX_NAMED_GROUP) {
			summary->mode &= ~withheld;
			note_added(summary, bits);
		}
	}
}

static bool is_for(const struct nfs4_entry *entry, const char *name)
{
	return be32toh(entry->name_len) == strlen(name) && !memcmp(entry->name, name, strlen(name));
}

/* The first entry that names a user and a right decides.  A named user may be anybody. */
static void apply_nfs4(struct acl_summary *summary, const struct acl *acl)
{
	mode_t allowed = 0, denied = 0;
	size_t at = sizeof(u32);

	while (at + sizeof(struct nfs4_entry) <= acl->len) {
		const struct nfs4_entry *entry = (const void *)(acl->bytes + at);
		u32 type = be32toh(entry->type), mask = be32toh(entry->mask);
		mode_t bits = (mask & NFS4_READ ? READ : 0) | (mask & NFS4_CHANGE ? WRITE : 0) |
			      (mask & NFS4_EXECUTE ? PASS : 0);
		mode_t classes;

		at += sizeof(*entry);
		if (be32toh(entry->name_len) > acl->len - at)
			break;
		at += DIV_ROUND_UP(be32toh(entry->name_len), 4) * 4;
		if (be32toh(entry->flags) & NFS4_INHERIT_ONLY || is_for(entry, "OWNER@"))
			continue;
		classes = is_for(entry, "GROUP@") ? bits << 3 : bits << 3 | bits;
		if (type == NFS4_DENY)
			denied |= classes;
		else if (type == NFS4_ALLOW && (is_for(entry, "GROUP@") || is_for(entry, "EVERYONE@")))
			allowed |= classes & ~denied;
		else if (type == NFS4_ALLOW)
			note_added(summary, bits);
	}
	summary->mode &= ~0077 | allowed;
}

static struct acl_summary summarize(const struct acl *acl, mode_t mode)
{
	struct acl_summary summary = { mode };

	/* An ACL that can't be read may say anything. */
	if (acl->len < 0)
		return (struct acl_summary){ mode & ~0077, mode >> 3 & 07, true };
	if (acl->len)
		(strcmp(acl->name, NFS4_NAME) ? apply_posix : apply_nfs4)(&summary, acl);
	return summary;
}

struct acl_summary summarize_acl(const struct file *file, const char *path, mode_t mode,
				 dev_t device)
{
	__cleanup(free_acl) struct acl acl = get_acl(file, path, device);

	return summarize(&acl, mode);
}

void drop_acls(const struct file *file)
{
	const struct {
		u32 count, type, flags, mask, name_len;
		char name[8];
	} only_owner = { htobe32(1), htobe32(NFS4_ALLOW), 0, htobe32(NFS4_ALL), htobe32(6), "OWNER@" };
	struct stat st;

	fremovexattr(file->fd, "system.posix_acl_default");
	if (!fremovexattr(file->fd, POSIX_NAME) || errno != EOPNOTSUPP)
		return;
	/* An NFSv4 ACL can only be replaced, and that changes the mode. */
	if (!fstat(file->fd, &st) && !fsetxattr(file->fd, NFS4_NAME, &only_owner, sizeof(only_owner), 0))
		fchmod(file->fd, st.st_mode);
}

void copy_access_and_acl(const struct file *file, const char *path, const struct stat *old)
{
	__cleanup(free_acl) struct acl acl = get_acl(NULL, path, old->st_dev);
	struct stat st;

	drop_acls(file);
	copy_access(file, old, summarize(&acl, old->st_mode).mode & 0777);
	if (acl.len > 0 && !fstat(file->fd, &st) && st.st_gid == old->st_gid)
		fsetxattr(file->fd, acl.name, acl.bytes, acl.len, 0);
}
