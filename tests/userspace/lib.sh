# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# What the suites that run in userspace share.

# The tree to build, and where the results go
sources=$top
results=$work

# build_program TOOLCHAIN PROGRAM: build it and print its path; see the Makefile.
build_program() {
	local crate builds

	crate=$("$top/scripts/crate" blake3) || return
	builds=$results/userspace-$(fingerprint <"$crate/Cargo.toml")
	mkdir -p "$builds/$1"
	# Make can't take a space in a path.
	ln -sfn "$sources" "$builds/top"
	ln -sfn "$crate" "$builds/crate"
	flock "$builds/$1" make -s -j"$(nproc)" -C "$builds/$1" \
		-f ../top/tests/userspace/Makefile CRATE=../crate TOOLCHAIN="$1" "$2" >&2 &&
		echo "$builds/$1/$2"
}

# edges TOOLCHAIN [TEST]
edges() {
	local program emulator=()

	[[ $1 == native ]] || emulator=("qemu-$1")
	program=$(build_program "$1" edges) && "${emulator[@]}" "$program" "${@:2}"
}

# Memcheck's reports go among the results, as the notes of the test that follows.
secrets() {
	local program

	program=$(build_program native secrets) && valgrind --quiet --error-limit=no --log-fd=1 "$program"
}

# fuzz TARGET LIBFUZZER-OPTION...: on a failure, print the report and save the input.
fuzz() {
	local program

	program=$(build_program fuzzer "$1") || return
	"$program" -max_len=512 -len_control=0 -timeout=60 -artifact_prefix="$program-" "${@:2}" \
		&>"$program.log" && return
	grep -vE '^#[0-9]|NEW_FUNC' "$program.log"
	echo "To repeat it, run $program on that file."
	return 1
}
