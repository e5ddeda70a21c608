# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# A throwaway Debian system in $system. Installing and compiling run natively, in
# a chroot with no network; QEMU then boots what they made.

. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

system=$tmp/system
initrd=$system/srv/initrd
namespaces=(unshare --mount --net --pid --fork --kill-child)
((EUID == 0)) || namespaces+=(--map-root-user)

# inside SCRIPT: run it as the system's root. The cached kernels are there, read-only.
inside() {
	# shellcheck disable=SC2016
	"${namespaces[@]}" sh -ec '
		mount --rbind /dev "$1/dev"
		mount -t proc proc "$1/proc"
		mount --bind -o ro "$2" "$1$2"
		exec chroot "$1" env -i PATH=/usr/local/bin:/usr/bin:/usr/sbin HOME=/root \
			LC_ALL=C.UTF-8 bash -euo pipefail -c "$3"' - "$system" "$cache/kernels" "$1"
}

# It has no kernel: the tests lend it the cached ones.
packages=(
	dkms openssl pahole libelf1 git debhelper dh-dkms lintian rpm
	build-essential pkgconf libkcapi-dev libdevmapper-dev libmount-dev libblkid-dev
	libssl-dev libjson-c-dev cryptsetup-bin initramfs-tools dracut-core systemd udev dmsetup
)

bootstrap() {
	say "Making a system of Debian $1 to install into, once"
	"$top/scripts/debian-apt" "$1" apt-get update
	mmdebstrap --quiet --variant=apt --include="${*:2}" \
		--dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/locale/*' \
		"$1" root.tar - <"$cache/apt/$1-amd64/sources.list"
}

# unpack_system SUITE PACKAGE...
unpack_system() {
	local dir

	dir=$cache/systems/$1-$(fingerprint <<<"$*")
	cached "$dir" "$*" bootstrap "$@"
	mkdir -p "$system"/{dev,srv,usr/lib/modules} "$system$cache/kernels"
	tar -xf "$dir/root.tar" -C "$system" --no-same-owner --exclude=./dev
}

# Build the Debian packages on the host, and print their folder.
build_debs() {
	local stamp

	stamp=$(cd "$top" && git ls-files -zco --exclude-standard ':!tests' ':!bench' ':!*.md' |
		xargs -0 sha256sum)
	cached "$work/debs" "$stamp" env DIST="$work/debs" chronic "$top/packaging/deb"
	echo "$work/debs"
}

# The system has the checkout's files, committed or not, in the repository /srv/blake3.
make_system() {
	unpack_system bookworm "${packages[@]}"
	mkdir "$system/srv/blake3"
	git -C "$top" ls-files -z --cached --others --exclude-standard |
		tar -C "$top" -c --null --ignore-failed-read -T - |
		tar -x --no-same-owner -C "$system/srv/blake3"
	make_example "$system/srv/example"
	inside 'cd /srv/blake3 && git init -q && git add . &&
		git -c user.name=test -c user.email= commit -qm test'
}

release_of() {
	cat "$("$top/scripts/kernel" "$1")/release"
}

# add_kernel KERNEL [MODULE...]: what its packages would unpack, but only the modules
# that we boot with.
add_kernel() {
	local kernel release dir

	kernel=$("$top/scripts/kernel" "$1")
	release=$(<"$kernel/release")
	dir=lib/modules/$release
	mkdir -p "$system/$dir"
	cp "$kernel/$dir"/modules.{order,builtin,builtin.modinfo} "$system/$dir"
	{ modprobe -C /dev/null -d "$kernel" -S "$release" -qaD \
		virtio_pci virtio_blk ext4 crc32c_generic dm-verity dm-bufio btrfs "${@:2}" || true; } |
		sed -n "s|^insmod .*/$dir/\(.*\) \$|\1|p" | sort -u |
		(cd "$kernel/$dir" && xargs -r cp --parents -t "$system/$dir")
	cp "$kernel/build/.config" "$system/boot/config-$release"
	ln -s "$kernel/build" "$system/$dir/build"
	depmod -b "$system" "$release"
}

# Enough to make an initramfs
dracut_packages=(
	dracut-core systemd systemd-sysv udev dmsetup libkcapi1 libjson-c5 liblzma5
	base-files dash coreutils diffutils findutils grep gzip sed util-linux libc-bin
)

# move_to SUITE RELEASE: make $system one of that suite, with what was installed in this one.
move_to() {
	local from=$system

	cached "$cache/install-$1" "${dracut_packages[*]}" unpack_packages "$1" "${dracut_packages[@]}"
	system=$tmp/$1 initrd=$tmp/$1/srv/initrd
	cp -a "$cache/install-$1" "$system"
	mkdir -p "$system"/{dev,proc,srv} "$system$cache/kernels"
	(cd "$from" && cp -a --parents -t "$system" etc/{passwd,group} "usr/lib/modules/$2" \
		usr/{local/bin/blake3ctl,share/blake3,lib/dracut/modules.d/90blake3})
	# Its kmod leaves unpacking to the kernel, which can't read what Debian 12's DKMS packs.
	find "$system/usr/lib/modules" -name '*.ko.xz' -exec unxz {} +
	inside "ldconfig; depmod $2"
}

partuuid=0a1b2c3d-4e5f-4a6b-8c7d-9e0fabcdef12

# make_disk: $tmp/disk has three partitions: a root with the example module in it, at
# 1 MiB, its verity hashes and its image tree. $verity and $image boot it, by either.
# shellcheck disable=SC2016,SC2034
make_disk() {
	local srv=$system/srv part

	rm -rf "$srv"/{image,data,hash,tree} "$tmp/disk"
	mkdir -p "$srv"/image/{dev,etc,proc,run,sbin,sys}
	cp "$system/usr/lib/os-release" "$srv/image/etc"
	cp "$cache/busybox/bin/busybox" "$srv/example/blake3_example.ko" "$srv/image"
	cp "$top/tests/install/init" "$srv/image/sbin"
	make_ext4 "$srv/image" "$srv/data" 8M
	inside 'blake3ctl verity format --root-hash-file=/srv/roothash /srv/data /srv/hash
		blake3ctl image tree /srv/data /srv/tree' >/dev/null
	roothash=$(<"$srv/roothash")
	hash_uuid=$(blkid -p -s UUID -o value "$srv/hash")
	digest=$(b3sum --no-names "$srv/data")
	volume=root=/dev/mapper/blake3root
	verity="$volume blake3_verity.data=/dev/vda1 blake3_verity.hash=UUID=$hash_uuid"
	verity+=" blake3_verity.roothash=$roothash"
	image="$volume blake3_image.data=/dev/vda1 blake3_image.tree=/dev/vda3"
	image+=" blake3_image.digest=$digest"

	truncate -s 12M "$tmp/disk"
	printf '%s\n' 'label: gpt' "start=1M, size=8M, uuid=$partuuid" size=1M \
		'size=1M, name="the $tree/*"' | sfdisk -q "$tmp/disk"
	for part in data:1 hash:9 tree:10; do
		dd if="$srv/${part%:*}" of="$tmp/disk" bs=1M seek="${part#*:}" conv=notrunc status=none
	done
}

# make_initrd initramfs-tools|dracut RELEASE [DRACUT-OPTION...]
make_initrd() {
	rm -f "$system/srv/initrd"
	case $1 in
	initramfs-tools) inside "mkinitramfs -c gzip -l 1 -o /srv/initrd $2" ;;
	dracut) inside "dracut -q --force --no-hostonly --no-compress --nostrip \
			--no-early-microcode -o 'i18n terminfo' ${*:3} /srv/initrd $2" ;;
	esac
}

# scripts/machines/qemu.sh says what slows QEMU down, and so why boot() sets these and its CPU.
quickly='norandmaps mitigations=off systemd.show_status=no'

# boot KERNEL PARAMETERS [PATTERN]: boot $initrd, if any, until the machine stops, or shows
# PATTERN; fill $tmp/console.
boot() {
	local pid

	: >"$tmp/console"
	timeout 1200 qemu-system-x86_64 -machine q35 -nodefaults -accel tcg -m 512M \
		-cpu max,-erms,-fsrm -nic none -display none -serial stdio -no-reboot \
		-drive "file=${tmp//,/,,}/disk,format=raw,if=virtio,readonly=on" \
		-kernel "$cache/kernels/$1/vmlinuz" ${initrd:+-initrd "$initrd"} \
		-append "console=ttyS0 no_timer_check cryptomgr.notests loglevel=4 ro panic=-1 \
			 $quickly rd.shell=0 rd.emergency=reboot $2" </dev/null &>"$tmp/console" &
	pid=$!
	# QEMU outlives a halt.
	while kill -0 $pid 2>/dev/null; do
		! grep -qaE "System halted${3:+|$3}" "$tmp/console" || kill $pid
		sleep 0.3
	done
	wait $pid || (($? != 124)) || echo "init: hung" >>"$tmp/console"
}

# console_has PATTERN...
console_has() {
	local pattern

	tail -n 40 "$tmp/console"
	for pattern; do
		grep -qaE -- "$pattern" "$tmp/console" || { echo "missing: $pattern"; return 1; }
	done
}

# refused PATTERN: the boot ended before the root's init, for this reason.
refused() {
	console_has "$1" && ! grep -aE 'init: (started|hung)' "$tmp/console"
}
