# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# What QEMU's machines share. Each sets $qemu, its command, and $console, the
# kernel's arguments for it.

machine_modules=(virtio_pci 9pnet_virtio 9p)

mount_shares='
modprobe -a virtio_pci 9pnet_virtio 9p
mount -t 9p -o trans=virtio,msize=512000,ro,cache=loose host /host
mount -t 9p -o trans=virtio,msize=512000 out /out'

prepare_machine() {
	local share=local,security_model=none,multidevs=remap

	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$tmp/initrd"
	machine_command=(
		"${qemu[@]}" -nodefaults -accel "tcg,thread=multi"
		-cpu "$cpu" -smp "${cpus:-1}" -m "$memory"
		-nic none -display none -serial stdio -no-reboot
		-virtfs "$share,mount_tag=host,path=/,readonly=on"
		-virtfs "$share,mount_tag=out,path=${out//,/,,}"
		-kernel "$kernel/vmlinuz" -initrd "$tmp/initrd"
		-append "$console $cmdline"
	)
	[[ ! $tpm ]] || machine_command+=(
		-chardev "socket,id=swtpm,path=${tpm//,/,,}"
		-tpmdev "emulator,id=tpm,chardev=swtpm" -device "tpm-tis,tpmdev=tpm"
	)
}
