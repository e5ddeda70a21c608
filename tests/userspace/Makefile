# SPDX-License-Identifier: GPL-2.0-only
#
# Test programs, on the static library. Run by "build" in lib.sh,
# from an output directory, with TOOLCHAIN one of:
#
#   native   gcc, optimising as the kernel does
#   fuzzer   clang with libFuzzer, ASan and UBSan
#   ARCH     ARCH-linux-gnu-gcc, for qemu-ARCH

here := $(dir $(lastword $(MAKEFILE_LIST)))
top := $(here)../..
BUILD := obj

CFLAGS := -O2 -g -Wall -Werror
ifeq ($(TOOLCHAIN),native)
CC := gcc
# Lazy binding would save vector registers on the stack, where edges.c looks for secrets.
LDFLAGS := -Wl,-z,now
else ifeq ($(TOOLCHAIN),fuzzer)
CC := clang
CFLAGS += -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
# Parallel updates cut a few KiB as they would many MiB.
CFLAGS += -DPIECE_LEVEL=1 -DROUND_PIECES=9
# The macros are written for GNU as.
ASFLAGS := -fno-integrated-as
else
CC := $(TOOLCHAIN)-linux-gnu-gcc
LDFLAGS := -static
endif

include $(top)/user/library.mk

includes := -MMD -MP -I$(top) -I$(top)/tools $(libblake3_includes) -isystem $(CRATE)/c

# variants.c stands in for the library's glue and its start.
objects := tests/userspace/variants.o tests/userspace/reference.o \
	   $(if $(filter arm64,$(machine)),tests/userspace/hold_arm64.o) \
	   crate/blake3.o crate/blake3_dispatch.o crate/blake3_portable.o
programs := edges huge image_tree published secrets $(basename $(notdir $(wildcard $(here)fuzz_*.c)))

$(programs): %: obj/tests/userspace/%.o $(addprefix obj/,$(objects)) $(libblake3)
	$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(libblake3) $(LDLIBS)

# The parsers of blake3ctl
fuzz_checklist: obj/tools/sum/checklist.o obj/tools/base/hex.o obj/tools/base/memory.o
fuzz_record: $(patsubst %,obj/tools/%.o,folder/record folder/list sum/list sum/checklist io/file \
					io/open base/error base/hex base/memory)
fuzz_bundle: $(patsubst %,obj/tools/%.o,sum/bundle sum/claim sum/list sum/checklist io/file \
					io/open base/error base/hex base/memory)
fuzz_bundle: LDLIBS += -ljson-c -lcrypto
fuzz_superblock: obj/tools/verity/layout.o
fuzz_image_header: obj/tools/tree/header.o
obj/tools/%.o: CPPFLAGS += -D_GNU_SOURCE
# clang takes a variable that is there only for its cleanup for an unused one.
obj/tools/%.o: CPPFLAGS += -Wno-unused-variable -Wno-pointer-sign

obj/%.o: $(top)/%.c $(here)Makefile
	mkdir -p $(@D)
	$(CC) $(includes) $(CFLAGS) $(CPPFLAGS) -c -o $@ $<

obj/%.o: $(top)/%.S $(here)Makefile
	mkdir -p $(@D)
	$(CC) $(includes) $(ASFLAGS) -c -o $@ $<

# The reference is the crate's portable C. It is not under test, so it runs at full speed.
obj/crate/%.o: $(CRATE)/c/%.c $(here)Makefile
	mkdir -p $(@D)
	$(CC) -O2 $(addprefix -DBLAKE3_NO_,SSE2 SSE41 AVX2 AVX512) -DBLAKE3_USE_NEON=0 -c -o $@ $<

-include $(wildcard obj/*.d obj/*/*.d obj/*/*/*.d)
