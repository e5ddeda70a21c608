// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A signed model's bundle, as the OpenSSF's model signing defines it
 *
 * The bundle holds a DSSE envelope, whose payload is an in-toto statement that lists the files.
 * The payload is parsed only after its signature has passed.
 */

#include <json-c/json.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "sum/claim.h"

#define PAYLOAD_TYPE	"application/vnd.in-toto+json"
#define PREDICATE_TYPE	"https://model_signing/signature/v1.0"
#define MAX_CHAIN	16
#define KEYLESS_ADVICE \
	"Seal the folder with --store, mount it, and run model_signing verify on the mount."

/**
 * struct signer - who should have signed a bundle
 * @key: their public key
 * @leaf: their certificate, or NULL
 * @others: the bundle's other certificates
 * @roots: the certificates that the user trusts
 */
struct signer {
	EVP_PKEY *key;
	X509 *leaf;
	struct stack_st_X509 *others;
	X509_STORE *roots;
};

static void free_signer(struct signer *signer)
{
	EVP_PKEY_free(signer->key);
	X509_free(signer->leaf);
	sk_X509_pop_free(signer->others, X509_free);
	X509_STORE_free(signer->roots);
}

static void put_json(json_object **json)
{
	json_object_put(*json);
}

static struct error *parse_json(const char *text, size_t size, json_object **json)
{
	json_tokener *tokener = must_have(json_tokener_new_ex(MAX_BUNDLE_DEPTH));
	enum json_tokener_error result;

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	*json = json_tokener_parse_ex(tokener, text, size);
	result = json_tokener_get_error(tokener);
	json_tokener_free(tokener);
	if (result == json_tokener_error_depth)
		return fail(EXIT_INVALID, "its JSON is deeper than %d levels", MAX_BUNDLE_DEPTH);
	if (result == json_tokener_continue)
		return fail(EXIT_INVALID, "its JSON is cut short");
	if (result != json_tokener_success)
		return fail(EXIT_INVALID, "it is not JSON: %s", json_tokener_error_desc(result));
	return NULL;
}

/*
 * json-c takes about 800 bytes for a "{}", so it must not be shown millions before a signature has
 * passed.  Each value follows one of these characters, which base64 lacks.
 */
static struct error *require_few_values(const char *text)
{
	for (int count = 0; (text = strpbrk(text, "[{,")); text++) {
		if (++count > MAX_BUNDLE_VALUES)
			return fail(EXIT_INVALID, "its JSON has more than %d values",
				    MAX_BUNDLE_VALUES);
	}
	return NULL;
}

/* The value of @type at a JSON pointer, or NULL */
static json_object *find(json_object *json, const char *pointer, json_type type)
{
	json_object *found;

	if (json_pointer_get(json, pointer, &found) || !json_object_is_type(found, type))
		return NULL;
	return found;
}

/* The same for a string, which is "" if it is absent or has a NUL */
static const char *find_text(json_object *json, const char *pointer)
{
	json_object *found = find(json, pointer, json_type_string);
	const char *text = json_object_get_string(found);

	return text && strlen(text) == (size_t)json_object_get_string_len(found) ? text : "";
}

static size_t length_of(json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}

/* Decode such a string.  The caller frees @bytes, even after an error. */
static struct error *find_base64(json_object *json, const char *pointer, u8 **bytes, int *size)
{
	const char *text = find_text(json, pointer);
	int len = strlen(text);

	*bytes = xzalloc(len);
	*size = EVP_DecodeBlock(*bytes, (const u8 *)text, len);
	if (*size <= 0)
		return fail(EXIT_INVALID, "its %s is missing, or is not base64", pointer);
	/* OpenSSL counts the padding. */
	*size -= (text[len - 1] == '=') + (text[len - 2] == '=');
	return NULL;
}

static struct error *read_key(struct signer *signer, const char *name)
{
	__autofclose FILE *file = fopen(name, "re");

	if (!file)
		return fail_errno(EXIT_INVALID, "can't read %s", name);
	signer->key = PEM_read_PUBKEY(file, NULL, NULL, NULL);
	return signer->key ? NULL : fail(EXIT_INVALID, "%s has no public key in PEM", name);
}

static struct error *add_certificate(struct signer *signer, json_object *json)
{
	__autofree u8 *der = NULL;
	X509 *certificate;
	int size;

	try(find_base64(json, "/rawBytes", &der, &size));
	certificate = d2i_X509(NULL, &(const u8 *){ der }, size);
	if (!certificate)
		return fail(EXIT_INVALID, "one of its certificates is malformed");
	if (!signer->leaf)
		signer->leaf = certificate;
	else if (!sk_X509_push(signer->others, certificate))
		must_have(NULL);
	return NULL;
}

/* As the reference does, judge the chain at the leaf's start date.  Signatures never expire. */
static struct error *check_chain(struct signer *signer, const char *ca)
{
	X509_STORE_CTX *context = must_have(X509_STORE_CTX_new());
	int result = X509_V_ERR_UNSPECIFIED;
	struct tm start;

	if (ASN1_TIME_to_tm(X509_get0_notBefore(signer->leaf), &start) &&
	    X509_STORE_CTX_init(context, signer->roots, signer->leaf, signer->others)) {
		X509_STORE_CTX_set_time(context, 0, timegm(&start));
		if (X509_verify_cert(context) == 1)
			result = X509_V_OK;
		else
			result = X509_STORE_CTX_get_error(context) ?: result;
	}
	X509_STORE_CTX_free(context);
	if (result != X509_V_OK)
		return fail(EXIT_INVALID, "its certificate does not lead to %s: %s", ca,
			    X509_verify_cert_error_string(result));
	return NULL;
}

static struct error *certify_key(struct signer *signer, json_object *bundle, const char *ca)
{
	json_object *chain = find(bundle, "/verificationMaterial/x509CertificateChain/certificates",
				  json_type_array);
	u32 has;

	if (!length_of(chain) || length_of(chain) > MAX_CHAIN)
		return fail(EXIT_INVALID, "it has no chain of 1 to %d certificates; try --key",
			    MAX_CHAIN);
	signer->roots = must_have(X509_STORE_new());
	signer->others = must_have(sk_X509_new_null());
	if (!X509_STORE_load_file(signer->roots, ca))
		return fail(EXIT_INVALID, "%s can't be read, or has no certificate in PEM", ca);
	for (size_t i = 0; i < length_of(chain); i++)
		try(add_certificate(signer, json_object_array_get_idx(chain, i)));
	try(check_chain(signer, ca));
	has = X509_get_extension_flags(signer->leaf);
	if (!(has & EXFLAG_KUSAGE && X509_get_key_usage(signer->leaf) & KU_DIGITAL_SIGNATURE) &&
	    !(has & EXFLAG_XKUSAGE && X509_get_extended_key_usage(signer->leaf) & XKU_CODE_SIGN))
		return fail(EXIT_INVALID,
			    "its certificate is neither for signatures nor for code signing");
	signer->key = X509_get_pubkey(signer->leaf);
	return NULL;
}

/* The hash that goes with a key's curve, or NULL */
static const EVP_MD *hash_for(EVP_PKEY *key)
{
	char curve[32] = "";

	if (key)
		EVP_PKEY_get_group_name(key, curve, sizeof(curve), NULL);
	if (!strcmp(curve, "prime256v1"))
		return EVP_sha256();
	if (!strcmp(curve, "secp384r1"))
		return EVP_sha384();
	return strcmp(curve, "secp521r1") ? NULL : EVP_sha512();
}

static struct error *check_signature(EVP_PKEY *key, json_object *bundle, const u8 *payload,
				     int size)
{
	/* DSSE's pre-authentication encoding is this, and then the payload. */
	__autofree char *start = xasprintf("DSSEv1 %zu " PAYLOAD_TYPE " %d ", strlen(PAYLOAD_TYPE),
					   size);
	__autofree u8 *signature = NULL;
	const EVP_MD *hash = hash_for(key);
	EVP_MD_CTX *context;
	bool passes;
	int len;

	if (!hash)
		return fail(EXIT_INVALID, "the key is not one of ECDSA on P-256, P-384 or P-521");
	if (strcmp(find_text(bundle, "/dsseEnvelope/payloadType"), PAYLOAD_TYPE))
		return fail(EXIT_INVALID, "its payload's type is not " PAYLOAD_TYPE);
	try(find_base64(bundle, "/dsseEnvelope/signatures/0/sig", &signature, &len));
	context = must_have(EVP_MD_CTX_new());
	passes = EVP_DigestVerifyInit(context, NULL, hash, NULL, key) == 1 &&
		 EVP_DigestVerifyUpdate(context, start, strlen(start)) == 1 &&
		 EVP_DigestVerifyUpdate(context, payload, size) == 1 &&
		 EVP_DigestVerifyFinal(context, signature, len) == 1;
	EVP_MD_CTX_free(context);
	if (!passes)
		return fail(EXIT_INVALID,
			    "its signature is wrong: it is another key's, or it has been edited");
	return NULL;
}

/* Cut ":NUMBER" off the end of @name. */
static bool cut_number(char *name, u64 *number)
{
	char *colon = strrchr(name, ':');
	size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;

	if (!digits || digits > 18 || colon[1 + digits])
		return false;
	*number = strtoull(colon + 1, NULL, 10);
	*colon = 0;
	return true;
}

/* A shard's name is PATH:START:END, and its algorithm is HASH-sharded-SIZE. */
static struct error *add_resource(json_object *resource, struct claims *claims)
{
	__autofree char *hash = xstrdup(find_text(resource, "/algorithm"));
	struct claim *claim = append(claims->items, claims->count);
	const char *hex = find_text(resource, "/digest");
	char *sharded = strstr(hash, "-sharded-");
	u8 digest[MAX_CLAIM_SIZE];

	*claim = (struct claim){ .line = claims->count, .end = WHOLE_FILE };
	claim->path = xstrdup(find_text(resource, "/name"));
	if (sharded) {
		*sharded = 0;
		if (!cut_number(claim->path, &claim->end) ||
		    !cut_number(claim->path, &claim->start) || claim->start >= claim->end)
			return fail(EXIT_INVALID, "resource %zu has no shard's range", claim->line);
	}
	if (!*claim->path)
		return fail(EXIT_INVALID, "resource %zu has no name, or a NUL in it", claim->line);
	return set_claim(claim, hash, digest, parse_hex(hex, strlen(hex), digest, sizeof(digest)));
}

struct error *parse_statement(const char *payload, size_t size, struct claims *claims)
{
	__cleanup(put_json) json_object *statement = NULL;
	json_object *resources;

	try(parse_json(payload, size, &statement));
	if (strcmp(find_text(statement, "/predicateType"), PREDICATE_TYPE))
		return fail(EXIT_INVALID, "its statement's type is not " PREDICATE_TYPE);
	resources = find(statement, "/predicate/resources", json_type_array);
	for (size_t i = 0; i < length_of(resources); i++)
		try(add_resource(json_object_array_get_idx(resources, i), claims));
	return NULL;
}

struct error *parse_bundle(const struct list *bundle, const char *key, const char *ca,
			   struct claims *claims)
{
	size_t mark = strncmp(bundle->text, UTF8_BOM, strlen(UTF8_BOM)) ? 0 : strlen(UTF8_BOM);

	__cleanup(free_signer) struct signer signer = {};
	__cleanup(put_json) json_object *json = NULL;
	__autofree u8 *payload = NULL;
	int size;

	try(require_few_values(bundle->text));
	try(parse_json(bundle->text + mark, bundle->size - mark, &json));
	if (length_of(find(json, "/verificationMaterial/tlogEntries", json_type_array)))
		return with_advice(fail(EXIT_INVALID, "it is keyless, so it needs Sigstore's log"),
				   KEYLESS_ADVICE);
	if (!key && !ca)
		return fail(EXIT_INVALID, "it is a signature, so it needs --key or --ca");
	try(key ? read_key(&signer, key) : certify_key(&signer, json, ca));
	try(find_base64(json, "/dsseEnvelope/payload", &payload, &size));
	try(check_signature(signer.key, json, payload, size));
	return parse_statement((char *)payload, size, claims);
}
