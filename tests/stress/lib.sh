# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the stress tests share in a guest.

. tests/guest/lib.sh

# use_message LINES: have the stress program hash that many numbers.
use_message() {
	seq "$1" >"/tmp/$1"
	{
		b3sum --raw "/tmp/$1"
		{ pad 6; cat "/tmp/$1"; } | b3sum --raw | cat <(pad "\\\\") - | b3sum --raw
	} >"/tmp/$1.digests"
	stress=(/tmp/stress "/tmp/$1" "/tmp/$1.digests")
}

# HMAC's block of padding, for a key of zeroes
pad() {
	head -c 64 /dev/zero | tr '\0' "$1"
}

# as_user UID LIMIT ACTION [ARG]: become the stress program, in that user's cgroup.
as_user() {
	mkdir -p $cgroups/"$1"
	echo "$2" >$cgroups/"$1"/memory.max
	echo 0 >$cgroups/"$1"/cgroup.procs
	exec setpriv --reuid "$1" --regid "$1" --clear-groups "${stress[@]}" "${@:3}"
}

cp tmp/stress /tmp
use_message 28000

cgroups=/sys/fs/cgroup
mount -t cgroup2 none $cgroups
echo +memory >$cgroups/cgroup.subtree_control
modprobe algif_hash

# expecting_traces COMMAND...: keep the kernel's reports of memory that it lacks
# off the console, where they would pass for warnings. A real one taints it.
expecting_traces() {
	dmesg -n crit
	"$@"
	dmesg -n debug
	expect "the kernel found no bug" 0 \
		"$(($(</proc/sys/kernel/tainted) & (32 | 512)))$(dmesg | grep -E 'BUG:|UBSAN:|WARNING:')"
}

# Unloading fails if a tfm is left, and warns if a slot is.
check_no_leak() {
	local tries

	modprobe blake3
	for ((tries = 0; tries < 50; tries++)); do
		(($(</sys/module/blake3/refcnt))) || break
		sleep 0.1
	done
	check "nothing is left after $1" rmmod blake3
}
