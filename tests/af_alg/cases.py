# SPDX-License-Identifier: GPL-2.0-only
"""Usage: cases.py all|brief|huge BACK-END...

Print the cases that client.c runs, with results from the blake3 package and the
BLAKE3 team's vectors.
"""

import hmac
import json
import os
import sys
from functools import cache
from pathlib import Path

from blake3 import blake3

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
VECTORS = Path(os.environ["VECTORS"], "blake3.json")
PATTERN = bytes(range(251)) * 4096
CLONE_TAIL = 300_000  # as in client.c

NAMES = {
    "plain": "blake3-{}",
    "keyed": "blake3-{}",
    "kdf": "blake3-kdf-{}",
    "hmac": "hmac(blake3-{})",
}
KEYS = {"plain": None, "keyed": bytes(range(100, 132)), "kdf": b"AF_ALG test context"}


@cache
def digest(mode: str, key: bytes | None, length: int) -> str:
    if mode == "hmac":
        state = hmac.new(key, digestmod=blake3)
    elif mode == "kdf":
        state = blake3(derive_key_context=key.decode())
    else:
        state = blake3(key=key)
    for done in range(0, length, len(PATTERN)):
        state.update(PATTERN[: length - done])
    return state.hexdigest()


def case(back_end, method, mode, key, length, result=None):
    if result is None:
        result = digest(mode, key, length)
        if method.startswith("clone"):
            result += "," + digest(mode, key, length + CLONE_TAIL)
    key_text = "-" if key is None else "x" + key.hex()
    print(method, NAMES[mode].format(back_end), key_text, length, result)


def published(back_end):
    vectors = json.loads(VECTORS.read_text())
    for mode, key, field in (
        ("plain", None, "hash"),
        ("keyed", vectors["key"].encode(), "keyed_hash"),
        ("kdf", vectors["context_string"].encode(), "derive_key"),
    ):
        for vector in vectors["cases"]:
            case(back_end, "digest", mode, key, vector["input_len"], vector[field][:64])


def brief(back_end):
    for mode, key in KEYS.items():
        for length in 1, 4 * KIB, MIB + 1:
            case(back_end, "digest", mode, key, length)


def everything(back_end):
    published(back_end)

    # libkcapi starts to splice above 32 KiB, a pipe holds 64 KiB, and the state
    # outgrows a descriptor above 128 KiB.
    edges = [n * KIB + d for n in (32, 64, 128, 256) for d in (-1, 0, 1)]
    for method in "digest", "update", "send", "splice", "unaligned":
        for length in edges:
            case(back_end, method, "plain", None, length)
        for mode, key in KEYS.items():
            case(back_end, method, mode, key, 3 * MIB + 1)

    for mode, key in KEYS.items():
        case(back_end, "send", mode, key, 0)
        case(back_end, "abandon", mode, key, MIB + 1)
        for method in "clone-ends-first", "clone-goes-on":
            for length in 1, 5000, MIB + 1:
                case(back_end, method, mode, key, length)

    for size in 0, 1, 31, 33, 64:
        case(back_end, "send", "keyed", bytes(size), 1, "EINVAL")
    case(back_end, "send", "kdf", None, 1, "ENOKEY")
    for size in 1, 64, 1025, 9000:
        case(back_end, "digest", "kdf", b"c" * size, 100)

    for size in 1, 32, 64, 65, 2000:
        for length in 0, 100, MIB + 1:
            case(back_end, "send", "hmac", PATTERN[7 : 7 + size], length)
    case(back_end, "digest", "hmac", b"key", 100)
    case(back_end, "clone-goes-on", "hmac", b"key", MIB + 1)


def huge(back_end):
    case(back_end, "splice", "plain", None, 4 * GIB + 1)


if __name__ == "__main__":
    for name in sys.argv[2:]:
        {"all": everything, "brief": brief, "huge": huge}[sys.argv[1]](name)
