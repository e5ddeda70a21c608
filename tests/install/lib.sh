# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# A throwaway Debian system in $system. Installing and compiling run natively, in
# a chroot with no network; QEMU then boots what they made.

. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

system=$tmp/system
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
	dkms openssl pahole libelf1 git debhelper dh-dkms lintian
	build-essential pkgconf libkcapi-dev libdevmapper-dev uuid-dev libmount-dev libblkid-dev
	initramfs-tools dracut-core systemd udev dmsetup
)

bootstrap() {
	say "Making a Debian system to install into, once"
	"$top/scripts/debian-apt" bookworm apt-get update
	mmdebstrap --quiet --variant=apt --include="${packages[*]}" \
		--dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/locale/*' \
		bookworm root.tar - <"$cache/apt/bookworm-amd64/sources.list"
}

# The system has the checkout's files, committed or not, in the repository /srv/blake3.
make_system() {
	cached "$cache/install-root" "${packages[*]}" bootstrap
	mkdir -p "$system"/{dev,srv/blake3,usr/lib/modules} "$system$cache/kernels"
	tar -xf "$cache/install-root/root.tar" -C "$system" --no-same-owner --exclude=./dev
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

# add_kernel KERNEL: what its packages would unpack, but only the modules that we boot with.
add_kernel() {
	local kernel release dir

	kernel=$("$top/scripts/kernel" "$1")
	release=$(<"$kernel/release")
	dir=lib/modules/$release
	mkdir -p "$system/$dir"
	cp "$kernel/$dir"/modules.{order,builtin,builtin.modinfo} "$system/$dir"
	modprobe -C /dev/null -d "$kernel" -S "$release" -aD \
		virtio_pci virtio_blk ext4 crc32c_generic dm-verity btrfs |
		sed -n "s|^insmod .*/$dir/\(.*\) \$|\1|p" | sort -u |
		(cd "$kernel/$dir" && xargs cp --parents -t "$system/$dir")
	cp "$kernel/boot/config-$release" "$system/boot"
	ln -s "$kernel/build" "$system/$dir/build"
	depmod -b "$system" "$release"
}

# make_image: /srv/data and /srv/hash, a root with the example module in it.
make_image() {
	local image=$system/srv/image

	rm -rf "$image" "$system"/srv/{data,hash}
	mkdir -p "$image"/{dev,etc,proc,run,sbin,sys}
	cp "$system/usr/lib/os-release" "$image/etc"
	cp "$cache/busybox/bin/busybox" "$system/srv/example/blake3_example.ko" "$image"
	cp "$top/tests/install/init" "$image/sbin"
	make_ext4 "$image" "$system/srv/data" 8M
	inside 'blake3ctl verity format --root-hash-file=/srv/roothash /srv/data /srv/hash' >/dev/null
}

# make_initrd initramfs-tools|dracut RELEASE
make_initrd() {
	rm -f "$system/srv/initrd"
	case $1 in
	initramfs-tools) inside "mkinitramfs -c gzip -l 1 -o /srv/initrd $2" ;;
	dracut) inside "dracut -q --force --no-hostonly --no-compress --nostrip \
			--no-early-microcode -o 'i18n terminfo' /srv/initrd $2" ;;
	esac
}

# boot KERNEL PARAMETERS: boot /srv/initrd until the machine stops; fill $tmp/console.
boot() {
	local srv=${system//,/,,}/srv pid

	: >"$tmp/console"
	timeout 300 qemu-system-x86_64 -nodefaults -accel tcg -cpu max -m 512M \
		-nic none -display none -serial stdio -no-reboot \
		-drive "file=$srv/data,format=raw,if=virtio,readonly=on" \
		-drive "file=$srv/hash,format=raw,if=virtio,readonly=on" \
		-kernel "$cache/kernels/$1/vmlinuz" -initrd "$system/srv/initrd" \
		-append "console=ttyS0 no_timer_check cryptomgr.notests loglevel=4 ro panic=-1 \
			 rd.shell=0 rd.emergency=reboot $2" </dev/null &>"$tmp/console" &
	pid=$!
	# QEMU outlives a halt.
	while kill -0 $pid 2>/dev/null; do
		! grep -qa 'System halted' "$tmp/console" || kill $pid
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
