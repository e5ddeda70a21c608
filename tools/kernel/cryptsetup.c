// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whether libcryptsetup takes BLAKE3.  It is asked, as that depends on how it was built. */

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/file.h"
#include "kernel/cryptsetup.h"

#define DROP_IN		"/systemd/system/systemd-veritysetup@.service.d/blake3.conf"
#define DIVERSION	"blake3-openssl-divert, a Debian package"
#define NOT_FOUND	127

/* Have veritysetup format one block in memory, after @setup in the shell.  Return its status. */
static int try_veritysetup(const char *setup)
{
	__autoclose struct file volume = NO_FILE;
	char command[320], path[DESCRIPTOR_PATH_SIZE];
	int status;

	volume.fd = memfd_create("volume", 0);
	if (volume.fd < 0 || ftruncate(volume.fd, 4096))
		return -1;
	path_of_descriptor(path, volume.fd);
	snprintf(command, sizeof(command),
		 "%s; f=%s; PATH=$PATH:/usr/sbin:/sbin; %s </dev/null >/dev/null 2>&1",
		 setup, path, "veritysetup format --hash=blake3 --salt=- --hash-offset=4096 $f $f");
	status = system(command);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void ask_cryptsetup(const char **veritysetup, const char **systemd)
{
	int status = try_veritysetup("unset OPENSSL_MODULES OPENSSL_CONF");

	if (!status) {
		*veritysetup = "yes";
		*systemd = "yes";
	} else if (status == NOT_FOUND) {
		*veritysetup = "no: it is not installed; Debian has it in cryptsetup-bin";
		*systemd = "unknown: install veritysetup, which shares its library, and ask again";
	} else if (access(BRIDGE_DIR "/legacy.so", F_OK)) {
		*veritysetup = "no: OpenSSL has no BLAKE3; install blake3-openssl";
		*systemd = *veritysetup;
	} else if (try_veritysetup("export OPENSSL_MODULES=" BRIDGE_DIR)) {
		*veritysetup = "no: libcryptsetup does not load the bridge; "
			       "it needs OpenSSL 3 with a legacy.so, and no FIPS mode";
		*systemd = *veritysetup;
	} else {
		*veritysetup = "yes, with OPENSSL_MODULES=" BRIDGE_DIR;
		if (access("/usr/lib" DROP_IN, F_OK))
			*systemd = "no: its drop-ins are missing; install blake3-openssl again";
		else if (!access("/etc" DROP_IN, F_OK))
			*systemd = "unknown: /etc" DROP_IN " overrides our drop-in";
		else
			*systemd = "yes, but RootImage= and mount -o verity.* need " DIVERSION;
	}
}
