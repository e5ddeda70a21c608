// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Choosing the back ends: those that this machine can run, and that pass the self-test */

#define pr_fmt(fmt) "blake3: " fmt

#include <blake3_backend.h>
#include <crypto/blake3.h>

const struct blake3_backend *blake3_library_backend __ro_after_init = &blake3_generic_backend;
const struct blake3_backend *blake3_backends[BLAKE3_MAX_BACKENDS] __ro_after_init;

int __init blake3_start(void)
{
	const struct blake3_backend *found[BLAKE3_MAX_BACKENDS];
	unsigned int count, i;

	if (blake3_backends[0])
		return 0;

	count = blake3_get_backends(found);
	for (i = 0; i < count; i++) {
		if (blake3_selftest(found[i])) {
			blake3_backends[i] = found[i];
			blake3_library_backend = found[i];
			continue;
		}
		pr_err("blake3-%s failed its self-test and is not used\n", found[i]->name);
		/* The others fall back on the generic code, so they can't do without it. */
		if (!i) {
			blake3_put_backends();
			return -EBADMSG;
		}
	}
	return 0;
}
library_initcall(blake3_start);

const char *blake3_backend_name(unsigned int index)
{
	unsigned int i = BLAKE3_MAX_BACKENDS;

	while (i--) {
		if (blake3_backends[i] && !index--)
			return blake3_backends[i]->name;
	}
	return NULL;
}
EXPORT_SYMBOL_GPL(blake3_backend_name);

int blake3_use_backend(struct blake3_ctx *ctx, const char *name)
{
	unsigned int i;

	for (i = 0; i < BLAKE3_MAX_BACKENDS; i++) {
		if (blake3_backends[i] && !strcmp(blake3_backends[i]->name, name)) {
			ctx->params.backend = blake3_backends[i];
			return 0;
		}
	}
	return -ENOENT;
}
EXPORT_SYMBOL_GPL(blake3_use_backend);
