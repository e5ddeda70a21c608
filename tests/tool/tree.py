# SPDX-License-Identifier: GPL-2.0-only
"""Usage: tree.py dm DATA TREE FORMAT DATA-BLOCK-SIZE HASH-BLOCK-SIZE SALT
       tree.py fs DATA BLOCK-SIZE SALT

Write a dm-verity tree and print its root hash, or print a file's fs-verity
digest, on the BLAKE3 team's package.
"""

import struct
import sys
from pathlib import Path

from blake3 import blake3


def build(level, size, hash_size, before, after=b""):
    tree = b""
    while True:
        blocks = [level[at : at + size] for at in range(0, len(level), size)]
        digests = b"".join(blake3(before + block + after).digest() for block in blocks)
        if len(blocks) <= 1:
            return tree, digests
        level, size = digests + bytes(-len(digests) % hash_size), hash_size
        tree = level + tree


data, salt = Path(sys.argv[2]).read_bytes(), bytes.fromhex(sys.argv[-1].strip("-"))
if sys.argv[1] == "dm":
    version, size, hash_size = map(int, sys.argv[4:7])
    tree, root = build(data, size, hash_size, *((salt, b"") if version else (b"", salt)))
    Path(sys.argv[3]).write_bytes(tree)
    print(root.hex())
else:
    size = int(sys.argv[3])
    _, root = build(data + bytes(-len(data) % size), size, size, salt + bytes(-len(salt) % 64))
    fields = 1, 179, size.bit_length() - 1, len(salt), len(data), root, salt
    print(blake3(struct.pack("<4B4xQ64s176s", *fields)).hexdigest())
