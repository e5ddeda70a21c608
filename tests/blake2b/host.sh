# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the suites of blake2b-avx2.ko share on the host.

. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

kernel=$1

# It must not need blake3.ko.
blake2b_alone=(CONFIG_CRYPTO_BLAKE3= BLAKE2B_TEST=1)

# with_blake2b WORDS [GUEST-OPTION...]: run blake2b/guest on $build, with WORDS as its arguments.
with_blake2b() {
	local generic=()

	! kernel_has "$kernel" CRYPTO_BLAKE2B=m || generic=(-m crypto-blake2b-256)
	python3 -B "$top/tests/blake2b/reference.py" >"$tmp/digests"
	in_bare_guest -m "$build/blake2b/blake2b-avx2.ko" "${generic[@]}" \
		-m "$build/tests/blake2b/blake2b_contexts.ko" -f "$tmp/digests" \
		-f "$("$top/scripts/kernel" "$kernel")/build/.config" \
		"${@:2}" "$kernel" bash -c "tests/blake2b/guest $1"
}
