# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the suites of dm-blake3.ko share on the host. Trees come from the blake3 crate's C,
# and digests from b3sum. This makes "image" in $tmp, for lib.sh, and goes there.

. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
. "$top/tests/userspace/lib.sh"

tested=$1
kernel=$("$top/scripts/kernel" "$tested")
image_tree=$(build_program native image_tree)
target "$tested"
cd "$tmp" || exit
"${guest_cc[@]}" -O2 -Wall -Wextra -Werror -o reads "$top/tests/image/reads.c"

# make_image FILE SIZE: beyond 64 MiB, only the end is not a hole.
make_image() {
	local hole=$(($2 > 65 << 20 ? $2 - (1 << 20) : 0))

	truncate -s $hole "$1"
	noise $(($2 - hole)) >>"$1"
	make_tree "$1"
}

make_tree() {
	"$image_tree" "$1" >"$1.tree"
	b3sum --no-names "$1" >"$1.digest"
}

# boot [GUEST-OPTION...] KERNEL COMMAND...: with the modules, after the FILE:SED-SCRIPT in
# $edit if that is set. With 2 GiB, most of a 32-bit guest's pages are high memory.
boot() {
	local module ours=()

	if [[ ${recipe:?} != patched ]]; then
		module=$("$top/scripts/module" ${edit:+-s "$edit"} "$tested") || return
		ours=(-m "$module/blake3.ko" -m "$module/dm/dm-blake3.ko")
	fi
	in_bare_guest "${ours[@]}" -m dm-bufio -m loop -m brd -m null_blk \
		-a 'null_blk.memory_backed=1 null_blk.irqmode=2 null_blk.gb=1' -t 1800 -M 2G "$@"
}

# boot_with_keeper COMMAND...: with the module of keeper.c too
boot_with_keeper() {
	if [[ ! -d keeper ]]; then
		mkdir keeper
		cp "$top/tests/image/keeper.c" keeper
		echo 'obj-m := keeper.o' >keeper/Kbuild
		build_other "$tested" "$PWD/keeper"
	fi
	boot -m "$PWD/keeper/keeper.ko" "$tested" "$@"
}

make_image image $((258 * 4096 + 1536))
make_image one-block 4096
make_image whole-blocks $((260 * 4096))
make_image $((96 << 20)).size $((96 << 20))
cp image forged
flip forged $((128 * 4096 + 1100))
make_tree forged
