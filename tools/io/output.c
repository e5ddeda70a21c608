// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Outputs that appear whole or not at all */

#include <limits.h>
#include <unistd.h>

#include "io/acl.h"
#include "io/output.h"

static struct error *cannot_write(const char *name)
{
	return fail_errno(EXIT_INVALID, "can't write %s", name);
}

struct error *protect_inputs(const struct file *file, const struct file *const *inputs)
{
	bool overlap = false;
	struct stat st;

	if (fstat(file->fd, &st))
		return cannot_write(file->name);
	for (; *inputs && (S_ISREG(st.st_mode) || S_ISBLK(st.st_mode)); inputs++) {
		if ((*inputs)->fd >= 0)
			try(ranges_overlap(whole_range(file), whole_range(*inputs), &overlap));
		if (overlap)
			return fail(EXIT_INVALID, "writing %s would overwrite %s", file->name,
				    (*inputs)->name);
	}
	return NULL;
}

/* Look at what has the name now.  If nothing does, @st->st_mode is 0. */
static struct error *examine(const char *name, int at, const char *part, int flags,
			     const struct file *const *inputs, struct stat *st)
{
	__autoclose struct file old = { name, openat(at, part, O_PATH | O_CLOEXEC | flags) };

	*st = (struct stat){};
	if (old.fd < 0 || fstat(old.fd, st))
		return errno == ENOENT && *part ? NULL : cannot_write(name);
	if (S_ISDIR(st->st_mode)) {
		errno = EISDIR;
		return cannot_write(name);
	}
	return protect_inputs(&old, inputs);
}

struct error *create_output_in(struct output *output, const struct file *folder, const char *name,
			       mode_t mode, const struct file *const *inputs)
{
	struct stat st;

	try(examine(name, folder->fd, last_part(name), O_NOFOLLOW, inputs, &st));
	output->file.name = name;
	output->file.fd = open_draft(&output->draft, folder->fd, last_part(name), mode);
	return output->file.fd < 0 ? cannot_write(name) : NULL;
}

void rename_output(struct output *output, const char *name)
{
	output->file.name = name;
	free(output->draft.name);
	output->draft.name = xstrdup(last_part(name));
}

/* The kernel's rule for a folder such as /tmp, which reading a link would get around */
static bool may_follow(const char *path)
{
	__autoclose struct file folder = NO_FILE;
	struct stat link, dir;

	free_error(open_folder_of(&folder, path));
	if (fstat(folder.fd, &dir) || fstatat(folder.fd, last_part(path), &link, AT_SYMLINK_NOFOLLOW))
		return false;
	errno = EACCES;
	return S_ISLNK(link.st_mode) && (~dir.st_mode & (S_ISVTX | 0002) ||
					 link.st_uid == geteuid() || link.st_uid == dir.st_uid);
}

/* The descriptor of ours that the link @path stands for, as /dev/fd/3 does, or -1 */
static int descriptor_at(const char *path)
{
	__autoclose struct file folder = NO_FILE;
	struct stat dir, ours;

	free_error(open_folder_of(&folder, path));
	if (fstat(folder.fd, &dir) || stat(DESCRIPTOR_FOLDER, &ours) || !is_same_inode(&dir, &ours))
		return -1;
	return atoi(last_part(path));
}

/* Unlike realpath(), this follows a link to a file that is not there, and stops at a descriptor. */
static bool follow_links(const char *name, char path[PATH_MAX])
{
	char target[PATH_MAX];
	size_t kept = 0;
	ssize_t len = strlen(name);

	for (int links = 0; links <= MAX_LINKS && kept + len < PATH_MAX; links++) {
		memcpy(path + kept, name, len);
		path[kept + len] = 0;
		len = readlink(path, target, sizeof(target));
		if (len <= 0 || descriptor_at(path) >= 0)
			return true;
		if (!may_follow(path))
			return false;
		name = target;
		kept = *target != '/' && strchr(path, '/') ? strrchr(path, '/') + 1 - path : 0;
	}
	errno = ENAMETOOLONG;
	return false;
}

/* Whoever redirected it holds that very file, and may be appending. */
static struct error *share_descriptor(struct output *output, const char *name, int fd,
				      const struct file *const *inputs)
{
	struct file *file = &output->file;

	*file = (struct file){ name, fcntl(fd, F_DUPFD_CLOEXEC, 0) };
	output->shared = true;
	if (file->fd < 0)
		return cannot_write(name);
	/* That is what stands in for one that was closed. */
	if (fcntl(file->fd, F_GETFL) & O_PATH) {
		errno = EBADF;
		return cannot_write(name);
	}
	return protect_inputs(file, inputs);
}

static struct error *create_file(struct output *output, const char *name, mode_t mode,
				 const struct stat *old, const struct file *const *inputs)
{
	__autoclose struct file folder = NO_FILE;
	char path[PATH_MAX];
	int fd;

	if (!follow_links(name, path))
		return cannot_write(name);
	fd = old->st_mode ? descriptor_at(path) : -1;
	if (fd >= 0)
		return share_descriptor(output, name, fd, inputs);
	/* A rename would replace even a file that is protected from writing. */
	if (old->st_mode && faccessat(AT_FDCWD, name, W_OK, AT_EACCESS))
		return cannot_write(name);
	try(open_folder_of(&folder, path));
	fd = open_draft(&output->draft, folder.fd, last_part(path), old->st_mode ? 0600 : mode);
	output->file = (struct file){ name, fd };
	if (fd < 0 && old->st_mode)
		return fail_errno(EXIT_INVALID, "can't replace %s, for lack of a new file beside it",
				  name);
	if (fd < 0)
		return cannot_write(name);
	if (old->st_mode)
		copy_access_and_acl(&output->file, path, old);
	return NULL;
}

struct error *create_ordered_output(struct output *output, const char *name, mode_t mode,
				    const struct file *const *inputs)
{
	struct stat st;

	if (!name || is_standard_output(name))
		return share_descriptor(output, name ?: "standard output", STDOUT_FILENO, inputs);
	try(examine(name, AT_FDCWD, name, 0, inputs, &st));
	if (!st.st_mode || (S_ISREG(st.st_mode) && st.st_nlink))
		return create_file(output, name, mode, &st, inputs);
	/* O_EXCL refuses a disk that is mounted or mapped. */
	return open_file(&output->file, name,
			 O_WRONLY | O_NOCTTY | (S_ISBLK(st.st_mode) ? O_EXCL : O_TRUNC),
			 EXIT_INVALID);
}

struct error *create_output(struct output *output, const char *name, mode_t mode,
			    const struct file *const *inputs)
{
	try(create_ordered_output(output, name, mode, inputs));
	if (!output->shared && !lseek(output->file.fd, 0, SEEK_SET))
		return NULL;
	output->stream = output->file;
	output->file = NO_FILE;
	return open_temporary(&output->file);
}

struct error *require_other_output(const struct output *output, const struct output *other)
{
	const struct draft *a = &output->draft, *b = &other->draft;
	struct stat in_a, in_b;

	if (!a->name || !b->name || strcmp(a->name, b->name))
		return NULL;
	if (fstat(a->folder.fd, &in_a) || fstat(b->folder.fd, &in_b))
		return cannot_write(output->file.name);
	if (!is_same_inode(&in_a, &in_b))
		return NULL;
	return fail(EXIT_INVALID, "writing %s would overwrite %s", output->file.name,
		    other->file.name);
}

struct error *reserve_output(const struct output *output, u64 size)
{
	const struct file *file = &output->file;
	struct stat st;
	u64 room;

	if (fstat(file->fd, &st))
		return cannot_write(file->name);
	if (S_ISREG(st.st_mode) && size && fallocate(file->fd, 0, 0, size) && errno != EOPNOTSUPP)
		return cannot_write(file->name);
	room = S_ISBLK(st.st_mode) ? (u64)lseek(file->fd, 0, SEEK_END) : size;
	if (room < size)
		return fail(EXIT_INVALID, "%s is too small: it has %" PRIu64
			    " bytes, and needs %" PRIu64, file->name, room, size);
	return NULL;
}

static struct error *copy_to_stream(const struct file *from, const struct file *stream)
{
	__autofree u8 *piece = xmalloc_aligned(COPY_SIZE);
	u64 size;

	try(file_size(from, &size, EXIT_INVALID));
	for (u64 done = 0; done < size; done += COPY_SIZE) {
		size_t len = min_t(u64, size - done, COPY_SIZE);

		try(read_at(from, piece, len, done));
		try(write_fully(stream, piece, len));
	}
	return NULL;
}

struct error *commit_output(struct output *output)
{
	const struct file *file = &output->file;

	if (file->fd < 0)
		return NULL;
	if (output->stream.fd >= 0)
		return copy_to_stream(file, &output->stream);
	/* Some file systems say only now that they are full.  A character device can't sync. */
	if (fsync(file->fd) && errno != EINVAL)
		return cannot_write(file->name);
	if (output->draft.name && publish_draft(&output->draft, file->fd))
		return cannot_write(file->name);
	return NULL;
}

void close_output(struct output *output)
{
	close_file(&output->stream);
	close_draft(&output->draft, &output->file);
}
