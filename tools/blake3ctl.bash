# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
#
# Bash completion for blake3ctl. Commands and options come from its --help, which
# it prints from the tables that it parses by.

_blake3ctl() {
	local program=$1 word=$2 command=${COMP_WORDS[1]} help words action=

	[[ $word == = ]] && word=
	if ((COMP_CWORD == 1)); then
		words="--help --version $("$program" --help | awk '/^  [a-z]/ { print $1 }')"
	else
		help=$("$program" "$command" --help 2>/dev/null)
		words=$(grep -oP "blake3ctl \Q$command\E \K[a-z][a-z-]*" <<<"$help")
		for action in "${COMP_WORDS[@]:2:COMP_CWORD-2}" ""; do
			[[ $action && $'\n'$words$'\n' == *$'\n'$action$'\n'* ]] && break
		done
		if [[ $word == -* ]]; then
			words="--help $(grep -oP -- '--[a-z][a-z0-9-]*' <<<"$help" | sort -u)"
		elif [[ $action && $help$'\n' == *" $action NAME"$'\n'* ]]; then
			words=$(find /dev/mapper -mindepth 1 ! -name control -printf '%f\n')
		elif [[ $action ]]; then
			words=
		fi
	fi
	# Not compgen -W, which would expand a device's name.
	mapfile -t COMPREPLY < <(tr -s ' ' '\n' <<<"$words" | word=$word awk \
		'$0 && substr($0, 1, length(ENVIRON["word"])) == ENVIRON["word"]')
}

complete -o default -F _blake3ctl blake3ctl
