# SPDX-License-Identifier: GPL-2.0-only
"""Usage: tree.py DATA TREE FORMAT DATA-BLOCK-SIZE HASH-BLOCK-SIZE SALT

Write a dm-verity tree and print its root hash, on the BLAKE3 team's package.
"""

import sys
from pathlib import Path

from blake3 import blake3

version, size, hash_size = map(int, sys.argv[3:6])
salt = bytes.fromhex(sys.argv[6].strip("-"))
level, tree = Path(sys.argv[1]).read_bytes(), b""

while True:
    blocks = [level[at : at + size] for at in range(0, len(level), size)]
    digests = b"".join(blake3(salt + b if version else b + salt).digest() for b in blocks)
    if len(blocks) == 1:
        break
    level, size = digests + bytes(-len(digests) % hash_size), hash_size
    tree = level + tree

Path(sys.argv[2]).write_bytes(tree)
print(digests.hex())
