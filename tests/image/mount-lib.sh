# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the tests of mounting share in a guest. They work in a copy of the images
# that suites/image-mount made, and start with no udev and no module loaded.

. tests/guest/lib.sh

host_files=$PWD/tmp
mkdir -p /tmp/work /mnt /m{1..5} /run /var/cache
cp -r tmp/copied/* /tmp/work
cd /tmp/work || exit
PATH=$PWD:$PATH
# mount(8) looks in /sbin, which led to the host's.
rm /sbin
mkdir /sbin
ln -s /usr/sbin/{modprobe,dmsetup} /sbin
ln -s "$PWD/blake3ctl" /sbin/mount.blake3
ln -s "$PWD/blake3ctl" /sbin/umount.blake3
digest=$(b3sum --no-names erofs)
wrong=$(b3sum --no-names ext4)
disk=$(b3sum --no-names gpt)

image() {
	blake3ctl image "$@"
}

# helper OPTIONS IMAGE DIR
helper() {
	mount -t blake3 -o "$@"
}

start_udev() {
	ln -s udevadm systemd-udevd
	./systemd-udevd --daemon --resolve-names=never 2>/dev/null
	udevadm control --ping
}

# Print how many mapped devices and loop devices there are.
devices() {
	local mapped loops

	shopt -s nullglob
	mapped=(/sys/block/dm-*) loops=(/sys/block/loop*/loop)
	shopt -u nullglob
	echo "${#mapped[@]} ${#loops[@]}"
}

# has_devices MAPPED LOOPS: the kernel removes a device soon after its last user has gone.
has_devices() {
	for _ in {1..50}; do
		[[ $(devices) != "$1 $2" ]] || return 0
		sleep 0.2
	done
	echo "wanted $1 $2 mapped and loop devices, got $(devices)"
	return 1
}

nothing_left() {
	has_devices 0 0 || return
	for _ in {1..50}; do
		compgen -G '/dev/mapper/blake3*' || return 0
		sleep 0.2
	done
	return 1
}

# Print how many mounts there are on a folder.
mounts_on() {
	grep -c " $1 " /proc/mounts || :
}

# has_files DIR...
has_files() {
	for dir; do
		diff -r -x lost+found files "$dir" || return
	done
}

# verdict FILE ORIGINAL: print what a read gives: right, EIO, wrong, or another error.
verdict() {
	local problem

	if problem=$(cat "$1" 2>&1 >/tmp/read); then
		cmp -s /tmp/read "$2" && echo right || echo wrong
	elif ! cmp -s -n "$(stat -c %s /tmp/read)" /tmp/read "$2"; then
		echo wrong
	else
		echo "${problem/*Input\/output error/EIO}"
	fi
}

# shows TYPE: /mnt has the files, read-only, and umount takes everything away.
shows() {
	local status=0

	grep " /mnt $1 ro" /proc/mounts && has_files /mnt || status=1
	umount /mnt && nothing_left && return $status
}

# mounts TYPE IMAGE [OPTION...]
mounts() {
	image mount "$2" "$(b3sum --no-names "$2")" /mnt "${@:3}" && shows "$1"
}

# refuses STATUS PATTERN COMMAND...
refuses() {
	exits "$@" && nothing_left
}

# Unmount whatever a check has left, so that one failure does not cause the next.
tidy() {
	local dir

	for dir in /m{1..5} /mnt; do
		while grep -q " $dir " /proc/mounts; do
			umount "$dir"
		done
	done
}

# together COMMAND ARG...: run COMMAND with each ARG, all at once. Each must succeed.
together() {
	local arg pid pids=() status=0

	for arg in "${@:2}"; do
		$1 "$arg" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid" || status=1
	done
	return $status
}
