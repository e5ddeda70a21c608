/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR BSD-2-Clause */
/*
 * How a program tells blake3fs what to show.  After fsopen("blake3fs"), it gives the parameters
 * below to fsconfig().  Once the file system is created, nothing can be added.
 *
 * A backing file is the untrusted file that holds the bytes of a file in the mount, and a
 * backing folder is a folder that has backing files.  A file's tree is a further file, of
 * hashes, with which any 4 KiB can be checked against the file's BLAKE3 digest.
 *
 *	"interface"	BLAKE3FS_INTERFACE, as a decimal string.  It comes before any entries.
 *	"digest"	A string of 64 hex digits.  It is only a label, for /proc/mounts.
 *	"size"		A decimal string: the bytes of all backing files.  It is only for statfs().
 *	"folder"	A descriptor of a backing folder, or of one backing file.  It may be given
 *			many times, and the folders are numbered from 0 in that order.  Mounts
 *			below a backing folder are not seen.
 *	"trees"		A descriptor of a further folder that may have trees, as DIGEST.b3tree.
 *	"single"	A flag.  In folder 0, a tree is PATH.b3tree, not .b3trees/DIGEST.b3tree.
 *	"entries"	Binary: whole struct blake3fs_entry records, one after another.  It may
 *			be given many times.
 */
#ifndef _UAPI_BLAKE3FS_H
#define _UAPI_BLAKE3FS_H

#include <linux/ioctl.h>
#include <linux/types.h>

#include "blake3fs_limits.h"

/*
 * The number of this form of the parameters and entries.  /sys/fs/blake3fs/interface has the
 * loaded module's number, and the module takes no other form.  The ioctls are the same in all.
 */
#define BLAKE3FS_INTERFACE	2

/**
 * struct blake3fs_entry - a file, a folder or a symbolic link in the mount
 * @mtime: the modification time that the mount shows, in seconds since 1970.  If this is 0,
 *	the mount shows the time at which it was made.
 * @mtime_nsec: the nanoseconds of that time
 * @parent: the entry number of the folder that contains this entry.  Entries are numbered
 *	from 0, in the order in which they are given.
 * @uid: the owner that the mount shows for the file or folder
 * @gid: the group that the mount shows for the file or folder
 * @opener_uid: the user as whom the kernel opens the backing file, with no capabilities; or
 *	0 to open it with the mounter's credentials
 * @opener_gid: the only group that @opener_uid has while it opens the backing file
 * @mode: S_IFREG or S_IFDIR, and permission bits within 0755; or S_IFLNK | 0777
 * @backing: the number of the backing folder that has the file
 * @name_len: the length of the entry's name in @text, with no NUL
 * @path_len: the length of the path in @text, with no NUL.  That is the backing file's path
 *	within @backing.  If @path_len and @backing are both 0, the backing file has the same path
 *	as the file has in the mount.  If only @path_len is 0, @backing is itself the backing
 *	file.  For a link, the path is its target, which is not empty and is followed by a NUL.
 * @text: the 32-byte digest (for a file only), then the name, then the path, and zeroes up
 *	to a multiple of 8 bytes
 *
 * Entry 0 is the top folder, which has no name.  Every other entry comes after its parent.
 * They are sorted by @parent, and then in the byte order of their names.
 */
struct blake3fs_entry {
	__s64 mtime;
	__u32 mtime_nsec;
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
 * @number: the entry number at which to start looking.  It receives the entry number of the
 *	first file from there on.
 * @digest: receives the digest of the file that was found
 * @path: receives the path of the file that was found, from the top of the file system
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
 * @number: the file's entry number
 * @what: BLAKE3FS_OPEN_DATA for the backing file, BLAKE3FS_OPEN_TREE for the file's tree in
 *	backing folder 0, or BLAKE3FS_OPEN_TREE + N for its tree in the Nth folder that was given
 *	as "trees", counting from 1
 */
struct blake3fs_open {
	__u32 number, what;
};

/*
 * These ioctls work on any file or folder of a mount, and need CAP_SYS_ADMIN.
 * BLAKE3FS_IOC_NEXT_FILE fails with ENOENT if there is no further file.  BLAKE3FS_IOC_OPEN
 * returns a read-only descriptor, whose bytes are not checked.  It fails with ERANGE if @number
 * is not a file's entry, or if @what names no folder.
 */
#define BLAKE3FS_IOC_NEXT_FILE	_IOWR(0xb3, 0xe0, struct blake3fs_file)
#define BLAKE3FS_IOC_OPEN	_IOW(0xb3, 0xe1, struct blake3fs_open)

#endif /* _UAPI_BLAKE3FS_H */
