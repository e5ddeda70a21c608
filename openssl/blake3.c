// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* blake3.so, for programs that read OpenSSL's configuration or load a provider by name */

#include "algorithms.h"

__exported int OSSL_provider_init(const OSSL_CORE_HANDLE *core, const OSSL_DISPATCH *in,
				  const OSSL_DISPATCH **out, void **provider)
{
	*out = blake3_provider;
	*provider = NULL;
	return 1;
}
