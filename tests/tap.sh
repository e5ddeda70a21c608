# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# TAP for tests in shell, on the host or in a guest. End with "plan".
# busybox's shell reads this too.

tap_count=0

# check NAME COMMAND...: pass if COMMAND succeeds.
check() {
	local name=$1 output
	shift

	tap_count=$((tap_count + 1))
	if output=$("$@" 2>&1); then
		echo "ok $tap_count - $name"
	else
		echo "# ${output//$'\n'/$'\n'# }"
		echo "not ok $tap_count - $name"
	fi
}

# expect NAME WANTED GOT: pass if they are the same, and not for being empty.
expect() {
	check "$1" tap_same "$2" "$3"
}

tap_same() {
	printf 'wanted: %s\n   got: %s\n' "$1" "$2"
	[ -n "$1" ] && [ "$1" = "$2" ]
}

# skip NAME REASON
skip() {
	check "$1 # SKIP $2" true
}

# skip_all REASON: end the suite here.
skip_all() {
	skip "the rest" "$1"
	plan
	exit
}

# outcome COMMAND...: print its exit status and the last line of its output.
outcome() {
	local output status=0

	output=$("$@" 2>&1) || status=$?
	echo "$status ${output##*$'\n'}"
}

plan() {
	echo "1..$tap_count"
}
