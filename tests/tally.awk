# SPDX-License-Identifier: GPL-2.0-only
#
# Count the results in one suite's TAP or KTAP, and print "PASSED FAILED SKIPPED".
# The variable "status" is the suite's exit status. Failures and skips are shown
# on standard error, with their diagnostics.

function show(text) {
	print "  " text >"/dev/stderr"
}

function fail(text) {
	failed++
	show(text)
}

# Close the levels from "first" down. KUnit gives no plan for a test's
# parameters, so only the top level must have one.
function check_plans(first, i) {
	for (i = first; i <= MAX_DEPTH; i++) {
		if ((planned[i] || i == 0) && planned[i] != reported[i])
			off_plan = 1
		planned[i] = reported[i] = 0
	}
}

BEGIN {
	MAX_DEPTH = 32
}

{
	match($0, /^ */)
	depth = RLENGTH
	line = substr($0, depth + 1)
}

line ~ /^1\.\.[0-9]+/ {
	planned[depth] += substr(line, 4)
	next
}

line !~ /^(not )?ok( |$)/ {
	if (line !~ /^(K?TAP version|# Subtest|# module|$)/)
		notes = notes line "\n  "
	next
}

{
	reported[depth]++
	check_plans(depth + 1)
	# KTAP sums up subtests in a line of their parent's. That counts only if
	# it tells of a failure that none of them did.
	parent = depth < last_depth
	last_depth = depth

	if (line ~ /^not/) {
		if (!parent || failed == failed_before[depth] + 0)
			fail(notes line)
	} else if (!parent && line ~ /# SKIP/) {
		skipped++
		show(line)
	} else if (!parent) {
		passed++
	}
	for (i = depth; i <= MAX_DEPTH; i++)
		failed_before[i] = failed
	notes = ""
}

END {
	check_plans(0)
	if (status && (!failed || off_plan))
		fail(notes "not ok - the suite exited with status " status)
	else if (off_plan)
		fail("not ok - the results do not match the plan")
	else if (passed + failed + skipped == 0)
		fail("not ok - the suite gave no results")
	print passed + 0, failed + 0, skipped + 0
}
