// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* BLAKE3's three modes, each a first CV and a domain flag */

#include "node.h"

void blake3_params_plain(struct blake3_params *params, const struct blake3_backend *backend)
{
	static const u32 iv[8] = {
		BLAKE3_IV0, BLAKE3_IV1, BLAKE3_IV2, BLAKE3_IV3,
		BLAKE3_IV4, BLAKE3_IV5, BLAKE3_IV6, BLAKE3_IV7,
	};
	int i;

	for (i = 0; i < 8; i++)
		params->key.words[i] = cpu_to_le32(iv[i]);
	params->backend = backend;
	params->first_chunk = 0;
	params->flags = 0;
}

void blake3_params_keyed(struct blake3_params *params, const struct blake3_backend *backend,
			 const u8 key[BLAKE3_KEY_SIZE])
{
	memcpy(&params->key, key, BLAKE3_KEY_SIZE);
	params->backend = backend;
	params->first_chunk = 0;
	params->flags = BLAKE3_KEYED_HASH;
}

void blake3_params_derive(struct blake3_params *params, const struct blake3_backend *backend,
			  const u8 *context, size_t len)
{
	struct blake3_node node;

	blake3_params_plain(params, backend);
	params->flags = BLAKE3_DERIVE_KEY_CONTEXT;
	blake3_node_of(params, context, len, NULL, &node);
	blake3_node_finish(&node, BLAKE3_ROOT, (u8 *)&params->key);
	params->flags = BLAKE3_DERIVE_KEY_MATERIAL;
}

void blake3_params_of(struct blake3_params *params, const struct blake3_ctx *mode)
{
	if (!mode) {
		blake3_params_plain(params, blake3_library_backend);
		return;
	}
	*params = mode->params;
	params->first_chunk = 0;
}
