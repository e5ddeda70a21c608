# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What every script shares: where things are, messages, and the cache.

set -euo pipefail
shopt -s inherit_errexit

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=$(realpath -m "${XDG_CACHE_HOME:-$HOME/.cache}/blake3-linux")

# depmod and modprobe are not on an ordinary user's path.
PATH=$PATH:/usr/sbin:/sbin

# Variables given to our own make, such as FILES, must not reach kbuild.
unset MAKEFLAGS MAKEOVERRIDES MAKELEVEL MFLAGS

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}

# require_file NAME: die unless it is a regular file that we can read.
require_file() {
	[[ -e $1 ]] || die "$1: No such file or directory"
	[[ ! -d $1 ]] || die "$1: Is a directory"
	[[ -f $1 ]] || die "$1: Not a regular file"
	[[ -r $1 ]] || die "$1: Permission denied"
}

# cached [-k] DIR STAMP COMMAND...
#
# Run COMMAND in an empty DIR, unless DIR was already made from STAMP. The
# stamp is written last, so an interrupted entry is made again. Do not call
# this as a condition: bash would then ignore errors inside COMMAND.
# With -k, DIR keeps what it holds, for COMMAND to bring up to date.
cached() (
	local keep=
	[[ $1 != -k ]] || { keep=1; shift; }
	local dir=$1 stamp=$2
	shift 2

	mkdir -p "${dir%/*}"
	exec 9>"$dir.lock"
	flock 9
	[[ -f $dir/.stamp && $(<"$dir/.stamp") == "$stamp" ]] && return

	rm -f "$dir/.stamp"
	[[ $keep ]] || rm -rf "$dir"
	mkdir -p "$dir"
	cd "$dir"
	"$@" >&2
	printf '%s\n' "$stamp" >.stamp
)

# Print a short name for whatever is on standard input.
fingerprint() {
	sha256sum | cut -c-16
}

# What is built from this checkout. It is kept outside, where the user's own
# kbuild runs neither see it nor clean it away.
work=$cache/checkouts/$(fingerprint <<<"$top")

# Read the settings of one of the kernels in scripts/kernels/.
load_kernel_conf() {
	[[ -f $top/scripts/kernels/$1.conf ]] || die "no kernel is named '$1': see scripts/kernels/"
	# A file gives only the settings that it needs, so none may be left from elsewhere.
	unset recipe source suite headers compiler debian_arch arch image machine cpus for_bench
	unset options make_args module_args
	options=() make_args=() module_args=()
	. "$top/scripts/kernels/options.sh"
	# shellcheck source=scripts/kernels/uml.conf
	. "$top/scripts/kernels/$1.conf"
	make_args+=(ARCH="$arch")
}

# kbuild KDIR ARG...: run make for the kernel whose settings were read last.
kbuild() {
	local toolchain=()

	[[ ! ${compiler:-} ]] || toolchain=("$top/scripts/toolchain" "${suite%-backports}" "$compiler")
	LC_ALL=C "${toolchain[@]}" make -s -j"$(nproc)" -C "$1" "${make_args[@]}" "${@:2}"
}

# unpack_packages SUITE[:ARCH] PACKAGE...: put them, and all that they need, into this
# folder as if it were the root. No package's scripts run.
unpack_packages() {
	local apt=("$top/scripts/debian-apt" "$1" apt-get) deb

	say "Fetching programs from Debian $1, once"
	"${apt[@]}" update
	mkdir -p debs/partial usr/{bin,sbin,lib,lib64}
	"${apt[@]}" install --download-only --no-install-recommends -o Debug::NoLocking=1 \
		-o Dir::Cache::Archives="$PWD/debs" bash mawk "${@:2}"
	ln -s usr/{bin,sbin,lib,lib64} .
	for deb in debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x --keep-directory-symlink --no-same-owner --exclude=./usr/share/{doc,locale,man}
		# Which package has which library, for dpkg-shlibdeps
		dpkg-deb --info "$deb" shlibs >>./shlibs 2>/dev/null || true
	done
	rm -r debs
	ln -s mawk usr/bin/awk
	[[ -L usr/bin/sh ]] || ln -s bash usr/bin/sh
}

# Make $tmp, a directory that goes when the script ends.
make_tmp() {
	tmp=$(realpath "$(mktemp -d)")
	trap 'rm -rf "$tmp"' EXIT
}

# List the project's files, from the top of a checkout or of an unpacked source archive.
project_files() {
	if [[ -f MANIFEST ]]; then
		cat MANIFEST
	else
		git ls-files --cached --others --exclude-standard
	fi
}

# List what goes into a kernel tree, from the top of the checkout.
kernel_sources() {
	scripts/sources blake3_files
	printf '%s\n' tests/kunit/{.kunitconfig,Kbuild,*_test.c,common.c,tfm.c,*.h}
}

# differing_files FROM TO: list the files under FROM that TO lacks, or has otherwise.
differing_files() {
	local file

	find "$1" -type f -printf '%P\n' | while read -r file; do
		cmp -s "$1/$file" "$2/$file" || echo "$file"
	done
}

# replace_files FROM TO FILE...: never writes through a hard link.
replace_files() {
	local file

	for file in "${@:3}"; do
		mkdir -p "$(dirname "$2/$file")"
		cp --remove-destination "$1/$file" "$2/$file"
	done
}
