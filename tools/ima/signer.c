// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Keys and signatures, through libcrypto */

#include <openssl/core_names.h>
#include <openssl/store.h>
#include <openssl/ui.h>
#include <openssl/x509v3.h>

#include "ima/ima.h"

#define MAX_ITEMS	16

/* The first item of @type in a file, in PEM or DER.  A passphrase is asked for on the terminal. */
static struct error *load(struct file *file, const char *name, int type, const char *what,
			  OSSL_STORE_INFO **item)
{
	OSSL_STORE_CTX *store;
	BIO *bio;

	try(open_file(file, name, O_RDONLY, EXIT_INVALID));
	bio = BIO_new_fd(file->fd, BIO_NOCLOSE);
	store = OSSL_STORE_attach(bio, "file", NULL, NULL, UI_OpenSSL(), NULL, NULL, NULL, NULL);
	*item = NULL;
	/* An item of another type gives NULL, or an error.  A file has only a few. */
	if (store && OSSL_STORE_expect(store, type)) {
		for (int i = 0; i < MAX_ITEMS && !*item && !OSSL_STORE_eof(store); i++)
			*item = OSSL_STORE_load(store);
	}
	OSSL_STORE_close(store);
	BIO_free(bio);
	return *item ? NULL : fail(EXIT_INVALID, "%s has no %s", name, what);
}

static struct error *require_kernel_curve(EVP_PKEY *key, const char *name)
{
	static const char *const curves[] = { "prime192v1", "prime256v1", "secp384r1", "secp521r1" };
	char curve[64] = "";

	if (EVP_PKEY_is_a(key, "RSA"))
		return fail(EXIT_INVALID, "%s: RSA's padding has no OID for BLAKE3; use an ECDSA key",
			    name);
	EVP_PKEY_get_group_name(key, curve, sizeof(curve), NULL);
	for (size_t i = 0; i < ARRAY_SIZE(curves); i++) {
		if (!strcmp(curve, curves[i]))
			return NULL;
	}
	return fail(EXIT_INVALID, "%s is not an ECDSA key on P-192, P-256, P-384 or P-521", name);
}

static struct error *id_from_certificate(struct signer *signer, const char *name)
{
	const ASN1_OCTET_STRING *id;
	OSSL_STORE_INFO *item;
	struct error *error = NULL;
	X509 *certificate;

	try(load(&signer->certificate_file, name, OSSL_STORE_INFO_CERT, "certificate", &item));
	certificate = OSSL_STORE_INFO_get0_CERT(item);
	id = X509_get0_subject_key_id(certificate);
	if (!X509_check_private_key(certificate, signer->key))
		error = fail(EXIT_INVALID, "%s is for another key", name);
	else if (!id || ASN1_STRING_length(id) < (int)sizeof(signer->id))
		error = fail(EXIT_INVALID, "%s has no subject key identifier", name);
	else
		memcpy(signer->id, ASN1_STRING_get0_data(id) + ASN1_STRING_length(id) -
		       sizeof(signer->id), sizeof(signer->id));
	OSSL_STORE_INFO_free(item);
	return error;
}

/* RFC 5280, section 4.2.1.2: the SHA-1 of the public key's bits */
static struct error *id_from_key(struct signer *signer, const char *name)
{
	X509 *blank = must_have(X509_new());
	u8 id[SHA_DIGEST_LENGTH];
	bool done;

	/* The kernel takes a certificate only with the point in this form. */
	EVP_PKEY_set_utf8_string_param(signer->key, OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT,
				       "uncompressed");
	done = X509_set_pubkey(blank, signer->key) &&
	       X509_pubkey_digest(blank, EVP_sha1(), id, NULL);
	X509_free(blank);
	if (!done)
		return fail(EXIT_INVALID, "can't work out the id of %s; give its certificate", name);
	memcpy(signer->id, id + sizeof(id) - sizeof(signer->id), sizeof(signer->id));
	return NULL;
}

struct error *load_signer(struct signer *signer, const char *key_name,
			  const char *certificate_name)
{
	OSSL_STORE_INFO *item;

	*signer = (struct signer){ .key_file = NO_FILE, .certificate_file = NO_FILE };
	try(load(&signer->key_file, key_name, OSSL_STORE_INFO_PKEY,
		 "private key, or its passphrase is wrong", &item));
	signer->key = OSSL_STORE_INFO_get1_PKEY(item);
	OSSL_STORE_INFO_free(item);
	try(require_kernel_curve(signer->key, key_name));
	return certificate_name ? id_from_certificate(signer, certificate_name) :
				  id_from_key(signer, key_name);
}

struct error *sign_digest(const struct signer *signer, const u8 digest[BLAKE3_DIGEST_SIZE],
			  u8 signature[ECDSA_MAX_SIZE], size_t *size)
{
	EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new(signer->key, NULL);
	bool done;

	*size = ECDSA_MAX_SIZE;
	done = ctx && EVP_PKEY_sign_init(ctx) > 0 &&
	       EVP_PKEY_sign(ctx, signature, size, digest, BLAKE3_DIGEST_SIZE) > 0;
	EVP_PKEY_CTX_free(ctx);
	return done ? NULL : fail(EXIT_INVALID, "libcrypto refuses to sign with this key");
}

void free_signer(struct signer *signer)
{
	EVP_PKEY_free(signer->key);
	close_file(&signer->key_file);
	close_file(&signer->certificate_file);
}
