// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reducing an ACL to a mode that grants nobody more */

#include <sys/xattr.h>

#include "folder/source.h"

/* After a header of four bytes, an ACL is a row of these, in little-endian. */
struct acl_entry {
	uint16_t tag, permissions;
	u32 id;
};

struct acl {
	u32 version;
	struct acl_entry entries[];
};

enum { ACL_NAMED_USER = 0x02, ACL_OWNING_GROUP = 0x04, ACL_NAMED_GROUP = 0x08 };

/* rclone answers EIO for the ACL of a file, and admits only for a folder that it has no ACLs. */
static bool lacks_acls(const char *path)
{
	__autofree char *folder = xstrndup(path, strrchr(path, '/') - path + 1);

	return lgetxattr(folder, ACL_NAME, NULL, 0) < 0 && errno == EOPNOTSUPP;
}

/*
 * With an ACL, the group's bits are a mask on the three kinds of entry below.  Without the ACL,
 * a named user would get the group's bits or the others'.  A named group's member would get the
 * others' bits, or else is in the owning group too, and has that group's rights already.
 */
static mode_t apply_posix_acl(const struct acl *acl, size_t len, mode_t mode)
{
	mode_t mask = mode >> 3 & 07;

	for (size_t i = 0; sizeof(*acl) + (i + 1) * sizeof(*acl->entries) <= len; i++) {
		mode_t withheld = 07 & ~(le16toh(acl->entries[i].permissions) & mask);
		unsigned int tag = le16toh(acl->entries[i].tag);

		if (tag == ACL_NAMED_USER || tag == ACL_OWNING_GROUP)
			mode &= ~(withheld << 3);
		if (tag == ACL_NAMED_USER || tag == ACL_NAMED_GROUP)
			mode &= ~withheld;
	}
	return mode;
}

/* After a count, an NFSv4 ACL is a row of these, in big-endian.  A name is padded to four bytes. */
struct nfs4_entry {
	u32 type, flags, mask, name_len;
	char name[];
};

enum { NFS4_ALLOW = 0, NFS4_DENY = 1 };

#define NFS4_INHERIT_ONLY	0x08
#define NFS4_READ		0x01
#define NFS4_EXECUTE		0x20

static bool is_for(const struct nfs4_entry *entry, const char *name)
{
	return be32toh(entry->name_len) == strlen(name) && !memcmp(entry->name, name, strlen(name));
}

/* The first entry that names a user and a right decides.  A named user may be anybody. */
static mode_t apply_nfs4_acl(const u8 *acl, size_t len, mode_t mode)
{
	mode_t allowed = 0, denied = 0;
	size_t at = sizeof(u32);

	while (at + sizeof(struct nfs4_entry) <= len) {
		const struct nfs4_entry *entry = (const void *)(acl + at);
		u32 type = be32toh(entry->type), mask = be32toh(entry->mask);
		mode_t bits = (mask & NFS4_READ ? READ : 0) | (mask & NFS4_EXECUTE ? PASS : 0);
		bool is_group;

		at += sizeof(*entry);
		if (be32toh(entry->name_len) > len - at)
			break;
		at += DIV_ROUND_UP(be32toh(entry->name_len), 4) * 4;
		if (be32toh(entry->flags) & NFS4_INHERIT_ONLY || is_for(entry, "OWNER@"))
			continue;
		is_group = is_for(entry, "GROUP@");
		bits = is_group ? bits << 3 : bits << 3 | bits;
		if (type == NFS4_DENY)
			denied |= bits;
		else if (type == NFS4_ALLOW && (is_group || is_for(entry, "EVERYONE@")))
			allowed |= bits & ~denied;
	}
	return mode & (~0055 | allowed);
}

static ssize_t get_acl(const struct file *file, const char *path, const char *name, void *acl,
		       size_t size)
{
	return file ? fgetxattr(file->fd, name, acl, size) : lgetxattr(path, name, acl, size);
}

mode_t limit_by_acl(const struct file *file, const char *path, dev_t device, mode_t mode)
{
	bool is_nfs4 = rules_of(device) == NFS4_ACLS;
	const char *name = is_nfs4 ? "system.nfs4_acl" : ACL_NAME;
	ssize_t len = get_acl(file, path, name, NULL, 0);

	__autofree void *acl = NULL;

	if (len < 0 && (errno == ENODATA || errno == EOPNOTSUPP))
		return mode;
	if (len < 0 && errno == EIO && !is_nfs4 && lacks_acls(path))
		return mode;
	if (len > 0) {
		acl = xzalloc(len);
		len = get_acl(file, path, name, acl, len);
	}
	/* An ACL that can't be read may say anything. */
	if (len <= 0)
		return mode & ~0077;
	return is_nfs4 ? apply_nfs4_acl(acl, len, mode) : apply_posix_acl(acl, len, mode);
}
