# shellcheck shell=bash source-path=SCRIPTDIR/..
#
# What the tests of the patches share on the host.

. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# verity_digest FILE [BLOCK-SIZE [SALT]]: from the BLAKE3 team's code alone.
verity_digest() {
	"$top/scripts/venv" python "$top/tests/tool/tree.py" fs "$1" "${2:-4096}" "${3:-}"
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
	make_ext4 "$1" image "$2" -O verity -N 512 -E root_owner=0:0
}
