/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The digests that a publisher gives, and checking a file against them */
#ifndef BLAKE3CTL_CLAIM_H
#define BLAKE3CTL_CLAIM_H

#include "sum/list.h"

#define MAX_CLAIM_SIZE		64
#define WHOLE_FILE		UINT64_MAX
/* The limits of a signed model's bundle, and of its payload: bytes, and levels of JSON */
#define MAX_BUNDLE_SIZE		(64 << 20)
#define MAX_BUNDLE_DEPTH	16
/* The most JSON values that a bundle may have outside its payload */
#define MAX_BUNDLE_VALUES	4096

enum claim_hash { CLAIM_SHA256, CLAIM_SHA512, CLAIM_BLAKE2B, CLAIM_BLAKE3, CLAIM_HASHES };

/**
 * struct claim - a publisher's digest of a file, or of one shard of it
 * @path: the file's
 * @line: where the publisher has it, counting from 1
 * @start: the shard's first byte
 * @end: the byte after the shard, or WHOLE_FILE
 * @has_next: the next claim in memory is the file's next shard
 * @hash: which
 * @digest: as many bytes as that hash has
 */
struct claim {
	char *path;
	size_t line;
	u64 start, end;
	bool has_next;
	enum claim_hash hash;
	u8 digest[MAX_CLAIM_SIZE];
};

struct claims {
	struct claim *items;
	size_t count;
};

/* claim.c.  Set a claim's hash and digest.  @name is as in a tag, or as in a bundle. */
struct error *set_claim(struct claim *claim, const char *name, const u8 *digest, ssize_t size);
void free_claims(struct claims *claims);
/* Add the lines of a list from sha256sum or sha512sum. */
struct error *parse_claims(const struct list *list, struct claims *claims);

/* checker.c, which needs libcrypto.  A checker takes a file's bytes in order. */
struct checker *start_checker(const struct claim *first);
void feed_checker(struct checker *checker, const u8 *bytes, size_t len);
/* Fail unless the file @name has had all of its claims. */
struct error *judge_checker(struct checker *checker, const char *name);
void free_checker(struct checker **checker);

/*
 * bundle.c, which needs json-c too.  Add what a signed model's bundle claims, if it is signed by
 * the public @key, or else by a certificate under the root @ca.  Each is the name of a PEM file.
 */
struct error *parse_bundle(const struct list *bundle, const char *key, const char *ca,
			   struct claims *claims);
/* The last step of that, on a payload whose signature has passed */
struct error *parse_statement(const char *payload, size_t size, struct claims *claims);

#endif /* BLAKE3CTL_CLAIM_H */
