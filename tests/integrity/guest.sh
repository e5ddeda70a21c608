# shellcheck shell=bash disable=SC2034
#
# What the tests of fs-verity and IMA share in a guest. It mounts the host's image,
# and enters it.

. tests/guest/lib.sh

host=$PWD/tmp
tests=$PWD/tests
PATH=$host:$PATH

mkdir /tmp/mnt /tmp/recipe
cp --sparse=always "$host/image" /tmp
mount -o loop /tmp/image /tmp/mnt
cd /tmp/mnt || exit

forget() {
	sync
	echo 1 >/proc/sys/vm/drop_caches
}

# on_disk FILE OFFSET: where in the image that byte is. The tree lies past the data.
on_disk() {
	sync
	echo $(($(debugfs -R "bmap $1 $(($2 / 4096))" /tmp/image 2>/dev/null) * 4096 + $2 % 4096))
}

# The driver that the kernel should prefer
best_driver() {
	awk '$1 == "name" { ours = $3 == "blake3" } $1 == "driver" { driver = $3 }
	     ours && $1 == "priority" { print $3, driver }' /proc/crypto | sort -n | sed -n '$s/.* //p'
}
