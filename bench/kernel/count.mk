# SPDX-License-Identifier: GPL-2.0-only
#
# Added to a copy of the top Kbuild, this makes a blake3.ko that counts.

blake3-y += bench/kernel/count.o
ifdef CONFIG_ARM64
LDFLAGS_blake3.o := --wrap=blake3_x4_neon --wrap=blake3_expand_x4_neon
else
LDFLAGS_blake3.o := --wrap=blake3_begin --wrap=blake3_compress --wrap=blake3_compress_double
endif
LDFLAGS_blake3.o += --wrap=blake3_compress_quads
