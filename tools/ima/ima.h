/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* IMA's signatures: ECDSA over a file's BLAKE3 digest, or over its fs-verity digest */
#ifndef BLAKE3CTL_IMA_H
#define BLAKE3CTL_IMA_H

#include "io/file.h"

/* Room for a DER signature on the largest curve */
#define ECDSA_MAX_SIZE	160

/**
 * struct signer - a private key
 * @key: libcrypto's
 * @id: the end of its certificate's subject key identifier, by which the kernel finds it
 * @key_file: stays open, so that no output replaces it
 * @certificate_file: the same, if there is one
 */
struct signer {
	void *key;
	u8 id[4];
	struct file key_file, certificate_file;
};

/* signer.c.  With no @certificate_name, the id is what OpenSSL would put in one. */
struct error *load_signer(struct signer *signer, const char *key_name,
			  const char *certificate_name);
struct error *sign_digest(const struct signer *signer, const u8 digest[BLAKE3_DIGEST_SIZE],
			  u8 signature[ECDSA_MAX_SIZE], size_t *size);
void free_signer(struct signer *signer);

/* label.c.  The signature goes in the file's security.ima or, if @beside, in NAME.sig. */
struct error *ima_sign(const struct signer *signer, const char *name, bool fsverity, bool beside);

#endif /* BLAKE3CTL_IMA_H */
