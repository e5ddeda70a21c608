// SPDX-License-Identifier: GPL-2.0-only
/*
 * BLAKE3 as shash algorithms
 *
 * A hash starts in its descriptor, and is "short".  Past 128 KiB its stack of chaining values
 * no longer fits there.  The hash is then "long": it moves to a slot in the tfm's pool, and the
 * descriptor keeps a handle to the slot.  pool.h defines the pool's terms.
 *
 * update() never returns an error: it leaves the error for final(), finup() or export() to
 * return.  When an update fails, AF_ALG reports a short write and drops the hash, so a program
 * that sends the rest of its message would get the digest of only that rest.  finup() has the
 * same trouble, but has no later call to leave its error for: see marks.c.
 */

#include <crypto/blake3.h>
#include <linux/module.h>

#include "shash.h"

/* The largest descriptor context and exported state that every supported kernel allows */
static_assert(sizeof(struct blake3_desc) <= 345);

static const struct blake3_backend *blake3_backend_of(struct crypto_shash *shash)
{
	return container_of(crypto_shash_alg(shash), struct blake3_driver, alg)->backend;
}

/* Compute the tfm's tag for a new key, and wipe the pool's hashes, which had the old key. */
static void blake3_key_changed(struct blake3_tfm *tfm)
{
	static const char label[] = "Linux blake3 state tag";
	struct blake3_params params = tfm->params;
	u8 digest[BLAKE3_DIGEST_SIZE];

	/*
	 * No mode combines this flag with another mode's flag, so the tag is no message's
	 * digest.
	 */
	params.flags |= BLAKE3_DERIVE_KEY_CONTEXT;
	blake3_tree_digest(&params, label, sizeof(label), digest);
	tfm->tag = get_unaligned_le64(digest) | 2;
	memzero_explicit(digest, sizeof(digest));
	memzero_explicit(&params, sizeof(params));
	blake3_pool_clear(&tfm->pool);
}

static int blake3_setkey(struct crypto_shash *shash, const u8 *key, unsigned int len)
{
	struct blake3_tfm *tfm = crypto_shash_ctx(shash);

	if (len != BLAKE3_KEY_SIZE)
		return -EINVAL;
	blake3_params_keyed(&tfm->params, blake3_backend_of(shash), key);
	blake3_key_changed(tfm);
	return 0;
}

static int blake3_kdf_setkey(struct crypto_shash *shash, const u8 *context, unsigned int len)
{
	struct blake3_tfm *tfm = crypto_shash_ctx(shash);

	blake3_params_derive(&tfm->params, blake3_backend_of(shash), context, len);
	blake3_key_changed(tfm);
	return 0;
}

static int blake3_init_tfm(struct crypto_shash *shash)
{
	struct blake3_tfm *tfm = crypto_shash_ctx(shash);

	blake3_params_plain(&tfm->params, blake3_backend_of(shash));
	tfm->tag = 1;
	return blake3_pool_init(&tfm->pool);
}

/* The crypto API itself wipes the tfm's context, which has the key. */
static void blake3_exit_tfm(struct crypto_shash *shash)
{
	struct blake3_tfm *tfm = crypto_shash_ctx(shash);

	blake3_marks_destroy(&tfm->marks, &tfm->pool);
	blake3_pool_destroy(&tfm->pool);
}

static int blake3_check(const struct blake3_tfm *tfm, const struct blake3_desc *ctx)
{
	return ctx->error ?: ctx->tag == tfm->tag ? 0 : -EINVAL;
}

/* Wipe a hash, and make every later call on it fail. */
static int blake3_fail(struct blake3_desc *ctx, int err)
{
	memzero_explicit(ctx, sizeof(*ctx));
	ctx->error = err;
	return err;
}

/*
 * Refuse to start a hash on a marked descriptor.  Wipe the descriptor, so that a caller that
 * goes on regardless gets -EINVAL.  Unlike -ESTALE, that error does not renew the mark.
 */
static int blake3_fail_start(struct blake3_desc *ctx)
{
	memzero_explicit(ctx, sizeof(*ctx));
	return -ESTALE;
}

static int blake3_shash_init(struct shash_desc *desc)
{
	struct blake3_tfm *tfm = crypto_shash_ctx(desc->tfm);
	struct blake3_desc *ctx = shash_desc_ctx(desc);

	if (blake3_refuse(&tfm->marks, desc))
		return blake3_fail_start(ctx);

	ctx->tag = tfm->tag;
	ctx->error = 0;
	ctx->is_long = false;
	ctx->state.count = 0;
	return 0;
}

/* Hold the slot of a hash that is, or is about to be, long. */
static struct blake3_slot *blake3_get_slot(struct blake3_tfm *tfm, struct blake3_desc *ctx)
{
	struct blake3_slot *slot;

	if (ctx->is_long)
		return blake3_pool_get(&tfm->pool, &ctx->handle) ?: ERR_PTR(-ESTALE);

	slot = blake3_pool_new(&tfm->pool);
	if (!slot)
		return ERR_PTR(-ENOMEM);
	slot->stream.state = ctx->state;
	slot->stream.count = ctx->state.count;
	memcpy(slot->stream.stack, ctx->stack, sizeof(ctx->stack));
	memzero_explicit(&ctx->state, sizeof(ctx->state));
	memzero_explicit(ctx->stack, sizeof(ctx->stack));
	ctx->is_long = true;
	return slot;
}

static bool blake3_stays_short(const struct blake3_desc *ctx, unsigned int len)
{
	return !ctx->is_long && ctx->state.count + len <= BLAKE3_SHORT_MAX;
}

static int blake3_shash_update(struct shash_desc *desc, const u8 *in, unsigned int len)
{
	struct blake3_tfm *tfm = crypto_shash_ctx(desc->tfm);
	struct blake3_desc *ctx = shash_desc_ctx(desc);
	int err = blake3_check(tfm, ctx);
	struct blake3_slot *slot;

	if (!err && blake3_stays_short(ctx, len)) {
		blake3_tree_update(&tfm->params, &ctx->state, ctx->stack, in, len, in + len);
		return 0;
	}

	slot = err ? ERR_PTR(err) : blake3_get_slot(tfm, ctx);
	if (IS_ERR(slot)) {
		blake3_fail(ctx, PTR_ERR(slot));
		return 0;
	}
	blake3_lend_stage(&tfm->pool, &tfm->params, slot, len);
	blake3_stream_update(&tfm->params, &slot->stream, in, len);
	ctx->handle = blake3_handle_of(slot);
	blake3_pool_put(&tfm->pool, slot);
	return 0;
}

static int blake3_fail_finup(struct shash_desc *desc, unsigned int len, int err)
{
	struct blake3_tfm *tfm = crypto_shash_ctx(desc->tfm);

	/*
	 * AF_ALG hides an error only in a call that brings input.  -EINVAL needs no mark
	 * either: it means that a state was misused, which AF_ALG never does.
	 */
	if (len && err != -EINVAL)
		blake3_mark(&tfm->marks, &tfm->pool, desc);
	return blake3_fail(shash_desc_ctx(desc), err);
}

static int blake3_shash_finup(struct shash_desc *desc, const u8 *in, unsigned int len, u8 *out)
{
	struct blake3_tfm *tfm = crypto_shash_ctx(desc->tfm);
	struct blake3_desc *ctx = shash_desc_ctx(desc);
	int err = blake3_check(tfm, ctx);

	if (err)
		return blake3_fail_finup(desc, len, err);

	if (blake3_stays_short(ctx, len)) {
		blake3_tree_finup(&tfm->params, &ctx->state, ctx->stack, in, len, out);
	} else if (!ctx->is_long) {
		blake3_tree_finup_copy(&tfm->params, &ctx->state, ctx->stack, in, len, out);
	} else {
		struct blake3_slot *slot = blake3_pool_get(&tfm->pool, &ctx->handle);

		if (!slot)
			return blake3_fail_finup(desc, len, -ESTALE);
		blake3_stream_finup(&tfm->params, &slot->stream, in, len, out);
		blake3_pool_release(&tfm->pool, slot);
	}
	memzero_explicit(ctx, sizeof(*ctx));
	return 0;
}

static int blake3_shash_final(struct shash_desc *desc, u8 *out)
{
	return blake3_shash_finup(desc, NULL, 0, out);
}

static int blake3_shash_digest(struct shash_desc *desc, const u8 *in, unsigned int len, u8 *out)
{
	struct blake3_tfm *tfm = crypto_shash_ctx(desc->tfm);

	if (blake3_refuse(&tfm->marks, desc))
		return -ESTALE;

	blake3_tree_digest(&tfm->params, in, len, out);
	return 0;
}

static noinline_for_stack void
blake3_finup_together(const struct blake3_tfm *tfm, const struct blake3_desc *ctx,
		      const u8 *const data[], unsigned int len, u8 *const outs[],
		      unsigned int count)
{
	struct blake3_prefix prefix = { tfm->params, ctx->state };

	blake3_finup_many(&prefix, data, len, outs, count);
	memzero_explicit(&prefix, sizeof(prefix));
}

int crypto_blake3_finup_many(const struct shash_desc *desc, const u8 *const data[],
			     unsigned int len, u8 *const outs[], unsigned int count)
{
	const struct blake3_tfm *tfm = crypto_shash_ctx(desc->tfm);
	const struct blake3_desc *ctx = (const void *)desc->__ctx;
	int err;

	if (crypto_shash_alg(desc->tfm)->finup != blake3_shash_finup)
		return -EOPNOTSUPP;
	err = blake3_check(tfm, ctx) ?: ctx->is_long ? -E2BIG : 0;
	if (err)
		return err;

	if (blake3_can_group(ctx->state.count, len, count)) {
		blake3_finup_together(tfm, ctx, data, len, outs, count);
		return 0;
	}
	while (count--)
		blake3_tree_finup_copy(&tfm->params, &ctx->state, ctx->stack, *data++, len,
				       *outs++);
	return 0;
}
EXPORT_SYMBOL_GPL(crypto_blake3_finup_many);

/* Make @handle name a snapshot of the stream that it names now. */
static int blake3_snapshot(struct blake3_tfm *tfm, struct blake3_handle *handle)
{
	struct blake3_slot *slot = blake3_pool_get(&tfm->pool, handle);

	if (!slot)
		return -ESTALE;
	blake3_stream_flush(&tfm->params, &slot->stream, BLAKE3_BATCH_SIZE);
	blake3_pool_put(&tfm->pool, slot);
	return blake3_pool_clone(&tfm->pool, handle, BLAKE3_STREAM, BLAKE3_SNAPSHOT);
}

static int blake3_shash_export(struct shash_desc *desc, void *out)
{
	struct blake3_tfm *tfm = crypto_shash_ctx(desc->tfm);
	const struct blake3_desc *ctx = shash_desc_ctx(desc);
	struct blake3_handle handle = ctx->handle;
	int err = blake3_check(tfm, ctx);

	if (!err && ctx->is_long)
		err = blake3_snapshot(tfm, &handle);
	if (err) {
		/* Leave a state that import() refuses, in case the caller ignores the error. */
		memset(out, 0, sizeof(*ctx));
		return err;
	}

	memcpy(out, ctx, sizeof(*ctx));
	if (ctx->is_long)
		memcpy(out + offsetof(struct blake3_desc, handle), &handle, sizeof(handle));
	return 0;
}

static int blake3_shash_import(struct shash_desc *desc, const void *in)
{
	struct blake3_tfm *tfm = crypto_shash_ctx(desc->tfm);
	struct blake3_desc *ctx = shash_desc_ctx(desc);
	int err;

	if (blake3_refuse(&tfm->marks, desc))
		return blake3_fail_start(ctx);

	memcpy(ctx, in, sizeof(*ctx));
	if (blake3_check(tfm, ctx))
		err = -EINVAL;
	else if (ctx->is_long)
		err = blake3_pool_clone(&tfm->pool, &ctx->handle, BLAKE3_SNAPSHOT, BLAKE3_STREAM);
	else
		err = ctx->state.count > BLAKE3_SHORT_MAX ? -EINVAL : 0;
	return err ? blake3_fail(ctx, err) : 0;
}

/*
 * CRYPTO_ALG_ALLOCATES_MEMORY is not set, although a long hash allocates.  The callers that
 * avoid algorithms with that flag, such as dm-integrity, do so for fear of a deadlock on I/O.
 * They hash less than 128 KiB at a time, and a hash that short allocates nothing.
 */
static const struct shash_alg blake3_template __initconst = {
	.init			= blake3_shash_init,
	.update			= blake3_shash_update,
	.final			= blake3_shash_final,
	.finup			= blake3_shash_finup,
	.digest			= blake3_shash_digest,
	.export			= blake3_shash_export,
	.import			= blake3_shash_import,
	SHASH_CORE_OPS(blake3_shash_export, blake3_shash_import)
	.init_tfm		= blake3_init_tfm,
	.exit_tfm		= blake3_exit_tfm,
	.descsize		= sizeof(struct blake3_desc),
	.statesize		= sizeof(struct blake3_desc),
	.digestsize		= BLAKE3_DIGEST_SIZE,
	.base.cra_blocksize	= BLAKE3_BLOCK_SIZE,
	.base.cra_ctxsize	= sizeof(struct blake3_tfm),
	.base.cra_module	= THIS_MODULE,
};

void __init blake3_driver_init(struct blake3_driver *driver, const struct blake3_backend *backend,
			       bool kdf, int priority)
{
	const char *name = kdf ? "blake3-kdf" : "blake3";
	struct crypto_alg *base = &driver->alg.base;

	driver->backend = backend;
	driver->alg = blake3_template;
	driver->alg.setkey = kdf ? blake3_kdf_setkey : blake3_setkey;
	base->cra_flags = kdf ? 0 : CRYPTO_ALG_OPTIONAL_KEY;
	base->cra_priority = priority;
	strscpy(base->cra_name, name, CRYPTO_MAX_ALG_NAME);
	snprintf(base->cra_driver_name, CRYPTO_MAX_ALG_NAME, "%s-%s", name, backend->name);
}
