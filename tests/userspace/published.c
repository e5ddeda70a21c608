// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a line with a key, a line with a context string, and then for each
 * vector a length and its output in each mode, in hex.  Prints TAP.
 */

#include "harness.h"

#define OUTPUT_SIZE	131

static char key[64], context[128];
static u8 message[100 * BLAKE3_CHUNK_SIZE];

static bool gives(enum mode mode, unsigned int len, const char *hex)
{
	u8 out[4 * BLAKE3_BLOCK_SIZE];	/* enough for four lanes */
	u8 digest[BLAKE3_DIGEST_SIZE];
	char got[2 * OUTPUT_SIZE + 1];
	struct blake3_ctx ctx;
	struct blake3_xof xof;
	unsigned int i;

	if (mode == PLAIN)
		blake3_init(&ctx);
	else if (mode == KEYED)
		blake3_init_keyed(&ctx, (const u8 *)key);
	else
		blake3_init_derive_key(&ctx, context, strlen(context));
	blake3_update(&ctx, message, len);
	blake3_xof_init(&xof, &ctx);
	blake3_xof_read(&xof, 0, out, sizeof(out));
	blake3_final(&ctx, digest);

	for (i = 0; i < OUTPUT_SIZE; i++)
		sprintf(got + 2 * i, "%02x", out[i]);
	return !strcmp(got, hex) && !memcmp(digest, out, sizeof(digest));
}

int main(void)
{
	char hex[MODES][2 * OUTPUT_SIZE + 1];
	unsigned int count = 0, len, i;

	for (i = 0; i < sizeof(message); i++)
		message[i] = i % 251;
	if (scanf("%63[^\n] %127[^\n]", key, context) != 2)
		return 1;
	while (scanf("%u %262s %262s %262s", &len, hex[PLAIN], hex[KEYED], hex[KDF]) == 4) {
		assert(len <= sizeof(message));
		for (i = 0; i < variant_count; i++) {
			bool ok;

			blake3_library_backend = use_variant(&variants[i]);
			ok = gives(PLAIN, len, hex[PLAIN]) && gives(KEYED, len, hex[KEYED]) &&
			     gives(KDF, len, hex[KDF]);
			printf("%s %u - %u bytes: %s\n", ok ? "ok" : "not ok", ++count, len,
			       variants[i].name);
		}
	}
	printf("1..%u\n", count);
	return !feof(stdin);
}
