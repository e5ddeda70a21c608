# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# For machines that can't share the host's files, or can't run its programs. The
# guest gets copies of the files that it is shown, and busybox stands in for the
# rest, bash included. Results leave by serial ports, in the order of $ports.

machine_modules=()
ports=("$tmp/console" "$out/stdout" "$out/stderr" "$out/status")

# shellcheck disable=SC2016
mount_shares='
port=0
for name in stdout stderr status; do
	port=$((port + 1))
	stty -F /dev/ttyS$port 115200 raw clocal
	ln -s /dev/ttyS$port /out/$name
done'

make_initrd() {
	local file

	for file in "${files[@]}"; do
		cp -R --parents -t "$root/host" "$(realpath "$file")"
	done
	mkdir -p "$root/host/usr"
	ln -s /early "$root/host/usr/bin"
	ln -s /early "$root/host/usr/sbin"
	printf '#!/busybox sh\nexec /busybox sh "$@"\n' >"$root/early/bash"
	chmod +x "$root/early/bash"
	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$1"
}
