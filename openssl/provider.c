// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A provider that offers only BLAKE3.  blake3.so is this provider.  The bridge, legacy.so,
 * falls back to it when OpenSSL's own legacy provider can't be loaded.
 */

#include <crypto/blake3.h>
#include <openssl/core_names.h>
#include <openssl/params.h>

#include "algorithms.h"

static const OSSL_ALGORITHM *query(void *provider, int operation, int *no_cache)
{
	*no_cache = 0;
	return blake3_algorithms(operation);
}

static int give_text(OSSL_PARAM params[], const char *name, const char *text)
{
	OSSL_PARAM *param = OSSL_PARAM_locate(params, name);

	return !param || OSSL_PARAM_set_utf8_ptr(param, text);
}

static int get_params(void *provider, OSSL_PARAM params[])
{
	OSSL_PARAM *status = OSSL_PARAM_locate(params, OSSL_PROV_PARAM_STATUS);
	const char *backend = blake3_backend_name(0);

	return give_text(params, OSSL_PROV_PARAM_NAME, "BLAKE3 for Linux") &&
	       give_text(params, OSSL_PROV_PARAM_VERSION, VERSION) &&
	       give_text(params, OSSL_PROV_PARAM_BUILDINFO, backend ?: "failed its self-test") &&
	       (!status || OSSL_PARAM_set_int(status, !!backend));
}

static const OSSL_PARAM *gettable_params(void *provider)
{
	static const OSSL_PARAM params[] = {
		OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, NULL, 0),
		OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, NULL, 0),
		OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, NULL, 0),
		OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, NULL),
		OSSL_PARAM_END
	};

	return params;
}

const OSSL_DISPATCH blake3_provider[] = {
	FUNCTION(PROVIDER_QUERY_OPERATION, query),
	FUNCTION(PROVIDER_GET_PARAMS, get_params),
	FUNCTION(PROVIDER_GETTABLE_PARAMS, gettable_params),
	{}
};
