# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# An emulated PC, for a 32-bit kernel and 32-bit programs.

. "$top/scripts/machines/qemu-x86.sh"
qemu=(qemu-system-i386)
