// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Who can read a file, so that its list, its tree and its mount show it to nobody else */

#include <unistd.h>

#include "folder/source.h"

/* The user and the group that are meant to own nothing */
#define NOBODY		65534

/* Whether a user who is in just one group has @bit, which is one of the others' bits */
static bool allows(const struct rights *rights, u32 uid, u32 gid, mode_t bit)
{
	return rights->mode & bit << (uid == rights->uid ? 6 : gid == rights->gid ? 3 : 0);
}

/* The same, but where OTHER leaves it open, the user may be in the file's group as well. */
static bool surely_allows(const struct rights *rights, u32 uid, u32 gid, mode_t bit)
{
	if ((uid == OTHER || gid == OTHER) && !allows(rights, uid, rights->gid, bit))
		return false;
	return allows(rights, uid, gid, bit);
}

static bool can_pass(const struct ancestors *above, unsigned int from, u32 uid, u32 gid, mode_t bits)
{
	for (unsigned int i = from; i < above->depth; i++) {
		if (!surely_allows(&above->steps[i], uid, gid, PASS) ||
		    (bits & READ && !surely_allows(&above->steps[i], uid, gid, READ)))
			return false;
	}
	return true;
}

/* The first of the ancestors is the source's folder or one above it, which guards a list too. */
static bool can_see(const struct finder *finder, u32 uid, u32 gid)
{
	const struct rights *top = &finder->source->rights;

	/* A list in a private folder is guarded by the folder itself. */
	if (uid && finder->rights.is_private && !top->is_private)
		return false;
	/* Whoever can pass a folder but not read it could open the list, and learn the names. */
	if (uid && !finder->source->single && allows(top, uid, gid, PASS) &&
	    !allows(top, uid, gid, READ))
		return false;
	if (uid && uid != top->uid && !finder->source->single && top->has_pass_only)
		return false;
	return !uid || (can_pass(&finder->above, 1, uid, gid, READ) &&
			can_pass(finder->actual, 1, uid, gid, 0) &&
			surely_allows(&finder->rights, uid, gid, READ));
}

bool everybody_can_read(const struct finder *finder)
{
	return !finder->rights.is_private && can_pass(finder->actual, 0, OTHER, OTHER, 0) &&
	       surely_allows(&finder->rights, OTHER, OTHER, READ);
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

struct rights with_privacy(struct rights rights)
{
	if (rights.is_private) {
		rights.mode &= rights.uid ? ~0277 : ~0077;
		rights.uid = 0;
	}
	return rights;
}

struct rights shown_rights(const struct finder *finder)
{
	struct rights shown = finder->rights;
	const struct ancestors *above = finder->actual;

	/* The mount shows the folders on the way to a link, but not those beyond it. */
	if (above == &finder->above)
		return shown;
	if (!can_pass(above, 1, OTHER, OTHER, 0))
		shown.mode &= ~0007;
	if (!can_pass(above, 1, OTHER, shown.gid, 0))
		shown.mode &= ~0070;
	if (!can_pass(above, 1, shown.uid, OTHER, 0)) {
		/* The right to write was the owner's, and does not pass to root. */
		shown.uid = 0;
		shown.mode &= ~0200;
	}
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
	const struct ancestors *above = finder->actual;
	bool can_change = false, is_closed = is_only_for_root(file, READ);
	u32 first_owner = 0, group = file->gid;

	for (const struct rights *step = above->steps; step < above->steps + above->depth; step++) {
		first_owner = first_owner ?: step->uid;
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
		{ NOBODY, NOBODY }, { NOBODY, file->gid }, { first_owner, NOBODY }, { file->uid, NOBODY },
		{ NOBODY, group }, { file->uid, group }, { first_owner, file->gid },
	};

	for (const struct rights *by = openers; by < openers + ARRAY_SIZE(openers); by++) {
		if (can_open(finder, by->uid, by->gid))
			return *by;
	}
	/* An ACL may let this user in.  If not, the reads fail, which is safe. */
	return (struct rights){ file->uid ?: first_owner ?: NOBODY, file->gid };
}
