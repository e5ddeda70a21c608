# SPDX-License-Identifier: GPL-2.0-only
#
# Added to a copy of the top Kbuild, this makes a blake3.ko that counts.

blake3-y += bench/kernel/count.o
LDFLAGS_blake3.o := --wrap=blake3_begin --wrap=blake3_compress
