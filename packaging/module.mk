# SPDX-License-Identifier: GPL-2.0-only
#
# Include this in the Kbuild of a module that calls blake3.ko.

blake3_symvers := $(wildcard \
	/var/lib/dkms/blake3/kernel-$(KERNELRELEASE)-$(shell uname -m)/module/Module.symvers)

ifneq ($(blake3_symvers),)
subdir-ccflags-y += -I/usr/src/blake3-#MODULE_VERSION#/include
# The private headers are no API, but a module that includes one still builds.
subdir-ccflags-y += $(addprefix -idirafter/usr/src/blake3-#MODULE_VERSION#/,lib compat)
blake3_top := /usr/src/blake3-#MODULE_VERSION#
include $(blake3_top)/compat/probe.mk
KBUILD_EXTRA_SYMBOLS += $(blake3_symvers)
# "make clean" reads no configuration, and a kernel with its own BLAKE3 needs nothing.
else ifeq ($(CONFIG_MODULES):$(CONFIG_CRYPTO_BLAKE3),y:)
$(error blake3.ko is not installed for $(KERNELRELEASE): run dkms autoinstall -k $(KERNELRELEASE))
endif
