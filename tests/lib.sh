# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the suites share on the host.

. "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib.sh"
. "$top/tests/tap.sh"
. "$top/tests/tool/lib.sh"

make_tmp

# in_guest BUILD [GUEST-OPTION...] KERNEL COMMAND...
#
# Run a command in a guest that can load the module in BUILD, and that has
# tests/ and $tmp, as "tmp", in its working directory. AF_ALG takes any name there.
in_guest() {
	in_bare_guest -m "$1/blake3.ko" "${@:2}"
}

# The same with no BUILD, for a kernel that has BLAKE3 built in or needs none.
# The kernel warns of objects left in a cache only if that is not merged with others.
in_bare_guest() {
	ln -sfn "$tmp" "$tmp/tmp"
	"$top/scripts/guest" -f "$top/tests" -f "$tmp/tmp" \
		-a 'sysctl.crypto.af_alg_restrict=0 slab_nomerge' "$@"
}

# module [-s FILE:SED-SCRIPT] [KBUILD-ARG...]: build it for $kernel, in $build.
module() {
	local change=()

	[[ ${1:-} != -s ]] || { change=(-s "$2"); shift 2; }
	build=$("$top/scripts/module" "${change[@]}" "${kernel:?}" "$@")
}

# kernel_has KERNEL OPTION=VALUE
kernel_has() {
	local dir

	dir=$("$top/scripts/kernel" "$1") || exit
	grep -qx "CONFIG_$2" "$dir/build/.config"
}

# build_other KERNEL DIR [KBUILD-ARG...]: build the module in DIR.
build_other() {
	load_kernel_conf "$1"
	kbuild "$("$top/scripts/kernel" "$1")/build" M="$2" "${@:3}" >&2
}

# make_example DIR: write out the module that docs/library.md shows.
# shellcheck disable=SC2016
make_example() {
	mkdir "$1"
	sed '1,/^```make$/d; /^```$/,$d' "$top/docs/library.md" >"$1/Kbuild"
	sed '1,/^```c$/d; /^```$/,$d' "$top/docs/library.md" >"$1/blake3_example.c"
}

# make_ext4 DIR IMAGE SIZE [MKE2FS-OPTION...]: put DIR's files on a file system.
make_ext4() {
	mke2fs -q -t ext4 -b 4096 -O ^has_journal -d "$1" "${@:4}" "$2" "$3" >/dev/null
}

# make_volume SIZE...: in $tmp, make files, an image that has them, and its hash and root.
make_volume() {
	local size

	cd "$tmp" || exit
	mkdir files
	for size; do
		noise "$size" >"files/$size"
	done
	make_ext4 files image 2M
	"$(build_tool blake3)" verity format image hash --root-hash-file root >/dev/null
}

cc_flags=(-O2 -Wall -Wextra -Werror)

# The compiler for a guest's programs, and the back ends that QEMU can run
guest_cc=(gcc)
backends=(generic sse41 avx2)

# cross_for ARCH: change those for one of Debian's other architectures.
cross_for() {
	local triplet

	triplet=$(dpkg-architecture -a "$1" -q DEB_HOST_GNU_TYPE 2>/dev/null)
	sysroot=$("$top/scripts/userland" "$1")
	guest_cc=("$triplet-gcc" --sysroot="$sysroot")
	backends=(generic)
	[[ $1 != arm64 ]] || backends+=(neon)
	export PKG_CONFIG_SYSROOT_DIR=$sysroot
	PKG_CONFIG_LIBDIR=$(echo "$sysroot"/usr/lib/*/pkgconfig)
	export PKG_CONFIG_LIBDIR
}

# target KERNEL: do that if the kernel needs it.
target() {
	load_kernel_conf "$1"
	[[ ${debian_arch:-} ]] || return 0
	# The kernel first, since kbuild's own programs must not get the other architecture's libraries.
	"$top/scripts/kernel" "$1" >/dev/null
	cross_for "$debian_arch"
}

# prepare_client SET DRIVER-SUFFIX...: make tmp/client and its tmp/cases.
prepare_client() {
	[[ -x $tmp/client ]] || "${guest_cc[@]}" -O2 -Wall -Wextra -Werror -o "$tmp/client" \
		"$top/tests/af_alg/client.c" -lkcapi
	VECTORS=$("$top/scripts/vectors") "$top/scripts/venv" python "$top/tests/af_alg/cases.py" \
		"$@" >"$tmp/cases"
}

# Make the source archive in $tmp, and go into its unpacked folder.
unpack_archive() {
	tar -xf "$(DIST=$tmp "$top/packaging/dist")" -C "$tmp"
	cd "$tmp"/blake3-linux-*/ || exit
}

# make_in FOLDER DIR [MAKE-ARG...]: build one of ours, with DIR as /dev/fd/8, since make
# can't take a space in a path.
make_in() {
	mkdir -p "$2"
	# shellcheck disable=SC2094
	flock "$2" make -s -j"$(nproc)" -C "$top/$1" CFLAGS='-O2 -g -Werror' CC="${guest_cc[*]}" \
		"${@:3}" 8<"$2" >&2
}

# build_tool blake3|sha256: build blake3ctl with that hash in its Merkle trees, and
# print its path. With SHA-256, other tools can check its formats.
build_tool() {
	local name=${1}ctl dir=$work/tools-${guest_cc[0]} plug_in=()

	[[ $1 == blake3 ]] || plug_in=(BLOCK_HASH="tests/tool/$1.c" LDLIBS=-lcrypto)
	make_in tools "$dir" BUILD=/dev/fd/8/obj PROGRAM="/dev/fd/8/$name" "${plug_in[@]}" &&
		echo "$dir/$name"
}

# build_provider: print a folder that has blake3.so and the bridge.
build_provider() {
	make_in openssl "$work/openssl" BUILD=/dev/fd/8 && echo "$work/openssl"
}
