# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Rules for the static library. Set "top" to the top of the sources and BUILD to a
# folder for the results, include this, and link $(libblake3) with -pthread. A
# client needs only -I$(top)/include. CC, AR, CPPFLAGS, CFLAGS and CROSS_COMPILE work
# as usual.

include $(top)/sources.mk

ifneq ($(CROSS_COMPILE),)
CC := $(if $(filter default,$(origin CC)),$(CROSS_COMPILE)gcc,$(CC))
AR := $(if $(filter default,$(origin AR)),$(CROSS_COMPILE)ar,$(AR))
endif
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

machine := $(patsubst aarch64,arm64,$(firstword $(subst -, ,$(shell $(CC) -dumpmachine))))

libblake3 := $(BUILD)/libblake3-linux.a
libblake3_objects := $(patsubst %,$(BUILD)/library/%.o,$(blake3_lib) $(blake3_$(machine)))
libblake3_includes := -I$(top)/include -I$(top)/lib -I$(top)/compat -I$(top)/user

# A shared object can link it, and does not then export it.
libblake3_flags := -std=gnu11 -pthread -fno-strict-aliasing -fPIC -fvisibility=hidden \
		   -Wall -Wno-pointer-sign -MMD -MP $(libblake3_includes)

$(libblake3): $(libblake3_objects)
	$(RM) $@
	$(AR) rcsD $@ $^

# This file changes when they do, so that a build for another target starts afresh.
settings := $(BUILD)/settings
$(settings): export now = $(CC) $(CPPFLAGS) $(CFLAGS) $(ASFLAGS) $(LDFLAGS) $(filter 1,$(OFFLINE)) \
			  $(libcrypto) $(json)
$(settings): FORCE
	@mkdir -p $(@D)
	@printenv now | cmp -s - $@ || printenv now >$@

.PHONY: FORCE

$(BUILD)/library/%.c.o: $(top)/%.c $(top)/user/library.mk $(settings)
	@mkdir -p $(@D)
	$(CC) $(libblake3_flags) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/library/%.S.o: $(top)/%.S $(top)/user/library.mk $(settings)
	@mkdir -p $(@D)
	$(CC) $(libblake3_flags) $(CPPFLAGS) $(ASFLAGS) -c -o $@ $<

-include $(wildcard $(BUILD)/library/*.d $(BUILD)/library/*/*.d $(BUILD)/library/*/*/*.d)
