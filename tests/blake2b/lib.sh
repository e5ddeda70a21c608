# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 source-path=SCRIPTDIR/..
#
# What the suites of blake2b-avx2.ko share on the host.

. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

name=$1
config=$("$top/scripts/kernel" "$name")/build/.config
python3 -B "$top/tests/blake2b/reference.py" >"$tmp/digests"

# build [-s FILE:SED-SCRIPT]: without blake3.ko, which it must not need.
build() {
	"$top/scripts/module" "$@" "$name" CONFIG_CRYPTO_BLAKE3= BLAKE2B_TEST=1
}

# boot BUILD WORDS [GUEST-OPTION...]: run tests/blake2b/guest, with WORDS as its arguments.
boot() {
	"$top/scripts/guest" -m "$1/blake2b/blake2b-avx2.ko" -m crypto-blake2b-256 \
		-m "$1/tests/blake2b/blake2b_contexts.ko" -f "$top/tests" -f "$tmp/digests" \
		-a sysctl.crypto.af_alg_restrict=0 "${@:3}" "$name" bash -c "tests/blake2b/guest $2"
}
