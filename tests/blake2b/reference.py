# SPDX-License-Identifier: GPL-2.0-only
"""BLAKE2bp from hashlib's BLAKE2b. Run alone, this prints what contexts.c should log."""

import hashlib

DATA = bytes(i % 251 for i in range(70000))


def blake2bp(data):
    """Only unkeyed, and of 64 bytes: hashlib can't put one length in the parameters and use
    another, as a keyed root and the leaves of a shorter digest do."""
    tree = {"fanout": 4, "depth": 2, "inner_size": 64}
    root = hashlib.blake2b(node_depth=1, last_node=True, **tree)
    for i in range(4):
        blocks = (data[at : at + 128] for at in range(128 * i, len(data), 512))
        leaf = hashlib.blake2b(b"".join(blocks), node_offset=i, last_node=i == 3, **tree)
        root.update(leaf.digest())
    return root.digest()


if __name__ == "__main__":
    message, key = DATA[:20001], DATA[1:34]
    digests = [hashlib.blake2b(message, digest_size=n, key=key).digest() for n in (20, 32, 48, 64)]
    digests += [blake2bp(message)]
    digests += [hashlib.blake2b(DATA[:n], key=key).digest() for n in (20001, 0, 4096, 9000)]
    print(*(digest.hex() for digest in digests))
