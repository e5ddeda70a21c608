# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the tests of dm-blake3.ko share in a guest. "image" has 259 blocks, the last
# one short, so its tree is a header, a top block and three more.

. tests/guest/lib.sh

export DM_DISABLE_UDEV=1
device=/dev/mapper/i
images=$PWD/tmp
modprobe -a loop dm_mod brd null_blk
cp tmp/{reads,image,image.tree} /tmp
cd /tmp || exit
digest=$(<"$images/image.digest")
sectors=$(($(stat -c %s image) / 512))

# There is no udev, and dmsetup remarks on a kernel that lacks the means to wait for it.
dmsetup() {
	command dmsetup --noudevsync "$@" 2> >(grep -v semaphores >&2)
}

# load SECTORS ARGUMENT...
load() {
	dmsetup create i --readonly --table "0 $1 blake3 ${*:2}"
}

unload() {
	dmsetup remove --retry i
}

# place DEVICE: copy the image to it, and the tree to its block 300.
place() {
	data=$1
	dd if=image of="$data" bs=4096 conv=fsync status=none
	dd if=image.tree of="$data" bs=4096 seek=300 conv=fsync status=none
}

# load_placed [OPTION...]
load_placed() {
	load "$sectors" 1 "$data" "$data" 301 "$digest" "$@"
}

# damage BLOCK: or mend it again.
damage() {
	flip "$data" $(($1 * 4096 + 7))
	sync "$data"
}

# refused PATTERN COMMAND...: the load fails, and the kernel's log says why.
refused() {
	dmesg -C
	! "${@:2}" && dmesg | grep -E "blake3: .*($1)"
}

# read_block BLOCK: succeed if it is the image's.
read_block() {
	dd if=$device bs=4096 skip="$1" count=1 iflag=direct status=none |
		cmp - <(dd if=image bs=4096 skip="$1" count=1 status=none)
}

letter() {
	dmsetup status i | cut -d' ' -f4
}
