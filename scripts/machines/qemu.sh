# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# QEMU's machines. Emulation needs no privileges, and offers any CPU model up to
# AVX2 whatever the host has.

# The early timer check fails at random on a busy host.
console='console=ttyS0 no_timer_check'
# QEMU can reuse its translation of a program only at the same address.
cmdline+=' norandmaps'
case $machine in
# The default board routes interrupts with a loop in AML, which can time out. Given "fast"
# string instructions, the guest would clear and copy memory one emulated byte at a time.
qemu-x86)
	qemu=(qemu-system-x86_64 -machine q35)
	[[ $cpu != max ]] || cpu=max,-erms,-fsrm ;;
# As AMD's, its "max" CPU is an Athlon, of which the kernel warns if there are two. As Intel's,
# it would get page-table isolation, which empties QEMU's TLB at each system call.
qemu-i386)
	qemu=(qemu-system-i386) cmdline+=' nopti'
	[[ $cpu != max ]] || cpu=max,vendor=GenuineIntel ;;
# Its "max" CPU enforces BTI and pointer authentication, here with a cheap stand-in
# for the cipher.
qemu-arm64)
	qemu=(qemu-system-aarch64 -M virt) console=console=ttyAMA0
	[[ $cpu != max ]] || cpu=max,pauth-impdef=on ;;
esac

# While Linux boots, it rewrites code that every CPU is running. QEMU 7.2 can then run a stale
# translation on another CPU, which dies of "int3". So guest-init starts the other CPUs later.
if [[ $arch == x86 ]] && grep -qx CONFIG_JUMP_LABEL=y "$kernel/build/.config"; then
	cmdline+=' maxcpus=1'
fi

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
		-cpu "$cpu" -smp "${cpu_count:-${cpus:-1}}" -m "$memory"
		-nic none -display none -serial stdio -no-reboot
		-virtfs "$share,mount_tag=host,path=/,readonly=on"
		-virtfs "$share,mount_tag=out,path=${out//,/,,}"
		-kernel "$kernel/vmlinuz" -initrd "$tmp/initrd"
		-append "$console $cmdline"
	)
	[[ ! $nvme ]] || machine_command+=(
		-drive "if=none,id=nvme,format=raw,file=${nvme//,/,,}" -device "nvme,drive=nvme,serial=1"
	)
	[[ ! $firmware ]] || machine_command+=(
		-drive "if=pflash,format=raw,readonly=on,file=${firmware//,/,,}"
		-drive "if=pflash,format=raw,file=${variables//,/,,}"
	)
	[[ ! $tpm ]] || machine_command+=(
		-chardev "socket,id=swtpm,path=${tpm//,/,,}"
		-tpmdev "emulator,id=tpm,chardev=swtpm" -device "tpm-tis,tpmdev=tpm"
	)
}
