// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl ima: the signing that evmctl can't do, as it lacks our hash id */

#include <limits.h>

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

struct ima_request {
	const char *key_name, *certificate_name;
	bool fsverity, beside;
	int status;
};

static void sign_files(void *arg, char **names)
{
	struct ima_request *r = arg;
	struct signer signer;

	require_libcrypto("this");
	if (!r->key_name || !*names)
		errx(EXIT_INVALID, "ima sign needs --key, and a file");
	must(load_signer(&signer, r->key_name, r->certificate_name));
	/* One file's error does not stop the others. */
	for (; *names; names++)
		reports_success(ima_sign(&signer, *names, r->fsverity, r->beside), &r->status);
	free_signer(&signer);
}

static const struct action actions[] = {
	{ "sign", "--key=FILE FILE...", sign_files, 0, INT_MAX },
	{}
};

static int run(const struct command *command, int argc, char **argv)
{
	struct ima_request r = {};
	int option;

	while ((option = next_option(command, argc, argv)) != -1) {
		if (option == KEY)
			r.key_name = optarg;
		else if (option == CERTIFICATE)
			r.certificate_name = optarg;
		r.fsverity |= option == FSVERITY;
		r.beside |= option == SIGFILE;
	}
	run_action(command, &r, 0, argc, argv);
	return r.status;
}

const struct command ima_command = {
	.name = "ima",
	.summary = "sign files for IMA's appraisal",
	.about = "This works anywhere. Only a kernel built after make kernel-patch can appraise them.\n",
	.actions = actions,
	.options = options,
	.run = run,
};
