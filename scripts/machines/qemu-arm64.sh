# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# An emulated arm64 board. Its "max" CPU enforces BTI and pointer authentication,
# here with a cheap stand-in for the cipher.

[[ $cpu != max ]] || cpu=max,pauth-impdef=on
qemu=(qemu-system-aarch64 -M virt)
console=console=ttyAMA0
. "$top/scripts/machines/qemu.sh"
