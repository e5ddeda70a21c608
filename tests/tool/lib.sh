# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What the tests of blake3ctl share, on the host and in a guest.

# Salts, by their size in bytes
declare -A salts=([0]=- [1]=a5)
salts[32]=$(printf %02x {0..31})
salts[256]=$(printf %02x {0..255})

# exits STATUS PATTERN COMMAND...: succeed if COMMAND does that, and prints a match.
exits() {
	local output status=0

	output=$("${@:3}" 2>&1) || status=$?
	printf 'wanted: %s, %s\n   got: %s, %s\n' "$1" "$2" $status "$output"
	[[ $status == "$1" && $output =~ $2 ]]
}

# noise SIZE: bytes that are the same in every run, with no two blocks alike.
noise() {
	b3sum --raw --length "$1" </dev/null
}

# poke FILE OFFSET BYTES: overwrite some bytes, given with backslash escapes.
poke() {
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# flip FILE OFFSET: invert one bit.
flip() {
	poke "$1" "$2" "$(printf '\\x%02x' $(($(od -An -tu1 -j"$2" -N1 "$1") ^ 1)))"
}
