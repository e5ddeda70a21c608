# SPDX-License-Identifier: GPL-2.0-only
#
#   make [KDIR=DIR]        build the modules, for the running kernel or another;
#                          KERNEL_SRC is another name for KDIR
#   make modules_install   install them with kbuild; takes INSTALL_MOD_PATH
#   make tools             build tools/blake3ctl; with OFFLINE=1, on libc alone
#   make library           build user/build/libblake3-linux.a
#   make openssl           build the OpenSSL provider and the bridge, in openssl/build
#   make install           install all that, the modules through DKMS; takes PREFIX and DESTDIR
#   make uninstall         undo that
#   make install-tools     install one part, for a package or an image; there are also
#                          install-library and install-openssl
#   make deb, make rpm     build packages into dist/
#   make modules-deb       package the modules for KDIR, signed with SIGN_KEY and SIGN_CERT;
#                          there is also modules-rpm
#   make dist              write the source archive into dist/
#   make kernel-patch      add BLAKE3 to the Linux source tree in KSRC, for fs-verity and IMA
#   make kernel-series     write it for the kernel's lists instead, into dist/series/
#   make try [FILES=...]   hash files in a Debian kernel under QEMU
#   make try FOLDER=DIR    mount a folder there, verified, and read a damaged copy
#   make try IMAGE=FILE    the same with a disk image
#   make try-image         the same, with a small image that it makes
#   make check             run the tests; SUITES="af_alg@6.1 ..." picks some
#   make check-all         run the slow tests as well. Its parts can be run alone: check-debug,
#                          check-kernels, check-arm, check-patched, check-packages, check-deep
#   make check-series      test what kernel-series writes; check-all leaves this out
#                          Each takes RESUME=1, to skip suites that passed on the same files.
#   make bench             time the drivers in User-Mode Linux; ROWS="salt ..." picks
#                          some rows, and CHART=FILE says where the chart goes
#   make bench-modules     build the benchmark for the running kernel, or for KDIR
#   make bench-host        load that into the running kernel, and print the same report
#   make bench-arm         estimate the NEON code's cost, with no ARM hardware
#   make lint              run checkpatch, sparse, shellcheck, ruff and mypy
#   make clean             remove what was built, but for the cached kernels
#
# Only bench-host loads anything into the host's kernel, and bench where it stands
# in for that: on a CPU other than x86-64. Kbuild describes the module itself.

KRELEASE := $(shell uname -r)
KDIR ?= $(or $(KERNEL_SRC),/lib/modules/$(KRELEASE)/build)
# Where the configuration is: Yocto keeps it apart from the source.
kernel_build = $(or $(O),$(KBUILD_OUTPUT),$(KDIR))

# A suite is a program in tests/suites/ or a row of tests/short-suites; a kernel is
# a file in scripts/kernels/.
on = $(addsuffix @$(1),$(2))

# The longest go first. User-Mode Linux is built while the suites after its first one run.
SUITES := $(call on,uml,image files) $(call on,6.12,image-mount af_alg verity module image-nvme registers) \
	  fuzz try module@6.1 tool tool-files tool-memory verity-format verity-errors \
	  fsverity-digest ima-sign bao blake2b b2sum image-tool files-tool files-from openssl linking \
	  $(call on,uml,fleet stress kunit guest load-cost example blake2b-module) \
	  runner vectors edges constant-time

# The parts of check-all. A suite runs on a second kernel only where that kernel can show another
# fault: docs/testing.md gives the risk that each run covers.
PARTS := debug kernels arm patched packages deep
suites_debug := $(call on,debug,image files stress kunit guest)
suites_kernels := $(call on,6.12,image-mount-more image image-store stress cpus build guest) \
		  $(call on,6.12,files files-model files-exact blake2b-module blake2b-refusals) \
		  $(call on,6.1,registers-avx512 image-nvme files af_alg) \
		  $(call on,5.10,image image-nvme verity af_alg) image-nvme@7.2 \
		  $(call on,7.3,image image-nvme files verity af_alg af_alg-allowlist blake2b-module) \
		  $(call on,rt,image af_alg) $(call on,i386,image files portable) \
		  build@6.1-clang build@7.3-clang
suites_arm := $(call on,arm64,kunit af_alg verity-mount guest cross-deb) image@6.1-arm64 \
	      $(addprefix cross-build@,7.3-arm64 armhf) linking@aarch64 \
	      $(foreach cpu,aarch64 s390x,$(call on,$(cpu),edges published))
suites_patched := $(call on,debug-patched,fsverity ima verity-batch image-nvme ipe) \
		  $(call on,6.12-patched,fsverity ima verity-batch dm-init systemd) \
		  $(call on,i386-patched,fsverity verity-batch) fsverity-upgrade kernel-patch
suites_packages := $(addprefix install@,deb clone trixie forky) \
		   $(call on,6.12,systemd recipes upgrade) packages embedded cryptsetup-patch
suites_deep := fuzz@long $(addprefix mutants@,library image files) af_alg-huge@i386 \
	       files-scale try-huge huge bao-tool tool-memory@10
suites_series := series $(call on,series,fsverity ima verity-batch dm-init) kunit-py \
		 blake2b-module@uml-patched

# File names are text: keep make from expanding a "$" in them.
override FILES := $(value FILES)
export FILES
override KSRC := $(value KSRC)
export KSRC
# Only from the command line: many environments have an IMAGE or a FOLDER of their own.
override IMAGE := $(if $(filter command,$(origin IMAGE)),$(value IMAGE))
override FOLDER := $(if $(filter command,$(origin FOLDER)),$(value FOLDER))
export IMAGE FOLDER

.PHONY: all tools install uninstall deb try check check-all bench bench-modules bench-host lint clean
.PHONY: kernel-patch kernel-series bench-arm try-image openssl library rpm dist modules modules_install
.PHONY: install-tools install-library install-openssl modules-deb modules-rpm
.PHONY: $(addprefix check-,$(PARTS) series)

all modules:
	@case "$$PWD" in *[[:space:]]*) \
		printf "The path '%s' has a space in it, which kbuild can't take.\n" "$$PWD"; \
		echo "Move this folder to a path with none."; \
		exit 1 ;; esac >&2
	@test -f "$(KDIR)/Makefile" || { \
		echo "No kernel headers in $(KDIR)."; \
		echo "Install linux-headers-$(KRELEASE) (Debian, Ubuntu) or kernel-devel (Fedora),"; \
		echo "or name another kernel's with KDIR=. 'make try' needs neither."; \
		exit 1; } >&2
	@! grep -qsx '# CONFIG_MODULES is not set' "$(kernel_build)/.config" || { \
		echo "This kernel lacks CONFIG_MODULES: build BLAKE3 into it, with make kernel-patch."; \
		exit 1; } >&2
	$(MAKE) -C "$(KDIR)" M="$$PWD" modules

modules_install:
	$(MAKE) -C "$(KDIR)" M="$$PWD" modules_install

tools:
	$(MAKE) -C tools

library:
	$(MAKE) -C user

openssl:
	$(MAKE) -C openssl

install:
	@packaging/install check
	$(MAKE) -C tools
	$(MAKE) -C user
	@if test "$(OFFLINE)" != 1 && $${PKG_CONFIG:-pkg-config} --atleast-version=3 libcrypto; then \
		$(MAKE) -C openssl; fi
	@packaging/install all

uninstall:
	@packaging/install uninstall

install-tools install-library install-openssl: install-%: %
	@packaging/install $*

deb rpm dist:
	@packaging/$@

modules-deb modules-rpm: modules-%:
	@packaging/modules check "$(kernel_build)"
	$(MAKE) all
	@packaging/modules $* "$(kernel_build)"

kernel-patch:
	@scripts/kernel-patch "$$KSRC"

kernel-series:
	@python3 -B patches/series/write.py

try:
	@test -z "$$IMAGE" || scripts/try-image
	@test -z "$$FOLDER" || scripts/try-folder
	@{ test -n "$$IMAGE$$FOLDER" && test -z "$$FILES"; } || scripts/try

try-image:
	@scripts/try-image

check:
	@scripts/deps check
	@tests/run $(SUITES)

check-all:
	@scripts/deps check-all
	@tests/run $(SUITES) $(foreach part,$(PARTS),$(suites_$(part)))

check-debug:
	@scripts/deps check
	@tests/run $(suites_debug)

$(addprefix check-,$(filter-out debug,$(PARTS)) series): check-%:
	@scripts/deps check-all
	@tests/run $(suites_$*)

bench:
	@scripts/deps bench
	@bench/run uml

bench-modules:
	@bench/build "$(KDIR)"

bench-host:
	@KDIR="$(KDIR)" bench/run host

bench-arm:
	@scripts/deps bench-arm
	@bench/estimate

lint:
	@scripts/deps lint
	@scripts/lint

# Not kbuild's own clean, which would need the headers.
clean:
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' \
		-o -name '*.mod' -o -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.d' \
		-o -name Module.symvers -o -name modules.order \) -exec rm {} +
	rm -rf user/build openssl/build tools/build tools/blake3ctl dist
	@bash -c '. scripts/lib.sh && rm -rf "$$work"'
