# shellcheck shell=bash disable=SC2154
#
# What the tests of fs-verity and IMA share on the host.

. "$top/tests/tool/lib.sh"

# bytes HEX
bytes() {
	# shellcheck disable=SC2001
	printf %b "$(sed 's/../\\x&/g' <<<"$1")"
}

# padded HEX SIZE: add zeroes, up to SIZE bytes.
padded() {
	printf '%-*s' $((2 * $2)) "$1" | tr ' ' 0
}

# verity_digest FILE [BLOCK-SIZE [SALT]]: from the BLAKE3 team's code alone.
verity_digest() {
	local block=${2:-4096} salt=${3:-} size root='' log=0

	size=$(stat -c %s "$1")
	if ((size)); then
		cp "$1" "$tmp/padded"
		truncate -s "%$block" "$tmp/padded"
		root=$("$top/scripts/venv" python "$top/tests/tool/tree.py" "$tmp/padded" /dev/null \
			1 "$block" "$block" "${salt:+$(padded "$salt" 64)}")
	fi
	while ((1 << ++log < block)); do :; done
	bytes "$(printf '01b3%02x%02x00000000' $log $((${#salt} / 2))
		 printf %016x "$size" | fold -w2 | awk '{ hex = $0 hex } END { printf "%s", hex }'
		 padded "$root" 64
		 padded "$salt" 176)" | b3sum --no-names
}

# holey FILE SIZE: noise at each end, which differs by name, and a hole between.
holey() {
	local seed=$1

	b3sum --raw --length 20000 <<<"$seed" >"$1"
	truncate -s $(($2 - 5000)) "$1"
	noise 5000 >>"$1"
}

# make_image DIR SIZE: put DIR's files on an ext4, in "image".
make_image() {
	mke2fs -q -t ext4 -b 4096 -O verity,^has_journal -N 512 -E root_owner=0:0 -d "$1" \
		image "$2" >/dev/null
}

# in_patched [GUEST-OPTION...] KERNEL COMMAND...: as in_guest, with no module.
in_patched() {
	ln -sfn "$tmp" "$tmp/tmp"
	"$top/scripts/guest" -f "$top/tests" -f "$tmp/tmp" -t 1800 "$@"
}
