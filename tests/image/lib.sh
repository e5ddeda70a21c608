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

# read_sectors FIRST COUNT: in one direct read. The status is 0 for the image's bytes, 1 for
# EIO, 2 for other bytes, and 3 for any other error.
read_sectors() {
	local range=(bs=$(($2 * 512)) skip=$(($1 * 512)) count=1 status=none) error

	if error=$(dd if=$device of=got "${range[@]}" iflag=direct,skip_bytes 2>&1); then
		dd if=image "${range[@]}" iflag=skip_bytes | cmp - got >&2 || return 2
	else
		[[ $error == *'Input/output error' ]] && return 1 || return 3
	fi
}

read_block() {
	read_sectors $((8 * $1)) 8
}

letter() {
	dmsetup status i | cut -d' ' -f4
}

counts() {
	dmsetup message i 0 counts | xargs
}
