// SPDX-License-Identifier: GPL-2.0-only
/* Makes a module of the blake3 crate's code */

#include <linux/module.h>

#include "crate.h"

#define EXPORT_UPSTREAM(isa, lanes)			\
	EXPORT_SYMBOL_GPL(upstream_##isa##_init);	\
	EXPORT_SYMBOL_GPL(upstream_##isa##_update);	\
	EXPORT_SYMBOL_GPL(upstream_##isa##_finalize);

FOR_EACH_UPSTREAM(EXPORT_UPSTREAM)

MODULE_DESCRIPTION("The BLAKE3 team's C and assembly, for the benchmark");
MODULE_LICENSE("GPL");
