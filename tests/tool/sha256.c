// SPDX-License-Identifier: GPL-2.0-only
/* libcrypto's SHA-256 in place of tools/merkle/block_hash.c */

#include <err.h>
#include <openssl/evp.h>

#include "merkle/block_hash.h"

const char block_hash_name[] = "sha256";

void hash_blocks(const struct salt *salt, const u8 *blocks, unsigned int size, unsigned int count,
		 u8 (*digests)[DIGEST_SIZE])
{
	EVP_MD_CTX *ctx = EVP_MD_CTX_new();

	for (; count--; blocks += size) {
		if (!ctx || !EVP_DigestInit(ctx, EVP_sha256()) ||
		    !EVP_DigestUpdate(ctx, salt->bytes, salt->goes_last ? 0 : salt->size) ||
		    !EVP_DigestUpdate(ctx, blocks, size) ||
		    !EVP_DigestUpdate(ctx, salt->bytes, salt->goes_last ? salt->size : 0) ||
		    !EVP_DigestFinal(ctx, *digests++, NULL))
			errx(EXIT_INVALID, "libcrypto failed");
	}
	EVP_MD_CTX_free(ctx);
}
