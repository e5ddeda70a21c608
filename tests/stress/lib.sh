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
