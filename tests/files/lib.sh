# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the tests of blake3fs.ko share in a guest. They change the folder $source, which starts as
# a copy of "good". Its file "big" has 769 blocks, and a tree of a header, a top block and 7 more.

. tests/guest/lib.sh

host_files=$PWD/tmp
mkdir -p /tmp/work /mnt /run /var/cache
cp -r tmp/{good,forged,verdict,blake3ctl} /tmp/work
cd /tmp/work || exit
PATH=$PWD:$PATH
source=$PWD/source
digest=$(b3sum --no-names good/B3SUMS)
mapfile -t names < <(cut -c67- good/B3SUMS)
tree=.b3trees/$(b3sum --no-names good/big).b3tree
# The ways of verdict.c that read with O_DIRECT
direct_ways=direct,twice,aio,uring-direct,fixed

files() {
	blake3ctl files "$@"
}

# Put $source back as it was, and mount it anew.
afresh() {
	! grep -q ' /mnt ' /proc/mounts || umount /mnt
	mkdir -p "$source"
	cp -rT --remove-destination good "$source"
	files mount "$source" "$digest" /mnt
}

# seen WAYS NAME...: see verdict.c.
seen() {
	verdict "$1" /mnt good "${@:2}"
}

# expect_pages NAME WANTED FILE: compare with "seen pages". A large folio fails as a whole, so
# on a kernel that has them, each range of blocks is first widened to multiples of 256 KiB.
expect_pages() {
	expect "$1" "$(widen "$2 .")" "$(widen "$(seen pages "$3")")"
}

widen() {
	if [[ -d /sys/kernel/mm/transparent_hugepage && $1 =~ ([0-9]+)-([0-9]+) ]]; then
		echo "${1/"${BASH_REMATCH[0]}"/$((BASH_REMATCH[1] & ~63))-$((BASH_REMATCH[2] | 63))}"
	else
		echo "$1"
	fi
}

# stats: print the mount's counts.
stats() {
	local dir

	dir=/sys/fs/blake3fs/$(mountpoint -d /mnt)
	echo "corrupt=$(<"$dir/corrupt") retried=$(<"$dir/retried") unreadable=$(<"$dir/unreadable")"
}

# in_cgroup NAME COMMAND...: this replaces the shell that runs it.
in_cgroup() {
	echo $BASHPID >"/cgroup/$1/cgroup.procs"
	exec "${@:2}"
}
