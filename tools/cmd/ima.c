// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl ima: the signing that evmctl can't do, as it lacks our hash id */

#include "cmd/cli.h"
#include "ima/ima.h"

enum { KEY = 'k', SIGFILE = 'f', CERTIFICATE = 256, FSVERITY };

static const struct option_row options[] = {
	HEADING("\n", 22),
	{ "key", KEY, "FILE", "the private key: ECDSA, in PEM or DER" },
	{ "cert", CERTIFICATE, "FILE", "its certificate, to take the key's id from" },
	{ "fsverity", FSVERITY, NULL, "sign the fs-verity digest, not that of the content" },
	{ "sigfile", SIGFILE, NULL, "write FILE.sig, and leave security.ima alone" },
	{}
};

static const char *key_name, *certificate_name;
static bool fsverity, beside;
static int status;

static void sign_files(void *arg, char **names)
{
	struct signer signer;

	/* The compiler then drops the calls that follow, which such a build lacks. */
	if (!HAVE_LIBCRYPTO)
		errx(EXIT_INVALID, "this needs OpenSSL 3's libcrypto, which this build %s",
		     OFFLINE ? "with OFFLINE=1 leaves out" : "did not find");
	if (!key_name || !*names)
		errx(EXIT_INVALID, "ima sign needs --key, and a file");
	must(load_signer(&signer, key_name, certificate_name));
	/* One file's error does not stop the others. */
	for (; *names; names++) {
		struct error *error = ima_sign(&signer, *names, fsverity, beside);

		if (error) {
			status = error->status;
			report(error);
		}
	}
	free_signer(&signer);
}

static const struct action actions[] = {
	{ "sign", "--key=FILE FILE...", sign_files },
	{}
};

static int run(const struct command *command, int argc, char **argv)
{
	const struct action *action;
	int option;

	while ((option = next_option(command, argc, argv)) != -1) {
		if (option == KEY)
			key_name = optarg;
		else if (option == CERTIFICATE)
			certificate_name = optarg;
		fsverity |= option == FSVERITY;
		beside |= option == SIGFILE;
	}
	action = next_action(command, argv);
	action->run(NULL, argv + optind);
	return status;
}

const struct command ima_command = {
	.name = "ima",
	.summary = "sign files for IMA's appraisal",
	.about = "This works anywhere. Only a kernel built after make kernel-patch can appraise them.\n",
	.actions = actions,
	.options = options,
	.run = run,
};
