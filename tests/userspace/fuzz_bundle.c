// SPDX-License-Identifier: GPL-2.0-only
/*
 * The input is parsed as a signed model's bundle, and as its statement.  Chance gets no further
 * than the JSON parser, so the input's lines also fill the fields of each.
 */

#include <assert.h>

#include "sum/claim.h"

#define DIGITS	"0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

/* Each %s takes a line. */
#define STATEMENT \
	"{\"predicateType\":\"https://model_signing/signature/v1.0\",\"predicate\":{\"resources\":[" \
	"{\"name\":\"%s:0%s:9\",\"algorithm\":\"sha256-sharded-9\",\"digest\":\"" DIGITS "\"}," \
	"{\"name\":\"%s\",\"algorithm\":\"blake3%s\",\"digest\":\"" DIGITS "%s\"}%s]}}"
#define BUNDLE \
	"{\"verificationMaterial\":{\"x509CertificateChain\":{\"certificates\":[" \
	"{\"rawBytes\":\"%s\"}%s]}},\"dsseEnvelope\":{\"payload\":\"e30=%s\"," \
	"\"payloadType\":\"application/vnd.in-toto+json%s\",\"signatures\":[{\"sig\":\"%s\"}%s]}}"
#define FIELDS	6

/* A root on P-256, and then its key.  The private key was thrown away. */
static const char trusted[] =
	"-----BEGIN CERTIFICATE-----\n"
	"MIIBGDCBvwIUF6YCHPGHWwtg0VESFTniKstGlYgwCgYIKoZIzj0EAwIwDzENMAsG\n"
	"A1UEAwwEZnV6ejAeFw0yNjEyMzEwNzE0MDlaFw0yNzAxMzAwNzE0MDlaMA8xDTAL\n"
	"BgNVBAMMBGZ1enowWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAASyRmBzfogS7Iim\n"
	"LxcEVyAhQUmhr3vSfcmuzOD4ykMNqw7qWBFnICzw2MXyL1utZin1oSCDgj/tK26a\n"
	"4AQnzqbLMAoGCCqGSM49BAMCA0gAMEUCIA8LnAeL190TJyDIOcXc4VjXKNbtfxIT\n"
	"HzfyhNRjB37gAiEApvM98MOM6bofzlhE0sZcDh5uVsYnXMoGF3pDB2Wan4Y=\n"
	"-----END CERTIFICATE-----\n"
	"-----BEGIN PUBLIC KEY-----\n"
	"MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEskZgc36IEuyIpi8XBFcgIUFJoa97\n"
	"0n3Jrszg+MpDDasO6lgRZyAs8NjF8i9brWYp9aEgg4I/7StumuAEJ86myw==\n"
	"-----END PUBLIC KEY-----\n";

static char *trusted_name;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	FILE *file = tmpfile();

	assert(fputs(trusted, file) >= 0 && !fflush(file));
	trusted_name = xasprintf("/proc/self/fd/%d", fileno(file));
	return 0;
}

static void walk_statement(const char *text, size_t size)
{
	__cleanup(free_claims) struct claims claims = {};

	if (!succeeds(parse_statement(text, size, &claims)))
		return;
	for (size_t i = 0; i < claims.count; i++) {
		const struct claim *claim = &claims.items[i];

		assert(*claim->path && claim->start < claim->end && claim->hash < CLAIM_HASHES);
	}
}

/* No input has a good signature, so nothing may be claimed. */
static void walk_bundle(char *text, size_t size, bool by_key)
{
	const char *key = by_key ? trusted_name : NULL, *ca = by_key ? NULL : trusted_name;
	struct list list = { "fuzz", text, size };
	struct claims claims = {};

	assert(!succeeds(parse_bundle(&list, key, ca, &claims)) && !claims.count);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	__autofree char *text = memcpy(xzalloc(size + 1), data, size), *filled = NULL;
	char *rest = text, *f[FIELDS];

	walk_statement((const char *)data, size);
	walk_bundle(text, size, true);
	for (int i = 0; i < FIELDS; i++)
		f[i] = strsep(&rest, "\n") ?: "";
	filled = xasprintf(size % 4 ? STATEMENT : BUNDLE, f[0], f[1], f[2], f[3], f[4], f[5]);
	if (size % 4)
		walk_statement(filled, strlen(filled));
	else
		walk_bundle(filled, strlen(filled), size % 8);
	return 0;
}
