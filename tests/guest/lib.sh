# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the scripts that run in a guest share.

set -euo pipefail
. tests/tap.sh
. tests/tool/lib.sh

# Print the registered BLAKE3 drivers on one line, sorted.
drivers() {
	awk '$1 == "driver" && $3 ~ /^blake3/ { print $3 }' /proc/crypto | sort | xargs
}

# Print what "drivers" should, given these back ends.
drivers_of() {
	printf '%s\n' "${@/#/blake3-}" "${@/#/blake3-kdf-}" | sort | xargs
}

# bounds FUNCTION: print where the kernel's FUNCTION starts and ends.
bounds() {
	grep -i ' t ' /proc/kallsyms | grep -A1 " $1$" | cut -d' ' -f1 | xargs
}
