/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the provider and the bridge both offer */
#ifndef BLAKE3_OPENSSL_ALGORITHMS_H
#define BLAKE3_OPENSSL_ALGORITHMS_H

#include <openssl/core_dispatch.h>

#define __exported		__attribute__((__visibility__("default")))
#define FUNCTION(id, function)	{ OSSL_FUNC_##id, (void (*)(void))(function) }

/* The algorithms of an operation, or NULL.  They use no context of the provider's. */
const OSSL_ALGORITHM *blake3_algorithms(int operation);

/* provider.c: the functions of a provider that has those alone */
extern const OSSL_DISPATCH blake3_provider[];

#endif /* BLAKE3_OPENSSL_ALGORITHMS_H */
