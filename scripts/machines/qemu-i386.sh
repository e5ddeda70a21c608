# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# An emulated PC, for a 32-bit kernel.

. "$top/scripts/machines/standalone.sh"

prepare_machine() {
	local port

	make_initrd "$tmp/initrd"
	machine_command=(
		qemu-system-i386 -nodefaults -accel tcg -cpu "$cpu" -m "$memory"
		-nic none -display none -no-reboot -serial stdio
		-kernel "$kernel/vmlinuz" -initrd "$tmp/initrd"
		-append "console=ttyS0 no_timer_check $cmdline"
	)
	for port in "${ports[@]:1}"; do
		machine_command+=(-serial "file:$port")
	done
}
