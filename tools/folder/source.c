// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Looking up the files of a folder, one name at a time */

#include <sys/syscall.h>
#include <unistd.h>

#include "folder/source.h"

/* The start of the kernel's struct statx, which musl has had only lately */
struct brief_stat {
	u32 mask, block_size;
	u64 attributes;
	u32 links, uid, gid;
	uint16_t mode, spare;
	u64 inode, size, blocks, known_attributes;
	struct {
		int64_t seconds;
		u32 nanoseconds, spare;
	} atime, btime, ctime, mtime;
	u32 special_major, special_minor, major, minor;
	u64 rest[14];
};

#define COPY_ADVICE	"Record it as a link with seal --exact, or put a copy in its place with cp -rL."

#define WANT_BASIC_STATS	0x7ff
#define IS_MOUNT_ROOT		0x2000

/* Examine @name in @folder, or with "" that folder itself.  @path is its real path. */
static bool examine(int folder, const char *name, const char *path, struct brief_stat *st,
		    struct rights *rights)
{
	if (syscall(SYS_statx, folder, name, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH, WANT_BASIC_STATS,
		    st))
		return false;
	*rights = (struct rights){
		.uid = st->uid, .gid = st->gid, .mode = st->mode, .most = st->mode,
		.mtime = st->mtime.seconds, .mtime_nsec = st->mtime.nanoseconds,
		.device = makedev(st->major, st->minor),
	};
	rights->is_private = is_private_device(rights->device, folder);
	if (S_ISREG(st->mode) || S_ISDIR(st->mode)) {
		struct acl_summary acl = summarize_acl(NULL, path, st->mode, rights->device);

		rights->mode = acl.mode;
		rights->most |= acl.added << 3;
		rights->has_pass_only = acl.has_pass_only;
	}
	return true;
}

struct error *open_source(struct source *source, const char *name)
{
	__autofree char *real = NULL, *folder = NULL;
	struct brief_stat brief;
	struct stat st;

	source->name = name;
	if (stat(name, &st))
		return fail_errno(EXIT_INVALID, "%s", name);
	if (!S_ISDIR(st.st_mode)) {
		source->single = xstrdup(last_part(name));
		folder = xasprintf("%.*s.", (int)(last_part(name) - name), name);
	}
	real = realpath(folder ?: name, NULL);
	source->top = (struct file){ name, real ? open(real, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1 };
	if (source->top.fd < 0 || !examine(source->top.fd, "", real, &brief, &source->rights))
		return fail_errno(EXIT_INVALID, "%s", name);
	source->real = xasprintf("%s%s", real, real[1] ? "/" : "");
	return NULL;
}

void close_source(struct source *source)
{
	close_file(&source->top);
	free(source->real);
	free(source->single);
	*source = (struct source){ .top = NO_FILE };
}

struct finder *new_finder(const struct source *source)
{
	struct finder *finder = xzalloc(sizeof(*finder));

	finder->source = source;
	finder->above.folder = NO_FILE;
	finder->above.base_folder = NO_FILE;
	finder->beyond.folder = NO_FILE;
	finder->beyond.base_folder = NO_FILE;
	return finder;
}

void free_finder(struct finder **finder)
{
	if (!*finder)
		return;
	close_file(&(*finder)->above.folder);
	close_file(&(*finder)->above.base_folder);
	close_file(&(*finder)->beyond.folder);
	close_file(&(*finder)->beyond.base_folder);
	free(*finder);
}

/* Make @fd, which this takes over, the last folder of @above, whose path already ends with it. */
static bool add_step(struct ancestors *above, int fd)
{
	__autoclose struct file folder = { NULL, fd };
	struct brief_stat st;

	close_file(&above->folder);
	if (fd < 0 || !examine(fd, "", above->path, &st, &above->steps[above->depth]))
		return false;
	if (!S_ISDIR(st.mode)) {
		errno = S_ISLNK(st.mode) ? ELOOP : ENOTDIR;
		return false;
	}
	if (!above->depth++ || st.attributes & IS_MOUNT_ROOT) {
		above->base = strlen(above->path);
		close_file(&above->base_folder);
		above->base_folder.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
		if (above->base_folder.fd < 0)
			return false;
	}
	above->folder = folder;
	folder = NO_FILE;
	return true;
}

/*
 * Go to the folder of the real @path.  Its first @start bytes are the source's folder, or
 * one above it, which the user chose.  No link is followed below that.
 */
static bool walk(const struct source *source, struct ancestors *above, const char *path, size_t start)
{
	size_t len = strrchr(path, '/') + 1 - path;

	if (above->folder.fd >= 0 && !strncmp(above->path, path, len) && !above->path[len])
		return true;
	above->depth = 0;
	snprintf(above->path, sizeof(above->path), "%.*s", (int)start, path);
	if (!add_step(above, source->real[start] ? open(above->path, O_PATH | O_CLOEXEC) :
						 fcntl(source->top.fd, F_DUPFD_CLOEXEC, 0)))
		return false;
	while (start < len) {
		size_t step = strcspn(path + start, "/");
		int fd;

		sprintf(above->path + start, "%.*s", (int)step, path + start);
		fd = openat(above->folder.fd, above->path + start, O_PATH | O_NOFOLLOW | O_CLOEXEC);
		start += step + 1;
		above->path[start - 1] = '/';
		above->path[start] = 0;
		if (!add_step(above, fd))
			return false;
	}
	return true;
}

static bool look_at(struct finder *finder, struct ancestors *above, const char *path, size_t start)
{
	const char *name = strrchr(path, '/') + 1;
	struct brief_stat st;

	if (!walk(finder->source, above, path, start) ||
	    !examine(above->folder.fd, name, path, &st, &finder->rights))
		return false;
	for (unsigned int i = 0; i < above->depth; i++)
		finder->rights.is_private |= above->steps[i].is_private;
	snprintf(finder->name, sizeof(finder->name), "%s", name);
	finder->actual = above;
	finder->size = st.size;
	finder->is_mounted = st.attributes & IS_MOUNT_ROOT;
	return true;
}

/* The length of the path of the lowest folder that has both */
static size_t common_folder(const char *a, const char *b)
{
	size_t len = 0;

	for (size_t i = 0; a[i] && a[i] == b[i]; i++) {
		if (a[i] == '/')
			len = i + 1;
	}
	return len;
}

/* Whether everybody may reach and read what has the real @path */
static bool is_public(const struct source *source, const char *path)
{
	__autofinder struct finder *finder = new_finder(source);

	return look_at(finder, &finder->above, path, 1) && everybody_can_read(finder);
}

bool is_public_source(const struct source *source)
{
	return is_public(source, source->real);
}

/* An error that says nothing about damage */
static struct error *refuse(const struct finder *finder, const char *why, const char *remedy)
{
	return with_advice(with_number(fail(EXIT_INVALID, "%s %s", finder->shown_name, why), EPERM),
			   remedy);
}

static struct error *follow(struct finder *finder)
{
	struct rights link = finder->rights;
	char target[PATH_MAX];
	struct error *error;
	u32 owner;

	error = resolve_link(finder, target, &owner);
	if (!error &&
	    !look_at(finder, &finder->beyond, target, common_folder(finder->source->real, target)))
		error = fail_errno(EXIT_INVALID, "%s is a link to %s", finder->shown_name, target);
	if (error)
		return with_advice(error, "To keep it as a link, use seal --exact.");
	finder->rights.is_private |= link.is_private;
	if (!S_ISREG(finder->rights.mode))
		return refuse(finder, "is a link to something other than a regular file",
			      COPY_ADVICE);
	if (owner && owner != finder->rights.uid &&
	    (finder->rights.device != link.device || !is_public(finder->source, target)))
		return refuse(finder, "is a link whose owner does not own its target",
			      "Give the link to the target's owner (chown -h), or let everybody read the target, on the link's file system.");
	return NULL;
}

static struct error *explain_absence(struct finder *finder, const char *path)
{
	/* Each search reads a whole folder. */
	__autofree char *near = finder->absent++ < 100 ? find_near_match(finder->source, path) : NULL;
	struct error *error;

	errno = ENOENT;
	if (near)
		return with_advice(fail_errno(EXIT_INVALID, "%s, whose name is nearly that of %s",
					      finder->shown_name, near),
				   "A name must have the list's very bytes, in the same Unicode form, and only / divides a path.");
	error = fail_errno(EXIT_INVALID, "%s", finder->shown_name);
	if (*path && strchr(" \t", strchr(path, 0)[-1]))
		error->advice = "Its line in the list ends with white space, which is part of the name.";
	return error;
}

struct error *find_entry(struct finder *finder, const char *path)
{
	const struct source *source = finder->source;
	bool needs_slash = !source->single && strchr(source->name, 0)[-1] != '/';
	char real[2 * PATH_MAX];

	snprintf(finder->shown_name, sizeof(finder->shown_name), "%s%s%s", source->name,
		 needs_slash ? "/" : "", source->single ? "" : path);
	errno = ENAMETOOLONG;
	if (strlen(path) < MAX_PATH_SIZE) {
		snprintf(real, sizeof(real), "%s%s", source->real, path);
		if (look_at(finder, &finder->above, real, strlen(source->real)))
			errno = 0;
	}
	if (errno == ELOOP)
		return refuse(finder, "lies beyond a link to a folder", COPY_ADVICE);
	if (errno == ENOENT)
		return explain_absence(finder, path);
	return errno ? fail_errno(EXIT_INVALID, "%s", finder->shown_name) : NULL;
}

struct error *find_recorded(struct finder *finder, const char *path, mode_t type)
{
	__autofree char *real = xasprintf("%s%s", finder->source->real, path);
	struct ancestors *above = &finder->above;
	bool is_there = look_at(finder, above, real, strlen(finder->source->real));
	unsigned int depth = 1;

	if (is_there && (finder->rights.mode & S_IFMT) == type)
		return NULL;
	/* What can't be examined may be more private than its parent. */
	if (!is_there && errno != ENOENT && errno != ENOTDIR && errno != ELOOP)
		return fail_errno(EXIT_INVALID, "%s", real);
	for (; *path; path++)
		depth += *path == '/';
	for (; above->depth < depth; above->depth++)
		above->steps[above->depth] = above->depth ? above->steps[above->depth - 1] :
							    finder->source->rights;
	finder->actual = above;
	finder->rights = above->steps[depth - 1];
	return NULL;
}

struct error *find_file(struct finder *finder, const char *path)
{
	try(find_entry(finder, path));
	if (S_ISLNK(finder->rights.mode) && !finder->source->follows_no_link)
		return follow(finder);
	if (!S_ISREG(finder->rights.mode))
		return fail(EXIT_INVALID, "%s is not a regular file", finder->shown_name);
	return NULL;
}

struct error *open_found(const struct finder *finder, struct file *file)
{
	struct error *error = open_storage(file, &finder->actual->folder, finder->name, false);
	struct stat st;

	file->name = finder->shown_name;
	if (error) {
		errno = error->number ?: EINVAL;
		free_error(error);
		return fail_errno(EXIT_INVALID, "%s", file->name);
	}
	/* The rights that were seen decide who learns its digest. */
	if (fstat(file->fd, &st) || st.st_uid != finder->rights.uid ||
	    st.st_gid != finder->rights.gid ||
	    summarize_acl(file, finder->actual->path, st.st_mode, st.st_dev).mode != finder->rights.mode)
		return fail(EXIT_INVALID, "%s was replaced while it was read", file->name);
	return NULL;
}
