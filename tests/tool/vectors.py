# SPDX-License-Identifier: GPL-2.0-only
"""Usage: vectors.py BLAKE3CTL FOLDER. Runs the published vectors through it, and prints TAP."""

import json
import subprocess
import sys
from pathlib import Path

from blake3 import blake3

VECTORS = Path(sys.argv[2])


def run(*args, stdin=b""):
    return subprocess.run([sys.argv[1], *map(str, args)], input=stdin, capture_output=True)


def output(*args, stdin=b""):
    done = run(*args, stdin=stdin)
    assert done.returncode == 0, done
    return done.stdout


def refused(content, *args, stdin):
    """It fails, and what it wrote until then is true."""
    done = run("bao", *args, stdin=stdin)
    assert done.returncode == 1 and content.startswith(done.stdout), args


def flipped(data, offset):
    return data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1 :]


def extended_output(vectors):
    key, context = vectors["key"].encode(), vectors["context_string"]
    modes = {"hash": [], "keyed_hash": ["--keyed"], "derive_key": ["--derive-key", context]}
    names = [case["input_len"] for case in vectors["cases"]]
    for length in names:
        Path(str(length)).write_bytes(bytes(i % 251 for i in range(length)))
    for mode, options in modes.items():
        got = output("sum", "--no-names", "-l", 131, *options, *names, stdin=key)
        assert got.decode().split() == [case[mode] for case in vectors["cases"]], mode


def prepare(case):
    """Write the files "content", "encoding" and "tree", and return their bytes."""
    length = case["input_len"]
    content = b"".join((i + 1).to_bytes(4, "little") for i in range(length // 4 + 1))[:length]
    Path("content").write_bytes(content)
    output("bao", "encode", "content", "encoding")
    output("bao", "encode", "content", "--outboard=tree")
    return content, Path("encoding").read_bytes(), Path("tree").read_bytes()


def encodings(vectors):
    for case in vectors["encode"]:
        content, encoding, _ = prepare(case)
        assert blake3(encoding).hexdigest() == case["encoded_blake3"], case
        assert output("bao", "decode", case["bao_hash"], stdin=encoding) == content
        for offset in case["corruptions"]:
            refused(content, "decode", case["bao_hash"], stdin=flipped(encoding, offset))


def outboard_trees(vectors):
    for case in vectors["outboard"]:
        content, _, tree = prepare(case)
        decode = "decode", case["bao_hash"]
        assert blake3(tree).hexdigest() == case["encoded_blake3"], case
        assert output("bao", *decode, "content", "--outboard=tree") == content
        for offset in case["outboard_corruptions"]:
            refused(content, *decode, "content", "--outboard=-", stdin=flipped(tree, offset))
        for offset in case["input_corruptions"]:
            refused(content, *decode, "--outboard=tree", stdin=flipped(content, offset))


def seeks(vectors):
    for case, hashed in zip(vectors["seek"], vectors["hash"], strict=True):
        content, encoding, _ = prepare(case)
        for start in case["seek_offsets"]:
            for files in ["-"], ["encoding"], ["content", "--outboard=tree"]:
                decode = "decode", hashed["bao_hash"], f"--start={start}", *files
                assert output("bao", *decode, stdin=encoding) == content[start:], decode


def slices(vectors):
    for case in vectors["slice"]:
        content, _, _ = prepare(case)
        for each in case["slices"]:
            start, count = each["start"], each["len"]
            for files in ["encoding"], ["content", "--outboard=tree"]:
                piece = output("bao", "slice", start, count, *files)
                assert blake3(piece).hexdigest() == each["output_blake3"], each
            decode, wanted = (
                ("decode-slice", case["bao_hash"], start, count),
                content[start:][:count],
            )
            assert output("bao", *decode, stdin=piece) == wanted
            for offset in each["corruptions"]:
                refused(wanted, *decode, stdin=flipped(piece, offset))


TESTS = [("blake3.json", extended_output)]
TESTS += [("bao.json", test) for test in (encodings, outboard_trees, seeks, slices)]

print(f"1..{len(TESTS)}")
for number, (name, test) in enumerate(TESTS, 1):
    result = f"ok {number} - {name}: {test.__name__}"
    try:
        test(json.loads((VECTORS / name).read_text()))
    except AssertionError as error:
        result = f"# {error}\nnot {result}"
    print(result)
