// SPDX-License-Identifier: GPL-2.0-only
/* blake3ctl b2sum: coreutils' command line, on the BLAKE2b module's code in this process */

#include "../blake2b/compress.h"
#include "sums.h"

static const char usage[] =
"Usage: blake3ctl b2sum [OPTION...] [FILE...]\n"
"\n"
"Print or check BLAKE2b checksums. With no FILE, or for -, read standard input.\n"
"\n"
"  -l, --length=BITS     of the digest: a multiple of 8, up to 512 (the default)\n"
"      --tag             print BLAKE2b (FILE) = DIGEST\n"
"      --no-names        print only the digests\n"
"      --raw             write one digest as bytes\n"
"  -c, --check           check the checksums that each FILE lists\n"
"      --quiet           with --check, print only the failures\n"
"      --key-file=FILE   use the 1 to 64 bytes of FILE as the key\n"
"      --blake2bp        use BLAKE2bp: faster with AVX2, and other digests\n"
"Parameters, which BLAKE2bp does not take:\n"
"      --salt=HEX, --personal=HEX     up to 16 bytes each\n"
"      --fanout=N, --max-depth=N      (default: 1)\n"
"      --max-leaf-length=N, --node-offset=N, --node-depth=N\n"
"      --inner-hash-length=BITS, --last-node\n";

enum {
	KEY_FILE = 256, BLAKE2BP, SALT, PERSONAL, FANOUT, MAX_DEPTH, MAX_LEAF_LENGTH,
	NODE_OFFSET, NODE_DEPTH, INNER_HASH_LENGTH, LAST_NODE,
};

static const struct option options[] = {
	{ "length", required_argument, NULL, 'l' },
	{ "key-file", required_argument, NULL, KEY_FILE },
	{ "blake2bp", no_argument, NULL, BLAKE2BP },
	{ "salt", required_argument, NULL, SALT },
	{ "personal", required_argument, NULL, PERSONAL },
	{ "fanout", required_argument, NULL, FANOUT },
	{ "max-depth", required_argument, NULL, MAX_DEPTH },
	{ "max-leaf-length", required_argument, NULL, MAX_LEAF_LENGTH },
	{ "node-offset", required_argument, NULL, NODE_OFFSET },
	{ "node-depth", required_argument, NULL, NODE_DEPTH },
	{ "inner-hash-length", required_argument, NULL, INNER_HASH_LENGTH },
	{ "last-node", no_argument, NULL, LAST_NODE },
	SUMS_OPTIONS
};

static struct blake2b_ext_params params = BLAKE2B_EXT_PARAMS(BLAKE2B_EXT_MAX_SIZE);
static bool parallel, length_given;

static struct sums sums;
static u8 digest[BLAKE2B_EXT_MAX_SIZE];
static struct blake2b_ext_ctx serial_ctx;
static struct blake2bp_ctx parallel_ctx;

static int update(const u8 *bytes, size_t len)
{
	if (parallel)
		blake2bp_update(&parallel_ctx, bytes, len);
	else
		blake2b_ext_update(&serial_ctx, bytes, len);
	return 0;
}

/* In a list, each digest's length is its own, unless misfit() objects. */
static int hash(int fd, const struct checksum *entry)
{
	int error;

	if (entry)
		params.digest_len = entry->size;
	error = parallel ? -blake2bp_init(&parallel_ctx, params.digest_len, params.key,
					  params.key_len) :
			   -blake2b_ext_init(&serial_ctx, &params);
	error = error ?: feed_file(fd, true, update);
	if (parallel)
		blake2bp_final(&parallel_ctx, digest);
	else
		blake2b_ext_final(&serial_ctx, digest);
	return error;
}

static void print(void)
{
	print_digest(&sums, digest, params.digest_len);
}

static bool matches(const struct checksum *entry)
{
	return !memcmp(entry->digest, digest, entry->size);
}

static void make_tag(char tag[32], size_t size, bool with_length)
{
	sprintf(tag, with_length ? "BLAKE2b%s-%zu" : "BLAKE2b%s", parallel ? "p" : "", 8 * size);
}

static const char *misfit(const struct checksum *entry)
{
	char tag[32];

	/* Or whoever can edit a keyed list could cut a digest to one byte, and guess it. */
	if ((length_given || params.key_len) && entry->size != params.digest_len)
		return "its digest is not as long as --length, which with a key is 512 by default";
	if (!entry->tag)
		return NULL;
	make_tag(tag, entry->size, entry->size != sizeof(digest) || strchr(entry->tag, '-'));
	return strcasecmp(entry->tag, tag) ?
	       "its tag is not this hash's, or not its digest's length; BLAKE2bp needs --blake2bp" :
	       NULL;
}

static u8 parse_bits(const char *option)
{
	u64 bits = parse_number(option, optarg, 8 * BLAKE2B_EXT_MAX_SIZE);

	if (bits % 8)
		errx(EXIT_INVALID, "%s takes a multiple of 8, not %s", option, optarg);
	return bits / 8;
}

static void parse_bytes(const char *option, u8 bytes[16])
{
	memset(bytes, 0, 16);
	if (parse_hex(optarg, strlen(optarg), bytes, 16) < 0)
		errx(EXIT_INVALID, "%s takes up to 16 bytes as pairs of hex digits", option);
}

static void parse_option(int option)
{
	size_t len;

	switch (option) {
	case 'l':
		params.digest_len = parse_bits("--length") ?: BLAKE2B_EXT_MAX_SIZE;
		length_given = true;
		break;
	case KEY_FILE:
		params.key = (u8 *)read_small_file(optarg, BLAKE2B_EXT_MAX_SIZE, &len);
		params.key_len = len;
		if (!len)
			errx(EXIT_INVALID, "the key file %s is empty", shown(optarg));
		break;
	case BLAKE2BP:
		parallel = true;
		break;
	case SALT:
		parse_bytes("--salt", params.salt);
		break;
	case PERSONAL:
		parse_bytes("--personal", params.personal);
		break;
	case FANOUT:
		params.fanout = parse_number("--fanout", optarg, UINT8_MAX);
		break;
	case MAX_DEPTH:
		params.depth = parse_number("--max-depth", optarg, UINT8_MAX);
		if (!params.depth)
			errx(EXIT_INVALID, "--max-depth can't be 0");
		break;
	case MAX_LEAF_LENGTH:
		params.leaf_len = parse_number("--max-leaf-length", optarg, UINT32_MAX);
		break;
	case NODE_OFFSET:
		params.node_offset = parse_number("--node-offset", optarg, U64_MAX);
		break;
	case NODE_DEPTH:
		params.node_depth = parse_number("--node-depth", optarg, UINT8_MAX);
		break;
	case INNER_HASH_LENGTH:
		params.inner_len = parse_bits("--inner-hash-length");
		break;
	case LAST_NODE:
		params.last_node = true;
		break;
	}
}

int cmd_b2sum(int argc, char **argv)
{
	bool has_parameter = false;
	static char tag[32];
	int option;

	sums = (struct sums){ .hash = hash, .print = print, .matches = matches, .misfit = misfit,
			      .tag = tag };
	while ((option = next_sums_option(&sums, argc, argv, "chl:V", options, usage)) != -1) {
		parse_option(option);
		has_parameter |= option >= SALT;
	}
	if (parallel && has_parameter)
		errx(EXIT_INVALID, "--blake2bp takes no salt, personalisation or tree parameter");

	make_tag(tag, params.digest_len, params.digest_len != sizeof(digest));
	blake2b_detect_avx2();
	return run_sums(&sums, argv + optind);
}
