// SPDX-License-Identifier: GPL-2.0-only
/*
 * No branch or address depends on the key or the message.  Memcheck reports any
 * that depends on undefined memory, so here they are marked as such.  Prints TAP.
 */

#include <valgrind/memcheck.h>

#include "harness.h"

#define CHUNK		BLAKE3_CHUNK_SIZE
#define MESSAGES	9

static u8 key[CHUNK + 100], message[70 * CHUNK];
static u8 digests[MESSAGES][BLAKE3_DIGEST_SIZE];
static unsigned int count;

static void mark(void *p, size_t len, bool secret)
{
	if (secret)
		VALGRIND_MAKE_MEM_UNDEFINED(p, len);
	else
		VALGRIND_MAKE_MEM_DEFINED(p, len);
}

static void hash_by_each_call(const struct blake3_params *params, unsigned int salt,
			      unsigned int len)
{
	struct blake3_cv stack[BLAKE3_MAX_LEVELS];
	struct blake3_state state = {};
	const u8 *in[MESSAGES];
	u8 *out[MESSAGES];
	unsigned int i;

	for (i = 0; i < MESSAGES; i++) {
		in[i] = message + i;
		out[i] = digests[i];
	}
	blake3_tree_digest(params, message, len, out[0]);
	blake3_tree_update(params, &state, stack, message, salt, NULL);
	twin_finup_many(params, &state, stack, in, len, out, len < 9 * CHUNK ? MESSAGES : 1);
	blake3_tree_update(params, &state, stack, message, len, NULL);
	blake3_tree_finup_copy(params, &state, stack, message, 0, out[0]);
	blake3_tree_finup(params, &state, stack, message, len, out[0]);
}

static void use_library(const struct blake3_params *params, unsigned int len)
{
	struct blake3_ctx ctx = { .params = *params };
	struct blake3_subtree subtree;
	struct blake3_xof xof;
	struct blake3_sho sho;
	static u8 out[31 * BLAKE3_BLOCK_SIZE];

	blake3_library_backend = params->backend;
	blake3_update(&ctx, message, len);
	blake3_xof_init(&xof, &ctx);
	blake3_xof_read(&xof, 63, out, sizeof(out));
	blake3_subtree_end(&ctx, &subtree);
	blake3_final(&ctx, digests[0]);
	blake3_sho_init(&sho, key, sizeof(key));
	blake3_sho_step(&sho, message, len, out, sizeof(out));
	/* The answer is the caller's to branch on. */
	out[0] = blake3_equal(digests[0], sho.key);
}

static bool is_silent(const struct blake3_backend *backend, enum mode mode)
{
	static const unsigned int lengths[] = {
		0, 1, 64, 65, 500, CHUNK, CHUNK + 1, 2 * CHUNK, 3 * CHUNK + 200, 4 * CHUNK,
		8 * CHUNK, 16 * CHUNK, 23 * CHUNK + 1, 64 * CHUNK,
	};
	unsigned int errors = VALGRIND_COUNT_ERRORS, i;
	struct blake3_params params;

	mark(key, sizeof(key), true);
	mark(message, sizeof(message), true);
	if (mode == PLAIN)
		blake3_params_plain(&params, backend);
	else if (mode == KEYED)
		blake3_params_keyed(&params, backend, key);
	else
		blake3_params_derive(&params, backend, key, sizeof(key));

	for (i = 0; i < countof(lengths); i++) {
		hash_by_each_call(&params, 0, lengths[i]);
		hash_by_each_call(&params, 32, lengths[i]);
		use_library(&params, lengths[i]);
	}
	return errors == VALGRIND_COUNT_ERRORS;
}

/*
 * The control: branch on a digest, or index by it, when only the key or only the
 * message is secret.  A report shows that the mark lasts through the back end.
 */
static bool is_reported(const struct blake3_backend *backend, bool branch)
{
	struct blake3_params params;
	unsigned int errors;

	mark(key, sizeof(key), branch);
	mark(message, sizeof(message), !branch);
	blake3_params_keyed(&params, backend, key);
	blake3_tree_digest(&params, message, 16 * CHUNK, digests[0]);

	errors = VALGRIND_COUNT_ERRORS;
	if (!branch)
		digests[1][0] = key[digests[0][0]];
	else if (digests[0][0] & 1)
		fflush(stdout);
	return errors != VALGRIND_COUNT_ERRORS;
}

static void report(bool ok, const char *name, const struct variant *variant)
{
	printf("%s %u - %s: %s\n", ok ? "ok" : "not ok", ++count, name, variant->name);
}

int main(void)
{
	const struct variant *v;

	setlinebuf(stdout);
	for (v = variants; v < variants + variant_count; v++) {
		const struct blake3_backend *backend = use_variant(v);

		if (!backend) {
			printf("ok %u - %s # SKIP valgrind's CPU lacks the instructions\n", ++count,
			       v->name);
			continue;
		}
		report(is_silent(backend, PLAIN), "plain", v);
		report(is_silent(backend, KEYED), "keyed", v);
		report(is_silent(backend, KDF), "kdf", v);
		report(is_reported(backend, true), "a branch on the key would be seen", v);
		report(is_reported(backend, false), "an index from the message would be seen", v);
	}
	printf("1..%u\n", count);
	return 0;
}
