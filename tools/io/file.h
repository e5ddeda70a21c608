/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Opening, reading and writing files */
#ifndef BLAKE3CTL_FILE_H
#define BLAKE3CTL_FILE_H

#include <fcntl.h>
#include <sys/stat.h>

#include "base/base.h"

/* A file, and its name for messages */
struct file {
	const char *name;
	int fd;
};

#define NO_FILE		((struct file){ .fd = -1 })
/* On a struct file variable: close it at the end of its scope. */
#define __autoclose	__cleanup(close_file)

static inline void fclose_pointer(FILE **stream)
{
	if (*stream)
		fclose(*stream);
}

/* The same on a stream that is read, or NULL */
#define __autofclose	__cleanup(fclose_pointer)

static inline bool is_same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* As many links as the kernel follows in one path */
#define MAX_LINKS	40

/* How much to copy from one file to another at once.  It is too much for a stack. */
#define COPY_SIZE	(64 * 1024)

/* Call this first, so that no file can become descriptor 0, 1 or 2. */
struct error *reserve_standard_descriptors(void);

/* @status is that of the error.  A file that is created has the mode 0666. */
struct error *open_file(struct file *file, const char *name, int flags, int status);
/* It is in $TMPDIR, but has no name, so it goes when it is closed. */
struct error *open_temporary(struct file *file);
/* Give it @model's owner and the bits of its mode that are in @mask, as far as that is allowed. */
void copy_access(const struct file *file, const struct stat *model, mode_t mask);
/* Have the page cache let go of its pages, as far as they are clean and unused. */
void drop_cache(const struct file *file);
/* This does nothing to a file that is not open. */
void close_file(struct file *file);

/* The size of a regular file or a block device */
struct error *file_size(const struct file *file, u64 *size, int status);
/* Read until @len bytes or the end.  Return how many, or -1. */
ssize_t read_fully(int fd, void *buf, size_t len);
/* All of a file of up to @most bytes, and a NUL.  @text has room for one more than @most. */
struct error *read_small_file(const char *name, char *text, size_t most, size_t *len);
struct error *read_at(const struct file *file, void *buf, size_t len, u64 offset);
struct error *write_at(const struct file *file, const void *buf, size_t len, u64 offset);
struct error *write_fully(const struct file *file, const void *buf, size_t len);

/* open.c.  What @name is called within its folder. */
const char *last_part(const char *name);
struct error *open_folder_of(struct file *folder, const char *name);
/*
 * Open a regular file or a block device for reading, and nothing else.  With a @folder,
 * only the last part of @name is looked up.  Unless @follow, it must itself be a regular file.
 */
struct error *open_storage(struct file *file, const struct file *folder, const char *name,
			   bool follow);

#define DESCRIPTOR_FOLDER	"/proc/self/fd"
#define DESCRIPTOR_PATH_SIZE	32

/* A path that leads to the very file that is open.  Return false if there is no /proc. */
bool path_of_descriptor(char path[DESCRIPTOR_PATH_SIZE], int fd);
/* /proc/self, or -1.  It stays open, since another mount namespace's may not show this process. */
int own_proc_folder(void);
/* A file in that folder, or NULL */
FILE *open_own_proc_file(const char *name);

/* watch.c.  Call the first before a file is read, and the second after. */
struct error *watch_file(const struct file *file, struct stat *before);
struct error *require_unchanged(const struct file *file, const struct stat *before);

/* overlap.c.  Whether @name is the file or pipe that standard output goes to */
bool is_standard_output(const char *name);
/* The first line of a file, without its newline */
bool read_first_line(const char *path, char *value, size_t size);
/* The same of a block device's file in sysfs */
bool read_block_attribute(dev_t dev, const char *name, char *value, size_t size);
/* The number that a file of sysfs gives as MAJOR:MINOR, or 0 */
dev_t read_device_number(const char *path);

/* Bytes of a file or a device, from @start up to @end */
struct range {
	const struct file *file;
	u64 start, end;
};

static inline struct range whole_range(const struct file *file)
{
	return (struct range){ file, 0, INT64_MAX };
}

/* This sees through links, loop devices and partitions. */
struct error *ranges_overlap(struct range a, struct range b, bool *overlap);

#endif /* BLAKE3CTL_FILE_H */
