# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the scripts that time reads share in a guest. They work in the folder that reads.py
# made: "image", its tree and digest, and its dm-verity hashes and roots.

set -euo pipefail
export DM_DISABLE_UDEV=1

sectors=$(($(stat -c %s image) / 512))

# map NAME TARGET ARGUMENT...
map() {
	dmsetup --noudevsync create --readonly "$1" --table "0 $sectors ${*:2}" 2>/dev/null
}

# two_way Y|N: choose between the two kinds of SHA-NI.
two_way() {
	echo "$1" >/sys/module/libsha256/parameters/two_way
}

# map_verity NAME DATA-DEVICE ALGORITHM [FOLDER]: FOLDER has the hashes.
map_verity() {
	map "$1" verity 1 "$2" "$(losetup -rf --show "${4:-.}/image.$3")" 4096 4096 $((sectors / 8)) 1 \
		"$3" "$(<"$3.root")" "$(<salt)"
}
