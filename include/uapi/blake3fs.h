/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR BSD-2-Clause */
/*
 * How a program tells blake3fs what to show.  After fsopen("blake3fs"), it gives these to
 * fsconfig(), and once the file system is created nothing can be added.
 *
 *	"digest"	A string of 64 hex digits.  It is only a label, for /proc/mounts.
 *	"folder"	A descriptor of a backing folder, or of one backing file.  They are
 *			numbered from 0.  Mounts below a backing folder are not seen.
 *	"trees"		A descriptor of a further folder that may have trees, as DIGEST.b3tree.
 *	"single"	A flag.  In folder 0, a tree is PATH.b3tree, not .b3trees/DIGEST.b3tree.
 *	"entries"	Binary: whole entries, one after another.  It may be given many times.
 */
#ifndef _UAPI_BLAKE3FS_H
#define _UAPI_BLAKE3FS_H

#include <linux/types.h>

#define BLAKE3FS_MAGIC		0x62336673	/* "b3fs" */

/* The most files, and also the most folders */
#define BLAKE3FS_MAX_FILES	1048576
#define BLAKE3FS_MAX_BACKING	4096
#define BLAKE3FS_MAX_TREES	4
/* The most bytes in one "entries" */
#define BLAKE3FS_MAX_BATCH	65000
/* A file of up to this many bytes has no tree. */
#define BLAKE3FS_SMALL_SIZE	262144

/**
 * struct blake3fs_entry - a file or a folder in the mount
 * @parent: the number of the entry of its folder.  Entries are numbered from 0.
 * @uid: the owner that it shows
 * @gid: the group that it shows
 * @opener_uid: the user who opens the backing file, with no privilege; or 0 for the mounter
 * @opener_gid: that user's only group
 * @mode: S_IFREG or S_IFDIR, and bits of 0555
 * @backing: the number of the backing folder that has the file
 * @name_len: the length of its name, with no NUL
 * @path_len: the length of the backing file's path in @backing, with no NUL.  With none,
 *	that path is the file's own if @backing is 0, and otherwise @backing is the file.
 * @text: a file's digest, then the name, then the path, and zeroes up to a multiple of 4 bytes
 *
 * Entry 0 is the top folder, which has no name.  The others follow their parents, in the
 * order of @parent, and then in the byte order of their names.
 */
struct blake3fs_entry {
	__u32 parent;
	__u32 uid, gid;
	__u32 opener_uid, opener_gid;
	__u16 mode;
	__u16 backing;
	__u16 name_len, path_len;
	__u8 text[];
};

#endif /* _UAPI_BLAKE3FS_H */
