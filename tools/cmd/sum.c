// SPDX-License-Identifier: GPL-2.0-only
/* blake3ctl sum: b3sum's command line, with the hashing done by the kernel or here */

#include <kcapi.h>
#include <unistd.h>

#include "kernel.h"
#include "sums.h"

#include <crypto/blake3.h>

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
"      --no-mmap             read the files, and don't map them\n"
"      --userspace           hash in this process, not in the kernel\n"
"With --userspace:\n"
"  -l, --length=N            print N bytes of extended output (default: 32)\n"
"      --seek=N              start at its byte N\n"
"      --num-threads=N       use at most N threads (default: one for each CPU)\n";

enum { KEYED = 256, DERIVE_KEY, DRIVER, USERSPACE, NO_MMAP, SEEK, NUM_THREADS };

static const struct option options[] = {
	{ "keyed", no_argument, NULL, KEYED },
	{ "derive-key", required_argument, NULL, DERIVE_KEY },
	{ "driver", required_argument, NULL, DRIVER },
	{ "userspace", no_argument, NULL, USERSPACE },
	{ "no-mmap", no_argument, NULL, NO_MMAP },
	{ "length", required_argument, NULL, 'l' },
	{ "seek", required_argument, NULL, SEEK },
	{ "num-threads", required_argument, NULL, NUM_THREADS },
	SUMS_OPTIONS
};

static struct {
	const char *context, *driver;
	bool keyed, userspace, no_mmap;
	u64 length, seek;
	unsigned int threads;
	u8 key[BLAKE3_KEY_SIZE + 1];
} given = { .length = BLAKE3_DIGEST_SIZE };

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

static void kernel_print(void)
{
	print_digest(&sums, digest, sizeof(digest));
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
	int error = feed_file(fd, !given.no_mmap, kernel_update);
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
	sums.print = kernel_print;
}

static struct blake3_ctx fresh, ctx;
static struct blake3_xof xof;

static int userspace_update(const u8 *bytes, size_t len)
{
	blake3_update_parallel(&ctx, bytes, len, given.threads);
	return 0;
}

static int userspace_hash(int fd, const struct checksum *entry)
{
	int error;

	ctx = fresh;
	error = feed_file(fd, !given.no_mmap, userspace_update);
	blake3_xof_init(&xof, &ctx);
	return error ?: entry ? -blake3_xof_read(&xof, given.seek, digest, sizeof(digest)) : 0;
}

static void userspace_print(void)
{
	u8 piece[64 * 1024];
	size_t len;

	for (u64 done = 0; done < given.length && !ferror(stdout); done += len) {
		len = min_t(u64, given.length - done, sizeof(piece));
		blake3_xof_read(&xof, given.seek + done, piece, len);
		print_digest(&sums, piece, len);
	}
}

static void start_userspace(void)
{
	blake3_library_backend = find_backend(given.driver);
	given.threads = given.threads ?: count_cpus();
	if (given.keyed)
		blake3_init_keyed(&fresh, given.key);
	else if (given.context)
		blake3_init_derive_key(&fresh, given.context, strlen(given.context));
	else
		blake3_init(&fresh);
	sums.hash = userspace_hash;
	sums.print = userspace_print;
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

	sums = (struct sums){ .matches = matches, .misfit = misfit, .tag = "BLAKE3" };
	while ((option = next_sums_option(&sums, argc, argv, "chl:V", options, usage)) != -1) {
		if (option == KEYED)
			given.keyed = true;
		else if (option == DERIVE_KEY)
			given.context = optarg;
		else if (option == DRIVER)
			given.driver = optarg;
		else if (option == USERSPACE)
			given.userspace = true;
		else if (option == NO_MMAP)
			given.no_mmap = true;
		else if (option == 'l')
			given.length = parse_number("--length", optarg, U64_MAX);
		else if (option == SEEK)
			given.seek = parse_number("--seek", optarg, U64_MAX);
		else if (option == NUM_THREADS)
			given.threads = parse_number("--num-threads", optarg, UINT32_MAX);
	}
	if (!given.userspace && (given.length != sizeof(digest) || given.seek || given.threads > 1))
		errx(EXIT_INVALID, "--length, --seek and --num-threads need --userspace");
	if (given.length && given.seek + (given.length - 1) < given.seek)
		errx(EXIT_INVALID, "--seek and --length go past the output's end, at 2^64 bytes");
	if (sums.check && given.length != sizeof(digest))
		errx(EXIT_INVALID, "--check can't be used with --length");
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
