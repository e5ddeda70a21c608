# SPDX-License-Identifier: GPL-2.0-only
"""Usage: library.py LIBRARY VECTORS. Each buffer that the library gets touches a guard page."""

import ctypes as c
import errno
import hashlib
import itertools
import mmap
import random
import re
import sys
from pathlib import Path

from reference import DATA, blake2bp

lib, libc, vectors = c.CDLL(sys.argv[1]), c.CDLL(None), Path(sys.argv[2])
lib.blake2b_detect_avx2.restype = c.c_bool
rng = random.Random(1)
EDGES = [0, 1, 127, 128, 129, 256, 257, 4096, 4097, 4224, 4225, 9000]


class Guarded:
    SIZE = 20 * mmap.PAGESIZE

    def __init__(self):
        self.map = mmap.mmap(-1, self.SIZE + 2 * mmap.PAGESIZE)
        self.start = c.addressof(c.c_char.from_buffer(self.map)) + mmap.PAGESIZE
        for page in self.start - mmap.PAGESIZE, self.start + self.SIZE:
            assert libc.mprotect(c.c_void_p(page), c.c_size_t(mmap.PAGESIZE), 0) == 0

    def put(self, data):
        address = self.start + rng.choice([0, self.SIZE - len(data)])
        c.memmove(address, data, len(data))
        return c.c_void_p(address)


class Params(c.Structure):
    """A struct blake2b_ext_params, under hashlib's names"""

    _fields_ = [
        *((name, c.c_uint8) for name in ("digest_size", "key_len", "fanout", "depth")),
        ("leaf_size", c.c_uint32),
        ("node_offset", c.c_uint64),
        ("node_depth", c.c_uint8),
        ("inner_size", c.c_uint8),
        ("last_node", c.c_bool),
        ("salt", c.c_uint8 * 16),
        ("person", c.c_uint8 * 16),
        ("key", c.c_void_p),
    ]


inputs, outputs = [Guarded() for _ in range(4)], [Guarded() for _ in range(4)]
keys, contexts = Guarded(), Guarded()
CTX_SIZE, BP_CTX_SIZE = 224, 1472


def params(key=b"", salt=b"", person=b"", **others):
    fields = {"digest_size": 64, "fanout": 1, "depth": 1, "salt": (*salt,), "person": (*person,)}
    return c.byref(Params(key=keys.put(key), key_len=len(key), **fields | others))


def finish(prefix, ctx, ctx_size, pieces, size):
    for piece in pieces:
        getattr(lib, f"{prefix}_update")(ctx, inputs[0].put(piece), c.c_size_t(len(piece)))
    out = outputs[0].put(bytes(size))
    getattr(lib, f"{prefix}_final")(ctx, out)
    assert c.string_at(ctx, ctx_size) == bytes(ctx_size), "the context is not wiped"
    return c.string_at(out, size)


def one(pieces, **given):
    ctx = contexts.put(b"\xa5" * CTX_SIZE)
    assert lib.blake2b_ext_init(ctx, params(**given)) == 0
    return finish("blake2b_ext", ctx, CTX_SIZE, pieces, given.get("digest_size", 64))


def bp(pieces, key=b"", size=64):
    ctx = contexts.put(b"\xa5" * BP_CTX_SIZE)
    assert lib.blake2bp_init(ctx, c.c_size_t(size), keys.put(key), c.c_size_t(len(key))) == 0
    return finish("blake2bp", ctx, BP_CTX_SIZE, pieces, size)


def check_four(lengths, **given):
    size, pointers = given.get("digest_size", 64), c.c_void_p * 4
    messages = [DATA[lane : lane + length] for lane, length in enumerate(lengths)]
    ins = pointers(*map(Guarded.put, inputs, messages))
    outs = pointers(*(output.put(bytes(size)) for output in outputs))
    assert lib.blake2b_ext_x4(params(**given), ins, (c.c_size_t * 4)(*lengths), outs) == 0
    wanted = [hashlib.blake2b(message, **given).digest() for message in messages]
    assert [c.string_at(out, size) for out in outs] == wanted, (lengths, given)


def split(data):
    """At up to five places, some of them the same or on a block's edge"""
    cuts = [rng.randint(0, len(data)) // step * step for step in rng.choices([1, 1, 128], k=5)]
    cuts = [0, *sorted(cuts[: rng.randint(0, 5)]), len(data)]
    return [data[a:b] for a, b in itertools.pairwise(cuts)]


def known_answers(name, ours):
    cases = re.findall(r"in:\t(\w*)\nkey:\t(\w+)\nhash:\t(\w+)", (vectors / name).read_text())
    assert len(cases) == 256
    for data, key, digest in (map(bytes.fromhex, case) for case in cases):
        assert ours(split(data), key=key) == digest, len(data)


def test_blake2b_known_answers():
    known_answers("blake2b-kat.txt", one)


def test_blake2bp_known_answers():
    known_answers("blake2bp-kat.txt", bp)


def test_every_length_and_random_splits():
    for length, key in itertools.product([*range(520), *EDGES, 65537], [b"", b"key"]):
        data = DATA[:length]
        assert one(split(data), key=key) == hashlib.blake2b(data, key=key).digest(), length


def test_every_parameter_alone_and_together():
    choices = {
        "digest_size": range(1, 65),
        "key": [rng.randbytes(n) for n in range(65)],
        "salt": [rng.randbytes(n) for n in range(17)],
        "person": [rng.randbytes(n) for n in range(17)],
        "fanout": [0, 2, 128, 255],
        "depth": [1, 2, 128, 255],
        "leaf_size": [0, 4096, 2**31, 2**32 - 1],
        "node_offset": [0, 1, 2**32, 2**64 - 1],
        "node_depth": [0, 1, 128, 255],
        "inner_size": range(65),
        "last_node": [False, True],
    }
    cases = [{name: value} for name, values in choices.items() for value in values]
    cases += [{name: rng.choice(values) for name, values in choices.items()} for _ in range(200)]
    for given in cases:
        data = DATA[: rng.choice(EDGES)]
        assert one([data], **given) == hashlib.blake2b(data, **given).digest(), given
        check_four(rng.choices(EDGES, k=4), **given)


def test_parameters_out_of_range():
    ctx, long = contexts.put(bytes(BP_CTX_SIZE)), {"key": bytes(65)}
    for given in {"digest_size": 0}, {"digest_size": 65}, {"depth": 0}, {"inner_size": 65}, long:
        assert lib.blake2b_ext_init(ctx, params(**given)) == -errno.EINVAL, given
        assert lib.blake2b_ext_x4(params(**given), None, None, None) == -errno.EINVAL, given
    for size, key_len in (0, 0), (65, 0), (256 + 32, 0), (64, 65), (64, 256):
        assert lib.blake2bp_init(ctx, c.c_size_t(size), None, c.c_size_t(key_len)) == -errno.EINVAL


def test_blake2bp_at_every_length_and_random_splits():
    for length in [*range(2100), *range(16384 - 129, 18000, 128), 16896, 16897, 65537]:
        data = DATA[:length]
        assert bp([data]) == bp(split(data)) == blake2bp(data), length


def test_blake2bp_with_keys_and_short_digests():
    """hashlib can't make these, so they come from the BLAKE2 team's libb2."""
    try:
        theirs = c.CDLL("libb2.so.1").blake2bp
    except OSError:
        return "libb2 is not installed"
    for length in [*range(1100), *EDGES]:
        data, key, size = DATA[:length], rng.randbytes(length % 65), rng.randint(1, 64)
        out = c.create_string_buffer(size)
        assert theirs(out, data, key, *map(c.c_size_t, (size, length, len(key)))) == 0
        assert bp(split(data), key, size) == out.raw, (length, size)


def test_four_messages_of_unequal_lengths():
    cases = [*itertools.product([0, 1, 128, 129, 400], repeat=4), *([n] * 4 for n in EDGES)]
    cases += [[rng.randrange(20000) for _ in range(4)] for _ in range(100)]
    for lengths, key in itertools.product(cases, [b"", b"key"]):
        check_four(lengths, key=key)


def test_four_digests_may_replace_the_key():
    key, lengths, pointers = DATA[:64], [5, 0, 200, 0], c.c_void_p * 4
    given = params(key=key)
    outs = pointers(given._obj.key, *(output.put(bytes(64)) for output in outputs[1:]))
    ins = pointers(*[inputs[0].put(DATA[:200])] * 4)
    assert lib.blake2b_ext_x4(given, ins, (c.c_size_t * 4)(*lengths), outs) == 0
    wanted = [hashlib.blake2b(DATA[:length], key=key).digest() for length in lengths]
    assert [c.string_at(out, 64) for out in outs] == wanted


tests = {name[5:].replace("_", " "): f for name, f in globals().items() if name[:5] == "test_"}
print(f"1..{2 * len(tests)}")
for number, (path, name) in enumerate(itertools.product(["scalar", "AVX2"], tests), 1):
    try:
        usable = path == "scalar" or lib.blake2b_detect_avx2()
        lib.blake2b_force_avx2()
        skip = tests[name]() if usable else "this CPU has no AVX2"
        print(f"ok {number} - {path}: {name}{f' # SKIP {skip}' if skip else ''}", flush=True)
    except AssertionError as error:
        print(f"# {error}\nnot ok {number} - {path}: {name}", flush=True)
