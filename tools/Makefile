# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Builds blake3ctl, a client of the static library. CC, CFLAGS, CPPFLAGS, LDFLAGS,
# CROSS_COMPILE and PKG_CONFIG work as usual. With OFFLINE=1 it needs only libc, and
# lacks the commands that need the kernel. Without OpenSSL 3, it lacks "ima sign" and
# the hashes of publishers, and without json-c, signed models.
#
# docs/internals.md draws the layers that the folders here form.

# Where the objects and the program go. Not beside the sources, where kbuild's are.
BUILD ?= build
PROGRAM ?= blake3ctl
# The tests put SHA-256 here.
BLOCK_HASH ?= tools/merkle/block_hash.c

LIBRARIES := libkcapi devmapper mount blkid

.DEFAULT_GOAL := $(PROGRAM)
top := ..
include $(top)/user/library.mk

sources := $(filter-out tools/merkle/block_hash.c,$(addprefix tools/,$(wildcard */*.c))) \
	   $(BLOCK_HASH)

ifeq ($(OFFLINE),1)
online := device/% kernel/% mount/% cmd/%mount_helper.c fsverity/ioctl.c \
	  folder/entries.c folder/mount.c folder/scrub.c monitor/% \
	  image/%mount.c image/scrub.c image/share.c image/target.c \
	  verity/state.c verity/target.c
sources := $(filter-out $(addprefix tools/,$(online)),$(sources))
else
override OFFLINE := 0
libcrypto := $(shell $(PKG_CONFIG) --atleast-version=3 libcrypto && echo libcrypto)
json := $(if $(libcrypto),$(shell $(PKG_CONFIG) --exists json-c && echo json-c))
LIBRARIES += $(libcrypto) $(json)
includes := $(shell $(PKG_CONFIG) --silence-errors --cflags $(LIBRARIES))
includes += $(shell $(PKG_CONFIG) --atleast-version=1.3 libkcapi || echo -DOLD_LIBKCAPI)
libraries = $$($(PKG_CONFIG) $(if $(filter -static,$(LDFLAGS)),--static) --libs $(LIBRARIES))
endif

sources := $(filter-out $(if $(libcrypto),,tools/ima/% tools/sum/checker.c) \
			$(if $(json),,tools/sum/bundle.c),$(sources))
objects := $(sources:%=$(BUILD)/%.o) \
	   $(patsubst %,$(BUILD)/library/%.o,$(blake2b_lib) $(blake2b_$(machine)))

flags := -std=gnu11 -pthread -fno-strict-aliasing -Wall -Wno-pointer-sign -MMD -MP \
	 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DVERSION='"$(file <../VERSION)"' \
	 -DOFFLINE=$(OFFLINE) -DHAVE_LIBCRYPTO=$(if $(libcrypto),1,0) -DHAVE_JSON=$(if $(json),1,0) \
	 -I. -I$(top)/include $(includes)
# Every command must run under "ulimit -s 256", and its threads have no more stack than that.
flags += -Wframe-larger-than=40960 -Wvla -Walloca

$(PROGRAM): $(objects) $(libblake3)
	$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(libraries) $(LDLIBS)

$(BUILD)/%.o: ../% ../VERSION $(settings) | $(if $(online),,libraries)
	@mkdir -p $(@D)
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

.PHONY: libraries
libraries:
	@$(PKG_CONFIG) --exists $(LIBRARIES) || { \
		echo "blake3ctl needs what Debian calls:" \
		     "pkg-config libkcapi-dev libdevmapper-dev libmount-dev libblkid-dev"; \
		echo "With OFFLINE=1 it needs only libc, for sums, trees and formatting."; \
		exit 1; } >&2

-include $(objects:.o=.d)
