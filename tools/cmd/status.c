// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl status */

#include "cmd/cli.h"
#include "kernel/cryptsetup.h"
#include "kernel/kernel.h"

static const char about[] =
"Say whether the module is loaded, which driver serves blake3, and whether AF_ALG,\n"
"dm-verity, fs-verity, IMA, images, verified files, veritysetup and systemd can use it.\n"
"Give the interface numbers of the modules for images and files, if they are loaded.\n"
"Like any use of AF_ALG, this loads the module if it is installed. The exit status is 0\n"
"if a driver is there.\n";

static void answer(const char *subject, const char *problem)
{
	print_result(STDOUT_FILENO, "%-11s%s%s\n", subject, problem ? "no: " : "yes", problem ?: "");
}

static inline void answer_for_module(const char *subject, enum module module, const char *problem)
{
	int interface = loaded_interface(module);

	if (!problem)
		problem = interface_problem(module);
	if (problem || interface < 0)
		answer(subject, problem);
	else
		print_result(STDOUT_FILENO, "%-11syes, with interface %d\n", subject, interface);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct kernel_driver driver = {};
	const char *af_alg, *module, *veritysetup, *systemd;
	bool was_there, is_there;

	if (next_option(command, argc, argv) != -1 || optind != argc)
		errx(EXIT_INVALID, "status takes no arguments");

	require_kernel();
	was_there = find_kernel_driver(&driver);
	af_alg = af_alg_problem("blake3");
	is_there = find_kernel_driver(&driver);
	module = is_there ? NULL : module_advice();

	if (is_there)
		print_result(STDOUT_FILENO, "Module:    %s\n", driver.built_in ? "built in" :
			     was_there ? "loaded" : "loaded, on demand just now");
	else
		answer("Module:", module);
	print_result(STDOUT_FILENO, "Driver:    %s\n", is_there ? driver.name : "none");
	answer("AF_ALG:", af_alg);
	answer("dm-verity:", module ?: dm_verity_problem());
	answer("fs-verity:", fs_verity_problem(&driver));
	answer("IMA:", ima_problem(&driver));
	answer_for_module("Images:", IMAGE_MODULE, module ?: image_target_problem());
	answer_for_module("Files:", FILES_MODULE, module ?: files_problem());
	ask_cryptsetup(&veritysetup, &systemd);
	print_result(STDOUT_FILENO, "veritysetup: %s\n", veritysetup);
	print_result(STDOUT_FILENO, "systemd:   %s\n", systemd);
	return !is_there;
}

const struct command status_command = {
	.name = "status",
	.summary = "say what on this kernel can use BLAKE3, and what to do if not",
	.about = about,
	.run = run,
};
