# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# An emulated PC. Emulation needs no privileges, and offers any CPU model up to
# AVX2 whatever the host has.

# The default board routes interrupts with a loop in AML, which can time out.
qemu=(qemu-system-x86_64 -machine q35)
# The early timer check fails at random on a busy host.
console='console=ttyS0 no_timer_check'
. "$top/scripts/machines/qemu.sh"
