// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The bridge: a provider that gets BLAKE3 into libcryptsetup.  libcryptsetup loads only the
 * providers "default" and "legacy".  So the bridge takes the name legacy.so, loads OpenSSL's
 * own legacy provider (the "real" provider), and offers that provider's algorithms with BLAKE3
 * added.
 *
 * OpenSSL gives each algorithm its provider's context, so the bridge's context has to be the
 * real provider's.  The BLAKE3 algorithms need no context, and the bridge's own state is
 * global, the same for every library context.  The bridge is linked so that it is never
 * unloaded.
 */

#include <dlfcn.h>
#include <limits.h>
#include <openssl/crypto.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms.h"

/* Only the bridge exports this, so load_real() can tell a copy of it from the real provider. */
extern __exported const char blake3_bridge[];
const char blake3_bridge[] = VERSION;

static OSSL_provider_init_fn *real_init;
static OSSL_FUNC_provider_query_operation_fn *real_query;

/* Guards the setting of real_init, real_query, functions and joined, which then never change. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static OSSL_DISPATCH *functions;
static OSSL_ALGORITHM *joined[OSSL_OP_MAC + 1];

static OSSL_provider_init_fn *load_real(const char *name)
{
	OSSL_provider_init_fn *init = NULL;
	char path[PATH_MAX];
	void *library;

	/* This is where OpenSSL was built to look, whatever OPENSSL_MODULES says. */
	snprintf(path, sizeof(path), "%s/%s", OPENSSL_info(OPENSSL_INFO_MODULES_DIR), name);
	library = dlopen(path, RTLD_NOW);
	if (!library)
		return NULL;
	if (!dlsym(library, "blake3_bridge"))
		init = dlsym(library, "OSSL_provider_init");
	if (!init)
		dlclose(library);
	return init;
}

static size_t count_algorithms(const OSSL_ALGORITHM *list)
{
	size_t count = 0;

	while (list[count].algorithm_names)
		count++;
	return count;
}

static OSSL_ALGORITHM *join(const OSSL_ALGORITHM *theirs, const OSSL_ALGORITHM *ours)
{
	size_t first = count_algorithms(theirs), second = count_algorithms(ours);
	OSSL_ALGORITHM *both = calloc(first + second + 1, sizeof(*both));

	if (both) {
		memcpy(both, theirs, first * sizeof(*both));
		memcpy(both + first, ours, second * sizeof(*both));
	}
	return both;
}

static const OSSL_ALGORITHM *query(void *provider, int operation, int *no_cache)
{
	const OSSL_ALGORITHM *theirs = real_query(provider, operation, no_cache);
	const OSSL_ALGORITHM *ours = blake3_algorithms(operation), *both;

	if (!theirs || !ours)
		return theirs ?: ours;
	pthread_mutex_lock(&lock);
	if (!joined[operation])
		joined[operation] = join(theirs, ours);
	both = joined[operation];
	pthread_mutex_unlock(&lock);
	return both ?: theirs;
}

/* Copy the real provider's functions, with our query in place of its own. */
static OSSL_DISPATCH *wrap(const OSSL_DISPATCH *real)
{
	OSSL_DISPATCH *copy, *next;
	size_t count = 0;

	while (real[count].function_id)
		count++;
	copy = calloc(count + 1, sizeof(*copy));
	for (next = copy; copy && real->function_id; real++) {
		if (real->function_id == OSSL_FUNC_PROVIDER_QUERY_OPERATION) {
			real_query = OSSL_FUNC_provider_query_operation(real);
			*next++ = (OSSL_DISPATCH)FUNCTION(PROVIDER_QUERY_OPERATION, query);
		} else if (real->function_id != OSSL_FUNC_PROVIDER_UNQUERY_OPERATION) {
			/*
			 * Leave out unquery: it would get lists that the real provider never
			 * made.
			 */
			*next++ = *real;
		}
	}
	return copy;
}

__exported int OSSL_provider_init(const OSSL_CORE_HANDLE *core, const OSSL_DISPATCH *in,
				  const OSSL_DISPATCH **out, void **provider)
{
	OSSL_provider_init_fn *init;

	pthread_mutex_lock(&lock);
	/* If a copy of the bridge has replaced legacy.so, the real one is legacy.so.distrib. */
	if (!real_init)
		real_init = load_real("legacy.so.distrib") ?: load_real("legacy.so");
	init = real_init;
	pthread_mutex_unlock(&lock);

	if (!init || !init(core, in, out, provider)) {
		*out = blake3_provider;
		*provider = NULL;
		return 1;
	}

	pthread_mutex_lock(&lock);
	if (!functions)
		functions = wrap(*out);
	*out = functions ?: *out;
	pthread_mutex_unlock(&lock);
	return 1;
}
