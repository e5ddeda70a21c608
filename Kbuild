# SPDX-License-Identifier: GPL-2.0-only

# Outside a kernel tree there is no Kconfig entry.
ifneq ($(KBUILD_EXTMOD),)
CONFIG_CRYPTO_BLAKE3 := m
endif

subdir-ccflags-y := -I$(src)/include
asflags-y := -I$(src)/include

obj-$(CONFIG_CRYPTO_BLAKE3) += blake3.o
blake3-y := crypto/module.o crypto/shash.o crypto/stream.o crypto/pool.o crypto/quota.o \
	    crypto/marks.o crypto/selftest.o \
	    lib/params.o lib/tree.o lib/many.o lib/parents.o lib/lanes.o \
	    lib/hash.o lib/node.o lib/xof.o lib/subtree.o lib/parallel.o crypto/scatterlist.o \
	    lib/bao_nodes.o lib/bao_verify.o lib/bao_tree.o \
	    blake3_generic.o
blake3-$(CONFIG_X86_64) += blake3_avx2_glue.o blake3_sse41.o blake3_avx2.o blake3_avx512.o
ifndef CONFIG_CPU_BIG_ENDIAN
blake3-$(CONFIG_ARM64) += blake3_neon_glue.o blake3_neon.o
endif

ifneq ($(KBUILD_EXTMOD),)
obj-$(if $(CONFIG_X86_64),m) += blake2b/
endif

# Not obj-$(BLAKE2B_TEST): "make clean" would look for the folder in trees that lack it.
ifdef BLAKE2B_TEST
obj-m += tests/blake2b/
endif

obj-$(CONFIG_CRYPTO_BLAKE3_KUNIT_TEST) += tests/kunit/
