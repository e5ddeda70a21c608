#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154

check() {
	[[ -x "${dracutsysrootdir:-}#BINDIR#/blake3ctl" ]]
}

depends() {
	echo dm
	# Older versions have the queue built in, and refuse a module that they don't know.
	if compgen -G "$dracutbasedir/modules.d/??initqueue" >/dev/null; then
		echo initqueue
	fi
}

installkernel() {
	hostonly='' instmods blake3 dm-verity dm-blake3
}

install() {
	inst_multiple dd tr
	inst_binary "#BINDIR#/blake3ctl" /usr/bin/blake3ctl
	inst_script /usr/share/blake3/open-root /usr/bin/blake3-open-root
	inst_hook cmdline 90 "$moddir/blake3-check.sh"
	inst_hook initqueue/settled 90 "$moddir/blake3-open.sh"
	dracut_need_initqueue
}
