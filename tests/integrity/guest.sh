# shellcheck shell=bash disable=SC2034
#
# What the tests of the patches share in a guest. It mounts the host's image,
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

# The driver that the kernel should prefer, of those that QEMU and UML can run
best_driver=blake3-generic
[[ $HOSTTYPE != x86_64 ]] || best_driver=blake3-avx2
! grep -q blake3-avx512 /proc/crypto || best_driver=blake3-avx512

# can_fail_allocations NAME: succeed if the kernel can, or else skip NAME.
can_fail_allocations() {
	mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug 2>/dev/null || :
	[[ ! -e /sys/kernel/debug/failslab/require-start ]] || return 0
	skip "$1" "this kernel can't fail the allocations of one function"
	return 1
}

# failing FUNCTION PERCENT COMMAND...: succeed if COMMAND does, while that share of the
# allocations below the kernel's FUNCTION fail, and some did.
failing() {
	local allocators=(/sys/kernel/debug/{failslab,fail_page_alloc}) plenty=1000000
	local start end spared_start spared_end dir setting status=0 failures=0

	read -r start end < <(bounds "$1")
	# The kernel dumps its stack whenever it can't make a slab cache, which would fail the guest.
	read -r spared_start spared_end < <(bounds __kmem_cache_create_args)
	for dir in "${allocators[@]}"; do
		for setting in verbose=0 ignore-gfp-wait=0 require-{start=0x"$start",end=0x"$end"} \
			reject-{start=0x"$spared_start",end=0x"$spared_end"} times=$plenty probability="$2"; do
			echo "${setting#*=}" >"$dir/${setting%=*}"
		done
	done
	"${@:3}" || status=$?
	for dir in "${allocators[@]}"; do
		echo 0 >"$dir/probability"
		failures=$((failures + plenty - $(<"$dir/times")))
	done
	echo "status $status, after $failures failed allocations"
	((!status && failures))
}
