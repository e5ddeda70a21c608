# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the stress tests share in a guest.

. tests/guest/lib.sh

cp tmp/stress /tmp
seq 28000 >/tmp/message
b3sum --raw /tmp/message >/tmp/digest
stress=(/tmp/stress /tmp/message /tmp/digest)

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
