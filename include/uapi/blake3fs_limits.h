/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR BSD-2-Clause */
/* The numbers of <uapi/blake3fs.h> that a program may need without the kernel's own headers */
#ifndef _UAPI_BLAKE3FS_LIMITS_H
#define _UAPI_BLAKE3FS_LIMITS_H

#define BLAKE3FS_MAGIC		0x62336673	/* "b3fs" */

/* The most files and links in a mount, and also the most folders below its top folder */
#define BLAKE3FS_MAX_FILES	1048576
#define BLAKE3FS_MAX_BACKING	4096
#define BLAKE3FS_MAX_TREES	4
/* The most bytes in one "entries" parameter */
#define BLAKE3FS_MAX_BATCH	65000
/* A file of up to this many bytes has no tree. */
#define BLAKE3FS_SMALL_SIZE	262144

#endif /* _UAPI_BLAKE3FS_LIMITS_H */
