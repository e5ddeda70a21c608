// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The digest and the MAC.  All state is in the caller's context, so threads share nothing. */

#include <crypto/blake3.h>
#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/params.h>
#include <openssl/proverr.h>
#include <string.h>

#include "algorithms.h"

/* 16 KiB of input fills all the lanes of the widest SIMD code. */
#define BATCH_SIZE	(16 * BLAKE3_CHUNK_SIZE)

/**
 * struct hash - a digest or MAC in progress
 * @is_open: the hash has been started, and not yet ended
 * @is_keyed: @key is set
 * @is_long: some input has gone into @ctx.  Until then, @ctx is not even initialized.
 * @held: the number of bytes in @batch
 * @size: the length of the output, in bytes
 * @key: a MAC's key.  It stays for the next message.
 * @ctx: the hash of the input that came before the bytes in @batch
 * @batch: input that is gathered to be hashed in one call, which is faster.  OpenSSL's
 *	callers write a few KiB at a time, and veritysetup writes a salt and then a block.
 */
struct hash {
	bool is_open, is_keyed, is_long;
	size_t held, size;
	u8 key[BLAKE3_KEY_SIZE];
	struct blake3_ctx ctx;
	u8 batch[BATCH_SIZE];
};

static int refuse(int reason)
{
	ERR_raise(ERR_LIB_PROV, reason);
	return 0;
}

static void *hash_new(void *provider)
{
	struct hash *hash = OPENSSL_malloc(sizeof(*hash));

	if (hash)
		memset(hash, 0, offsetof(struct hash, ctx));
	return hash;
}

static void *hash_copy(void *from)
{
	const struct hash *hash = from;
	struct hash *copy = OPENSSL_malloc(sizeof(*copy));

	return copy ? memcpy(copy, hash, offsetof(struct hash, batch) + hash->held) : NULL;
}

static void drop_batch(struct hash *hash)
{
	explicit_bzero(hash->batch, hash->held);
	hash->held = 0;
}

static void drop_input(struct hash *hash)
{
	drop_batch(hash);
	if (hash->is_long)
		explicit_bzero(&hash->ctx, sizeof(hash->ctx));
	hash->is_long = false;
}

static void hash_free(void *context)
{
	struct hash *hash = context;

	if (!hash)
		return;
	drop_input(hash);
	explicit_bzero(hash->key, sizeof(hash->key));
	OPENSSL_free(hash);
}

/*
 * EVP_DigestFinalXOF() sets its output length through this parameter.  Any length is accepted,
 * because some versions of OpenSSL ignore a refusal.
 */
static int digest_set(void *context, const OSSL_PARAM params[])
{
	const OSSL_PARAM *size = OSSL_PARAM_locate_const(params, OSSL_DIGEST_PARAM_XOFLEN);
	struct hash *hash = context;

	return !size || OSSL_PARAM_get_size_t(size, &hash->size);
}

static const OSSL_PARAM *digest_settable(void *context, void *provider)
{
	static const OSSL_PARAM params[] = {
		OSSL_PARAM_size_t(OSSL_DIGEST_PARAM_XOFLEN, NULL),
		OSSL_PARAM_END
	};

	return params;
}

static int hash_init(void *context, const OSSL_PARAM params[])
{
	struct hash *hash = context;

	drop_input(hash);
	hash->is_open = true;
	hash->size = BLAKE3_DIGEST_SIZE;
	return digest_set(hash, params);
}

static void absorb(struct hash *hash, const u8 *in, size_t len)
{
	if (!hash->is_long && hash->is_keyed)
		blake3_init_keyed(&hash->ctx, hash->key);
	else if (!hash->is_long)
		blake3_init(&hash->ctx);
	hash->is_long = true;
	blake3_update(&hash->ctx, in, len);
}

static int hash_update(void *context, const u8 *in, size_t len)
{
	struct hash *hash = context;

	if (!hash->is_open)
		return refuse(PROV_R_INVALID_STATE);
	while (len) {
		size_t room = BATCH_SIZE - hash->held, step = len < room ? len : room;

		if (step == BATCH_SIZE) {
			step = len - len % BATCH_SIZE;
			absorb(hash, in, step);
		} else {
			memcpy(hash->batch + hash->held, in, step);
			hash->held += step;
		}
		if (hash->held == BATCH_SIZE) {
			absorb(hash, hash->batch, BATCH_SIZE);
			drop_batch(hash);
		}
		in += step;
		len -= step;
	}
	return 1;
}

static int hash_final(void *context, u8 *out, size_t *written, size_t room)
{
	struct hash *hash = context;

	if (!hash->is_open)
		return refuse(PROV_R_INVALID_STATE);
	if (room < hash->size)
		return refuse(PROV_R_OUTPUT_BUFFER_TOO_SMALL);

	if (hash->size != BLAKE3_DIGEST_SIZE) {
		struct blake3_xof xof;

		absorb(hash, hash->batch, hash->held);
		blake3_xof_init(&xof, &hash->ctx);
		blake3_xof_read(&xof, 0, out, hash->size);
		explicit_bzero(&xof, sizeof(xof));
	} else if (hash->is_long) {
		blake3_update(&hash->ctx, hash->batch, hash->held);
		blake3_peek(&hash->ctx, out);
	} else if (hash->is_keyed) {
		blake3_keyed(hash->key, hash->batch, hash->held, out);
	} else {
		blake3(hash->batch, hash->held, out);
	}
	drop_input(hash);
	hash->is_open = false;
	*written = hash->size;
	return 1;
}

static int give_size(OSSL_PARAM params[], const char *name, size_t size)
{
	OSSL_PARAM *param = OSSL_PARAM_locate(params, name);

	return !param || OSSL_PARAM_set_size_t(param, size);
}

static int digest_get(OSSL_PARAM params[])
{
	return give_size(params, OSSL_DIGEST_PARAM_SIZE, BLAKE3_DIGEST_SIZE) &&
	       give_size(params, OSSL_DIGEST_PARAM_BLOCK_SIZE, BLAKE3_BLOCK_SIZE);
}

static const OSSL_PARAM *digest_gettable(void *provider)
{
	static const OSSL_PARAM params[] = {
		OSSL_PARAM_size_t(OSSL_DIGEST_PARAM_SIZE, NULL),
		OSSL_PARAM_size_t(OSSL_DIGEST_PARAM_BLOCK_SIZE, NULL),
		OSSL_PARAM_END
	};

	return params;
}

/* If a call that brings a new key is refused, the MAC must not go on with the old key. */
static void forget_key(struct hash *hash)
{
	hash->is_keyed = false;
	hash->is_open = false;
}

/* As with OpenSSL's HMAC, a new key starts a new message. */
static int set_key(struct hash *hash, const void *key, size_t len)
{
	forget_key(hash);
	if (!key || len != BLAKE3_KEY_SIZE)
		return refuse(PROV_R_INVALID_KEY_LENGTH);
	hash->is_keyed = true;
	memcpy(hash->key, key, len);
	return hash_init(hash, NULL);
}

static int mac_set(void *context, const OSSL_PARAM params[])
{
	const OSSL_PARAM *key = OSSL_PARAM_locate_const(params, OSSL_MAC_PARAM_KEY);
	const OSSL_PARAM *size = OSSL_PARAM_locate_const(params, OSSL_MAC_PARAM_SIZE);
	const OSSL_PARAM *xof = OSSL_PARAM_locate_const(params, OSSL_MAC_PARAM_XOF);
	size_t wanted;
	int is_xof;

	if (key)
		forget_key(context);
	if (xof && (!OSSL_PARAM_get_int(xof, &is_xof) || is_xof))
		return refuse(PROV_R_NOT_XOF_OR_INVALID_LENGTH);
	if (size && (!OSSL_PARAM_get_size_t(size, &wanted) || wanted != BLAKE3_DIGEST_SIZE))
		return refuse(PROV_R_INVALID_DIGEST_LENGTH);
	if (key && key->data_type != OSSL_PARAM_OCTET_STRING)
		return refuse(PROV_R_INVALID_KEY);
	return !key || set_key(context, key->data, key->data_size);
}

static const OSSL_PARAM *mac_settable(void *context, void *provider)
{
	static const OSSL_PARAM params[] = {
		OSSL_PARAM_octet_string(OSSL_MAC_PARAM_KEY, NULL, 0),
		OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, NULL),
		OSSL_PARAM_END
	};

	return params;
}

static int mac_init(void *context, const u8 *key, size_t len, const OSSL_PARAM params[])
{
	struct hash *hash = context;

	hash->is_open = false;
	if (key)
		forget_key(hash);
	if (!mac_set(hash, params) || (key && !set_key(hash, key, len)))
		return 0;
	return hash->is_keyed ? hash_init(hash, NULL) : refuse(PROV_R_NO_KEY_SET);
}

static int mac_get(void *context, OSSL_PARAM params[])
{
	return give_size(params, OSSL_MAC_PARAM_SIZE, BLAKE3_DIGEST_SIZE) &&
	       give_size(params, OSSL_MAC_PARAM_BLOCK_SIZE, BLAKE3_BLOCK_SIZE);
}

static const OSSL_PARAM *mac_gettable(void *context, void *provider)
{
	static const OSSL_PARAM params[] = {
		OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, NULL),
		OSSL_PARAM_size_t(OSSL_MAC_PARAM_BLOCK_SIZE, NULL),
		OSSL_PARAM_END
	};

	return params;
}

static const OSSL_DISPATCH digest[] = {
	FUNCTION(DIGEST_NEWCTX, hash_new),
	FUNCTION(DIGEST_DUPCTX, hash_copy),
	FUNCTION(DIGEST_FREECTX, hash_free),
	FUNCTION(DIGEST_INIT, hash_init),
	FUNCTION(DIGEST_UPDATE, hash_update),
	FUNCTION(DIGEST_FINAL, hash_final),
	FUNCTION(DIGEST_GET_PARAMS, digest_get),
	FUNCTION(DIGEST_GETTABLE_PARAMS, digest_gettable),
	FUNCTION(DIGEST_SET_CTX_PARAMS, digest_set),
	FUNCTION(DIGEST_SETTABLE_CTX_PARAMS, digest_settable),
	{}
};

static const OSSL_DISPATCH mac[] = {
	FUNCTION(MAC_NEWCTX, hash_new),
	FUNCTION(MAC_DUPCTX, hash_copy),
	FUNCTION(MAC_FREECTX, hash_free),
	FUNCTION(MAC_INIT, mac_init),
	FUNCTION(MAC_UPDATE, hash_update),
	FUNCTION(MAC_FINAL, hash_final),
	FUNCTION(MAC_GET_CTX_PARAMS, mac_get),
	FUNCTION(MAC_GETTABLE_CTX_PARAMS, mac_gettable),
	FUNCTION(MAC_SET_CTX_PARAMS, mac_set),
	FUNCTION(MAC_SETTABLE_CTX_PARAMS, mac_settable),
	{}
};

const OSSL_ALGORITHM *blake3_algorithms(int operation)
{
	static const OSSL_ALGORITHM digests[] = {
		{ "BLAKE3", "provider=blake3,fips=no", digest }, {}
	};
	/* Two entries: as an alias of "BLAKE3", "BLAKE3MAC" would name the unkeyed digest too. */
	static const OSSL_ALGORITHM macs[] = {
		{ "BLAKE3", "provider=blake3,fips=no", mac },
		{ "BLAKE3MAC", "provider=blake3,fips=no", mac }, {}
	};

	/* Offer no algorithms if the library failed its self-test, and so has no back end. */
	if (!blake3_backend_name(0))
		return NULL;
	return operation == OSSL_OP_DIGEST ? digests : operation == OSSL_OP_MAC ? macs : NULL;
}
