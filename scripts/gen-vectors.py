#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Write the digests that the self-test, KUnit and testmgr expect, from the `blake3` package.

Byte i of every message is i % 251. The key, and the context string, are its
first 32 bytes. Bao's come from the reference implementation in the `bao` crate.
KUnit's tables hold a checksum of each value, so that a case fits on one line.
testmgr takes strings, so its message is a text, repeated.
"""

import argparse
import hmac
import importlib
import io
import json
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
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
EDGES = {(1 << bit) + step for bit in range(24) for step in (-1, 0, 1)}
SALTED = {4096 + 32, 4096 + 64}
LOPSIDED = {3272, 6444, 7 * 1024, 9 * 1024 - 1, 31 * 1024, 100_000, 144 * 1024, 777_777, 3 << 20}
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
# Its length is prime, so that no two blocks in a chunk are alike.
TESTMGR_TEXT = "A chunk is sixteen blocks, and a parent is two halves of one\n"
TESTMGR_LINES = 68
TESTMGR_LENGTHS = (0, 3, 1024, 1025, 4096 + 32)


def digest(mode: str, length: int) -> bytes:
    return MODES[mode]().update(MESSAGE[:length]).digest()


def output_digest(mode: str) -> bytes:
    """The digest of the start of the extended output of 32 KiB."""
    output = MODES[mode]().update(MESSAGE[: 32 * 1024]).digest(SELFTEST_XOF)
    return MODES[mode]().update(output).digest()


def sweep(mode: str, kib: int) -> bytes:
    """The digests of each length in one KiB, both ends included."""
    return b"".join(digest(mode, n) for n in range(kib * 1024, (kib + 1) * 1024 + 1))


def hmac_digest(key_length: int, length: int) -> bytes:
    key = bytes(MESSAGE[:key_length])
    return hmac.new(key, bytes(MESSAGE[:length]), blake3).digest()  # type: ignore[arg-type]


def outputs(length: int, seek: int, size: int) -> list[bytes]:
    return [mode().update(MESSAGE[:length]).digest(size, seek=seek) for mode in MODES.values()]


def sho_steps() -> Iterator[tuple[int, int, bytes]]:
    key = digest("kdf", 0)
    for length, size in SHO_STEPS:
        output = blake3(MESSAGE[:length], key=key).digest(32 + size)
        key = output[:32]
        yield length, size, output[32:]


def encodings(length: int) -> Iterator[bytes]:
    """The outboard tree, the combined encoding, and its slices."""
    bao = importlib.import_module("bao")
    for outboard in True, False:
        encoding, _ = bao.bao_encode(bytes(MESSAGE[:length]), outboard=outboard)
        yield encoding
    for start, count in BAO_RANGES:
        piece = io.BytesIO()
        bao.bao_slice(io.BytesIO(encoding), piece, start, count)
        yield piece.getvalue()


def checksum(value: bytes) -> int:
    """64-bit FNV-1a, as in tests/kunit/common.c."""
    total = 0xCBF29CE484222325
    for byte in value:
        total = (total ^ byte) * 0x100000001B3 % (1 << 64)
    return total


def initializer(value: object) -> str:
    if isinstance(value, bytes):
        return f"{checksum(value):#018x}"
    if isinstance(value, Sequence):
        return f"{{ {', '.join(map(initializer, value))} }}"
    return f"{value:#x}" if isinstance(value, int) and value >> 32 else str(value)


def table(name: str, fields: str, rows: Iterable[object]) -> str:
    lines = (textwrap.fill(f"{initializer(row)},", 92, subsequent_indent="  ") for row in rows)
    body = textwrap.indent("\n".join(lines), "\t")
    return f"static const struct {name} {{\n\t{fields};\n}} {name}s[] = {{\n{body}\n}};\n"


def selftest_table(mode: str) -> str:
    def words(part: bytes) -> str:
        return ", ".join(f"0x{byte:02x}" for byte in part)

    rows = "".join(
        f"\t{{ {words(d[:11])},\n\t  {words(d[11:22])},\n\t  {words(d[22:])} }},\n"
        for d in (digest(mode, SELFTEST_SHORT), digest(mode, SELFTEST_LONG), output_digest(mode))
    )
    return f"static const u8 blake3_selftest_{mode}[][32] __initconst = {{\n{rows}}};\n"


def header(licence: str, include: str, *parts: str) -> str:
    top = (
        f"/* SPDX-License-Identifier: {licence} */\n"
        "/* Generated by scripts/gen-vectors.py, which says what is hashed */\n\n"
        f"#include <{include}>\n"
    )
    return "\n".join((top, *parts))


def selftest_header() -> str:
    sizes = {"SHORT": SELFTEST_SHORT, "LONG": SELFTEST_LONG, "XOF": SELFTEST_XOF}
    defines = "".join(f"#define BLAKE3_SELFTEST_{name}\t{size}\n" for name, size in sizes.items())
    tables = map(selftest_table, MODES)
    return header("GPL-2.0-only OR BSD-2-Clause", "blake3_compat.h", defines, *tables)


def kunit_header() -> str:
    digests = ((n, [digest(m, n) for m in MODES]) for n in sorted(EDGES | SALTED | LOPSIDED))
    sweeps = ((kib, [sweep(m, kib) for m in MODES]) for kib in range(SWEEP_KIB))
    hmacs = ((k, n, hmac_digest(k, n)) for k in HMAC_KEY_LENGTHS for n in HMAC_MESSAGE_LENGTHS)
    baos = ((n, list(encodings(n))) for n in BAO_LENGTHS)
    return header(
        "GPL-2.0-only",
        "linux/types.h",
        table("digest_vector", "u64 len, sums[3]", digests),
        table("sweep_vector", "u64 kib, sums[3]", sweeps),
        table("hmac_vector", "u64 key_len, len, sum", hmacs),
        table("xof_vector", "u64 len, seek, size, sums[3]", ((*o, outputs(*o)) for o in OUTPUTS)),
        table("sho_vector", "u64 len, size, sum", sho_steps()),
        table("bao_range", "u64 start, count", BAO_RANGES),
        table("bao_vector", f"u64 len, sums[{2 + len(BAO_RANGES)}]", baos),
    )


def testmgr_vector(mode: str, length: int) -> str:
    message = (TESTMGR_LINES * TESTMGR_TEXT).encode()
    key = message[:32]
    options = {"keyed": {"key": key}, "kdf": {"derive_key_context": key.decode()}}.get(mode, {})
    result = blake3(message[:length], **options).digest()  # type: ignore[arg-type]
    rows = ("".join(f"\\x{byte:02x}" for byte in result[at : at + 16]) for at in (0, 16))
    fields = [] if mode == "plain" else [".key = blake3_tv_text", ".ksize = 32"]
    fields += [".plaintext = blake3_tv_text", f".psize = {length}"]
    fields += ['.digest = "{}"\n\t\t\t  "{}"'.format(*rows)]
    return "".join(f"\t\t{field},\n" for field in fields)


def testmgr_fragment() -> str:
    def template(name: str, *modes: str) -> str:
        vectors = (testmgr_vector(mode, n) for mode in modes for n in TESTMGR_LENGTHS)
        body = "\t}, {\n".join(vectors)
        return (
            f"static const struct hash_testvec {name}_tv_template[] = {{\n\t{{\n{body}\t}},\n}};\n"
        )

    lines = "\n".join([f"\t{json.dumps(TESTMGR_TEXT)}"] * TESTMGR_LINES)
    text = (
        "/* BLAKE3 test vectors, from the BLAKE3 team's Python package */\n"
        f"static const char blake3_tv_text[] =\n{lines};\n"
    )
    return "\n".join(
        (text, template("blake3", "plain", "keyed"), template("blake3_kdf", "kdf"), "")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    check = parser.parse_args().check
    crate = subprocess.check_output([TOP / "scripts/crate", "bao"], text=True).strip()
    sys.path.append(f"{crate}/tests")
    for name, text in (
        ("lib/selftest_vectors.h", selftest_header()),
        ("tests/kunit/vectors.h", kunit_header()),
        ("patches/series/testmgr-vectors", testmgr_fragment()),
    ):
        if not check:
            (TOP / name).write_text(text)
        elif (TOP / name).read_text() != text:
            sys.exit(f"{name} differs from what the blake3 package gives")


if __name__ == "__main__":
    main()
