// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Checking a file's bytes against a publisher's digests */

#include <crypto/blake3.h>
#include <openssl/evp.h>

#include "sum/claim.h"

static const char *const hash_names[CLAIM_HASHES] = { "SHA256", "SHA512", "BLAKE2b512", "BLAKE3" };

/**
 * struct checker - a check in progress
 * @claim: that of the shard that is being hashed, or NULL after the last
 * @wrong: the first claim that has failed, or NULL
 * @at: how many bytes there have been
 * @covered: how many of those the claims cover
 * @is_broken: libcrypto has failed
 * @theirs: the state of any hash but BLAKE3
 * @ours: that of BLAKE3
 */
struct checker {
	const struct claim *claim, *wrong;
	u64 at, covered;
	bool is_broken;
	EVP_MD_CTX *theirs;
	struct blake3_ctx ours;
};

static void start_shard(struct checker *checker, const struct claim *claim)
{
	checker->claim = claim;
	if (!claim)
		return;
	if (claim->hash == CLAIM_BLAKE3)
		blake3_init(&checker->ours);
	else if (!EVP_DigestInit(checker->theirs, EVP_get_digestbyname(hash_names[claim->hash])))
		checker->is_broken = true;
}

static void end_shard(struct checker *checker)
{
	const struct claim *claim = checker->claim;
	u8 real[MAX_CLAIM_SIZE] = {};

	if (claim->hash == CLAIM_BLAKE3)
		blake3_final(&checker->ours, real);
	else
		checker->is_broken |= !EVP_DigestFinal(checker->theirs, real, NULL);
	if (!checker->wrong && memcmp(real, claim->digest, sizeof(real)))
		checker->wrong = claim;
	start_shard(checker, claim->has_next ? claim + 1 : NULL);
}

struct checker *start_checker(const struct claim *first)
{
	struct checker *checker = xzalloc(sizeof(*checker));

	checker->theirs = must_have(EVP_MD_CTX_new());
	start_shard(checker, first);
	return checker;
}

void feed_checker(struct checker *checker, const u8 *bytes, size_t len)
{
	checker->at += len;
	while (len && checker->claim && !checker->is_broken) {
		size_t step = min_t(u64, len, checker->claim->end - checker->covered);

		if (checker->claim->hash == CLAIM_BLAKE3)
			blake3_update(&checker->ours, bytes, step);
		else
			checker->is_broken |= !EVP_DigestUpdate(checker->theirs, bytes, step);
		bytes += step;
		len -= step;
		checker->covered += step;
		if (checker->covered == checker->claim->end)
			end_shard(checker);
	}
}

struct error *judge_checker(struct checker *checker, const char *name)
{
	const struct claim *wrong;

	if (checker->claim && checker->claim->end == WHOLE_FILE && !checker->is_broken)
		end_shard(checker);
	wrong = checker->wrong;
	if (checker->is_broken)
		return fail(EXIT_INVALID, "OpenSSL can't compute the publisher's hash of %s", name);
	if (wrong && wrong->end != WHOLE_FILE)
		return fail(EXIT_CORRUPT,
			    "%s does not match the publisher's %s in bytes %" PRIu64 " to %" PRIu64,
			    name, hash_names[wrong->hash], wrong->start, wrong->end);
	if (wrong)
		return fail(EXIT_CORRUPT, "%s does not match the publisher's %s", name,
			    hash_names[wrong->hash]);
	if (checker->claim || checker->covered < checker->at)
		return fail(EXIT_CORRUPT, "%s has %" PRIu64 " bytes, but its shards %s", name,
			    checker->at, checker->claim ? "go on beyond that" : "end before that");
	return NULL;
}

void free_checker(struct checker **checker)
{
	if (*checker)
		EVP_MD_CTX_free((*checker)->theirs);
	free(*checker);
}
