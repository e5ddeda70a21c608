# SPDX-License-Identifier: GPL-2.0-only
"""Usage: tree.py dm DATA TREE FORMAT DATA-BLOCK-SIZE HASH-BLOCK-SIZE SALT
       tree.py fs DATA BLOCK-SIZE SALT

Write a dm-verity tree and print its root hash, or print a file's fs-verity
digest, on the BLAKE3 team's package.
"""

import io
import struct
import sys
from pathlib import Path

from blake3 import blake3


def build(file, size, hash_size, before, after=b""):
    tree = b""
    while True:
        # A block at a time, as the data may be larger than memory.
        digests = bytearray()
        while block := file.read(size):
            digests += blake3(before + block.ljust(size, b"\0") + after).digest()
        if len(digests) <= 32:
            return tree, bytes(digests)
        level = digests + bytes(-len(digests) % hash_size)
        file, size, tree = io.BytesIO(level), hash_size, level + tree


data, salt = Path(sys.argv[2]).open("rb"), bytes.fromhex(sys.argv[-1].strip("-"))
if sys.argv[1] == "dm":
    version, size, hash_size = map(int, sys.argv[4:7])
    tree, root = build(data, size, hash_size, *((salt, b"") if version else (b"", salt)))
    Path(sys.argv[3]).write_bytes(tree)
    print(root.hex())
else:
    size = int(sys.argv[3])
    _, root = build(data, size, size, salt + bytes(-len(salt) % 64))
    fields = 1, 179, size.bit_length() - 1, len(salt), data.tell(), root, salt
    print(blake3(struct.pack("<4B4xQ64s176s", *fields)).hexdigest())
