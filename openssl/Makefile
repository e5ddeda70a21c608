# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Builds the OpenSSL 3 provider, $(BUILD)/blake3.so, and the bridge, $(BUILD)/legacy.so.
# CC, CFLAGS, CPPFLAGS, LDFLAGS, CROSS_COMPILE and PKG_CONFIG work as usual.

BUILD ?= build

.PHONY: all libraries
all: $(BUILD)/blake3.so $(BUILD)/legacy.so

top := ..
include $(top)/user/library.mk

# This code runs in PID 1, which must outlive a failed self-test.
libblake3_flags += -DBLAKE3_NEVER_ABORT

flags := -std=gnu11 -pthread -fPIC -fvisibility=hidden -Wall -DVERSION='"$(file <../VERSION)"' \
	 -I$(top)/include $(shell $(PKG_CONFIG) --silence-errors --cflags libcrypto)

$(BUILD)/%.so: %.c provider.c algorithms.c algorithms.h $(libblake3) ../VERSION | libraries
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,defs,-z,nodelete -o $@ \
		$(filter %.c %.a,$^) $$($(PKG_CONFIG) --libs libcrypto) -ldl $(LDLIBS)

libraries:
	@$(PKG_CONFIG) --atleast-version=3 libcrypto || { \
		echo "The provider needs OpenSSL 3, and what Debian calls: pkg-config libssl-dev" >&2; \
		exit 1; }
