// SPDX-License-Identifier: GPL-2.0-only
/* blake3ctl sum: b3sum's command line, with the hashing done by the kernel or here */

#include <blake3_tree.h>
#include <kcapi.h>
#include <unistd.h>

#include "kernel.h"
#include "sums.h"

static const char usage[] =
"Usage: blake3ctl sum [OPTION...] [FILE...]\n"
"\n"
"Print or check BLAKE3 checksums. With no FILE, or for -, read standard input.\n"
"\n"
"      --keyed               use the keyed mode, with 32 bytes from standard input\n"
"      --derive-key=CONTEXT  use the key derivation mode\n"
"      --tag                 print BLAKE3 (FILE) = DIGEST\n"
"      --no-names            print only the digests\n"
"      --raw                 write one digest as bytes\n"
"  -c, --check               check the checksums that each FILE lists\n"
"      --quiet               with --check, print only the failures\n"
"      --driver=NAME         use this driver, such as blake3-avx2\n"
"      --userspace           hash in this process, not in the kernel\n";

enum { KEYED = 256, DERIVE_KEY, DRIVER, USERSPACE };

static const struct option options[] = {
	{ "keyed", no_argument, NULL, KEYED },
	{ "derive-key", required_argument, NULL, DERIVE_KEY },
	{ "driver", required_argument, NULL, DRIVER },
	{ "userspace", no_argument, NULL, USERSPACE },
	SUMS_OPTIONS
};

static struct {
	const char *context, *driver;
	bool keyed, userspace;
	u8 key[BLAKE3_KEY_SIZE + 1];
} given;

static struct sums sums;
static u8 digest[BLAKE3_DIGEST_SIZE];

static struct kcapi_handle *handle;

/* libkcapi splices only what fits its pipe, and sends anything longer. */
static int kernel_update(const u8 *bytes, size_t len)
{
	size_t most = max(kcapi_get_maxsplicesize(handle), 4096);
	ssize_t error = 0;

	for (size_t done = 0; done < len && error >= 0; done += most)
		error = kcapi_md_update(handle, bytes + done, min(most, len - done));
	return error < 0 ? -error : 0;
}

static void open_kernel(void)
{
	const char *problem;
	char name[64];
	int error = 0;

	snprintf(name, sizeof(name), "blake3%s%s%s", given.context ? "-kdf" : "",
		 given.driver ? "-" : "", given.driver ? backend_name(given.driver) : "");
	kcapi_set_verbosity(KCAPI_LOG_NONE);
	if (kcapi_md_init(&handle, name, 0)) {
		problem = af_alg_problem(name) ?: "libkcapi failed";
		errx(EXIT_INVALID, "the kernel can't hash with %s: %s\n"
		     "To hash in this process instead, pass --userspace.", shown(name), problem);
	}
	/* A user may be over their quota for pipes; a small one is only slower. */
	kcapi_set_maxsplicesize(handle, 512 * 1024);
	if (given.keyed)
		error = kcapi_md_setkey(handle, given.key, BLAKE3_KEY_SIZE);
	if (given.context)
		error = kcapi_md_setkey(handle, (const u8 *)given.context, strlen(given.context));
	if (error < 0)
		errx(EXIT_INVALID, "the kernel refused the key or context (%s); try --userspace",
		     strerror(-error));
}

static int kernel_hash(int fd, const struct checksum *entry)
{
	int error = feed_file(fd, kernel_update);
	ssize_t got = error ? -error : kcapi_md_final(handle, digest, sizeof(digest));

	if (got == sizeof(digest))
		return 0;
	/* The next file must not follow what this one left in the socket or in libkcapi's pipe. */
	kcapi_md_destroy(handle);
	open_kernel();
	return got < 0 ? -got : EIO;
}

static void start_kernel(void)
{
	open_kernel();
	sums.hash = kernel_hash;
}

static struct blake3_params params;
static struct blake3_state state;
static struct blake3_cv stack[BLAKE3_MAX_LEVELS];

static int userspace_update(const u8 *bytes, size_t len)
{
	blake3_tree_update(&params, &state, stack, bytes, len);
	return 0;
}

static int userspace_hash(int fd, const struct checksum *entry)
{
	int error;

	state.count = 0;
	error = feed_file(fd, userspace_update);
	blake3_tree_finup(&params, &state, stack, digest, 0, digest);
	return error;
}

static void start_userspace(void)
{
	const struct blake3_backend *backend = find_backend(given.driver);

	if (given.keyed)
		blake3_params_keyed(&params, backend, given.key);
	else if (given.context)
		blake3_params_derive(&params, backend, (const u8 *)given.context,
				     strlen(given.context));
	else
		blake3_params_plain(&params, backend);
	sums.hash = userspace_hash;
}

static void print(void)
{
	print_digest(&sums, digest, sizeof(digest));
}

static bool matches(const struct checksum *entry)
{
	return !memcmp(entry->digest, digest, sizeof(digest));
}

static const char *misfit(const struct checksum *entry)
{
	if (entry->tag && strcasecmp(entry->tag, sums.tag))
		return "its tag is not BLAKE3";
	return entry->size == sizeof(digest) ? NULL : "its digest is not 64 hex digits";
}

static void read_key(void)
{
	ssize_t got = read_fully(STDIN_FILENO, given.key, sizeof(given.key));

	if (got < 0)
		err(EXIT_INVALID, "can't read the key");
	if (got < BLAKE3_KEY_SIZE)
		errx(EXIT_INVALID, "the key on standard input has %zd bytes, not 32", got);
	if (got > BLAKE3_KEY_SIZE)
		errx(EXIT_INVALID, "the key on standard input has more than 32 bytes; "
		     "it must be raw, with no newline");
	sums.stdin_taken = true;
}

int cmd_sum(int argc, char **argv)
{
	int option;

	sums = (struct sums){ .print = print, .matches = matches, .misfit = misfit,
			      .tag = "BLAKE3" };
	while ((option = next_sums_option(&sums, argc, argv, "chV", options, usage)) != -1) {
		if (option == KEYED)
			given.keyed = true;
		else if (option == DERIVE_KEY)
			given.context = optarg;
		else if (option == DRIVER)
			given.driver = optarg;
		else if (option == USERSPACE)
			given.userspace = true;
	}
	if (given.keyed && given.context)
		errx(EXIT_INVALID, "--keyed can't be used with --derive-key");
	if (given.keyed && optind == argc)
		errx(EXIT_INVALID, "--keyed reads the key from standard input, so it needs a FILE");

	if (given.keyed)
		read_key();
	if (given.userspace)
		start_userspace();
	else
		start_kernel();
	return run_sums(&sums, argv + optind);
}
