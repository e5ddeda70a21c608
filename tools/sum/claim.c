// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The digests that a publisher gives */

#include <uapi/blake3fs_limits.h>

#include "sum/claim.h"

static const struct {
	const char *name;
	enum claim_hash hash;
	ssize_t size;
} names[] = {
	{ "sha256", CLAIM_SHA256, 32 }, { "sha2-256", CLAIM_SHA256, 32 },
	{ "sha512", CLAIM_SHA512, 64 }, { "sha2-512", CLAIM_SHA512, 64 },
	{ "blake2b", CLAIM_BLAKE2B, 64 }, { "blake3", CLAIM_BLAKE3, 32 },
};

struct error *set_claim(struct claim *claim, const char *name, const u8 *digest, ssize_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcasecmp(name, names[i].name))
			continue;
		if (size != names[i].size)
			return fail(EXIT_INVALID, "a digest of %s must be %zd hex digits", name,
				    2 * names[i].size);
		claim->hash = names[i].hash;
		memcpy(claim->digest, digest, size);
		return NULL;
	}
	return with_number(fail(EXIT_INVALID, "the hash %s is not supported", name), ENOTSUP);
}

void free_claims(struct claims *claims)
{
	while (claims->count)
		free(claims->items[--claims->count].path);
	free(claims->items);
}

static struct error *add_line(void *arg, struct checksum *entry, size_t number)
{
	struct claim claim = { .line = number, .end = WHOLE_FILE };
	struct claims *claims = arg;
	struct error *error;

	if (claims->count == BLAKE3FS_MAX_FILES)
		return fail(EXIT_INVALID, "the list has more than %d files", BLAKE3FS_MAX_FILES);
	if (!entry->tag && entry->size != 32 && entry->size != 64)
		return fail(EXIT_INVALID, "its digest is neither SHA-256 nor SHA-512");
	error = set_claim(&claim, entry->tag ?: entry->size == 32 ? "sha256" : "sha512",
			  entry->digest, entry->size);
	if (!error) {
		claim.path = xstrdup(entry->name);
		*append(claims->items, claims->count) = claim;
	} else if (error->number == ENOTSUP) {
		/* A tagged list may have each file's MD5 too. */
		free_error(error);
		return NULL;
	}
	return error;
}

struct error *parse_claims(const struct list *list, struct claims *claims)
{
	return for_each_checksum(list, NULL, add_line, claims);
}
