// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* BLAKE2b and BLAKE2bp in this process */

#include "sum/hasher.h"

struct blake2b_hasher {
	struct hasher base;
	struct blake2b_ext_params params;
	bool parallel;
	struct blake2b_ext_ctx serial_ctx;
	struct blake2bp_ctx parallel_ctx;
	u8 digest[BLAKE2B_EXT_MAX_SIZE];
};

static struct error *update(void *hasher, const u8 *bytes, size_t len)
{
	struct blake2b_hasher *h = hasher;

	if (h->parallel)
		blake2bp_update(&h->parallel_ctx, bytes, len);
	else
		blake2b_ext_update(&h->serial_ctx, bytes, len);
	return NULL;
}

static struct error *hash(struct hasher *hasher, int fd)
{
	struct blake2b_hasher *h = (struct blake2b_hasher *)hasher;
	struct blake2b_ext_params *params = &h->params;
	int result;

	params->digest_len = hasher->size;
	if (h->parallel)
		result = blake2bp_init(&h->parallel_ctx, hasher->size, params->key, params->key_len);
	else
		result = blake2b_ext_init(&h->serial_ctx, params);
	try(error_of(-result));

	try(feed_file(hasher, fd, update));
	if (h->parallel)
		blake2bp_final(&h->parallel_ctx, h->digest);
	else
		blake2b_ext_final(&h->serial_ctx, h->digest);
	return NULL;
}

static void output(struct hasher *hasher, u64 offset, u8 *out, size_t len)
{
	memcpy(out, ((struct blake2b_hasher *)hasher)->digest + offset, len);
}

static struct error *copy(const struct hasher *hasher, struct hasher **to)
{
	const struct blake2b_hasher *h = (const struct blake2b_hasher *)hasher;

	return new_blake2b_hasher(to, &h->params, h->parallel);
}

struct error *new_blake2b_hasher(struct hasher **hasher, const struct blake2b_ext_params *params,
				 bool parallel)
{
	struct blake2b_hasher *h = xzalloc(sizeof(*h));

	blake2b_detect_avx2();
	h->base = (struct hasher){ .size = params->digest_len, .hash = hash, .output = output,
				   .copy = copy };
	h->params = *params;
	h->parallel = parallel;
	*hasher = &h->base;
	return NULL;
}
