# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What try-image and try-folder share.

. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

kernel=6.12

# Make the folder $tmp/try, with blake3ctl in it.
prepare() {
	"$top/scripts/deps" try-image
	make_tmp
	mkdir -p "$tmp/try" "$work/try-tool"
	# Make can't take a space in a path, so it reaches the folder through a descriptor.
	# shellcheck disable=SC2094
	flock "$work/try-tool" make -s -j"$(nproc)" -C "$top/tools" \
		BUILD=/dev/fd/8/obj PROGRAM=/dev/fd/8/blake3ctl 8<"$work/try-tool" >&2
	cp "$work/try-tool/blake3ctl" "$tmp/try"
}

# flip_bit FILE OFFSET
flip_bit() {
	printf %b "\\x$(printf %x $(($(od -An -tu1 -N1 -j "$2" -- "$1") ^ 1)))" |
		dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# show COMMAND...: print it as a user would type it, and run it.
show() {
	echo "\$$(printf ' %q' "$@")"
	"$@" 2>&1
}

show_log() {
	echo "\$ dmesg | grep corrupted"
	dmesg | grep corrupted
}

# run_demonstration WHAT MODULES ARGUMENT...: run the caller's function "demonstrate" in a guest,
# in $tmp/try. MODULES are the kernel's own that it needs, between spaces.
run_demonstration() {
	local build modules

	build=$("$top/scripts/module" $kernel)
	read -ra modules <<<"$2"
	modules+=("$build"/{blake3,dm/dm-blake3,fs/blake3fs}.ko)
	say "Mounting $1 in Linux $(<"$cache/kernels/$kernel/release") under QEMU"
	# shellcheck disable=SC2016
	"$top/scripts/guest" -t 0 -f "$tmp/try" "${modules[@]/#/-m}" $kernel bash -ec \
		"$(declare -f show show_log demonstrate)"'
		cd try; PATH=$PWD:$PATH; mkdir /mnt /run; demonstrate "$@"' - "${@:3}"
}
