# SPDX-License-Identifier: GPL-2.0-only

include $(src)/sources.mk

# Outside a kernel tree there is no Kconfig entry.
ifneq ($(KBUILD_EXTMOD),)
CONFIG_CRYPTO_BLAKE3 := m
export CONFIG_DM_BLAKE3 := $(if $(CONFIG_DM_BUFIO),$(CONFIG_CRYPTO_BLAKE3))
blake3_has_folios := $(filter-out 5.% 6.0,$(VERSION).$(PATCHLEVEL))
export CONFIG_BLAKE3_FS := $(if $(blake3_has_folios),$(CONFIG_CRYPTO_BLAKE3))
endif

subdir-ccflags-y := -I$(src)/include -I$(src)/lib -I$(src)/compat
subdir-ccflags-y += -DBLAKE3_RELEASE=\"$(shell cat $(src)/VERSION)\"
subdir-asflags-y := -I$(src)/include -I$(src)/lib -I$(src)/compat

blake3_top := $(src)
include $(src)/compat/probe.mk

# kbuild reads this file several times, and sets need-modorder when it compiles.
ifneq ($(and $(KBUILD_EXTMOD),$(need-modorder),$(CONFIG_CRYPTO_BLAKE3)),)
$(if $(CONFIG_CRYPTO_HASH2),,$(info This kernel lacks CONFIG_CRYPTO_HASH, so BLAKE3 gets no drivers.))
$(if $(CONFIG_DM_BUFIO),,$(info This kernel lacks CONFIG_DM_BUFIO, so dm-blake3.ko is left out.))
$(if $(blake3_has_folios),,$(info This kernel is older than 6.1, so blake3fs.ko is left out.))
endif

obj-$(CONFIG_CRYPTO_BLAKE3) += blake3.o
blake3-y := $(call objects_of,$(blake3_kernel) $(blake3_lib))
blake3-$(if $(CONFIG_CRYPTO_HASH2),y) += $(call objects_of,$(blake3_shash))
blake3-$(CONFIG_X86_64) += $(call objects_of,$(blake3_x86_64))
ifndef CONFIG_CPU_BIG_ENDIAN
blake3-$(CONFIG_ARM64) += $(call objects_of,$(blake3_arm64))
endif

obj-$(CONFIG_DM_BLAKE3) += dm/
obj-$(CONFIG_BLAKE3_FS) += fs/

ifneq ($(KBUILD_EXTMOD),)
obj-$(if $(and $(CONFIG_X86_64),$(CONFIG_CRYPTO_HASH2)),m) += blake2b/
endif

# Not obj-$(BLAKE2B_TEST): "make clean" would look for the folder in trees that lack it.
ifdef BLAKE2B_TEST
obj-m += tests/blake2b/
endif

obj-$(CONFIG_CRYPTO_BLAKE3_KUNIT_TEST) += tests/kunit/
