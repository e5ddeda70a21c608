# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# For a Kbuild: refuse a kernel that won't do, and set the flags by which
# blake3_compat.h makes up for what it lacks. Set blake3_top to the top of the sources.

# Every kernel has this option, but "make clean" reads none.
ifdef CONFIG_INIT_ENV_ARG_LIMIT

ifeq ($(shell test $(VERSION)$$(printf %03d $(PATCHLEVEL)) -lt 5010 && echo old),old)
$(error BLAKE3 needs Linux 5.10 or later, and this is $(KERNELRELEASE))
endif
ifeq ($(CONFIG_CRYPTO)$(CONFIG_CRYPTO_LIB_UTILS),)
$(error BLAKE3 needs a kernel with CONFIG_CRYPTO, which $(KERNELRELEASE) lacks)
endif

blake3_probed := $(shell sh $(blake3_top)/compat/probe.sh \
	$(if $(KBUILD_EXTMOD),$(objtree)/Module.symvers,in-tree) $(CC) $(NOSTDINC_FLAGS) \
	$(LINUXINCLUDE) -include linux/compiler_types.h $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS))
ifneq ($(lastword $(blake3_probed)),done)
$(error BLAKE3 can't probe the headers of $(KERNELRELEASE): the compiler says why, above)
endif

subdir-ccflags-y += $(sort $(filter -D%,$(blake3_probed)))
ifneq ($(filter -std=gnu89,$(KBUILD_CFLAGS)),)
subdir-ccflags-y += -std=gnu11 -Wno-declaration-after-statement
endif

endif
