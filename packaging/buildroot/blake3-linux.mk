# SPDX-License-Identifier: GPL-2.0-only
# The modules and blake3ctl. Put this in package/blake3-linux/, beside a Config.in that selects
# the five libraries, with util-linux's libblkid and libmount. "make dist" writes the archive.

BLAKE3_LINUX_VERSION = 0.3.0
BLAKE3_LINUX_SITE = $(BR2_EXTERNAL)/archives
BLAKE3_LINUX_SITE_METHOD = file
BLAKE3_LINUX_DEPENDENCIES = host-pkgconf json-c libkcapi lvm2 openssl util-linux
BLAKE3_LINUX_BUILD_CMDS = $(TARGET_MAKE_ENV) $(TARGET_CONFIGURE_OPTS) $(MAKE) -C $(@D) tools
BLAKE3_LINUX_INSTALL_TARGET_CMDS = $(INSTALL) -D $(@D)/tools/blake3ctl $(TARGET_DIR)/usr/bin/blake3ctl
$(eval $(kernel-module))
$(eval $(generic-package))
