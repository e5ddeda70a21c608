#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Write the digests that the self-test and KUnit expect, from the `blake3` package.

Byte i of every message is i % 251. The key, and the context string, are its
first 32 bytes. Bao's come from the reference implementation in the `bao` crate.
"""

import argparse
import hashlib
import hmac
import importlib
import io
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from blake3 import blake3

TOP = Path(__file__).resolve().parent.parent
MESSAGE = memoryview(bytes(range(251)) * ((9 << 20) // 251))
KEY = bytes(MESSAGE[:32])
MODES: dict[str, Callable[[], blake3]] = {
    "plain": blake3,
    "keyed": lambda: blake3(key=KEY),
    "kdf": lambda: blake3(derive_key_context=KEY.decode()),
}

SELFTEST_SHORT = 192
SELFTEST_LONG = 35 * 1024 + 777
SELFTEST_XOF = (16 + 8 + 4 + 1) * 64
SWEEP_KIB = 33
LENGTHS = sorted(
    {(1 << bit) + step for bit in range(24) for step in (-1, 0, 1)}
    | {
        4096 + 32,
        4096 + 64,
        7 * 1024,
        3 * 1024 + 200,
        6 * 1024 + 300,
        9 * 1024 - 1,
        31 * 1024,
        100_000,
        144 * 1024,
        777_777,
        3 << 20,
    }
)
HMAC_KEY_LENGTHS = (0, 1, 63, 64, 65, 200)
HMAC_MESSAGE_LENGTHS = (100, 200_000)

# The message's length, the seek, and the output's length
OUTPUTS = (
    (0, 0, 1),
    (64, 63, 130),
    (1024, 0, 29 * 64),
    (1025, 1, 70_000),
    (4096, (1 << 38) - 1, 2),
    (4096, (1 << 38) - 19 * 64 - 5, 4096),
    (100_000, (1 << 64) - 4097, 4097),
)
# The length of each step's message, and of its output
SHO_STEPS = ((0, 32), (3, 0), (5000, 3000), (64, 1))
BAO_LENGTHS = (0, 1, 1024, 1025, 2048, 3272, 7168, 16384, 16385, 31744, 100_000)
# A slice's start and count
BAO_RANGES = ((0, 0), (1023, 2), (2048, 20_000), (1 << 40, 1))


def digest(mode: str, length: int) -> bytes:
    return MODES[mode]().update(MESSAGE[:length]).digest()


def output_digest(mode: str) -> bytes:
    """The digest of the start of the extended output of 32 KiB."""
    output = MODES[mode]().update(MESSAGE[: 32 * 1024]).digest(SELFTEST_XOF)
    return MODES[mode]().update(output).digest()


def sweep(mode: str, kib: int) -> bytes:
    """SHA-256 of the digests of each length in one KiB, both ends included."""
    lengths = range(kib * 1024, (kib + 1) * 1024 + 1)
    return hashlib.sha256(b"".join(digest(mode, n) for n in lengths)).digest()


def hmac_digest(key_length: int, length: int) -> bytes:
    key = bytes(MESSAGE[:key_length])
    return hmac.new(key, bytes(MESSAGE[:length]), blake3).digest()  # type: ignore[arg-type]


def outputs() -> Iterator[bytes]:
    for mode in MODES.values():
        for length, seek, size in OUTPUTS:
            yield mode().update(MESSAGE[:length]).digest(size, seek=seek)


def sho_outputs() -> Iterator[bytes]:
    key = digest("kdf", 0)
    for length, size in SHO_STEPS:
        output = blake3(MESSAGE[:length], key=key).digest(32 + size)
        key = output[:32]
        yield output[32:]


def encodings() -> Iterator[bytes]:
    """For each length: the outboard tree, the combined encoding, and its slices."""
    crate = subprocess.check_output([TOP / "scripts/crate", "bao"], text=True).strip()
    sys.path.append(f"{crate}/tests")
    bao = importlib.import_module("bao")
    for length in BAO_LENGTHS:
        for outboard in True, False:
            encoding, _ = bao.bao_encode(bytes(MESSAGE[:length]), outboard=outboard)
            yield encoding
        for start, count in BAO_RANGES:
            piece = io.BytesIO()
            bao.bao_slice(io.BytesIO(encoding), piece, start, count)
            yield piece.getvalue()


def digest_table(name: str, digests: Iterable[bytes], attribute: str = "") -> str:
    def words(part: bytes) -> str:
        return ", ".join(f"0x{byte:02x}" for byte in part)

    rows = "".join(
        f"\t{{ {words(d[:11])},\n\t  {words(d[11:22])},\n\t  {words(d[22:])} }},\n" for d in digests
    )
    return f"static const u8 {name}[][32]{attribute} = {{\n{rows}}};\n"


def hex_table(name: str, digests: Iterable[bytes]) -> str:
    rows = "".join(f'\t"{d.hex()}",\n' for d in digests)
    return f"static const char *const {name}[] = {{\n{rows}}};\n"


def length_table(name: str, lengths: Iterable[int]) -> str:
    values = [f"{n}," for n in lengths]
    rows = "".join(f"\t{' '.join(values[i : i + 9])}\n" for i in range(0, len(values), 9))
    return f"static const unsigned int {name}[] = {{\n{rows}}};\n"


def tuple_table(name: str, tuples: tuple[tuple[int, ...], ...]) -> str:
    rows = "".join(f"\t{{ {', '.join(f'{n}ULL' for n in row)} }},\n" for row in tuples)
    return f"static const u64 {name}[][{len(tuples[0])}] = {{\n{rows}}};\n"


def sha256_table(name: str, values: Iterable[bytes]) -> str:
    return hex_table(name, (hashlib.sha256(value).digest() for value in values))


def header(*parts: str, licence: str = "GPL-2.0-only", include: str = "linux/types.h") -> str:
    top = (
        f"/* SPDX-License-Identifier: {licence} */\n"
        "/* Generated by scripts/gen-vectors.py, which says what is hashed */\n\n"
        f"#include <{include}>\n"
    )
    return "\n".join((top, *parts))


def selftest_header() -> str:
    return header(
        f"#define BLAKE3_SELFTEST_SHORT\t{SELFTEST_SHORT}\n"
        f"#define BLAKE3_SELFTEST_LONG\t{SELFTEST_LONG}\n"
        f"#define BLAKE3_SELFTEST_XOF\t{SELFTEST_XOF}\n",
        *(
            digest_table(
                f"blake3_selftest_{mode}",
                (digest(mode, SELFTEST_SHORT), digest(mode, SELFTEST_LONG), output_digest(mode)),
                " __initconst",
            )
            for mode in MODES
        ),
        licence="GPL-2.0-only OR BSD-2-Clause",
        include="blake3_compat.h",
    )


def kunit_header() -> str:
    return header(
        length_table("vector_lengths", LENGTHS),
        *(hex_table(f"vectors_{m}", (digest(m, n) for n in LENGTHS)) for m in MODES),
        *(hex_table(f"sweep_{m}", (sweep(m, k) for k in range(SWEEP_KIB))) for m in MODES),
        length_table("hmac_key_lengths", HMAC_KEY_LENGTHS),
        length_table("hmac_message_lengths", HMAC_MESSAGE_LENGTHS),
        hex_table(
            "vectors_hmac",
            (hmac_digest(k, n) for k in HMAC_KEY_LENGTHS for n in HMAC_MESSAGE_LENGTHS),
        ),
    )


def library_header() -> str:
    return header(
        tuple_table("output_cases", OUTPUTS),
        sha256_table("output_sha256", outputs()),
        tuple_table("sho_steps", SHO_STEPS),
        sha256_table("sho_sha256", sho_outputs()),
        length_table("bao_lengths", BAO_LENGTHS),
        tuple_table("bao_ranges", BAO_RANGES),
        sha256_table("bao_sha256", encodings()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    check = parser.parse_args().check
    for name, text in (
        ("lib/selftest_vectors.h", selftest_header()),
        ("tests/kunit/vectors.h", kunit_header()),
        ("tests/kunit/library_vectors.h", library_header()),
    ):
        if not check:
            (TOP / name).write_text(text)
        elif (TOP / name).read_text() != text:
            sys.exit(f"{name} differs from what the blake3 package gives")


if __name__ == "__main__":
    main()
