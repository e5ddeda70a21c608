// SPDX-License-Identifier: GPL-2.0-only
/* The blake3 crate's C code, in one unit so that its dispatch is inlined; see Kbuild */

#include "blake3.c"
#include "blake3_dispatch.c"
#include "blake3_portable.c"
#if BLAKE3_USE_NEON == 1
#include "blake3_neon.c"
#endif

#include "crate.h"

_Static_assert(sizeof(blake3_hasher) <= UPSTREAM_HASHER_SIZE, "the hasher has grown");
_Static_assert(offsetof(blake3_hasher, cv_stack_len) == UPSTREAM_HEAD_SIZE - 1, "it has moved");
