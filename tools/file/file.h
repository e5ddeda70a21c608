/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening, reading and writing files */
#ifndef BLAKE3CTL_FILE_H
#define BLAKE3CTL_FILE_H

#include <fcntl.h>

#include "base/base.h"

/* A file, and its name for messages */
struct file {
	const char *name;
	int fd;
};

#define NO_FILE		((struct file){ .fd = -1 })
/* On a struct file variable: close it at the end of its scope. */
#define __autoclose	__cleanup(close_file)

/* @status is that of the error.  A file that is created has @mode, or else 0666. */
struct error *open_file(struct file *file, const char *name, int flags, int status);
struct error *open_file_mode(struct file *file, const char *name, int flags, mode_t mode,
			     int status);
/* It has no name, so it goes when it is closed. */
struct error *open_temporary(struct file *file);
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

/* overlap.c.  Whether writing to @name would change @file; that of a character device does not. */
bool is_same_file(const char *name, const struct file *file);

/* Bytes of a file or a device, from @start up to @end */
struct range {
	const struct file *file;
	u64 start, end;
};

/* Unlike is_same_file(), this sees through loop devices and partitions. */
struct error *ranges_overlap(struct range a, struct range b, bool *overlap);

#endif /* BLAKE3CTL_FILE_H */
