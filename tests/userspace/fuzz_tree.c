// SPDX-License-Identifier: GPL-2.0-only
/*
 * The fuzzer's input is a script of calls on two hashes, and every digest must
 * be the crate's.  Each buffer ends where its allocation does, for ASan.
 */

#define MAX_MESSAGES	20
/* Bytes for one script: many short runs find more than a few long ones. */
#define BUDGET		(256 * BLAKE3_CHUNK_SIZE)

#include "script.h"

/* A copy of the stack, as an export makes it, with room for just @len more bytes */
static struct blake3_cv *tight_stack(const struct twin *t, size_t len)
{
	void *stack = malloc(blake3_stack_size(t->state.count + len));

	return memcpy(stack, t->stack, blake3_stack_size(t->state.count));
}

static void update(struct twin *t)
{
	size_t len = take_len(t->state.count, 1);
	struct blake3_cv *stack = tight_stack(t, len);
	u8 *in = take_buffer(len);

	blake3_tree_update(&t->params, &t->state, stack, in, len, in + len);
	blake3_hasher_update(&t->reference, in, len);
	memcpy(t->stack, stack, blake3_stack_size(t->state.count));
	release(in);
	free(stack);
}

static bool can_copy(const struct twin *t)
{
	return t->state.count <= 1ULL << 32;
}

/* Get a digest by one of three calls, and leave the hash to go on. */
static void finish(const struct twin *t)
{
	size_t len = take_len(t->state.count, 1);
	u8 *in = take_buffer(len), *buf = take_buffer(BLAKE3_DIGEST_SIZE), *out = buf;
	unsigned int call = take(1) % 3;
	struct blake3_state state = t->state;
	u8 expected[BLAKE3_DIGEST_SIZE];
	struct blake3_cv *stack = NULL;

	if (take(1) % 4 == 3 && len >= BLAKE3_DIGEST_SIZE)
		out = in + take(2) % (len - BLAKE3_DIGEST_SIZE + 1);
	reference_digest(t, in, len, expected);

	if (call == 2 && !state.count) {
		blake3_tree_digest(&t->params, in, len, out);
	} else if (call && can_copy(t)) {
		stack = tight_stack(t, 0);
		blake3_tree_finup_copy(&t->params, &t->state, stack, in, len, out);
	} else {
		stack = tight_stack(t, len);
		blake3_tree_finup(&t->params, &state, stack, in, len, out);
	}
	assert(!memcmp(out, expected, sizeof(expected)));
	release(in);
	release(buf);
	free(stack);
}

static void finish_many(const struct twin *t)
{
	unsigned int count = take(1) % (MAX_MESSAGES + 1), i;
	size_t len = take_len(t->state.count, count ?: 1);
	struct blake3_cv *stack = tight_stack(t, 0);
	const u8 **in = malloc(count * sizeof(*in));
	u8 **out = malloc(count * sizeof(*out));

	for (i = 0; i < count; i++) {
		/* They must differ even when the script has run out. */
		in[i] = memcpy(take_buffer(len), noise + i, len);
		out[i] = take_buffer(BLAKE3_DIGEST_SIZE);
	}
	twin_finup_many(&t->params, &t->state, stack, in, len, out, count);
	for (i = 0; i < count; i++) {
		expect_digest(t, in[i], len, out[i]);
		release(in[i]);
		release(out[i]);
	}
	free(in);
	free(out);
	free(stack);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct twin twins[2];

	open_script(data, size);
	start(&twins[0]);
	twins[1] = twins[0];

	while (script < script_end && budget) {
		unsigned int op = take(1);
		struct twin *t = &twins[op & 1];

		switch (op / 2 % 10) {
		case 0:
			start(t);
			break;
		case 1:
			*t = twins[~op & 1];
			break;
		case 2:
			t->params.backend = take_backend();
			break;
		case 3:
			if (can_copy(t))
				finish_many(t);
			break;
		case 4 ... 5:
			finish(t);
			break;
		default:
			update(t);
		}
	}
	finish(&twins[0]);
	finish(&twins[1]);
	return 0;
}
