/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the running kernel can do with BLAKE3.  A problem is its cause and cure, or NULL. */
#ifndef BLAKE3CTL_KERNEL_H
#define BLAKE3CTL_KERNEL_H

#include "base/base.h"

#define IMAGE_TARGET		"blake3"
/* The target's interface number, which is the minor number of its version */
#define IMAGE_INTERFACE		2

/* It is there while the image target is loaded, or built in. */
#define IMAGE_MODULE_DIR	"/sys/module/dm_blake3"
/* The same for verified files */
#define FILES_SYSFS_DIR		"/sys/fs/blake3fs"

/* The modules that have an interface number */
enum module { IMAGE_MODULE, FILES_MODULE, MODULES };

struct kernel_driver {
	char name[128];
	bool built_in;
};

/* Find the driver that serves "blake3" now. */
bool find_kernel_driver(struct kernel_driver *driver);
/* Why there is none, and what to do */
const char *module_advice(void);
bool module_is_installed(const char *name);
/* The number that a file of sysfs holds, or @otherwise */
long long read_number(const char *path, long long otherwise);

/* The loaded module's interface number, or -1 if it is not loaded or can't be asked */
int loaded_interface(enum module module);
/* If that is not the number that this tool was built for, say so, and how to reload. */
const char *interface_problem(enum module module);

/* This may load modules, as any use of AF_ALG would. */
const char *af_alg_problem(const char *algorithm);
const char *dm_verity_problem(void);
const char *image_target_problem(void);
const char *files_problem(void);
const char *fs_verity_problem(const struct kernel_driver *driver);
const char *ima_problem(const struct kernel_driver *driver);

#endif /* BLAKE3CTL_KERNEL_H */
