// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3ctl b2sum: coreutils' command line, on the BLAKE2b module's code in this process */

#include "cmd/sums.h"

enum {
	KEY_FILE = 256, BLAKE2BP, SALT, PERSONAL, FANOUT, MAX_DEPTH, MAX_LEAF_LENGTH,
	NODE_OFFSET, NODE_DEPTH, INNER_HASH_LENGTH, LAST_NODE,
};

static const struct option_row options[] = {
	HEADING("\n", 24),
	{ "length", 'l', "BITS", "of the digest: a multiple of 8, up to 512 (the default)" },
	SUMS_OPTIONS("BLAKE2b"),
	{ "key-file", KEY_FILE, "FILE", "use the 1 to 64 bytes of FILE as the key" },
	{ "blake2bp", BLAKE2BP, NULL, "use BLAKE2bp: faster with AVX2, and other digests" },
	CHECK_OPTIONS(24),
	HEADING("Parameters, which BLAKE2bp does not take:\n", 37),
	{ "salt", SALT, "HEX", .joined = true },
	{ "personal", PERSONAL, "HEX", "up to 16 bytes each" },
	{ "fanout", FANOUT, "N", .joined = true },
	{ "max-depth", MAX_DEPTH, "N", "(default: 1)" },
	{ "max-leaf-length", MAX_LEAF_LENGTH, "N", .joined = true },
	{ "node-offset", NODE_OFFSET, "N", .joined = true },
	{ "node-depth", NODE_DEPTH, "N", "" },
	{ "inner-hash-length", INNER_HASH_LENGTH, "BITS", .joined = true },
	{ "last-node", LAST_NODE, NULL, "" },
	{}
};

struct b2sum_request {
	struct sums sums;
	struct blake2b_ext_params params;
	char key[BLAKE2B_EXT_MAX_SIZE + 1];
	bool length_given;
};

static const char *misfit(const struct sums *sums, const struct checksum *entry)
{
	const struct b2sum_request *r = (const struct b2sum_request *)sums;

	if (entry->size > BLAKE2B_EXT_MAX_SIZE)
		return "its digest is longer than 512 bits";
	/* Or whoever can edit a keyed list could cut a digest to one byte, and guess it. */
	if ((r->length_given || r->params.key_len) && entry->size != r->params.digest_len)
		return "its digest is not as long as --length, which with a key is 512 by default";
	if (entry->tag && !entry->has_bits && entry->size != BLAKE2B_EXT_MAX_SIZE)
		return "its tag does not give its digest's length";
	return NULL;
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

static void parse_option(struct b2sum_request *r, int option)
{
	struct blake2b_ext_params *params = &r->params;
	size_t len = 0;

	switch (option) {
	case 'l':
		params->digest_len = parse_bits("--length") ?: BLAKE2B_EXT_MAX_SIZE;
		r->length_given = true;
		break;
	case KEY_FILE:
		must(read_small_file(optarg, r->key, BLAKE2B_EXT_MAX_SIZE, &len));
		params->key = (u8 *)r->key;
		params->key_len = len;
		if (!len)
			errx(EXIT_INVALID, "the key file %s is empty", shown(optarg));
		break;
	case SALT:
		parse_bytes("--salt", params->salt);
		break;
	case PERSONAL:
		parse_bytes("--personal", params->personal);
		break;
	case FANOUT:
		params->fanout = parse_number("--fanout", optarg, UINT8_MAX);
		break;
	case MAX_DEPTH:
		params->depth = parse_number("--max-depth", optarg, UINT8_MAX);
		if (!params->depth)
			errx(EXIT_INVALID, "--max-depth can't be 0");
		break;
	case MAX_LEAF_LENGTH:
		params->leaf_len = parse_number("--max-leaf-length", optarg, UINT32_MAX);
		break;
	case NODE_OFFSET:
		params->node_offset = parse_number("--node-offset", optarg, UINT64_MAX);
		break;
	case NODE_DEPTH:
		params->node_depth = parse_number("--node-depth", optarg, UINT8_MAX);
		break;
	case INNER_HASH_LENGTH:
		params->inner_len = parse_bits("--inner-hash-length");
		break;
	case LAST_NODE:
		params->last_node = true;
		break;
	}
}

static int run(const struct command *command, int argc, char **argv)
{
	char tag[32];
	struct b2sum_request r = {
		.sums = { .misfit = misfit, .tag = tag },
		.params = BLAKE2B_EXT_PARAMS(BLAKE2B_EXT_MAX_SIZE),
	};
	bool parallel = false, has_parameter = false;
	int option;

	while ((option = next_option(command, argc, argv)) != -1) {
		take_sums_option(&r.sums, option);
		parse_option(&r, option);
		parallel |= option == BLAKE2BP;
		has_parameter |= option >= SALT && option <= LAST_NODE;
	}
	if (parallel && has_parameter)
		errx(EXIT_INVALID, "--blake2bp takes no salt, personalisation or tree parameter");

	r.sums.hash = parallel ? "BLAKE2bp" : "BLAKE2b";
	sprintf(tag, r.params.digest_len == BLAKE2B_EXT_MAX_SIZE ? "%s" : "%s-%u", r.sums.hash,
		8 * r.params.digest_len);
	must(new_blake2b_hasher(&r.sums.hasher, &r.params, parallel));
	return run_sums(&r.sums, argv + optind);
}

const struct command b2sum_command = {
	.name = "b2sum",
	.summary = "print or check BLAKE2b checksums, as coreutils does",
	.arguments = "[OPTION...] [FILE...]",
	.about = "Print or check BLAKE2b checksums. With no FILE, or for -, read standard input.\n",
	.options = options,
	.short_help = true,
	.run = run,
};
