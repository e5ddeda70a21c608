// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* BLAKE3 in this process */

#include <crypto/blake3.h>

#include "base/pool.h"
#include "sum/hasher.h"

struct blake3_hasher {
	struct hasher base;
	struct blake3_ctx fresh, ctx;
	struct blake3_xof xof;
	const struct blake3_choice *choice;
};

static struct error *update(void *hasher, const u8 *bytes, size_t len)
{
	struct blake3_hasher *h = hasher;

	blake3_update_parallel(&h->ctx, bytes, len, h->base.threads);
	return NULL;
}

static struct error *hash(struct hasher *hasher, int fd)
{
	struct blake3_hasher *h = (struct blake3_hasher *)hasher;

	h->ctx = h->fresh;
	try(feed_file(hasher, fd, update));
	blake3_xof_init(&h->xof, &h->ctx);
	return NULL;
}

static void output(struct hasher *hasher, u64 offset, u8 *out, size_t len)
{
	struct blake3_hasher *h = (struct blake3_hasher *)hasher;

	blake3_xof_read(&h->xof, h->choice->seek + offset, out, len);
}

static struct error *copy(const struct hasher *hasher, struct hasher **to)
{
	return new_blake3_hasher(to, ((const struct blake3_hasher *)hasher)->choice);
}

struct error *new_blake3_hasher(struct hasher **hasher, const struct blake3_choice *choice)
{
	struct blake3_hasher *h = xzalloc(sizeof(*h));

	h->base = (struct hasher){ .size = choice->length, .hash = hash, .output = output,
				   .copy = copy };
	h->choice = choice;
	h->base.threads = choice->threads ?: pool_threads(POOL_MAX_THREADS);
	if (choice->key)
		blake3_init_keyed(&h->fresh, choice->key);
	else if (choice->context)
		blake3_init_derive_key(&h->fresh, choice->context, strlen(choice->context));
	else
		blake3_init(&h->fresh);

	if (choice->driver && blake3_use_backend(&h->fresh, backend_name(choice->driver))) {
		free_hasher(&h->base);
		return fail(EXIT_INVALID, "'%s' is not a driver that this CPU can run",
			    choice->driver);
	}
	*hasher = &h->base;
	return NULL;
}
