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

{
	match($0, /^ */)
	depth = RLENGTH
	line = substr($0, depth + 1)
}

line ~ /^1\.\.[0-9]+/ {
	unreported[depth] += substr(line, 4)
	next
}

line !~ /^(not )?ok( |$)/ {
	if (line !~ /^(K?TAP version|# Subtest|# module|$)/)
		notes = notes line "\n  "
	next
}

{
	unreported[depth]--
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
	for (i = depth; i <= 32; i++)
		failed_before[i] = failed
	notes = ""
}

END {
	for (depth in unreported)
		if (unreported[depth])
			off_plan = 1

	if (status && (!failed || off_plan))
		fail(notes "not ok - the suite exited with status " status)
	else if (off_plan)
		fail("not ok - the results do not match the plan")
	else if (passed + failed + skipped == 0)
		fail("not ok - the suite gave no results")
	print passed + 0, failed + 0, skipped + 0
}
