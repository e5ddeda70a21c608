# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# Bochs, as a Skylake-X: slow, but the one emulator that has AVX-512.
#
# It can't share the host's files. The guest gets copies of the files that it is
# shown, and busybox stands in for the rest, bash included. Results leave by serial
# ports, in the order of $ports.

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

prepare_machine() {
	local cd=$tmp/cd i

	mkdir "$cd"
	make_initrd "$cd/initrd"
	cp "$kernel/vmlinuz" /usr/lib/ISOLINUX/isolinux.bin \
		/usr/lib/syslinux/modules/bios/ldlinux.c32 "$cd"
	# Bochs misreports the size of compacted state, and the kernel would turn AVX off.
	cat >"$cd/isolinux.cfg" <<-END
		default /vmlinuz initrd=/initrd quiet loglevel=5 console=ttyS0,115200 \
		clearcpuid=xsaves,xsavec nosmp cryptomgr.notests $cmdline panic=0
	END
	xorrisofs -quiet -o "$tmp/cd.iso" -b isolinux.bin -no-emul-boot -boot-info-table \
		-boot-load-size 4 "$cd" 2>/dev/null

	cat >"$tmp/bochsrc" <<-END
		cpu: model=corei7_skylake_x, ips=50000000, reset_on_triple_fault=0
		megs: 256
		display_library: term
		ata0-master: type=cdrom, path="$tmp/cd.iso", status=inserted
		boot: cdrom
		speaker: enabled=0
		sound: driver=dummy
		panic: action=fatal
		log: "$tmp/bochs.log"
	END
	for i in "${!ports[@]}"; do
		echo "com$((i + 1)): enabled=1, mode=file, dev=\"${ports[i]}\""
	done >>"$tmp/bochsrc"

	# Debian's build starts in its debugger, and its display needs a terminal.
	echo continue >"$tmp/debugger"
	machine_command=(
		env TERM=vt100 script -qO /dev/null -c
		"exec bochs -q -f ${tmp@Q}/bochsrc -rc ${tmp@Q}/debugger >/dev/null 2>&1"
	)
}
