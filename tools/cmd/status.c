// SPDX-License-Identifier: GPL-2.0-only
/* blake3ctl status */

#include <glob.h>

#include "kernel.h"

static const char usage[] =
"Usage: blake3ctl status\n"
"\n"
"Say whether the module is loaded, which driver serves blake3, and whether AF_ALG,\n"
"dm-verity, fs-verity and IMA can use it. Like any use of AF_ALG, this loads the\n"
"module if it is installed. The exit status is 0 if a driver is there.\n";

static void report(const char *subject, const char *problem)
{
	printf("%-11s%s%s\n", subject, problem ? "no: " : "yes", problem ?: "");
}

/*
 * Only our patches build BLAKE3 in, and they add it to both tables.  A kernel
 * that has the subsystem has a file that matches @signs; which, varies.
 */
static const char *table_problem(bool built_in, const char *signs, const char *missing)
{
	glob_t found;

	if (!built_in)
		return "it takes its hash from a fixed table; build a kernel with make kernel-patch";
	if (glob(signs, GLOB_BRACE, NULL, &found))
		return missing;
	globfree(&found);
	return NULL;
}

int cmd_status(int argc, char **argv)
{
	static const struct option options[] = { COMMON_OPTIONS };
	struct kernel_driver driver = {};
	const char *af_alg, *module;
	bool was_there, is_there;

	if (next_option(argc, argv, "V", options, usage) != -1 || optind != argc)
		errx(EXIT_INVALID, "status takes no arguments");

	was_there = find_kernel_driver(&driver);
	af_alg = af_alg_problem("blake3");
	is_there = find_kernel_driver(&driver);
	module = is_there ? NULL : module_advice();

	if (is_there)
		printf("Module:    %s\n", driver.built_in ? "built in" :
		       was_there ? "loaded" : "loaded, on demand just now");
	else
		report("Module:", module);
	printf("Driver:    %s\n", is_there ? driver.name : "none");
	report("AF_ALG:", af_alg);
	report("dm-verity:", module ?: dm_verity_problem());
	report("fs-verity:", table_problem(driver.built_in,
					   "{/proc/sys/fs,/sys/fs/*/features}/verity",
					   "this kernel needs CONFIG_FS_VERITY"));
	report("IMA:", table_problem(driver.built_in, "/sys/{module,kernel/security}/ima",
				     "this kernel needs CONFIG_IMA, and securityfs mounted"));
	return !is_there;
}
