# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# What the hooks make of a command line, on the host. A row is the status and the
# output, and then the line: @V is the volume, and @I and @D are whole sets of parameters.

while IFS='|' read -r wanted row; do
	line=${row//@I/blake3_image.data=a blake3_image.tree=b blake3_image.digest=c}
	line=${line//@D/blake3_verity.data=a blake3_verity.hash=b blake3_verity.roothash=c}
	got=$(outcome sh "$top/packaging/open-root" check "${line//@V//dev/mapper/blake3root}")
	expect "parameters: $row" "$wanted" "${got//\/dev\/mapper\/blake3root/@V}"
done <<'END'
0 |root=/dev/sda quiet
0 |root=/dev/sda note="@I"
0 |root=/dev/sda note="open
0 @V|root=@V @I
0 @V|root=/dev/sda @D	root=@V blake3-verity.options=x
0 @V|"root=@V" @I note="a root=/dev/sda b" *
0 @V|root="@V" @D "blake3_verity.data=LABEL=a b"
1 blake3_image: root= must be @V|@I
1 blake3_image: root= must be @V|root=@V @I "root=/dev/sda"
1 blake3_verity: root= must be @V|root=@V @D root=UUID=1
1 blake3_verity: root= must be @V|root=/dev/sda "blake3_verity.roothash=c"
1 blake3: root=@V needs blake3_image.* or blake3_verity.*|root=@V
1 blake3_image: blake3_image.tree= is missing|root=@V blake3_image.data=a
1 blake3_image: blake3_image.digest= is missing|root=@V @I blake3_image.digest=""
1 blake3_verity: blake3_verity.data= is missing|root=@V blake3_verity.hash=b
1 blake3_verity: blake3_verity.hash= is missing|root=@V @D blake3_verity.hash=
1 blake3_image: unknown parameter blake3_image.hash=$(b)\c|root=@V @I blake3_image.hash=$(b)\c
1 blake3_verity: unknown parameter blake3_verity|root=@V @D blake3_verity
1 blake3_image: choose one of blake3_image.* and blake3_verity.*|root=@V @I @D
1 blake3: a double quote is not closed|note=" root=/dev/sda @I
1 blake3_image: a double quote is not closed|root=@V @I note=" root=/dev/sda
END
