# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# User-Mode Linux: the kernel is a process, on the host's own CPU.

machine_modules=()

mount_shares="
mount -t hostfs -o ro none /host
mount -t hostfs -o '$out' none /out"

prepare_machine() {
	local options

	# It finds its own options, such as ncpus, only in arguments of their own.
	read -ra options <<<"$cmdline"
	# It signals its whole process group when it stops.
	machine_command=(
		setsid "$kernel/vmlinuz" mem="$memory" uml_dir="$tmp"
		rootfstype=hostfs rootflags="$root" rw init=/init
		con=null "con0=null,fd:1" "${options[@]}"
	)
}
