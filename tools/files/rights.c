// SPDX-License-Identifier: GPL-2.0-only
/* Who can read a file, so that its list, its tree and its mount show it to nobody else */

#include <sys/xattr.h>
#include <unistd.h>

#include "files/source.h"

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

/*
 * With an ACL, the group's bits are only a mask.  And an entry may keep one user from what all
 * others can do.  @len is what the call for the attribute returned.
 */
static mode_t apply_acl(const struct acl *acl, ssize_t len, mode_t mode)
{
	/* One that can't be read may say anything. */
	if (len < 0)
		return errno == ENODATA || errno == EOPNOTSUPP ? mode : mode & ~0077;
	for (size_t i = 0; sizeof(acl->version) + (i + 1) * sizeof(*acl->entries) <= (size_t)len; i++) {
		if (!(le16toh(acl->entries[i].tag) & (ACL_OWNER | ACL_OTHERS)))
			mode &= ~0007 | le16toh(acl->entries[i].permissions);
	}
	return mode & ~0070;
}

mode_t limit_by_acl(const char *path, mode_t mode)
{
	struct acl acl;

	return apply_acl(&acl, lgetxattr(path, ACL_NAME, &acl, sizeof(acl)), mode);
}

mode_t limit_by_open_acl(const struct file *file, mode_t mode)
{
	struct acl acl;

	return apply_acl(&acl, fgetxattr(file->fd, ACL_NAME, &acl, sizeof(acl)), mode);
}

/* Whether a user who is in just one group has @bit, which is one of the others' bits */
static bool allows(const struct rights *rights, u32 uid, u32 gid, mode_t bit)
{
	return rights->mode & bit << (uid == rights->uid ? 6 : gid == rights->gid ? 3 : 0);
}

static bool can_pass(const struct way *way, unsigned int from, u32 uid, u32 gid, mode_t bits)
{
	for (unsigned int i = from; i < way->depth; i++) {
		if (!allows(&way->steps[i], uid, gid, S_IXOTH) ||
		    (bits & S_IROTH && !allows(&way->steps[i], uid, gid, S_IROTH)))
			return false;
	}
	return true;
}

/* The first step of each way is the source's folder or one above it, which guards a list too. */
static bool can_see(const struct finder *finder, u32 uid, u32 gid)
{
	return !uid || (can_pass(&finder->way, 1, uid, gid, S_IROTH) &&
			can_pass(finder->actual, 1, uid, gid, 0) &&
			allows(&finder->rights, uid, gid, S_IROTH));
}

void narrow_audience(struct audience *audience, const struct finder *finder)
{
	const struct rights *top = &finder->source->rights;

	audience->lacks_owner |= !can_see(finder, top->uid, NOBODY);
	audience->lacks_group |= !can_see(finder, NOBODY, top->gid);
	audience->lacks_others |= !can_see(finder, NOBODY, NOBODY);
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
	if (!can_pass(way, 1, NOBODY, NOBODY, 0))
		shown.mode &= ~0007;
	if (!can_pass(way, 1, NOBODY, shown.gid, 0))
		shown.mode &= ~0070;
	if (!can_pass(way, 1, shown.uid, NOBODY, 0))
		shown.uid = 0;
	return shown;
}

struct rights opener_of(const struct finder *finder)
{
	const struct rights *file = &finder->rights;
	const struct way *way = finder->actual;
	bool can_change = false;
	u32 steward = 0;

	for (unsigned int i = 0; i < way->depth; i++) {
		steward = steward ?: way->steps[i].uid;
		can_change |= way->steps[i].uid || way->steps[i].mode & 0022;
	}

	/* Take the least that can read it.  Where only root can change the way, anybody will do. */
	const struct rights openers[] = {
		{ NOBODY, NOBODY }, { NOBODY, file->gid }, { steward, NOBODY }, { file->uid, NOBODY },
		{ steward, file->gid },
	};

	for (const struct rights *by = openers; can_change && by < openers + ARRAY_SIZE(openers); by++) {
		if (by->uid && can_pass(way, 0, by->uid, by->gid, 0) &&
		    allows(file, by->uid, by->gid, S_IROTH))
			return *by;
	}
	return (struct rights){};
}
