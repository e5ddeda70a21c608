/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Access control lists, of POSIX's kind and of NFSv4's */
#ifndef BLAKE3CTL_ACL_H
#define BLAKE3CTL_ACL_H

#include "io/file.h"

/* The others' bits in a mode */
enum { PASS = 01, WRITE = 02, READ = 04 };

/**
 * struct acl_summary - what a file's mode and ACL allow together
 * @mode: the mode, less whatever the ACL withholds from somebody
 * @added: the bits that the ACL may grant to somebody other than the owner
 * @has_pass_only: it may let a user pass a folder which that user can't read
 */
struct acl_summary {
	mode_t mode, added;
	bool has_pass_only;
};

/*
 * The ACL is that of @path, or of @file if that is not NULL.  @path is then the file's folder, with
 * a slash at the end.  @mode and @device are from the file's status.
 */
struct acl_summary summarize_acl(const struct file *file, const char *path, mode_t mode,
				 dev_t device);
/* An ACL that a new file has got from its folder would add readers that its mode does not show. */
void drop_acls(const struct file *file);
/* Give @file the owner, mode and ACL of the file at @path, whose status is @old. */
void copy_access_and_acl(const struct file *file, const char *path, const struct stat *old);

#endif /* BLAKE3CTL_ACL_H */
