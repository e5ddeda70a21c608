// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Who can read a file, so that its list, its tree and its mount show it to nobody else */

#include <sys/xattr.h>
#include <unistd.h>

#include "files/source.h"

/* The user and the group that are meant to own nothing */
#define NOBODY		65534
/* Stands for any user or group that a file does not name.  No file can have this number. */
#define OTHER		UINT32_MAX

enum { PASS = 01, READ = 04 };

#define ACL_NAME	"system.posix_acl_access"

/* After a header of four bytes, an ACL is a row of these, in little-endian. */
struct acl_entry {
	uint16_t tag, permissions;
	u32 id;
};

struct acl {
	u32 version;
	struct acl_entry entries[64];
};

enum { ACL_OWNER = 0x01, ACL_OTHERS = 0x20 };

/* rclone answers EIO for the ACL of a file, and admits only for a folder that it has no ACLs. */
static bool lacks_acls(const char *path)
{
	__autofree char *folder = strndup(path, strrchr(path, '/') - path + 1);

	return folder && lgetxattr(folder, ACL_NAME, NULL, 0) < 0 && errno == EOPNOTSUPP;
}

/*
 * With an ACL, the group's bits are only a mask.  And an entry may keep one user from what all
 * others can do.  @len is what the call for the attribute returned.  @path is that of the
 * file, or of its folder with a slash at the end.
 */
static mode_t apply_acl(const struct acl *acl, ssize_t len, const char *path, mode_t mode)
{
	if (len < 0 && (errno == ENODATA || errno == EOPNOTSUPP || (errno == EIO && lacks_acls(path))))
		return mode;
	/* An ACL that can't be read may say anything. */
	if (len < 0)
		return mode & ~0077;
	for (size_t i = 0; sizeof(acl->version) + (i + 1) * sizeof(*acl->entries) <= (size_t)len; i++) {
		if (!(le16toh(acl->entries[i].tag) & (ACL_OWNER | ACL_OTHERS)))
			mode &= ~0007 | le16toh(acl->entries[i].permissions);
	}
	return mode & ~0070;
}

mode_t limit_by_acl(const char *path, mode_t mode)
{
	struct acl acl;

	return apply_acl(&acl, lgetxattr(path, ACL_NAME, &acl, sizeof(acl)), path, mode);
}

mode_t limit_by_open_acl(const struct file *file, const char *folder, mode_t mode)
{
	struct acl acl;

	return apply_acl(&acl, fgetxattr(file->fd, ACL_NAME, &acl, sizeof(acl)), folder, mode);
}

/* Whether a user who is in just one group has @bit, which is one of the others' bits */
static bool allows(const struct rights *rights, u32 uid, u32 gid, mode_t bit)
{
	return rights->mode & bit << (uid == rights->uid ? 6 : gid == rights->gid ? 3 : 0);
}

static bool can_pass(const struct way *way, unsigned int from, u32 uid, u32 gid, mode_t bits)
{
	for (unsigned int i = from; i < way->depth; i++) {
		if (!allows(&way->steps[i], uid, gid, PASS) ||
		    (bits & READ && !allows(&way->steps[i], uid, gid, READ)))
			return false;
	}
	return true;
}

/* The first step of each way is the source's folder or one above it, which guards a list too. */
static bool can_see(const struct finder *finder, u32 uid, u32 gid)
{
	const struct rights *top = &finder->source->rights;

	/* Whoever can pass a folder but not read it could open the list, and learn the names. */
	if (uid && !finder->source->single && allows(top, uid, gid, PASS) &&
	    !allows(top, uid, gid, READ))
		return false;
	return !uid || (can_pass(&finder->way, 1, uid, gid, READ) &&
			can_pass(finder->actual, 1, uid, gid, 0) &&
			allows(&finder->rights, uid, gid, READ));
}

void narrow_audience(struct audience *audience, const struct finder *finder)
{
	const struct rights *top = &finder->source->rights;

	audience->lacks_owner |= !can_see(finder, top->uid, OTHER);
	audience->lacks_group |= !can_see(finder, OTHER, top->gid);
	audience->lacks_others |= !can_see(finder, OTHER, OTHER);
}

struct stat access_for(const struct audience *audience, const struct source *source)
{
	struct stat st = { .st_uid = geteuid(), .st_gid = getegid(), .st_mode = 0700 };

	if (audience->lacks_owner)
		return st;
	st.st_uid = source->rights.uid;
	st.st_gid = source->rights.gid;
	if (!audience->lacks_group)
		st.st_mode |= audience->lacks_others ? 0050 : 0055;
	else if (!audience->lacks_others)
		st.st_mode |= 0005;
	return st;
}

struct rights shown_rights(const struct finder *finder)
{
	struct rights shown = finder->rights;
	const struct way *way = finder->actual;

	shown.mode &= S_IFMT | 0555;
	/* The mount shows the folders on the way to a link, but not those beyond it. */
	if (way == &finder->way)
		return shown;
	if (!can_pass(way, 1, OTHER, OTHER, 0))
		shown.mode &= ~0007;
	if (!can_pass(way, 1, OTHER, shown.gid, 0))
		shown.mode &= ~0070;
	if (!can_pass(way, 1, shown.uid, OTHER, 0))
		shown.uid = 0;
	return shown;
}

static bool can_open(const struct finder *finder, u32 uid, u32 gid)
{
	return uid && can_pass(finder->actual, 0, uid, gid, 0) &&
	       allows(&finder->rights, uid, gid, READ);
}

static bool is_only_for_root(const struct rights *rights, mode_t bit)
{
	return !(rights->most & (bit | bit << 3 | (rights->uid ? bit << 6 : 0)));
}

struct rights opener_of(const struct finder *finder)
{
	const struct rights *file = &finder->rights;
	const struct way *way = finder->actual;
	bool can_change = false, is_closed = is_only_for_root(file, READ);
	u32 steward = 0, group = file->gid;

	for (const struct rights *step = way->steps; step < way->steps + way->depth; step++) {
		steward = steward ?: step->uid;
		can_change |= step->uid || step->most & 0022;
		is_closed |= !step->uid && is_only_for_root(step, PASS);
		if (!(step->mode & PASS) && step->mode & PASS << 3)
			group = step->gid;
	}
	/* The mounter will do if only root can swap the file, or if only root can read it. */
	if (!can_change || is_closed)
		return (struct rights){};

	/* Otherwise take the least who can read it. */
	const struct rights openers[] = {
		{ NOBODY, NOBODY }, { NOBODY, file->gid }, { steward, NOBODY }, { file->uid, NOBODY },
		{ NOBODY, group }, { file->uid, group }, { steward, file->gid },
	};

	for (const struct rights *by = openers; by < openers + ARRAY_SIZE(openers); by++) {
		if (can_open(finder, by->uid, by->gid))
			return *by;
	}
	/* An ACL may let this user in.  If not, the reads fail, which is safe. */
	return (struct rights){ file->uid ?: steward ?: NOBODY, file->gid };
}
