// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the running kernel can do with BLAKE3 */

#include <fnmatch.h>
#include <glob.h>
#include <kcapi.h>
#include <linux/if_alg.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <uapi/blake3fs.h>
#include <unistd.h>

#include "device/mapper.h"
#include "kernel/kernel.h"

/* Whether a line of a file matches a shell pattern */
static bool file_has(const char *name, const char *pattern)
{
	__autofclose FILE *file = fopen(name, "re");

	__autofree char *line = NULL;
	size_t size;

	while (file && getline(&line, &size, file) > 0) {
		if (!fnmatch(pattern, line, 0))
			return true;
	}
	return false;
}

bool module_is_installed(const char *name)
{
	char list[128], module[64];
	struct utsname system;

	uname(&system);
	snprintf(list, sizeof(list), "/lib/modules/%s/modules.dep", system.release);
	snprintf(module, sizeof(module), "*/%s.ko*", name);
	/* It may also be in no subdirectory. */
	return file_has(list, module) || file_has(list, module + strlen("*/"));
}

bool find_kernel_driver(struct kernel_driver *driver)
{
	char line[256], key[32], value[128];
	__autofclose FILE *list = fopen("/proc/crypto", "re");
	struct kernel_driver entry = {};
	bool ours = false;
	long best = -1;

	while (list && fgets(line, sizeof(line), list)) {
		if (sscanf(line, "%31s : %127s", key, value) != 2)
			continue;
		if (!strcmp(key, "name")) {
			ours = !strcmp(value, "blake3");
		} else if (!strcmp(key, "driver")) {
			memcpy(entry.name, value, sizeof(value));
		} else if (!strcmp(key, "module")) {
			entry.built_in = !strcmp(value, "kernel");
		} else if (!strcmp(key, "priority") && ours && atol(value) > best) {
			best = atol(value);
			*driver = entry;
		}
	}
	return best >= 0;
}

const char *module_advice(void)
{
	if (file_has("/proc/sys/crypto/fips_enabled", "1*"))
		return "BLAKE3 is not FIPS-approved; boot without fips=1";
	if (access("/proc/modules", F_OK))
		return "this kernel takes no modules; build BLAKE3 into it with make kernel-patch";
	if (!module_is_installed("blake3"))
		return "the blake3 module is not installed for this kernel; install blake3-dkms";
	return "the blake3 module is not loaded; run modprobe blake3, and see dmesg if it fails";
}

static int try_to_bind(const char *algorithm)
{
	__autoclose struct file alg = NO_FILE;
	struct sockaddr_alg address = { .salg_family = AF_ALG, .salg_type = "hash" };

	snprintf((char *)address.salg_name, sizeof(address.salg_name), "%s", algorithm);
	alg.fd = socket(AF_ALG, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	return alg.fd < 0 || bind(alg.fd, (struct sockaddr *)&address, sizeof(address)) ? errno : 0;
}

const char *af_alg_problem(const char *algorithm)
{
	static const char restriction[] = "/proc/sys/crypto/af_alg_restrict";
	int error = try_to_bind(algorithm);
	struct kernel_driver driver;
	struct kcapi_handle *handle;

	if (error && !access(restriction, F_OK) && !file_has(restriction, "0*"))
		return "crypto.af_alg_restrict keeps AF_ALG from blake3; "
		       "0 lifts that, but opens all of AF_ALG to every user";
	if (error == EAFNOSUPPORT)
		return "this kernel or sandbox has no AF_ALG; "
		       "it needs CONFIG_CRYPTO_USER_API_HASH, and af_alg not blacklisted";
	if (error == EPERM || error == EACCES)
		return "a security policy forbids AF_ALG; allow it there";
	if (error == ENOENT && !find_kernel_driver(&driver))
		return module_advice();
	if (error == ENOENT && try_to_bind("blake3"))
		return "AF_ALG can't hash here; run modprobe algif_hash";
	if (error)
		return error == ENOENT ? "there is no such driver; /proc/crypto lists them" :
					 strerror(error);

	kcapi_set_verbosity(KCAPI_LOG_NONE);
	if (kcapi_md_init(&handle, algorithm, 0))
		return "libkcapi can't ask the kernel about its drivers; run modprobe crypto_user";
	kcapi_md_destroy(handle);
	return NULL;
}

const char *dm_verity_problem(void)
{
	if (!access("/sys/module/dm_verity", F_OK) || module_is_installed("dm-verity"))
		return NULL;
	return "this kernel has no dm-verity; it needs CONFIG_DM_VERITY";
}

long long read_number(const char *path, long long otherwise)
{
	__autofclose FILE *file = fopen(path, "re");
	long long number;

	return file && fscanf(file, "%lld", &number) == 1 ? number : otherwise;
}

int loaded_interface(enum module module)
{
	/* Asking the device mapper would load it, so the image module has to be there first. */
	if (access(module == IMAGE_MODULE ? IMAGE_MODULE_DIR : FILES_SYSFS_DIR, F_OK))
		return -1;
	if (module == IMAGE_MODULE)
		return mapper_minor_version(IMAGE_TARGET);
	/* A module that states no number has the first interface. */
	return read_number(FILES_SYSFS_DIR "/interface", 1);
}

const char *interface_problem(enum module module)
{
	static const struct {
		const char *name, *mounts;
		int interface;
	} modules[MODULES] = {
		[IMAGE_MODULE] = { "dm-blake3", "unmount or close every image", IMAGE_INTERFACE },
		[FILES_MODULE] = { "blake3fs", "unmount all verified files", BLAKE3FS_INTERFACE },
	};
	static char texts[MODULES][320];
	const char *name = modules[module].name;
	int loaded = loaded_interface(module);

	if (loaded < 0 || loaded == modules[module].interface)
		return NULL;
	snprintf(texts[module], sizeof(texts[module]),
		 "the loaded %s module has interface %d, and this blake3ctl is for %d; with the modules of version %s installed, reboot, or reload it: first stop the readers, then %s, run modprobe -r %s, and mount again",
		 name, loaded, modules[module].interface, VERSION, modules[module].mounts, name);
	return texts[module];
}

const char *image_target_problem(void)
{
	if (!access(IMAGE_MODULE_DIR, F_OK) || module_is_installed("dm-blake3"))
		return NULL;
	return "the dm-blake3 module is not installed for this kernel; "
	       "blake3-dkms builds it where there is CONFIG_DM_BUFIO";
}

const char *files_problem(void)
{
	struct utsname system;

	if (file_has("/proc/filesystems", "*\tblake3fs\n"))
		return interface_problem(FILES_MODULE);
	uname(&system);
	if (strverscmp(system.release, "6.1") < 0)
		return "blake3fs needs Linux 6.1 or later";
	if (file_has("/proc/sys/crypto/fips_enabled", "1*"))
		return module_advice();
	if (module_is_installed("blake3fs"))
		return NULL;
	return "the blake3fs module is not installed for this kernel; install blake3-dkms";
}

static bool exists(const char *pattern)
{
	glob_t found;

	if (glob(pattern, 0, NULL, &found))
		return false;
	globfree(&found);
	return true;
}

/* Only our patches build BLAKE3 in, and they add it to both tables. */
static const char *table_problem(bool built_in, bool has_subsystem, const char *missing)
{
	if (!built_in)
		return "it takes its hash from a fixed table; build a kernel with make kernel-patch";
	return has_subsystem ? NULL : missing;
}

/* Which file shows a subsystem varies with the kernel. */
const char *fs_verity_problem(const struct kernel_driver *driver)
{
	return table_problem(driver->built_in,
			     exists("/proc/sys/fs/verity") || exists("/sys/fs/*/features/verity"),
			     "this kernel needs CONFIG_FS_VERITY");
}

const char *ima_problem(const struct kernel_driver *driver)
{
	return table_problem(driver->built_in,
			     exists("/sys/module/ima") || exists("/sys/kernel/security/ima"),
			     "this kernel needs CONFIG_IMA, and securityfs mounted");
}
