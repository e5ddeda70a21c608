# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the suites of blake3fs.ko share on the host. This makes the folder "good" in $tmp, and
# goes there. Its list comes from b3sum, and its trees from the blake3 crate's C.

. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
. "$top/tests/userspace/lib.sh"

tested=$1
image_tree=$(build_program native image_tree)
target "$tested"
cp "$(build_tool blake3)" "$tmp"
cd "$tmp" || exit
[[ ${debian_arch:-} ]] && uring=() || uring=(-luring)
"${guest_cc[@]}" -O2 -Wall -Werror -o verdict "$top/tests/files/verdict.c" "${uring[@]}"

# describe FOLDER: write its list and its trees.
describe() (
	local digest name

	cd "$1" || exit
	find . -type f -printf '%P\0' | LC_ALL=C sort -z | xargs -0 b3sum -- >../list
	mv ../list B3SUMS
	mkdir .b3trees
	while read -r digest name; do
		(($(stat -c %s "$name") <= 262144)) || "$image_tree" "$name" >".b3trees/$digest.b3tree"
	done <B3SUMS
)

# Each side of a block and of the largest file with no tree; two levels; many pieces
mkdir -p good/{a/b,a-}
for row in empty:0 1:1 4095:4095 4096:4096 4097:4097 a/small:100000 a/b/262144:262144 \
	a-/262145:262145 levels:$((129 * 4096)) big:$((768 * 4096 + 5)); do
	echo "$row" | b3sum --raw --length "${row#*:}" >"good/${row%:*}"
done
cp -r good forged
flip forged/big $((300 * 4096))
describe good
describe forged

# boot_stores [ARG]: run files/stores, which needs a mock file system and a disk in memory.
boot_stores() {
	if [[ ! -d mock ]]; then
		cp -r "$top/tests/files/mock" .
		build_other "$tested" "$PWD/mock"
	fi
	boot -m "$PWD/mock/mockfs.ko" -a brd.rd_size=229376 "$tested" tests/files/stores "$@"
}

# boot_direct [GUEST-OPTION...] KERNEL COMMAND...: with the modules that files/direct needs.
boot_direct() {
	boot -m loop -m ext4 -m crypto-crc32c -m overlay "$@"
}

# boot [GUEST-OPTION...] KERNEL COMMAND...: with the modules, after the FILE:SED-SCRIPT in
# $edit if that is set. With 2 GiB, most of a 32-bit guest's pages are high memory.
boot() {
	local module

	module=$("$top/scripts/module" ${edit:+-s "$edit"} "$tested") || return
	in_guest "$module" -m "$module/fs/blake3fs.ko" -t 1800 -M 2G "$@"
}
