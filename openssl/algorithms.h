/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Shared by the provider, blake3.so, and the bridge, legacy.so, which legacy.c describes */
#ifndef BLAKE3_OPENSSL_ALGORITHMS_H
#define BLAKE3_OPENSSL_ALGORITHMS_H

#include <openssl/core_dispatch.h>

#define __exported		__attribute__((__visibility__("default")))
#define FUNCTION(id, function)	{ OSSL_FUNC_##id, (void (*)(void))(function) }

/* The BLAKE3 algorithms for an OSSL_OP_* operation, or NULL.  They use no provider context. */
const OSSL_ALGORITHM *blake3_algorithms(int operation);

/* From provider.c: the dispatch table of a provider that offers only the BLAKE3 algorithms */
extern const OSSL_DISPATCH blake3_provider[];

#endif /* BLAKE3_OPENSSL_ALGORITHMS_H */
