// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading an open dm-verity volume's table back from the kernel */

#include <blkid/blkid.h>

#include "verity/verity.h"

/* The words of a table that come before its optional arguments */
enum {
	FORMAT, DATA, HASH, DATA_BLOCK_SIZE, HASH_BLOCK_SIZE, DATA_BLOCKS, TREE_START, ALGORITHM,
	ROOT, SALT, FIXED_WORDS,
};

/* The kernel gives a device as MAJOR:MINOR, which stays if it has no node. */
static void find_device(const char *word, struct verity_device *device)
{
	__autofree char *node = NULL;
	dev_t number = parse_device(word);
	char name[256];

	if (number) {
		node = read_block_attribute(number, "dm/name", name, sizeof(name)) ?
		       xasprintf(MAPPER_FOLDER "%s", name) : blkid_devno_to_devname(number);
		read_block_attribute(number, "loop/backing_file", device->loop_file,
				     sizeof(device->loop_file));
	}
	snprintf(device->node, sizeof(device->node), "%s", node ?: word);
}

static const char *next_word(char **rest)
{
	return strsep(rest, " ") ?: "";
}

static u64 number_of(const char *word)
{
	return strtoull(word, NULL, 10);
}

static void read_optional(struct verity_state *state, char *rest)
{
	next_word(&rest);	/* how many there are */
	while (rest) {
		const char *word = next_word(&rest);

		if (!strcmp(word, "use_fec_from_device"))
			find_device(next_word(&rest), &state->parity);
		else if (!strcmp(word, "fec_start"))
			state->parity_start = number_of(next_word(&rest)) * state->data_block_size;
		else if (!strcmp(word, "fec_roots"))
			state->parity_roots = number_of(next_word(&rest));
		else if (!strcmp(word, "fec_blocks"))
			next_word(&rest);
		else if (!strcmp(word, "root_hash_sig_key_desc"))
			state->is_signed = *next_word(&rest);
		else
			sprintf(strchr(state->features, 0), "%s%s", *state->features ? " " : "", word);
	}
}

struct error *verity_describe(const char *name, struct verity_state *state)
{
	const char *words[FIXED_WORDS];
	char *rest = state->mapped.table;

	memset(state, 0, sizeof(*state));
	try(mapper_describe(name, VERITY_TARGET, &state->mapped));
	for (int i = 0; i < FIXED_WORDS; i++)
		words[i] = next_word(&rest);
	if (!*words[SALT])
		return fail(EXIT_DEVICE, "the table of %s is too short", name);

	state->corrupted = state->mapped.status[0] == 'C';
	state->format = number_of(words[FORMAT]);
	find_device(words[DATA], &state->data);
	find_device(words[HASH], &state->hash);
	state->data_block_size = number_of(words[DATA_BLOCK_SIZE]);
	state->hash_block_size = number_of(words[HASH_BLOCK_SIZE]);
	state->tree_start = number_of(words[TREE_START]) * state->hash_block_size;
	state->algorithm = words[ALGORITHM];
	state->root = words[ROOT];
	state->salt = words[SALT];
	read_optional(state, rest);
	return NULL;
}
