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

#include <linux/ioctl.h>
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

/**
 * struct blake3fs_file - a file of a mount, for BLAKE3FS_IOC_NEXT_FILE
 * @number: the entry to start at.  It is set to that of the first file from there on.
 * @digest: receives that file's digest
 * @path: receives its path from the top of the file system
 */
struct blake3fs_file {
	__u32 number;
	__u8 digest[32];
	char path[4096];
};

#define BLAKE3FS_OPEN_DATA	0
#define BLAKE3FS_OPEN_TREE	1

/**
 * struct blake3fs_open - a backing file, for BLAKE3FS_IOC_OPEN
 * @number: the file's entry
 * @what: BLAKE3FS_OPEN_DATA; or BLAKE3FS_OPEN_TREE for the tree in backing folder 0, plus N
 *	for the tree in the Nth folder that was given as "trees"
 */
struct blake3fs_open {
	__u32 number, what;
};

/*
 * These work on any file or folder of a mount, and need CAP_SYS_ADMIN.  The first fails with
 * ENOENT if there is no further file.  The second returns a read-only descriptor, whose bytes
 * are not checked, or fails with ERANGE if there is no such entry or folder.
 */
#define BLAKE3FS_IOC_NEXT_FILE	_IOWR(0xb3, 0xe0, struct blake3fs_file)
#define BLAKE3FS_IOC_OPEN	_IOW(0xb3, 0xe1, struct blake3fs_open)

#endif /* _UAPI_BLAKE3FS_H */
