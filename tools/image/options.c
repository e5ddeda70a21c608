// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An image's options */

#include <stddef.h>

#include "image/options.h"

const struct image_option image_options[IMAGE_OPTIONS] = {
	[OPTION_TREE] = { "tree", "TREE", NULL, "use this tree, and never rebuild it" },
	[OPTION_SIGNATURE] = { "root-hash-signature", "FILE", "root_hash_sig_key_desc",
			       "a PKCS#7 signature for the kernel to check" },
	[OPTION_RESTART] = { "restart-on-corruption", NULL, "restart_on_corruption",
			     "restart the machine at a corrupt block" },
	[OPTION_PANIC] = { "panic-on-corruption", NULL, "panic_on_corruption",
			   "panic at a corrupt block" },
	[OPTION_PARTITION] = { "partition", "N", NULL, "mount this partition of the image" },
};
